"""Cover's (1965) chance that random labels are separable, which says how much a verdict means."""

import numpy as np
from scipy import sparse
lazy from scipy.special import bdtr

from novikoff.data.matrices import Matrix, dense, floats, stack, used_columns
from novikoff.data.table import LEFT_OUT
from novikoff.separability.scanning import Problem

NEGLIGIBLE = 1e-3
_MOST_WORK = 2e9  # Past this the rank is only bounded from above, and so is the chance.


def chance(n_rows: int, rank: int) -> float:
    """Exact for rows in general position, and an upper bound for any others."""
    if rank >= n_rows:
        return 1.0
    if rank == 0 or (n_rows + 1) / 2 - rank > (3.5 * n_rows) ** 0.5:  # Negligible, by Hoeffding's inequality.
        return 0.0
    return float(bdtr(rank - 1, n_rows - 1, 0.5))


def cover(problem: Problem) -> tuple[int, float] | tuple[None, None]:
    """The rank and the chance for two-way labels, unless that is negligible."""
    n_rows, question = problem.n_rows, problem.question
    if chance(n_rows, problem.n_columns + question.fit_intercept) < NEGLIGIBLE:
        return None, None
    rows = problem.scan(lambda block: block.X[question.sides_of(block.labels) != LEFT_OUT], stack)
    rank = _rank(floats(rows).astype(np.float64, copy=False), question.fit_intercept)
    return (rank, found) if (found := chance(n_rows, rank)) >= NEGLIGIBLE else (None, None)


def _rank(X: Matrix, intercept: bool) -> int:
    n_rows, n_columns = X.shape[0], len(columns := used_columns(X))
    if n_columns == 0:
        return int(intercept)
    if n_rows * n_columns * min(n_rows, n_columns) > _MOST_WORK:
        return min(n_rows - 1, n_columns + intercept)  # Never n_rows, which would claim that any labels do.
    X = dense(X[:, columns]) if sparse.issparse(X) or n_columns < X.shape[1] else X
    X = X / np.maximum(np.abs(X).max(axis=0), 1e-300)
    if intercept:
        X = X[1:] - X[0]
        X /= np.maximum(np.abs(X).max(axis=0, initial=0), 1e-4)
    squares = np.linalg.eigvalsh(X @ X.T if len(X) < n_columns else X.T @ X)
    return int((squares > 1e-13 * squares.max(initial=0)).sum()) + intercept
