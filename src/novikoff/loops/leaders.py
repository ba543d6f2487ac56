"""Name dense rows' classes without their scores. Float32 estimates settle each row whose best class has a clear lead.

Each lane holds one row, so a block of rows is ranked in the steps that one would take.
"""

from typing import Any

import numpy as np
from numba import types

from novikoff.loops.class_estimates import FLOOR, refresh_class
from novikoff.loops.compiler import chosen_by_type, compiled, inlined
from novikoff.loops.eights import eight_zeros, load_eight, totals, transposed
from novikoff.loops.lanes import (
    WIDTH,
    filled,
    fused,
    if_above,
    larger,
    largest,
    like,
    load,
    load_own,
    magnitude,
    spread,
    store,
    store_whole,
    total,
)
from novikoff.loops.prefetching import further_on, prefetch_sixteen
from novikoff.loops.storage import padded_zeros, read_only
from novikoff.loops.threads import shared

_STRETCH = 64  # These rows share one error bound.
_LARGEST_WEIGHT = 1e15  # Then no score overflows unless the rows' squares do.


@inlined
def _add_two_rows(X: np.ndarray, at: int, soon: int, weights: Any, sums: Any) -> Any:
    """`sums` holds terms of each row's dot product, and of the squares of both."""
    prefetch_sixteen(X, soon)
    upper, lower = load_eight(X, at), load_eight(X, at + X.shape[1])
    squares = fused(upper, upper, fused(lower, lower, sums[2]))
    return fused(upper, weights, sums[0]), fused(lower, weights, sums[1]), squares


@inlined
def _load_four_rows(X: np.ndarray, at: int) -> Any:
    step = X.shape[1]
    return load_eight(X, at), load_eight(X, at + step), load_eight(X, at + 2 * step), load_eight(X, at + 3 * step)


@chosen_by_type
def _fill_tile(X: Any, i: Any, tile: Any) -> Any:
    """Copy `WIDTH` rows, column by column. Returns a cell to prefetch, and the step to the next, for each column."""

    def by_row(X: np.ndarray, i: int, tile: np.ndarray) -> tuple[int, int]:
        width = X.shape[1]
        for j in range(0, width, 8):
            for half in range(0, WIDTH, 8):
                at = (i + half) * width + j
                for place, column in enumerate(transposed(_load_four_rows(X, at) + _load_four_rows(X, at + 4 * width))):
                    store(tile, (j + place) * WIDTH + half, column)
        return (i + WIDTH) * width, WIDTH

    def by_column(X: np.ndarray, i: int, tile: np.ndarray) -> tuple[int, int]:
        stride = X.strides[1] // X.itemsize
        for j in range(X.shape[1]):
            store(tile, j * WIDTH, like(tile, load(X, i + j * stride)))
        return i + 2 * WIDTH, stride

    return by_row if X.layout == "C" else by_column


@inlined
def _rank_tile(X: np.ndarray, i: int, W: np.ndarray, bias: np.ndarray, tile: np.ndarray) -> Any:
    """Each row's best class, its lead, and the sum of the row's squares."""
    (soon, step), top, zeros = _fill_tile(X, i, tile), len(bias) - 1, like(tile, spread(0.0))
    leaders = squares = zeros
    best = second = filled(zeros, -np.inf)
    for k in range(0, top + 1, 5):  # Five classes share each load of the rows.
        wa, wb, wc, wd, we = W[k], W[min(k + 1, top)], W[min(k + 2, top)], W[min(k + 3, top)], W[min(k + 4, top)]
        a = b = c = d = e = zeros
        for j in range(np.uintp(X.shape[1])):
            x = load_own(tile, j * WIDTH)
            a, b, c = fused(x, filled(x, wa[j]), a), fused(x, filled(x, wb[j]), b), fused(x, filled(x, wc[j]), c)
            d, e = fused(x, filled(x, wd[j]), d), fused(x, filled(x, we[j]), e)
            if k == 0:
                prefetch_sixteen(X, soon + np.intp(j) * step)
                squares = fused(x, x, squares)
        for place, dots in enumerate((a, b, c, d, e)):
            if k + place <= top:
                scores = dots + filled(dots, bias[np.uintp(k + place)])
                leaders = if_above(scores, best, filled(dots, k + place), leaders)
                best, second = larger(scores, best), larger(second, if_above(best, scores, scores, best))
    return leaders, best - second, squares


@chosen_by_type
def _find_leaders(X: Any, first: Any, W: Any, bias: Any, tile: Any, found: Any) -> Any:
    """Write the best class of each row in a stretch, and then their leads. Returns a bound on a row's squares."""

    def one_vector(X: np.ndarray, first: int, W: np.ndarray, bias: np.ndarray, tile: None, found: np.ndarray) -> float:
        width, zeros, ahead = X.shape[1], eight_zeros(), further_on(X, 8) * X.shape[1]
        tops, ones, offset = zeros, filled(zeros, 1.0), filled(zeros, bias[0])
        for row in range(0, _STRETCH, 8):
            a = b = c = d = zeros, zeros, zeros
            start = (first + row) * width
            for j in range(0, width, 8):  # Past the row's end, the weights are zero.
                weights, at, soon = load_eight(W, j), start + j, start + ahead + 8 * j
                a, b = _add_two_rows(X, at, soon, weights, a), _add_two_rows(X, at + 2 * width, soon + 16, weights, b)
                c = _add_two_rows(X, at + 4 * width, soon + 32, weights, c)
                d = _add_two_rows(X, at + 6 * width, soon + 48, weights, d)
            scores, tops = totals(a[:2] + b[:2] + c[:2] + d[:2]) + offset, larger(a[2] + b[2] + (c[2] + d[2]), tops)
            store(found, row, if_above(scores, zeros, ones, zeros))
            store(found, _STRETCH + row, magnitude(scores))
        return total(tops)

    def several(X: np.ndarray, first: int, W: np.ndarray, bias: Any, tile: np.ndarray, found: np.ndarray) -> float:
        tops = like(tile, spread(0.0))
        for row in range(0, _STRETCH, WIDTH):
            leaders, leads, squares = _rank_tile(X, first + row, W, bias, tile)
            store(found, row, leaders)
            store(found, _STRETCH + row, leads)
            tops = larger(squares, tops)
        return largest(tops)

    return one_vector if tile == types.none else several


@compiled
def _name_rows(
    X: np.ndarray,
    W: Any,
    bias: Any,
    copy: Any,
    tile: Any,
    found: Any,
    winners: Any,
    doubted: Any,
    first: int,
    stop: int,
) -> int:
    """Returns how many rows it lists as doubted, or -1 if they may not fit the list. A row with a NaN has no lead."""
    reach = offset = 0.0
    for k in range(len(bias)):
        length = refresh_class(X, W, copy, k)
        if not length + abs(bias[k]) < _LARGEST_WEIGHT:
            return -1
        reach, offset = max(reach, length), max(offset, abs(bias[k]))
    # A term is rounded at most n_steps + 8 times, by 2**-24 each, and a lead is the difference of two scores.
    n_steps = X.shape[1] // 8 if tile is None else X.shape[1]
    rate, count, i = 1.1 * (n_steps + 8) * 2.0**-23, 0, first
    end = min(stop, len(X) - 6 // X.shape[1] - 1)  # Loads reach up to seven cells past a row.
    while i < end and first + _STRETCH <= end:
        if count + 2 * _STRETCH > len(doubted):
            return -1
        start = min(i, end - _STRETCH)  # The last stretch overlaps the one before.
        size = np.sqrt(_find_leaders(X, start, copy, bias, tile, found)) + FLOOR
        clear, unsure = like(found, spread(rate * (size * reach + offset))), False
        for row in range(0, _STRETCH, WIDTH):
            leaders, leads = load_own(found, row), load_own(found, _STRETCH + row)
            unsure |= store_whole(winners, start + row, if_above(leads, clear, leaders, filled(leads, -1.0)))
        i = start + _STRETCH
        for row in range(start, i if unsure else start):
            doubted[count] = row
            count += winners[row] < 0
    for row in range(i, stop):
        doubted[count + row - i] = row
    return count + stop - i


def repays_estimates(X: np.ndarray, n_vectors: int) -> bool:
    """Whether `clear_leaders` is quicker than scoring. A tile must fit the cache, and columns must be read in runs."""
    (n_rows, width), by_row = X.shape, X.flags.c_contiguous
    if n_vectors == 1:
        return by_row and X.itemsize <= 4 and 4 < width <= 2**14 and n_rows >= max(96, 2**18 / width)
    return n_rows >= max(256, 3000 / n_vectors) and width <= 4096 and (by_row or width <= 32 * n_vectors)


def clear_leaders(X: np.ndarray, W: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's class, and the rows for which it is not settled. None if those are many."""
    X, W, winners = read_only(X), W.reshape(len(bias), -1), np.empty(len(X), np.intp)

    def some(first: int, stop: int) -> Any:
        copy, doubted = np.empty(W.shape, np.float32), np.empty((stop - first) // 8 + 3 * _STRETCH, np.intp)
        tile = None if len(W) == 1 else padded_zeros(W.shape[1] * WIDTH, dtype=np.float32)
        count = _name_rows(X, W, bias, copy, tile, np.empty(2 * _STRETCH, np.float32), winners, doubted, first, stop)
        return doubted[:count] if count >= 0 else None

    parts = shared(some, len(X), len(X) * min(X.shape[1] * (len(W) + X.itemsize) / 8, 2**13))
    return None if any(part is None for part in parts) else (winners, np.concatenate(parts))
