"""Score every row."""

from typing import Any

import numpy as np

from novikoff.loops.class_estimates import dots_error, estimate_dots, estimate_two_rows, ranked, row_size
from novikoff.loops.compiler import chosen_by_type, compiled, inlined
from novikoff.loops.estimates import EPSILON, weight_reach
from novikoff.loops.lanes import WIDTH
from novikoff.loops.prefetching import further_on
from novikoff.loops.rows import reference_dot
from novikoff.loops.side_by_side import write_dots
from novikoff.loops.storage import Rows, as_rows, as_weights, padded_zeros
from novikoff.loops.threads import shared

_MANY_CLASSES = 12


@inlined
def _rank(X: Rows, i: int, W: Any, bias: Any, dots: Any, error: float, scores: Any, winners: Any) -> bool:
    """Write a row's scores and class from its estimates. Returns whether the scores are finite."""
    n_classes, own = np.uintp(len(bias)), scores[np.uintp(i)]
    while True:
        winner, best, second, finite = np.intp(0), -np.inf, -np.inf, True
        for k in range(n_classes):
            own[k] = score = dots[k] + bias[k]
            winner, best, second = ranked(winner, best, second, k, score)
            finite &= abs(score) < np.inf
        if winners is not None:
            winners[i] = winner
        # Besides two estimates' errors, adding the biases rounds them and their references.
        floor = best - 2.2 * error - 4 * EPSILON * abs(best)
        if error == 0.0 or (finite and second < floor):
            return finite
        for k in range(n_classes):
            if not (finite and own[k] < floor):
                dots[k] = reference_dot(X, i, W[k])
        error = 0.0


@chosen_by_type
def _score_rows(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: Any, stop: Any) -> Any:
    """Returns whether every score is finite."""

    def one_vector(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: int, stop: int) -> bool:
        b, finite, line = bias[0], True, scores.reshape(-1)
        write_dots(X, W, line, first, stop)
        for i in range(np.uintp(first), np.uintp(stop)):
            line[i] = score = line[i] + b
            finite &= abs(score) < np.inf
            if winners is not None:
                winners[i] = score > 0.0
        return finite

    def several(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: int, stop: int) -> bool:
        reach, finite = weight_reach(X, W), True
        for i in range(first, stop):
            error = dots_error(W, estimate_dots(X, i, W, dots, further_on(X, i)), reach)
            finite &= _rank(X, i, W, bias, dots, error, scores, winners)
        return finite

    return one_vector if W.ndim == 1 else several


@compiled
def score_rows(
    X: Rows, W: np.ndarray, bias: np.ndarray, dots: np.ndarray, scores: np.ndarray, winners: Any, first: int, stop: int
) -> bool:
    """Score these rows, and name their classes unless `winners` is None. Classes are those of the reference scores.

    Returns whether every score is finite.
    """
    return _score_rows(X, W, bias, dots, scores, winners, first, stop)


@compiled
def _score_many(
    X: np.ndarray,
    W: np.ndarray,
    by_column: np.ndarray,
    bias: Any,
    dots: Any,
    scores: Any,
    winners: Any,
    first: int,
    stop: int,
) -> bool:
    reach, finite = weight_reach(X, W), True
    for start in range(first, stop, 2):
        estimate_two_rows(X, start, min(start + 1, stop - 1), by_column, dots)
        for i in range(start, min(start + 2, stop)):
            error = dots_error(W, row_size(X, i, further_on(X, i + 2)), reach)
            finite &= _rank(X, i, W, bias, dots[i - start], error, scores, winners)
    return finite


def score_all(matrix: Any, W: np.ndarray, bias: np.ndarray, winners: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """One column of scores per bias, and whether they are all finite."""
    rows, scores = as_rows(matrix), np.empty((matrix.shape[0], len(bias)))

    by_column = None
    if len(bias) >= _MANY_CLASSES and isinstance(rows, np.ndarray):
        by_column = padded_zeros(*W.shape[::-1])
        by_column[:, : len(W)] = W.T

    def some(first: int, stop: int) -> bool:
        if by_column is not None:
            return _score_many(rows, W, by_column, bias, padded_zeros(2, len(bias)), scores, winners, first, stop)
        return score_rows(rows, W, bias, np.empty(len(bias) + WIDTH), scores, winners, first, stop)

    return scores, all(shared(some, len(scores), matrix.size * len(bias)))


def scores_of(matrix: Any, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    weights = as_weights(coef, sparse=not isinstance(matrix, np.ndarray))
    return score_all(matrix, weights, np.array(intercept, np.float64), None)[0]
