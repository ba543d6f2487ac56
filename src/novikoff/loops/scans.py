"""Score every row."""

import functools
from typing import Any

import numpy as np

from novikoff.loops.compiler import chosen_by_type, compiled
from novikoff.loops.estimates import dots_error, estimate_dot, estimate_dots, row_size, weight_reach
from novikoff.loops.lanes import WIDTH
from novikoff.loops.prefetching import further_on
from novikoff.loops.rows import is_dense, reference_dot
from novikoff.loops.storage import Rows, as_rows, as_weights, read_only
from novikoff.loops.threads import shared

_ROWS_SIDE_BY_SIDE = 1024


@chosen_by_type
def _any_size(X: Rows, i: Any, w: Any) -> Any:
    """A row of small integers is bounded well enough by its type."""
    if is_dense(X) and X.dtype.bitwidth <= 16:
        largest = 2.0**X.dtype.bitwidth
        return lambda X, i, w: largest * X.shape[1]
    return lambda X, i, w: row_size(X, i, w)


@chosen_by_type
def _is_short(X: Rows) -> Any:
    """Then the reference score costs less than an estimate and its bound."""
    return (lambda X: X.shape[1] <= 12) if is_dense(X) else lambda X: False


@chosen_by_type
def _score_row(X: Rows, i: Any, W: Any, bias: Any, reach: Any, ahead: Any, dots: Any, scores: Any) -> Any:
    """Write the row's scores, and return its class."""

    def one_vector(
        X: Rows, i: int, W: Any, bias: np.ndarray, reach: float, ahead: int, dots: np.ndarray, scores: np.ndarray
    ) -> int:
        if _is_short(X):
            dot = reference_dot(X, i, W)
        else:
            dot, error = estimate_dot(X, i, W, i + ahead), dots_error(W, _any_size(X, i, W), reach)
            if not abs(dot + bias[0]) > error:
                dot = reference_dot(X, i, W)
        scores[i, 0] = score = dot + bias[0]
        return int(score > 0.0) if np.isfinite(score) else -1

    def several(
        X: Rows, i: int, W: Any, bias: np.ndarray, reach: float, ahead: int, dots: np.ndarray, scores: np.ndarray
    ) -> int:
        error, n_classes = dots_error(W, estimate_dots(X, i, W, dots, i + ahead), reach), len(bias)
        floor, contenders, winner, best, check = -np.inf, 0, 0, -np.inf, 0.0
        for k in range(n_classes if error != 0.0 else 0):
            floor = max(floor, dots[k] - error + bias[k])
        for k in range(n_classes if error != 0.0 else 0):
            contenders += not dots[k] + error + bias[k] < floor
        for k in range(n_classes):
            if contenders > 1 and not dots[k] + error + bias[k] < floor:
                dots[k] = reference_dot(X, i, W[k])
            scores[i, k] = score = dots[k] + bias[k]
            winner, best, check = k if score > best else winner, max(best, score), check + score * 0.0
        return winner if check == 0.0 else -1

    return one_vector if W.ndim == 1 else several


@compiled
def score_rows(
    X: Rows, W: np.ndarray, bias: np.ndarray, dots: np.ndarray, scores: np.ndarray, winners: Any, first: int, stop: int
) -> int:
    """Score these rows, and name their classes unless `winners` is None. Classes are those of the reference scores.

    Returns a row whose scores are not finite, or -1.
    """
    reach, ahead, broken = weight_reach(X, W), further_on(X, 0), -1
    for i in range(first, stop):
        winner = _score_row(X, i, W, bias, reach, ahead, dots, scores)
        if winners is not None:
            winners[i] = winner
        if winner < 0 and broken < 0:
            broken = i
    return broken


def score_all(matrix: Any, W: np.ndarray, bias: np.ndarray, winners: np.ndarray | None) -> tuple[np.ndarray, int]:
    """One column of scores per bias, and the first row whose scores are not finite or else -1."""
    rows, scores = as_rows(matrix), np.empty((matrix.shape[0], len(bias)))

    def some(first: int, stop: int) -> int:
        return score_rows(rows, W, bias, np.empty(len(bias) + WIDTH), scores, winners, first, stop)

    return scores, next((row for row in shared(some, len(scores), matrix.size * len(bias)) if row >= 0), -1)


def scores_of(matrix: Any, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    weights = as_weights(coef, sparse=not isinstance(matrix, np.ndarray))
    return score_all(matrix, weights, np.array(intercept, np.float64), None)[0]


@compiled
def _dot_columns(X: np.ndarray, coef: np.ndarray, dots: np.ndarray, first: int, stop: int) -> None:
    for start in range(first, stop, _ROWS_SIDE_BY_SIDE):
        end = min(start + _ROWS_SIDE_BY_SIDE, stop)
        for j in range(X.shape[1]):
            column = X[start:end, j]
            for k in range(len(coef)):
                sums, weight = dots[k, start:end], coef[k, j]
                for i in range(len(sums)):
                    sums[i] += column[i] * weight


def reference_dots(X: np.ndarray, coef: np.ndarray) -> np.ndarray:
    """For cells stored column by column, where many rows' reference sums can advance side by side."""
    dots = np.zeros((len(coef), len(X)))
    shared(functools.partial(_dot_columns, read_only(X), np.ascontiguousarray(coef), dots), len(X), X.size * len(coef))
    return dots.T
