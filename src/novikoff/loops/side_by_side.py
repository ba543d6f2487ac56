"""Reference dot products for many rows. One row's sum must go in column order, so several advance side by side."""

import numpy as np
from numba import types

from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.prefetching import further_on, prefetch_cells
from novikoff.loops.rows import is_dense, reference_dot
from novikoff.loops.simd import WIDTH, Vector, add_across, load4, spread4, store, without_first
from novikoff.loops.storage import Rows


@inlined
def _add_tile(sums: Vector, X: np.ndarray, i: int, w: np.ndarray, column: int, skipped: int, ahead: int) -> Vector:
    """Four rows by four columns. As many cells are asked for, `ahead` cells on."""
    width, weights = X.shape[1], load4(w, column)
    at = i * width + column
    prefetch_cells(X, i * width + ahead + 4 * column, WIDTH)
    a, b = without_first(load4(X, at) * weights, skipped), without_first(load4(X, at + width) * weights, skipped)
    c = without_first(load4(X, at + 2 * width) * weights, skipped)
    return add_across(sums, (a, b, c, without_first(load4(X, at + 3 * width) * weights, skipped)))


@chosen_by_type
def _write_tiles(X: types.Type, w: types.Array, dots: types.Array, first: types.Type, stop: types.Type) -> Loop:
    """Returns the first row that is left over."""

    def dense(X: np.ndarray, w: np.ndarray, dots: np.ndarray, first: int, stop: int) -> int:
        width, i, ahead = X.shape[1], first, further_on(X, 4) * X.shape[1]
        while i + 4 <= stop and width >= 4:
            sums = spread4(0.0)
            for column in range(0, width - 3, 4):
                sums = _add_tile(sums, X, i, w, column, 0, ahead)
            if width & 3:  # The last tile overlaps the one before.
                sums = _add_tile(sums, X, i, w, width - 4, -width & 3, ahead)
            store(dots, i, sums)
            i += 4
        return i

    return dense if is_dense(X) else lambda X, w, dots, first, stop: first


@inlined
def write_dots(X: Rows, w: np.ndarray, dots: np.ndarray, first: int, stop: int) -> None:
    for i in range(_write_tiles(X, w, dots, first, stop), stop):
        dots[np.uintp(i)] = reference_dot(X, i, w)
