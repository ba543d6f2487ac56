"""How many rows must go before the rest is separable. The exact number is NP-hard, so it is bracketed."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from novikoff.data.constraints import Constraints
from novikoff.data.plane import Plane
from novikoff.data.table import MemoryTable
from novikoff.errors import InputError
from novikoff.progress import report
from novikoff.results import Printable
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Geometry, Goal
from novikoff.separability.nearest import hildreth_passes
from novikoff.separability.proposals import Separator, Witness
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve, working_set_size
from novikoff.separability.verdict import Verdict, frozen, verdict_of
from novikoff.text import counted, named_rows

_EXCHANGES = 20


@dataclass(frozen=True, repr=False, eq=False)
class Removal(Printable):
    """A bracket on the fewest rows whose removal leaves the rest separable.

    Attributes
    ----------
    lower, upper : int
        At least `lower` rows must go, and `upper` are enough.
    rows : array
        The `upper` rows that are enough.
    witnesses : tuple of arrays
        `lower` sets of rows that cannot be separated, of which no two share a row.
    rest : Verdict
        The proof that the other rows are separable. To verify it, give `left_out=rows`.
    """

    lower: int
    upper: int
    rows: np.ndarray
    witnesses: tuple[np.ndarray, ...]
    rest: Verdict

    def summary(self, lines: Sequence[int] | None = None) -> str:
        if self.upper == 0:
            return "No row needs to go: the rows are separable as they are."
        count = "Exactly" if self.lower == self.upper else f"Between {self.lower:,} and"
        return (
            f"{count} {counted(self.upper, 'row')} must go before the rest is separable."
            f" Removing {named_rows(self.rows, lines)} is enough.\nNext: check their labels."
        )


class _Search:
    """`separator` is always proved on every row that is not `removed`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.witnesses = problem, list[np.ndarray]()
        self.all = problem.sample(problem.n_constraints)
        self.row_of = self.all.rows
        self._adopt(Plane.zero(problem.question, problem.n_columns))

    def _adopt(self, plane: Plane) -> None:
        self.removed = np.zeros(self.problem.table.n_rows, bool)
        self.removed[self.row_of[plane.signs(self.all) <= 0]] = True
        margins = np.nan_to_num(plane.enclose(self.all)[0])
        self.by_margin = np.argsort(margins)
        self.separator = Separator(plane, self._nearest(self.removed))

    def _nearest(self, absent: np.ndarray) -> Constraints:
        """The rows that the plane fits worst make the best working set."""
        present = self.by_margin[~absent[self.row_of[self.by_margin]]]
        return self.all.take(present[: working_set_size(self.problem)])

    def _solve(self, absent: np.ndarray, budget: Budget) -> Separator | Witness:
        problem = replace(self.problem, skipped=np.flatnonzero(absent))
        return solve(problem, Goal.ANY_PLANE, budget, self._nearest(absent))

    def _suspects(self) -> np.ndarray:
        """The removed rows, deepest on the wrong side first."""
        rows = self.row_of[self.by_margin]
        rows = rows[self.removed[rows]]
        return rows[np.sort(np.unique(rows, return_index=True)[1])]

    def shrink(self, budget: Budget) -> None:
        self._fit_soft_margins(budget)
        blocked_by = self._put_back(self._suspects()[::-1], self.removed, budget)
        # A row that keeps several others out may be the better one to remove.
        for blocker in sorted(blocked_by, key=lambda row: -len(blocked_by[row]))[:_EXCHANGES]:
            waiting = np.array([row for row in blocked_by[blocker] if self.removed[row]][:_EXCHANGES])
            if len(waiting) > 1 and not self.removed[blocker]:
                self._put_back(waiting, self.removed | (np.arange(len(self.removed)) == blocker), budget)

    def _put_back(self, waiting: np.ndarray, absent: np.ndarray, budget: Budget) -> dict[int, list[int]]:
        """Return rows to the table, as many at a time as will go. Says which rows kept which others out."""
        blocked_by, total, size = defaultdict[int, list[int]](list), len(waiting), len(waiting)
        while len(waiting):
            report("Finding rows to remove", total - len(waiting), total)
            trial = absent.copy()
            trial[waiting[:size]] = False
            answer = self._solve(trial, budget)
            if isinstance(answer, Separator):
                absent, waiting, size = trial, waiting[size:], 2 * size
                if absent.sum() < self.removed.sum():
                    self.removed, self.separator = absent, answer
            elif size > 1:
                size = 1
            else:
                for row in self._rows(answer).tolist():
                    blocked_by[row].append(waiting[0])
                waiting = waiting[1:]
        return blocked_by

    def _rows(self, witness: Witness) -> np.ndarray:
        return np.unique(witness.constraints.rows)

    def _fit_soft_margins(self, budget: Budget) -> None:
        """Rows deep on the wrong side drag a soft margin about, so each fit leaves out the last one's worst."""
        fitted, best = self.all, self.separator.plane
        fewest = self.removed.sum()
        for cap in 0.1, 1.0, 3.0, 10.0, 30.0:
            geometry = Geometry(fitted, self.problem.question, Goal.ANY_PLANE)
            *_, (_, w, _, _) = islice(hildreth_passes(geometry.vectors(), budget, cap), 40)
            self._adopt(Plane(geometry.weights(w), self.problem.question))
            if self.removed.sum() < fewest:
                fewest, best = self.removed.sum(), self.separator.plane
            suspects = self._suspects()
            fitted = self.all.take(~np.isin(self.row_of, suspects[: 3 * len(suspects) // 4]))
        self._adopt(best)

    def pack_witnesses(self, budget: Budget) -> None:
        """Each witness needs a removed row, so giving each just one of them makes them go furthest."""
        used, suspects = np.zeros_like(self.removed), self._suspects()
        held_back = self.removed.copy()
        for done, row in enumerate(suspects):
            report("Finding disjoint witnesses", done, len(suspects))
            held_back[row] = False
            answer = self._solve(used | held_back, budget)
            if isinstance(answer, Witness):
                self.witnesses.append(frozen(self._rows(answer)))
                used[self.witnesses[-1]] = True


def removal_of(problem: Problem, max_work: float) -> Removal:
    if not isinstance(problem.table, MemoryTable):
        raise InputError("Finding the rows to remove needs a table that is in memory.")
    search = _Search(problem)
    with contextlib.suppress(BudgetSpent):
        search.shrink(Budget(max_work / 2))
    with contextlib.suppress(BudgetSpent):
        search.pack_witnesses(Budget(max_work / 2))
    rows = np.flatnonzero(search.removed)
    rest = verdict_of(replace(problem, table=problem.table.without(rows)), search.separator)
    return Removal(len(search.witnesses), len(rows), frozen(rows), tuple(search.witnesses), rest)
