"""The cone of directions in which the likelihood never falls: which rows it separates, and with what signs."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from novikoff.data import exact
from novikoff.data.constraint_set import Worst
from novikoff.data.constraints import Constraints, Question
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.plane import Plane
from novikoff.data.table import Block, MemoryTable
from novikoff.proof.overlap import Directions, directions_of, free_directions
from novikoff.proof.rounding import Snap, substituted
from novikoff.regression.peeling import peel
from novikoff.separability.budget import Budget
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Witness
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve, working_set_size


class NearTies(Exception):
    """To within rounding the `tied` rows of the working set overlap, but as the numbers stand they may not."""

    def __init__(self, working: Constraints, tied: Constraints) -> None:
        self.working, self.tied = working, tied


class Cone:
    """`overlap` proves that the cone lies within `directions`. `weights`, numbered as in `proof.overlap`, is a
    direction that is positive on every constraint that any of them moves: those are the separated ones.

    It raises NearTies where moving the cells by their `tolerance` could change that. If the problem's columns were
    made by `snaps`, then `weights`, `support` and `without` still speak of the user's own.
    """

    def __init__(
        self,
        problem: Problem,
        working: Constraints,
        budget: Budget,
        tolerance: np.ndarray | None = None,
        snaps: Sequence[Snap] = (),
    ) -> None:
        self.problem, self.question, self.budget, self.snaps = problem, problem.question, budget, list(snaps)
        self._tolerance = np.zeros(problem.n_columns) if tolerance is None else tolerance
        random = np.random.default_rng(0)
        while True:
            weights = self._settle(working, random)
            if self._is_everything(working):  # No scan could find a row that the working set lacks.
                self.separated = np.unique(self._moved.ids)
                break
            larger = self._with_close_rows(working, weights) if len(self.directions.support) else working
            if len(larger.ids) == len(working.ids):
                self.separated = self._separated() if len(self.directions.support) else np.zeros(0, np.int64)
                break
            working = larger
        self.weights = self._over_user_columns(weights)

    @property
    def kind(self) -> str:
        complete = len(self.separated) == self.problem.n_constraints and not self.problem.n_rows_on_both_sides
        return "complete" if complete else "quasi-complete" if len(self.separated) else "overlap"

    @property
    def support(self) -> np.ndarray:
        """The weights that are not zero all over the cone."""
        return np.flatnonzero(self._user_directions.any(axis=0)) if self.snaps else self.directions.support

    def _settle(self, working: Constraints, random: np.random.Generator) -> np.ndarray:
        """Prove which rows of the working set overlap, and return weights that separate the others."""
        tolerance: np.ndarray | None = self._tolerance
        while True:
            self.overlap, tied = peel(working, self.question, tolerance, self.budget, random)
            directions, weights = free_directions(self.overlap, self.question), None
            if directions is not None:
                self.directions, self._moved = directions, working.take(directions.move(working))
                weights = self._separate(directions)
            if self._tolerance.any() and (weights is None or len(self._moved.ids) + len(tied.ids) != len(working.ids)):
                raise NearTies(working, tied)
            if weights is not None:
                return weights
            tolerance = None  # Rounding misled the peeling.

    def _is_everything(self, working: Constraints) -> bool:
        n_constraints = self.problem.n_constraints + self.problem.n_rows_on_both_sides
        return len(working.ids) >= n_constraints and len(np.unique(working.ids)) == n_constraints

    def _with_close_rows(self, working: Constraints, weights: np.ndarray) -> Constraints:
        """Add the rows that these weights should separate but do not, or do only by a margin within rounding."""
        for level in dict.fromkeys([self._rounding(self.plane(weights)), 0.0]):
            if not (worst := self._worst(weights, level)).failed:
                break
            if len((larger := working.plus(worst.constraints)).ids) > len(working.ids):
                return larger
        return working

    def _rounding(self, plane: Plane) -> float:
        """By how much rounding the cells could change a margin."""
        with np.errstate(over="ignore"):
            return float(np.nan_to_num((np.abs(plane.rounded[:, :-1]) @ self._tolerance).sum(), posinf=0.0))

    def plane(self, weights: np.ndarray) -> Plane:
        blocks = weights.reshape(self.question.n_sides - 1, -1)
        return Plane(blocks if len(blocks) == 1 else np.vstack([blocks[0] * 0, blocks]), self.question)

    def _over_user_columns(self, weights: np.ndarray) -> np.ndarray:
        blocks = weights.reshape(-1, self.problem.n_columns + 1)
        return substituted(blocks, self.snaps, back=True).reshape(weights.shape) if self.snaps else weights

    @cached_property
    def _vectors(self) -> np.ndarray:
        support, vectors = self.directions
        return np.eye(len(support), dtype=object) if vectors is None else vectors

    @cached_property
    def _user_directions(self) -> np.ndarray:
        full = np.zeros((len(self._vectors), len(self.weights)), dtype=object)
        full[:, self.directions.support] = self._vectors
        return self._over_user_columns(full)

    def without(self, unwanted: np.ndarray) -> np.ndarray | None:
        """A direction that separates all the same rows, by more than rounding, with these weights at zero."""
        support, vectors = self.directions
        barred = np.isin(support, unwanted)
        if vectors is None and not self.snaps:
            directions = Directions(support[~barred], None)
        else:
            entries = self._user_directions[:, unwanted.ravel()] if self.snaps else self._vectors[:, barred]
            directions = directions_of(support, exact.null_space(entries.T)[1] @ self._vectors)
        while (weights := self._separate(directions)) is not None:
            if len(self._moved.ids) == len(self.separated) or not (worst := self._worst(weights)).failed:
                plane = self.plane(weights)
                by_rounding = (level := self._rounding(plane)) and (plane.signs(self._moved, level) <= 0).any()
                return None if by_rounding else self._over_user_columns(weights)
            self._moved = self._moved.plus(worst.constraints.take(self.directions.move(worst.constraints)))
        return None

    def _separate(self, directions: Directions) -> np.ndarray | None:
        """Weights within these directions that are positive on the separated constraints in hand."""
        moved, (support, vectors) = self._moved, directions
        weights = np.zeros((self.question.n_sides - 1) * (self.problem.n_columns + 1), dtype=object)
        if len(moved.ids) == 0 or len(support) == 0:
            return None if len(moved.ids) else weights
        combination = self._positive_combination(
            directions.project(moved.X, moved.own, moved.rival), huge=vectors is not None
        )
        if combination is None:
            return None
        weights[support] = combination if vectors is None else combination @ vectors
        return exact.lowest_terms(weights)

    def _positive_combination(self, projected: np.ndarray, huge: bool) -> np.ndarray | None:
        """Whole weights for the columns that make every row positive."""
        if projected.shape[1] == 1:  # The usual case, in which one dummy is at fault.
            sign = 1 if projected[0, 0] > 0 else -1
            return np.array([sign], dtype=object) if (projected * sign > 0).all() else None
        scales = np.ones(projected.shape[1], dtype=object)
        if huge and projected.dtype == object:  # Bring the integers within a float's range.
            scales[:] = [Fraction(1, 1 << int(size).bit_length()) for size in np.abs(projected).max(axis=0)]
            projected = projected * scales
        table = MemoryTable(FeatureMatrix(projected), np.arange(2), np.ones(len(projected), np.int32))
        found = solve(Problem(table, Question((0, 1), False)), Goal.ANY_PLANE, self.budget)
        if isinstance(found, Witness):
            return None
        return exact.over_one_denominator(exact.over_one_denominator(found.plane.weights[0, :-1])[0] * scales)[0]

    def _worst(self, weights: np.ndarray, level: float = 0.0) -> Worst:
        self.budget.spend(self.problem.n_constraints * (self.problem.n_columns + 20))
        return self.problem.worst(self.plane(weights), level, working_set_size(self.problem), self.directions.move_in)

    def _separated(self) -> np.ndarray:
        question, directions = self.question, self.directions
        everything = len(self.overlap.basis.ids) == 0 and question.fit_intercept

        def visit(block: Block) -> np.ndarray:
            ids = question.ids(block)
            return ids if everything else ids[directions.move_in(question, block, ids)]

        return self.problem.scan(visit, np.concatenate)
