"""What an audit found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy import polars as pl

from novikoff.results import Reportable
from novikoff.separability.bound import MistakeBound
from novikoff.separability.scanning import Problem
from novikoff.text import counted, large, named_rows
from novikoff.training.batch import Updates

STEPS = (
    "w·w* rises by at least γ",
    "w·w rises by at most 1",
    "Mγ ≤ w·w* ≤ |w| ≤ √M",
    "the angle to the mistaken row shrinks",
    "M ≤ 1/γ²",
)
UPDATE, PREMISE = "the weights are the sum of the updates", "w* has a positive margin on every row"


@dataclass(frozen=True, eq=False)
class Cycle:
    """From `weights`, which have the bias last, the rule updates on `rows` and is back where it began."""

    n_updates: int
    n_passes: int
    weights: np.ndarray
    rows: np.ndarray  # The first thousand.

    def summary(self, lines: Sequence[int] | None = None) -> str:
        length = f"{counted(self.n_updates, 'update')} ({counted(self.n_passes, 'pass', 'passes')})"
        return f"The weights repeat exactly, every {length}, on {named_rows(self.rows, lines)}."


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Reportable):
    """The convergence proof, checked at every update of a run.

    Attributes
    ----------
    holds : bool or None
        True if every step held, False if one failed, and None if those that need no w* held but the rows are not proved
        separable.
    failed_step, failed_update
        The first step that failed, and at which update.
    converged : bool
        Whether the rule made a clean pass.
    n_updates, mistakes
        The updates in all, and in each pass.
    radius, margin, bound : float
        R; γ once every row is divided by R; and 1/γ².
    trace : Polars data frame
        The first 200 updates, the last, any that failed first, and an even spread of at most 2,000 others, with every
        row divided by R.
    cycle : Cycle or None
        If the weights repeat: every `n_updates` and `n_passes`, from `weights`, on `rows`.
    best : MistakeBound
        The bound for the best w*, with the verdict.
    """

    holds: bool | None
    failed_step: str | None
    failed_update: int | None
    converged: bool
    n_updates: int
    mistakes: np.ndarray
    radius: float
    margin: float
    bound: float
    trace: pl.DataFrame
    cycle: Cycle | None
    best: MistakeBound
    _first_updates: Updates
    _problem: Problem | None = None

    def headline(self) -> str:
        """The answer in one sentence."""
        updates = counted(self.n_updates, "update")
        if self.holds is False:
            where = f" at update {self.failed_update:,}" if self.failed_update else ""
            return f"The audit fails{where}: it is not true that {self.failed_step}."
        if self.holds is None:
            return self.best.verdict.headline()
        ending = f"converged after {updates}" if self.converged else f"was stopped after {updates}, before converging"
        return f"The theorem holds at every step: the rule {ending}, and 1/γ² allows {large(self.bound)}."

    def summary(self, lines: Sequence[int] | None = None) -> str:
        text = [self.headline()]
        if self.cycle:
            text.append(self.cycle.summary(lines))
        elif self.best.verdict.separable is False:
            text.append(f"The rule will never stop. No exact repeat was found in {counted(self.n_updates, 'update')}.")
        elif self.holds and not self.converged:
            text.append("Next: raise max_iter, or scale the columns, which often widens γ.")
        return "\n".join(text + ([] if self.best.verdict.separable else self.best.verdict.details(lines)))
