"""Name dense rows' classes without their scores. Float32 estimates settle each row whose best class has a clear lead.

Each lane holds one row, so a block of rows is ranked in the steps that one would take.
"""

import numpy as np
from numba import types

from novikoff.loops import simd
from novikoff.loops.class_estimates import FLOOR, load_own, refresh_copy
from novikoff.loops.compiler import INTERPRETED, Loop, chosen_by_type, compiled, inlined
from novikoff.loops.prefetching import further_on, prefetch_cells
from novikoff.loops.simd import WIDTH, Vector, filled, fused, if_above, larger, like, load8_float32, spread, store
from novikoff.loops.storage import padded_zeros, read_only
from novikoff.loops.threads import shared

_RUN = 64  # These rows share one error bound.
_LARGEST_WEIGHT = 1e15  # Then no score overflows unless the rows' squares do.

type _Vectors = tuple[Vector, ...]


@inlined
def _add_two_rows(X: np.ndarray, at: int, soon: int, weights: Vector, sums: _Vectors) -> _Vectors:
    """`sums` holds terms of each row's dot product, and of the squares of both."""
    prefetch_cells(X, soon, WIDTH)
    upper, lower = load8_float32(X, at), load8_float32(X, at + X.shape[1])
    squares = fused(upper, upper, fused(lower, lower, sums[2]))
    return fused(upper, weights, sums[0]), fused(lower, weights, sums[1]), squares


@inlined
def _load_four_rows(X: np.ndarray, at: int) -> _Vectors:
    step = X.shape[1]
    return (
        load8_float32(X, at),
        load8_float32(X, at + step),
        load8_float32(X, at + 2 * step),
        load8_float32(X, at + 3 * step),
    )


@chosen_by_type
def _fill_tile(X: types.Type, i: types.Type, tile: types.Type) -> Loop:
    """Copy `WIDTH` rows, column by column. Returns a cell to prefetch, and the step to the next, for each column."""

    def by_row(X: np.ndarray, i: int, tile: np.ndarray) -> tuple[int, int]:
        width = X.shape[1]
        for j in range(0, width, 8):
            for half in range(0, WIDTH, 8):
                at = (i + half) * width + j
                for place, column in enumerate(
                    simd.transposed(_load_four_rows(X, at) + _load_four_rows(X, at + 4 * width))
                ):
                    store(tile, (j + place) * WIDTH + half, column)
        return (i + WIDTH) * width, WIDTH

    def by_column(X: np.ndarray, i: int, tile: np.ndarray) -> tuple[int, int]:
        stride = X.strides[1] // X.itemsize
        for j in range(X.shape[1]):
            store(tile, j * WIDTH, like(tile, simd.load(X, i + j * stride)))
        return i + 2 * WIDTH, stride

    return by_row if X.layout == "C" else by_column


@inlined
def _rank_tile(X: np.ndarray, i: int, W: np.ndarray, bias: np.ndarray, tile: np.ndarray) -> _Vectors:
    """Each row's best class, its lead, and the sum of the row's squares."""
    (soon, step), top, zeros = _fill_tile(X, i, tile), len(bias) - 1, like(tile, spread(0.0))
    classes = squares = zeros
    best = second = filled(zeros, -np.inf)
    for k in range(0, top + 1, 5):  # Five classes share each load of the rows.
        wa, wb, wc, wd, we = W[k], W[min(k + 1, top)], W[min(k + 2, top)], W[min(k + 3, top)], W[min(k + 4, top)]
        a = b = c = d = e = zeros
        for j in range(np.uintp(X.shape[1])):
            x = load_own(tile, j * WIDTH)
            a, b, c = fused(x, filled(x, wa[j]), a), fused(x, filled(x, wb[j]), b), fused(x, filled(x, wc[j]), c)
            d, e = fused(x, filled(x, wd[j]), d), fused(x, filled(x, we[j]), e)
            if k == 0:
                prefetch_cells(X, soon + np.intp(j) * step, WIDTH)
                squares = fused(x, x, squares)
        for place, dots in enumerate((a, b, c, d, e)):
            if k + place <= top:
                scores = dots + filled(dots, bias[np.uintp(k + place)])
                classes = if_above(scores, best, filled(dots, k + place), classes)
                best, second = larger(scores, best), larger(second, if_above(best, scores, scores, best))
    return classes, best - second, squares


@chosen_by_type
def _argmax(
    X: types.Type, first: types.Type, W: types.Array, bias: types.Array, tile: types.Type, found: types.Array
) -> Loop:
    """Write the best class of each row in a run, and then their leads. Returns a bound on a row's squares."""

    def one_vector(X: np.ndarray, first: int, W: np.ndarray, bias: np.ndarray, tile: None, found: np.ndarray) -> float:
        width, zeros, ahead = X.shape[1], simd.spread8_float32(0.0), further_on(X, 8) * X.shape[1]
        tops, ones, offset = zeros, filled(zeros, 1.0), filled(zeros, bias[0])
        for row in range(0, _RUN, 8):
            a = b = c = d = zeros, zeros, zeros
            start = (first + row) * width
            for j in range(0, width, 8):  # Past the row's end, the weights are zero.
                weights, at, soon = load8_float32(W, j), start + j, start + ahead + 8 * j
                a, b = _add_two_rows(X, at, soon, weights, a), _add_two_rows(X, at + 2 * width, soon + 16, weights, b)
                c = _add_two_rows(X, at + 4 * width, soon + 32, weights, c)
                d = _add_two_rows(X, at + 6 * width, soon + 48, weights, d)
            scores, tops = (
                simd.totals(a[:2] + b[:2] + c[:2] + d[:2]) + offset,
                larger(a[2] + b[2] + (c[2] + d[2]), tops),
            )
            store(found, row, if_above(scores, zeros, ones, zeros))
            store(found, _RUN + row, simd.magnitude(scores))
        return simd.total(tops)

    def several(
        X: np.ndarray, first: int, W: np.ndarray, bias: np.ndarray, tile: np.ndarray, found: np.ndarray
    ) -> float:
        tops = like(tile, spread(0.0))
        for row in range(0, _RUN, WIDTH):
            classes, leads, squares = _rank_tile(X, first + row, W, bias, tile)
            store(found, row, classes)
            store(found, _RUN + row, leads)
            tops = larger(squares, tops)
        return simd.largest(tops)

    return one_vector if tile == types.none else several


@compiled
def _name_rows(X: np.ndarray, W: np.ndarray, bias: np.ndarray, scratch: tuple, winners: np.ndarray, rows: tuple) -> int:
    """Returns how many rows it lists as unsettled, or -1 if they may not fit. A row with a NaN has no lead."""
    (copy, tile, found, unsettled), (first, stop) = scratch, rows
    norm = offset = 0.0
    for k in range(len(bias)):
        length = refresh_copy(X, W[k], copy[k])
        if not length + abs(bias[k]) < _LARGEST_WEIGHT:
            return -1
        norm, offset = max(norm, length), max(offset, abs(bias[k]))
    # A term is rounded at most n_steps + 8 times, by 2**-24 each, and a lead is the difference of two scores.
    n_steps = X.shape[1] // 8 if len(bias) == 1 else X.shape[1]
    rate, count, i = 1.1 * (n_steps + 8) * 2.0**-23, 0, first
    end = min(stop, len(X) - 6 // X.shape[1] - 1)  # Loads norm up to seven cells past a row.
    while i < end and first + _RUN <= end:
        if count + 2 * _RUN > len(unsettled):
            return -1
        start = min(i, end - _RUN)  # The last run overlaps the one before.
        size = np.sqrt(_argmax(X, start, copy, bias, tile, found)) + FLOOR
        clear, unsure = like(found, spread(rate * (size * norm + offset))), 0
        for row in range(0, _RUN, WIDTH):
            classes, leads = load_own(found, row), load_own(found, _RUN + row)
            unsure |= simd.store_whole(winners, start + row, if_above(leads, clear, classes, filled(leads, -1.0)))
        i = start + _RUN
        for row in range(start, i if unsure else start):
            unsettled[count] = row
            count += winners[row] < 0
    for row in range(i, stop):
        unsettled[count + row - i] = row
    return count + stop - i


def repays_estimates(X: np.ndarray, n_vectors: int) -> bool:
    """Whether `filtered_argmax` beats scoring. A tile must fit the cache, and columns must be read in runs."""
    (n_rows, width), by_row = X.shape, X.flags.c_contiguous
    if INTERPRETED:
        return False
    if n_vectors == 1:
        return by_row and X.itemsize <= 4 and 4 < width <= 2**14 and n_rows >= max(96, 2**18 / width)
    return n_rows >= max(256, 3000 / n_vectors) and width <= 4096 and (by_row or width <= 32 * n_vectors)


def filtered_argmax(X: np.ndarray, W: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's class, and the rows for which it is not settled. None if those are many."""
    X, W, winners = read_only(X), W.reshape(len(bias), -1), np.empty(len(X), np.intp)

    def some(first: int, stop: int) -> np.ndarray | None:
        copy, unsettled = np.empty(W.shape, np.float32), np.empty((stop - first) // 8 + 3 * _RUN, np.intp)
        tile = None if len(W) == 1 else padded_zeros(W.shape[1] * WIDTH, dtype=np.float32)
        count = _name_rows(X, W, bias, (copy, tile, np.empty(2 * _RUN, np.float32), unsettled), winners, (first, stop))
        return unsettled[:count] if count >= 0 else None

    parts = shared(some, len(X), len(X) * min(X.shape[1] * (len(W) + X.itemsize) / 8, 2**13))
    listed = [part for part in parts if part is not None]
    return (winners, np.concatenate(listed)) if len(listed) == len(parts) else None
