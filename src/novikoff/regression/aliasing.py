"""Find the columns that are, to within rounding, combinations of earlier ones."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular

from novikoff.data.constraints import Constraints, join
from novikoff.data.matrices import dense, floats
from novikoff.data.table import Block
from novikoff.proof.rounding import Precision
from novikoff.regression.near_ties import precision_in_hand
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.scanning import Problem

_MOST_CELLS = 2**27
_SAFETY = 4  # The search stays this far inside what the checker allows.


class Aliases(NamedTuple):
    columns: np.ndarray
    recipes: np.ndarray  # One row per aliased column, with -1 in its own place and the intercept's weight last.
    allowed: np.ndarray


def constant_column(problem: Problem, sample: Constraints) -> tuple[int, float] | None:
    """The first column that holds one value, other than zero, on every row; and that value."""
    first = dense(sample.X[:1])[0]
    candidates = np.flatnonzero(first)
    candidates = candidates[(dense(sample.X[:, candidates]) == first[candidates]).all(axis=0)]
    if len(candidates) == 0:
        return None

    def visit(block: Block) -> np.ndarray:
        return (dense(block.X[:, candidates])[block.labels >= 0] == first[candidates]).all(axis=0)

    constant = candidates[problem.scan(visit, lambda found: np.all(found, axis=0))]
    return (int(constant[0]), float(first[constant[0]])) if len(constant) else None


def find_aliases(problem: Problem, working: Constraints, budget: Budget) -> tuple[Aliases, Constraints, Precision]:
    """Columns that differ on a few rows differ on all. The other guesses are tried on every row, and the rows
    that refute them join the working set, which is returned too, with its precision."""
    question, n_columns = problem.question, problem.n_columns
    while True:
        if len(working.ids) * n_columns > _MOST_CELLS:
            raise BudgetSpent
        budget.spend(4 * len(working.ids) * n_columns * min(len(working.ids), n_columns))
        precision = precision_in_hand(problem, working)
        aliases = _aliases_of(dense(floats(working.X)).astype(np.float64), precision, question.fit_intercept)
        if len(aliases.columns) == 0 or len(np.unique(working.rows)) == problem.n_rows:
            return aliases, working, precision

        def visit(block: Block, aliases: Aliases = aliases) -> Constraints:
            read = np.flatnonzero(aliases.recipes[:, :-1].any(axis=0))
            with np.errstate(all="ignore"):
                left = np.abs(floats(block.X[:, read]) @ aliases.recipes[:, read].T + aliases.recipes[:, -1])
            refuting = ~(left <= 2 * aliases.allowed) & (block.labels >= 0)[:, None]
            rows = np.flatnonzero(refuting.any(axis=1))
            rows = rows[(refuting[rows] & (refuting[rows].cumsum(axis=0) <= 16)).any(axis=1)]
            return question.gather(block, question.ids(block, rows))

        larger = working.plus(problem.scan(visit, join))
        if len(larger.ids) == len(working.ids):
            return aliases, working, precision
        working = larger


def _aliases_of(X: np.ndarray, precision: Precision, intercept: bool) -> Aliases:
    largest, (each, most) = precision.largest, (limits / _SAFETY for limits in precision.alias_limits())
    unit = np.ldexp(1.0, np.minimum(-np.frexp(largest)[1], 1000))
    scaled = X * unit
    centre = scaled[0].copy() * intercept  # Subtracting a row is exact where a column is nearly constant.
    scaled -= centre
    mean = scaled.mean(axis=0) * intercept
    scaled, centre = scaled - mean, centre + mean
    varying = np.flatnonzero(varies := np.abs(scaled).max(axis=0) > each[:-1] * unit * intercept)
    recipes = {column: np.zeros(X.shape[1]) for column in np.flatnonzero(~varies).tolist()}
    if not _plainly_independent(scaled[:, varying], (most * unit)[varying]):
        recipes |= _by_gram_schmidt(scaled, varying, each[:-1] * unit, most * unit)
    if not recipes:
        return Aliases(np.zeros(0, np.int64), np.zeros((0, X.shape[1] + 1)), np.zeros(0))
    columns = np.array(sorted(recipes), dtype=np.int64)
    weights = np.array([recipes[column] for column in columns])
    weights[np.arange(len(columns)), columns] = -1.0
    with np.errstate(all="ignore"):
        weights = np.column_stack([weights * unit, -weights @ centre]) / unit[columns, None]
        return Aliases(columns, weights, np.minimum(np.abs(weights) @ each, most[columns]))


def _plainly_independent(columns: np.ndarray, most: np.ndarray) -> bool:
    if not 0 < columns.shape[1] <= len(columns):
        return columns.shape[1] == 0
    factor, failed = lapack.dpotrf(columns.T @ columns)
    return not failed and bool((np.diag(factor) ** 2 > (1e-9 + most**2) * len(columns)).all())


def _by_gram_schmidt(
    X: np.ndarray, candidates: np.ndarray, each: np.ndarray, most: np.ndarray
) -> dict[int, np.ndarray]:
    rank = min(len(X), len(candidates))
    Q, R, kept, recipes = np.empty((rank, len(X))), np.zeros((rank, rank)), list[int](), {}
    for column in candidates.tolist():
        basis, k = Q[: len(kept)], len(kept)
        along = basis @ X[:, column]
        rest = X[:, column] - along @ basis
        along += (again := basis @ rest)
        rest -= again @ basis
        if k and (k == rank or np.abs(rest).max() <= most[column]):
            recipe = np.zeros(X.shape[1])
            recipe[kept] = solve_triangular(R[:k, :k], along, check_finite=False)
            left = X[:, column] - X[:, kept] @ recipe[kept]
            recipe[kept] += solve_triangular(R[:k, :k], basis @ left, check_finite=False)
            if k == rank or np.abs(rest).max() <= np.abs(recipe) @ each + each[column]:
                recipe[np.abs(recipe) < each[column] / (8 * k)] = 0.0
                recipes[column] = recipe
                continue
        R[:k, k], R[k, k] = along, np.linalg.norm(rest)
        Q[k] = rest / R[k, k]
        kept.append(column)
    return recipes
