"""Many two-way labellings of one table, for studies of capacity and shattering."""

from collections.abc import Sequence

import numpy as np

from novikoff.data.constraints import Question
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.plane import Plane
from novikoff.data.table import MemoryTable
from novikoff.progress import report
from novikoff.results import Printable
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator, Witness
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve
from novikoff.separability.verdict import Verdict, frozen, verdict_of
from novikoff.text import counted


class Labellings(Printable):
    """The answers for many labellings. Indexing gives one labelling's full verdict.

    Attributes
    ----------
    separable, undecided : array of bool
        One entry for each labelling.
    """

    def __init__(
        self, cells: FeatureMatrix, classes: np.ndarray, sides: np.ndarray, question: Question, work: float
    ) -> None:
        self._cells, self._classes, self._sides, self._question = cells, classes, sides, question
        self._answers: dict[int, Separator | Witness | None] = {}
        # Exchanging the two labels changes no verdict, so labellings are compared up to that.
        distinct, first, same = np.unique(_packed(sides ^ sides[:, :1]), axis=0, return_index=True, return_inverse=True)
        settled_by = np.full(len(first), -1)
        for place, index in enumerate(first.tolist()):
            if settled_by[place] >= 0:
                continue
            report("Checking labellings", place, len(first))
            try:
                answer: Separator | Witness | None = solve(self._problem(index), Goal.ANY_PLANE, Budget(work))
            except BudgetSpent:
                answer = None
            self._answers[index], settled_by[place] = answer, index
            if isinstance(answer, Witness) and 2 ** len(answer.weights) < 16 * len(first):
                # A witness also settles every labelling that agrees with this one on its rows.
                mask = _packed(np.isin(np.arange(sides.shape[1]), answer.constraints.rows)[None])
                differences = (distinct[place:] ^ distinct[place]) & mask
                settled_by[place:][(differences == 0).all(axis=1) | (differences == mask).all(axis=1)] = index
        self._settled_by = settled_by[same.ravel()]
        planes = [index for index, found in self._answers.items() if isinstance(found, Separator)]
        spent = [index for index, found in self._answers.items() if found is None]
        self.separable, self.undecided = (frozen(np.isin(self._settled_by, found)) for found in (planes, spent))

    def _problem(self, index: int) -> Problem:
        return Problem(MemoryTable(self._cells, self._classes, self._sides[index].astype(np.int32)), self._question)

    def __len__(self) -> int:
        return len(self._sides)

    def __getitem__(self, index: int) -> Verdict:
        source, sides = self._settled_by[index], self._sides[index]
        answer = self._answers[source]
        if isinstance(answer, Separator) and sides[0] != self._sides[source, 0]:
            support = answer.support.between(answer.support.rival, answer.support.own)
            answer = answer._replace(plane=Plane(-answer.plane.weights, self._question), support=support)
        elif isinstance(answer, Witness):
            own = sides[answer.constraints.rows].astype(np.int64)
            answer = Witness(answer.constraints.between(own, 1 - own), answer.weights)
        return verdict_of(self._problem(index), answer)

    def summary(self, lines: Sequence[int] | None = None) -> str:
        text = f"Separable: {self.separable.sum():,} of {counted(len(self), 'labelling')}."
        return text + f" Undecided: {self.undecided.sum():,}; raise max_work." * bool(self.undecided.any())


def _packed(sides: np.ndarray) -> np.ndarray:
    packed = np.packbits(sides, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)
