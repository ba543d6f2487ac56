"""Score every row."""

import functools

import numpy as np

from novikoff.data.matrices import Matrix
from novikoff.loops.class_estimates import dots_error, estimate_dots, ranked
from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import EPSILON, weight_norm
from novikoff.loops.prefetching import further_on
from novikoff.loops.rows import reference_dot
from novikoff.loops.side_by_side import write_dots
from novikoff.loops.simd import WIDTH
from novikoff.loops.storage import Rows, as_rows, as_weights
from novikoff.loops.threads import shared

type _Results = tuple[np.ndarray, np.ndarray | None]  # Each row's scores, and its class if that is wanted.


@inlined
def _name(winners: np.ndarray | None, i: int, winner: int) -> None:
    if winners is not None:
        winners[i] = winner


@compiled
def _score_two(X: Rows, w: np.ndarray, bias: np.ndarray, into: _Results, first: int, stop: int) -> bool:
    b, finite, scores = bias[0], True, into[0].reshape(-1)
    write_dots(X, w, scores, first, stop)
    for i in range(np.uintp(first), np.uintp(stop)):
        scores[i] = score = scores[i] + b
        finite &= abs(score) < np.inf
        _name(into[1], i, score > 0.0)
    return finite


@inlined
def _rank(X: Rows, i: int, W: np.ndarray, bias: np.ndarray, dots: np.ndarray, error: float, into: _Results) -> bool:
    """Write a row's scores and class from its estimates. Returns whether the scores are finite."""
    n_classes, own = np.uintp(len(bias)), into[0][np.uintp(i)]
    while True:
        winner, best, second, finite = np.intp(0), -np.inf, -np.inf, True
        for k in range(n_classes):
            own[k] = score = dots[k] + bias[k]
            winner, best, second = ranked(winner, best, second, np.intp(k), score)
            finite &= abs(score) < np.inf
        _name(into[1], i, int(winner))
        # Besides two estimates' errors, adding the biases rounds them and their references.
        floor = best - 2.2 * error - 4 * EPSILON * abs(best)
        if error == 0.0 or (finite and second < floor):
            return finite
        for k in range(n_classes):
            if not (finite and own[k] < floor):
                dots[k] = reference_dot(X, i, W[k])
        error = 0.0


@compiled
def _score_many(X: Rows, W: np.ndarray, b: np.ndarray, dots: np.ndarray, into: _Results, first: int, stop: int) -> bool:
    norm, finite = weight_norm(X, W), True
    for i in range(first, stop):
        error = dots_error(W, estimate_dots(X, i, W, dots, further_on(X, i)), norm)
        finite &= _rank(X, i, W, b, dots, error, into)
    return finite


def score_rows(X: Rows, W: np.ndarray, bias: np.ndarray, into: _Results, first: int, stop: int) -> bool:
    """Score these rows. Their classes are those of the reference scores. Returns whether every score is finite."""
    if W.ndim == 1:
        return _score_two(X, W, bias, into, first, stop)
    return _score_many(X, W, bias, np.empty(len(bias) + WIDTH), into, first, stop)


def score_all(matrix: Matrix, W: np.ndarray, bias: np.ndarray, winners: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """One column of scores per bias, and whether they are all finite."""
    rows, scores = as_rows(matrix), np.empty((matrix.shape[0], len(bias)))
    score = functools.partial(score_rows, rows, W, bias, (scores, winners))
    return scores, all(shared(score, len(scores), matrix.size * len(bias)))


def scores_of(matrix: Matrix, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    weights = as_weights(coef, sparse=not isinstance(matrix, np.ndarray))
    return score_all(matrix, weights, np.array(intercept, np.float64), None)[0]
