"""Cheap stand-ins for the scores, which prove most visits right or wrong without reading the row.

A screen is anchored to the weights, and then follows up to `lag` updates on its own, while its error grows.
Each scores z = y (x, x0), so a row is right when its score is positive. No step is longer than `stride`.
"""

from typing import NamedTuple

import numpy as np
from numba import types

from novikoff.loops import simd
from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.estimates import EPSILON, estimate_dot, weight_norm
from novikoff.loops.prefetching import prefetch_row, upcoming
from novikoff.loops.quantising import FULL_SCALE, ROUNDING, SAFE, QuantisedRows
from novikoff.loops.rows import add_row
from novikoff.loops.simd import BLOCK, WIDTH, fused, larger, load, magnitude, spread

QUANTISED_LAG = 16
_ONE = 2.0**16  # A weight of 1, with its fraction.


class Quantised(NamedTuple):
    """Rows and weights in 16 bits. A row that does not fit scores zero, and so is never settled."""

    rows: QuantisedRows
    weights: np.ndarray
    fractions: np.ndarray  # Sixteen more bits of each weight, so that its rounding does not add up over updates.
    stride: float
    lag: int = QUANTISED_LAG


class Bytes(NamedTuple):
    """Rows of bytes need no copy. Only the weights are quantised, afresh after each update."""

    X: np.ndarray
    sides: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    size: float  # No row's cells add up to more, in magnitude.
    lag: int = 1


class GramCache(NamedTuple):
    """Every row's score, and the products of every two rows, by which an update changes them."""

    products: np.ndarray
    scores: np.ndarray
    radius: float
    stride: float
    lag: int = 4096


type Screen = Quantised | Bytes | GramCache
type _Anchor = tuple[float, float, float]


def _by_kind(screen: types.NamedTuple, *loops: Loop) -> Loop:
    return loops[(Quantised, Bytes, GramCache).index(screen.instance_class)]


@inlined
def _largest_weight(w: np.ndarray, least: float) -> float:
    tops = spread(least)
    for column in range(0, len(w), WIDTH):
        tops = larger(tops, magnitude(load(w, column)))
    return simd.largest(tops)


@chosen_by_type
def anchor(screen: types.NamedTuple, X: types.Type, sides: types.Array, w: types.Array, b: types.Type) -> Loop:
    """Start again from these weights. Returns the error, what an update adds to it, and a scale for `follow`."""

    def quantised(screen: Quantised, X: np.ndarray, sides: np.ndarray, w: np.ndarray, b: float) -> _Anchor:
        rows, n_columns, step = screen.rows, X.shape[1], screen.stride * screen.rows.unit
        room = _largest_weight(w, abs(b)) + screen.lag * FULL_SCALE * step
        share = _ONE * FULL_SCALE * step / room
        factor = (np.floor(share) if share > 4.0 else share) / (_ONE * step)  # A whole share is followed exactly.
        length = (weight_norm(X, w) + abs(b)) * factor
        if not (1 / SAFE < room < SAFE and length < np.inf):
            return 2**31 - 1, 0, 0.0
        for column in range(0, len(w), WIDTH):
            scaled = fused(load(w, column), spread(_ONE * factor), spread(_ONE / 2))
            simd.store_halves(screen.weights, screen.fractions, column, scaled)
        whole = int(_ONE * (b * factor + 0.5))
        screen.weights[n_columns], screen.fractions[n_columns] = whole >> 16, whole
        # The cells' rounding times the weights, the weights' rounding times the cells, and what shifting drops.
        error = (int(ROUNDING * (length + rows.size)) >> rows.shift) + len(screen.weights)
        growth = int(2 * ROUNDING * step * factor * rows.size) >> rows.shift
        return error, growth + 2, rows.unit * factor * _ONE

    def gram_cache(screen: GramCache, X: np.ndarray, sides: np.ndarray, w: np.ndarray, b: float) -> _Anchor:
        for i in range(len(X)):
            screen.scores[i] = (2.0 * sides[i] - 1.0) * (estimate_dot(X, i, w) + b)
        bound = screen.radius * (weight_norm(X, w) + abs(b) + screen.lag * screen.stride * screen.radius)
        return bound * EPSILON * 4 * (len(w) + 4 + screen.lag) if SAFE**-4 < bound < SAFE**4 else np.inf, 0.0, 1.0

    def in_place(screen: Bytes, X: np.ndarray, sides: np.ndarray, w: np.ndarray, b: float) -> _Anchor:
        top = _largest_weight(w, 1 / SAFE)
        factor = min(FULL_SCALE, 2e9 / screen.size) / top  # So that a dot product fits 32 bits.
        for column in range(0, len(w), WIDTH):
            simd.store_rounded(screen.weights, column, simd.like(np.float32(0.0), load(w, column) * spread(factor)))
        screen.bias[0] = b * factor
        return ROUNDING * screen.size + 4 * EPSILON * abs(b * factor) if top < SAFE else np.inf, 0.0, 0.0

    return _by_kind(screen, quantised, in_place, gram_cache)


@chosen_by_type
def follow(screen: types.NamedTuple, i: types.Type, step: types.Type) -> Loop:
    """Add a row's z, times a step that has the anchor's scale. Returns what rounding that step adds to the error."""

    def quantised(screen: Quantised, i: int, step: float) -> int:
        rows, width, share = screen.rows, len(screen.weights), int(step + 0.5)
        for column in range(0, width, WIDTH):
            simd.add_to_halves(screen.weights, screen.fractions, rows.cells[np.uintp(i)], column, share)
        return int(abs(step - share) * (2**15 / _ONE) * rows.size) >> rows.shift

    def gram_cache(screen: GramCache, i: int, step: float) -> int:
        add_row(screen.products, i, step, screen.scores)
        return 0

    return _by_kind(screen, quantised, lambda screen, i, step: 0, gram_cache)


@chosen_by_type
def _blocks(visit: types.Type, ahead: types.Type, last: types.Type) -> Loop:
    """Where the block to score starts, and any block to prefetch."""
    if ahead == types.none:
        return lambda visit, ahead, last: (visit,)
    return lambda visit, ahead, last: (visit, min(visit + ahead, last))


@chosen_by_type
def next_suspect(
    screen: types.NamedTuple, order: types.Array, visit: types.Type, error: types.Type, ahead: types.Type
) -> Loop:
    """The first visit from here on that is not surely right, or else the end; and whether it is surely wrong."""

    def quantised(screen: Quantised, order: np.ndarray, visit: int, error: int, ahead: int | None) -> tuple[int, bool]:
        last = len(order) - BLOCK
        while visit <= last:  # The last few visits are left to the rule.
            blocks, scale = _blocks(visit, ahead, last), (error, screen.rows.shift)
            low, wrong = simd.low_dots(screen.rows.cells, order, blocks, screen.weights, scale)
            if low:
                return visit + simd.lowest_bit(low), wrong & low & -low != 0
            visit += BLOCK
        return visit, False

    def gram_cache(
        screen: GramCache, order: np.ndarray, visit: int, error: float, ahead: int | None
    ) -> tuple[int, bool]:
        for place in range(np.uintp(visit), np.uintp(len(order))):
            score = screen.scores[order[place]]
            if not score > error:
                return int(np.intp(place)), score < -error
        return len(order), False

    def in_place(screen: Bytes, order: np.ndarray, visit: int, error: float, ahead: int | None) -> tuple[int, bool]:
        for place in range(visit, len(order)):
            row, dot = screen.X[order[place]], np.int32(0)
            prefetch_row(screen.X, upcoming(screen.X, screen.sides, order, place, ahead))
            for j in range(len(row)):
                dot = np.int32(dot + np.int32(row[j]) * np.int32(screen.weights[j]))
            score = (2.0 * screen.sides[order[place]] - 1.0) * (dot + screen.bias[0])
            if not score > error:
                return place, score < -error
        return len(order), False

    return _by_kind(screen, quantised, in_place, gram_cache)
