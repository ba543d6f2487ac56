"""Score every row."""

from typing import Any

import numpy as np

from novikoff.loops.class_estimates import dots_error, estimate_dots
from novikoff.loops.compiler import chosen_by_type, compiled
from novikoff.loops.estimates import weight_reach
from novikoff.loops.lanes import WIDTH
from novikoff.loops.prefetching import further_on
from novikoff.loops.rows import reference_dot
from novikoff.loops.side_by_side import write_dots
from novikoff.loops.storage import Rows, as_rows, as_weights
from novikoff.loops.threads import shared


@chosen_by_type
def _score_rows(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: Any, stop: Any) -> Any:
    """Returns whether every score is finite."""

    def one_vector(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: int, stop: int) -> bool:
        write_dots(X, W, scores, first, stop)
        b, finite = bias[0], True
        for i in range(np.uintp(first), np.uintp(stop)):
            scores[i] = score = scores[i] + b
            finite &= abs(score) < np.inf
            if winners is not None:
                winners[i] = score > 0.0
        return finite

    def several(X: Rows, W: Any, bias: Any, dots: Any, scores: Any, winners: Any, first: int, stop: int) -> bool:
        reach, n_classes, check = weight_reach(X, W), len(bias), 0.0
        for i in range(first, stop):
            error = dots_error(W, estimate_dots(X, i, W, dots, further_on(X, i)), reach)
            floor, contenders, winner, best, own_check = -np.inf, 0, 0, -np.inf, 0.0
            for k in range(n_classes if error != 0.0 else 0):
                floor = max(floor, dots[k] - error + bias[k])
            for k in range(n_classes if error != 0.0 else 0):
                contenders += not dots[k] + error + bias[k] < floor
            for k in range(n_classes):
                if contenders > 1 and not dots[k] + error + bias[k] < floor:
                    dots[k] = reference_dot(X, i, W[k])
                scores[np.uintp(i * n_classes + k)] = score = dots[k] + bias[k]
                winner, best, own_check = k if score > best else winner, max(best, score), own_check + score * 0.0
            check += own_check
            if winners is not None:
                winners[i] = winner
        return check == 0.0

    return one_vector if W.ndim == 1 else several


@compiled
def score_rows(
    X: Rows, W: np.ndarray, bias: np.ndarray, dots: np.ndarray, scores: np.ndarray, winners: Any, first: int, stop: int
) -> bool:
    """Score these rows, and name their classes unless `winners` is None. Classes are those of the reference scores.

    Returns whether every score is finite.
    """
    return _score_rows(X, W, bias, dots, scores.reshape(-1), winners, first, stop)


def score_all(matrix: Any, W: np.ndarray, bias: np.ndarray, winners: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """One column of scores per bias, and whether they are all finite."""
    rows, scores = as_rows(matrix), np.empty((matrix.shape[0], len(bias)))

    def some(first: int, stop: int) -> bool:
        return score_rows(rows, W, bias, np.empty(len(bias) + WIDTH), scores, winners, first, stop)

    return scores, all(shared(some, len(scores), matrix.size * len(bias)))


def scores_of(matrix: Any, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    weights = as_weights(coef, sparse=not isinstance(matrix, np.ndarray))
    return score_all(matrix, weights, np.array(intercept, np.float64), None)[0]
