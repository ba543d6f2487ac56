"""Reference dot products for many rows. One row's sum must go in column order, so several advance side by side."""

from typing import Any

import numpy as np

from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.fours import add_across, four_zeros, load_four, without_first
from novikoff.loops.lanes import store
from novikoff.loops.prefetching import further_on, prefetch_sixteen
from novikoff.loops.rows import is_dense, reference_dot
from novikoff.loops.storage import Rows


@inlined
def _add_tile(sums: Any, X: np.ndarray, i: int, w: np.ndarray, column: int, skipped: int, ahead: int) -> Any:
    """Four rows by four columns. As many cells are asked for, `ahead` cells on."""
    width, weights = X.shape[1], load_four(w, column)
    at, asked = i * width + column, i * width + ahead + 4 * column
    prefetch_sixteen(X, asked)
    return add_across(
        sums,
        without_first(load_four(X, at) * weights, skipped),
        without_first(load_four(X, at + width) * weights, skipped),
        without_first(load_four(X, at + 2 * width) * weights, skipped),
        without_first(load_four(X, at + 3 * width) * weights, skipped),
    )


@chosen_by_type
def _write_by_fours(X: Rows, w: Any, dots: Any, first: Any, stop: Any) -> Any:
    """Returns the first row that is left over."""

    def dense(X: np.ndarray, w: np.ndarray, dots: np.ndarray, first: int, stop: int) -> int:
        width, i, ahead = X.shape[1], first, further_on(X, 4) * X.shape[1]
        while i + 4 <= stop and width >= 4:
            sums = four_zeros()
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
    for i in range(_write_by_fours(X, w, dots, first, stop), stop):
        dots[np.uintp(i)] = reference_dot(X, i, w)
