"""Prove that some constraints are zero on the whole cone C = {w : w.z >= 0 on every row}.

If a combination with positive weights on a *basis* of constraints sums to zero, each of them is zero on C, and so is
everything in their span. What remains of C lies in the *directions* at right angles to the basis.
Weights are numbered block by block with the bias last, and the first side's block is fixed at zero.
"""

from typing import NamedTuple

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question, rows_of
from novikoff.data.exact import EPSILON, TINY
from novikoff.data.matrices import Matrix, dense, signed, some_columns
from novikoff.data.table import Block
from novikoff.proof.witness import enclose_solution


class Overlap(NamedTuple):
    basis: Constraints
    helpers: Constraints
    weights: np.ndarray  # The helpers'. Those of the basis are solved for.


def free_weights(question: Question, n_columns: int) -> np.ndarray:
    weights = np.arange((question.n_sides - 1) * (n_columns + 1))
    return weights if question.fit_intercept else weights[weights % (n_columns + 1) != n_columns]


def coordinates(X: Matrix, own: np.ndarray, rival: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Some entries of each constraint's z, as numbers that stand for the same exact values."""
    blocks, columns = np.divmod(wanted, X.shape[1] + 1)
    part = signed(dense(some_columns(X, np.minimum(columns, X.shape[1] - 1)))) if X.shape[1] else 1.0
    signs = (own[:, None] == blocks + 1).view(np.int8) - (rival[:, None] == blocks + 1)
    return np.where(columns < X.shape[1], part, 1) * signs


class Directions(NamedTuple):
    """Independent whole vectors over the weights in `support`. None means one for each of those weights."""

    support: np.ndarray
    vectors: np.ndarray | None

    def project(self, X: Matrix, own: np.ndarray, rival: np.ndarray) -> np.ndarray:
        """A positive multiple of each z's product with each direction, exactly."""
        z = coordinates(X, own, rival, self.support)
        return z if self.vectors is None else exact.product(z, self.vectors.T)[0]

    def move(self, constraints: Constraints) -> np.ndarray:
        """Which constraints lie outside the span of the basis."""
        return (self.project(constraints.X, constraints.own, constraints.rival) != 0).any(axis=1)

    def move_in(self, question: Question, block: Block, ids: np.ndarray) -> np.ndarray:
        """The same for constraints of a block, reading only the columns that matter."""
        n_columns = block.X.shape[1]
        blocks, columns = np.divmod(self.support, n_columns + 1)
        read = np.unique(columns[columns < n_columns])
        block = block._replace(X=block.X[:, read])
        narrow = self._replace(support=blocks * (len(read) + 1) + np.searchsorted(read, columns))
        if n_columns in columns:
            candidates = np.arange(len(ids))
        else:
            touched = (block.X != 0) @ np.ones(len(read), np.float32) > 0
            candidates = np.flatnonzero(touched[rows_of(ids) - block.start])
        moved, step = np.zeros(len(ids), bool), 2**20 // (len(self.support) + 1) + 1
        for start in range(0, len(candidates), step):
            chosen = candidates[start : start + step]
            moved[chosen] = narrow.move(question.gather(block, ids[chosen]))
        return moved


def directions_of(support: np.ndarray, vectors: np.ndarray) -> Directions:
    used = (vectors != 0).any(axis=0)
    return Directions(support[used], None if used.sum() == len(vectors) else vectors[:, used])


def free_directions(overlap: Overlap, question: Question) -> Directions | None:
    """The directions that the overlap leaves, or None if its combination is not proved."""
    basis, helpers, weights = overlap
    free = free_weights(question, basis.X.shape[1])
    if len(basis.ids) == 0:
        return Directions(free, None)
    if (weights < 0).any():
        return None
    z, extra = (coordinates(part.X, part.own, part.rival, free) for part in (basis, helpers))
    used = (z != 0).any(axis=0)
    if used.sum() == len(z):
        pivots, directions = np.flatnonzero(used), Directions(free[~used], None)
    else:
        whole, denominators = exact.integers(z)
        found, vectors = exact.null_space(whole)
        pivots, directions = np.array(found), directions_of(free, vectors * np.array(denominators, dtype=object))
    if len(pivots) != len(z) or directions.move(helpers).any():
        return None
    return directions if _balances(z[:, pivots], extra[:, pivots], weights) else None


def _balances(basis: np.ndarray, helpers: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the square basis is regular, and cancels the helpers' combination with positive weights."""
    if weights.dtype != object:
        rounded = helpers.astype(np.float64)
        with np.errstate(all="ignore"):
            error = weights @ np.abs(rounded) * ((len(weights) + 4) * EPSILON)
            error += TINY * (len(weights) + weights.sum() + np.abs(rounded).sum(axis=0))
            solution, radius = enclose_solution(basis.T.astype(np.float64), -(weights @ rounded), error)
        if radius < solution.min():
            return True
    whole = exact.integers(np.vstack([basis, helpers]))[0].astype(object)
    total = exact.over_one_denominator(weights)[0] @ whole[len(basis) :]
    solutions = exact.null_space(np.vstack([whole[: len(basis)], total]).T)[1]
    return len(solutions) == 1 and bool((solutions > 0).all())
