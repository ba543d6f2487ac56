"""Find which of the rows in hand overlap, by peeling off those that some direction separates.

Take a combination of all the z with positive weights, and add as much of each z as brings it nearest to zero. If it
gets there, every row overlaps. If not, what is left is a direction in the cone: drop the rows that it
separates, and go again. Random weights make the rows that were added span all that overlap.
"""

from collections.abc import Callable

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question
from novikoff.loops.replay import add_rows
from novikoff.loops.scans import score_rows
from novikoff.loops.storage import padded_zeros
from novikoff.proof.overlap import Overlap
from novikoff.separability.budget import Budget
from novikoff.separability.exact_nearest import nearest_combination_exactly
from novikoff.separability.exact_proposals import whole_vectors
from novikoff.separability.geometry import Geometry, Goal
from novikoff.separability.nearest import nearest_combination

# Given rows and whole weights for them: the rows that were added, their weights, and which rows are separated.
type Balance = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
_MOST_SLACK = 1e-3


def peel(
    working: Constraints, question: Question, tolerance: np.ndarray | None, budget: Budget, random: np.random.Generator
) -> tuple[Overlap, Constraints]:
    """What would prove the overlap, and the rows that overlap.

    Cells count as equal to within each column's `tolerance`. None asks for exact arithmetic.
    """
    while len(working.ids):
        if tolerance is None:
            balance = _exact_balance(working, question, budget)
        else:
            balance = _float_balance(working, question, tolerance, budget)
        basis, _, separated = balance(np.arange(len(working.ids)), random.integers(2**20, 2**21, len(working.ids)))
        if not separated.any():
            helpers, weights, _ = balance(basis, np.ones(len(basis), np.int64))
            return Overlap(working.take(basis), working.take(helpers), weights), working
        working = working.take(~separated)
    return Overlap(working, working, np.zeros(0)), working


def _float_balance(working: Constraints, question: Question, tolerance: np.ndarray, budget: Budget) -> Balance:
    geometry = Geometry(working, question, Goal.ANY_PLANE)
    with np.errstate(over="ignore", invalid="ignore"):
        noise = tolerance * geometry.unit * geometry.stretch
    flat = ~(noise < 0.25)  # Scaling a column that varies only by rounding would magnify just that.
    geometry.stretch[flat] = noise[flat] = 0.0
    vectors = geometry.vectors(level=0.0)
    slack = min(float(np.sqrt(noise @ noise) * len(working.ids) / vectors.lengths.sum()), _MOST_SLACK)

    def balance(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        W, gains = padded_zeros(1, vectors.width), np.zeros((len(working.ids), 1))
        add_rows(vectors.rows, rows.astype(np.uint32), np.zeros(len(rows), np.int32), -1.0 * weights, W, np.zeros(1))
        w = W[0]
        kept, duals, residual = nearest_combination(
            vectors, w[: vectors.width] / (np.linalg.norm(w) or 1.0), 0.0, budget, slack
        )
        if (length := np.linalg.norm(residual)) > 1e-11:
            w[: vectors.width] = -residual / length
            score_rows(vectors.rows, w, np.zeros(1), (gains, None), 0, len(gains))
        return kept, duals / vectors.lengths[kept], gains[:, 0] > max(1e-9, 4 * slack, 1e-3 * gains.max())

    return balance


def _exact_balance(working: Constraints, question: Question, budget: Budget) -> Balance:
    z = whole_vectors(working, question, Goal.ANY_PLANE, budget)[0]

    def balance(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found, residual = nearest_combination_exactly(z, -(weights.astype(object) @ z[rows]), [], budget)
        duals = exact.over_one_denominator(np.array(list(found.values()), dtype=object))[0]
        return np.array(list(found), dtype=np.int64), duals, z @ residual < 0

    return balance
