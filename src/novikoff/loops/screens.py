"""Cheap stand-ins for the scores, which prove most visits right or wrong without reading the row.

A screen is anchored to the weights, and then follows up to `lag` updates on its own, while its error grows.
Both kinds hold z = y (x, x0), so a row is right when its score is positive. No step is longer than `stride`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from novikoff.loops.compiler import chosen_by_type
from novikoff.loops.estimates import EPSILON, estimate_dot, weight_reach
from novikoff.loops.lanes import WIDTH, fused, load, spread
from novikoff.loops.rows import add_row
from novikoff.loops.shorts import BLOCK, add_to_halves, low_dots, lowest_bit, store_halves
from novikoff.loops.sketching import FULL_SCALE, ROUNDING, SAFE, Rounded, largest_weight

SKETCH_LAG = 16
_ONE = 2.0**16  # A weight of 1, with its fraction.


class Sketch(NamedTuple):
    """Rows and weights in 16 bits. A row that does not fit scores zero, and so is always in doubt."""

    rows: Rounded
    weights: np.ndarray
    fractions: np.ndarray  # Sixteen more bits of each weight, so that its rounding does not add up over updates.
    stride: float
    lag: int = SKETCH_LAG


class Scoreboard(NamedTuple):
    """Every row's score, and the products of every two rows, by which an update changes them."""

    products: np.ndarray
    scores: np.ndarray
    radius: float
    stride: float
    lag: int = 4096


Screen = Sketch | Scoreboard


def _is_sketch(screen_type: Any) -> bool:
    return screen_type.instance_class is Sketch


@chosen_by_type
def anchor(screen: Any, X: Any, sides: Any, w: Any, b: Any) -> Any:
    """Start again from these weights. Returns the error, what an update adds to it, and a scale for `follow`."""

    def sketch(screen: Sketch, X: np.ndarray, sides: np.ndarray, w: np.ndarray, b: float) -> Any:
        rows, n_columns, step = screen.rows, X.shape[1], screen.stride * screen.rows.unit
        room = largest_weight(w, abs(b)) + screen.lag * FULL_SCALE * step
        share = _ONE * FULL_SCALE * step / room
        factor = (np.floor(share) if share > 4.0 else share) / (_ONE * step)  # A whole share is followed exactly.
        length = (weight_reach(X, w) + abs(b)) * factor
        if not (1 / SAFE < room < SAFE and length < np.inf):
            return 2**31 - 1, 0, 0.0
        for column in range(0, len(w), WIDTH):
            lanes = fused(load(w, column), spread(_ONE * factor), spread(_ONE / 2))
            store_halves(screen.weights, screen.fractions, column, lanes)
        whole = int(_ONE * (b * factor + 0.5))
        screen.weights[n_columns], screen.fractions[n_columns] = whole >> 16, whole
        # The cells' rounding times the weights, the weights' rounding times the cells, and what shifting drops.
        error = (int(ROUNDING * (length + rows.size)) >> rows.shift) + len(screen.weights)
        growth = int(2 * ROUNDING * step * factor * rows.size) >> rows.shift
        return error, growth + 2, rows.unit * factor * _ONE

    def scoreboard(screen: Scoreboard, X: np.ndarray, sides: np.ndarray, w: np.ndarray, b: float) -> Any:
        for i in range(len(X)):
            screen.scores[i] = (2.0 * sides[i] - 1.0) * (estimate_dot(X, i, w) + b)
        bound = screen.radius * (weight_reach(X, w) + abs(b) + screen.lag * screen.stride * screen.radius)
        return bound * EPSILON * 4 * (len(w) + 4 + screen.lag) if SAFE**-4 < bound < SAFE**4 else np.inf, 0.0, 1.0

    return sketch if _is_sketch(screen) else scoreboard


@chosen_by_type
def follow(screen: Any, i: Any, step: Any) -> Any:
    """Add a row's z, times a step that has the anchor's scale. Returns what rounding that step adds to the error."""

    def sketch(screen: Sketch, i: int, step: float) -> int:
        rows, width, share = screen.rows, len(screen.weights), int(step + 0.5)
        for column in range(0, width, WIDTH):
            add_to_halves(screen.weights, screen.fractions, column, rows.cells, np.intp(i) * width + column, share)
        return int(abs(step - share) * (2**15 / _ONE) * rows.size) >> rows.shift

    def scoreboard(screen: Scoreboard, i: int, step: float) -> int:
        add_row(screen.products, i, step, screen.scores)
        return 0

    return sketch if _is_sketch(screen) else scoreboard


@chosen_by_type
def _soon(visit: Any, ahead: Any, last: Any) -> Any:
    if ahead == types.none:
        return lambda visit, ahead, last: None
    return lambda visit, ahead, last: min(visit + ahead, last)


@chosen_by_type
def next_suspect(screen: Any, order: Any, visit: Any, error: Any, ahead: Any) -> Any:
    """The first visit from here on that is not surely right, or else the end; and whether it is surely wrong."""

    def sketch(screen: Sketch, order: np.ndarray, visit: int, error: int, ahead: Any) -> tuple[int, bool]:
        last = len(order) - BLOCK
        while visit <= last:  # The last few visits stay in doubt.
            soon = _soon(visit, ahead, last)
            low, wrong = low_dots(screen.rows.cells, order, visit, soon, screen.weights, screen.rows.shift, error)
            if low:
                return visit + lowest_bit(low), wrong & low & -low != 0
            visit += BLOCK
        return visit, False

    def scoreboard(screen: Scoreboard, order: np.ndarray, visit: int, error: float, ahead: Any) -> Any:
        for place in range(np.uintp(visit), np.uintp(len(order))):
            score = screen.scores[order[place]]
            if not score > error:
                return np.intp(place), score < -error
        return len(order), False

    return sketch if _is_sketch(screen) else scoreboard
