"""The cone of directions in which the likelihood never falls: which rows it separates, and with what signs."""

from fractions import Fraction

import numpy as np

from novikoff.proof import exact
from novikoff.proof.constraints import Constraints, Question
from novikoff.proof.matrices import Cells
from novikoff.proof.overlap import Directions, Overlap, directions_of, free_directions
from novikoff.proof.plane import Plane
from novikoff.proof.table import Block, MemoryTable
from novikoff.regression.peeling import peel
from novikoff.separability.budget import Budget
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Witness
from novikoff.separability.scanning import Problem, Worst
from novikoff.separability.solver import grown, pool_size, solve


class Cone:
    """`overlap` proves that the cone lies within `directions`. `weights`, numbered as in `proof.overlap`, is a
    direction that is positive on every constraint that any of them moves: those are the separated ones."""

    def __init__(self, problem: Problem, pool: Constraints, budget: Budget) -> None:
        self.problem, self.question, self.budget = problem, problem.question, budget
        random, exactly = np.random.default_rng(0), False
        while True:
            self.overlap: Overlap = peel(pool, self.question, exactly, budget, random)
            directions, weights = free_directions(self.overlap, self.question), None
            if directions is not None:
                self.directions, self._moved = directions, pool.take(directions.move(pool))
                weights = self._separate(directions)
            if weights is None:  # Rounding misled the peeling.
                exactly = True
            elif self._is_everything(pool):  # No scan could find a row that the pool lacks.
                self.weights, self.separated = weights, np.unique(self._moved.ids)
                return
            elif len(self.directions.support) and (worst := self._worst(weights)).failed:
                pool, exactly = grown(pool, worst.constraints), False
            else:
                break
        self.weights = weights
        self.separated = self._separated() if len(self.directions.support) else np.zeros(0, np.int64)

    def _is_everything(self, pool: Constraints) -> bool:
        n_constraints = self.problem.n_constraints + self.problem.n_rows_on_both_sides
        return len(pool.ids) >= n_constraints and len(np.unique(pool.ids)) == n_constraints

    def plane(self, weights: np.ndarray) -> Plane:
        blocks = weights.reshape(self.question.n_sides - 1, -1)
        return Plane(blocks if len(blocks) == 1 else np.vstack([blocks[0] * 0, blocks]), self.question)

    def without(self, unwanted: np.ndarray) -> np.ndarray | None:
        """A direction that separates all the same rows with these weights at zero, or None if none does."""
        support, vectors = self.directions
        barred = np.isin(support, unwanted)
        if vectors is None:
            directions = Directions(support[~barred], None)
        else:
            directions = directions_of(support, exact.null_space(vectors[:, barred].T)[1] @ vectors)
        while (weights := self._separate(directions)) is not None:
            if len(self._moved.ids) == len(self.separated) or not (worst := self._worst(weights)).failed:
                return weights
            self._moved = grown(self._moved, worst.constraints.take(self.directions.move(worst.constraints)))
        return None

    def _separate(self, directions: Directions) -> np.ndarray | None:
        """Weights within these directions that are positive on the separated constraints in hand."""
        moved, (support, vectors) = self._moved, directions
        weights = np.zeros((self.question.n_sides - 1) * (self.problem.table.n_columns + 1), dtype=object)
        if len(moved.ids) == 0 or len(support) == 0:
            return None if len(moved.ids) else weights
        mix = self._positive_mix(directions.project(moved.X, moved.own, moved.rival), huge=vectors is not None)
        if mix is None:
            return None
        weights[support] = mix if vectors is None else mix @ vectors
        return exact.lowest_terms(weights)

    def _positive_mix(self, projected: np.ndarray, huge: bool) -> np.ndarray | None:
        """Whole weights for the columns that make every row positive."""
        if projected.shape[1] == 1:  # The usual case, in which one dummy is at fault.
            sign = 1 if projected[0, 0] > 0 else -1
            return np.array([sign], dtype=object) if (projected * sign > 0).all() else None
        scales = np.ones(projected.shape[1], dtype=object)
        if huge and projected.dtype == object:  # Bring the integers within a float's range.
            scales[:] = [Fraction(1, 1 << int(size).bit_length()) for size in np.abs(projected).max(axis=0)]
            projected = projected * scales
        table = MemoryTable(Cells(projected), np.arange(2), np.ones(len(projected), np.int32))
        found = solve(Problem(table, Question((0, 1), False)), Goal.ANY_PLANE, self.budget)
        if isinstance(found, Witness):
            return None
        return exact.over_one_denominator(exact.over_one_denominator(found.plane.weights[0, :-1])[0] * scales)[0]

    def _worst(self, weights: np.ndarray) -> Worst:
        self.budget.spend(self.problem.n_constraints * (self.problem.table.n_columns + 20))
        return self.problem.worst(self.plane(weights), 0.0, pool_size(self.problem), self.directions.move_places)

    def _separated(self) -> np.ndarray:
        question, directions = self.question, self.directions
        everything = len(self.overlap.basis.ids) == 0 and question.fit_intercept

        def visit(block: Block) -> np.ndarray:
            places = question.places(block)
            moved = places if everything else places[directions.move_places(question, block, places)]
            return moved + block.start * question.n_sides

        return self.problem.scan(visit, np.concatenate)
