"""The perceptron rule: visit the rows in some order, and add each one that the weights get wrong.

A sweep only logs its updates. Counting, stopping, averaging, voting and auditing are all worked out from that log.
An option that is None costs nothing, since Numba compiles that case separately.
"""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import bounded_dot
from novikoff.loops.penalty import Penalty, after_add, after_update, before_score, before_update
from novikoff.loops.prefetching import upcoming
from novikoff.loops.rows import add_row, reference_dot
from novikoff.loops.signs import NOT_FINITE, WRONG, reference_sign
from novikoff.loops.storage import Rows

LOG_ENTRY = np.dtype([("visit", np.int32), ("vector", np.int32), ("step", np.float64)], align=True)


class Chunk(NamedTuple):
    """The visits of one sweep."""

    X: Rows
    sides: np.ndarray  # Each row's class, from 0.
    order: np.ndarray
    row_weights: np.ndarray | None  # One column for a row's own class, and one for the others.
    ahead: int | None  # How many visits ahead to prefetch.


class Rule(NamedTuple):
    rates: np.ndarray  # One for each group of vectors that learns on its own.
    x0: float  # The constant feature, whose weight is the bias.
    margin: float
    penalty: Penalty | None
    losses: np.ndarray | None  # Each group's sum, for `tol`.


@compiled
def sweep(chunk: Chunk, rule: Rule, w: np.ndarray, bias: np.ndarray, log: np.ndarray) -> tuple[int, int]:
    """The rule for two classes. Returns how many updates and visits it made: a score that is not finite stops it."""
    X, sides, order, row_weights, ahead = chunk
    rates, x0, margin, penalty, losses = rule
    b, rate, count = bias[0], rates[0], 0
    for visit in range(len(order)):
        i = order[visit]
        y = 2.0 * sides[i] - 1.0
        scale = before_score(penalty, X, i, w)  # 1, unless a penalty has shrunk the weights.
        dot, error = bounded_dot(X, i, w, upcoming(X, sides, order, visit, ahead))
        sign = reference_sign(X, i, w, dot, error, scale, b, y, margin)  # Is y (w.x + b) above the margin?
        if sign == NOT_FINITE:
            return count, visit
        if sign == WRONG:
            add_loss(losses, 0, X, i, w, scale, b, y, margin)
        scale = before_update(penalty, w)
        if sign == WRONG:
            step = y * step_size(rate, row_weights, i, 0)
            add_row(X, i, step / scale, w)  # w += y x
            bias[0] = b = b + step * x0  # b += y
            after_add(penalty, X, i, step, w, 0)
            count = log_update(log, count, visit, 0, step)
        after_update(penalty, X, i, w)
    return count, len(order)


@inlined
def step_size(rate: float, row_weights: np.ndarray | None, i: int, column: int) -> float:
    return rate if row_weights is None else rate * row_weights[i, column]


@inlined
def log_update(log: np.ndarray, count: int, visit: int, vector: int, step: float) -> int:
    entry = log[np.uintp(count)]
    entry["visit"], entry["vector"], entry["step"] = visit, vector, step
    return count + (step != 0.0)


@inlined
def add_loss(
    losses: np.ndarray | None, group: int, X: Rows, i: int, w: np.ndarray, scale: float, b: float, y: float, goal: float
) -> None:
    if losses is not None:
        losses[group] += goal - y * (reference_dot(X, i, w) * scale + b)
