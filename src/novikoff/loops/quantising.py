"""Round rows to 16 bits."""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.prefetching import further_on, prefetch_part
from novikoff.loops.simd import WIDTH, larger, largest, like, load, load_first, magnitude, spread, store_rounded, total
from novikoff.loops.storage import padded, padded_zeros, read_only
from novikoff.loops.threads import shared

FULL_SCALE = 32700.0
SAFE = 1e25  # Scales within this factor of 1 neither overflow nor underflow a float32.
ROUNDING = 0.52  # The quantisation error: half a unit, and all that floating point adds, the reference's included.
_SAMPLE = 128


class QuantisedRows(NamedTuple):
    """Each y (x, x0) as small whole numbers. A row that does not fit is all zeros."""

    cells: np.ndarray
    unit: float  # What 1 stands for.
    size: float  # No row's cells add up to more, in magnitude.
    shift: int  # This many bits must go, for a dot product to fit 32.


@inlined
def _round_row(X: np.ndarray, i: int, factor: float, cells: np.ndarray) -> tuple[float, float]:
    """Scale a row and write it. Returns the sum and the largest of its magnitudes."""
    width, single, soon = X.shape[1], np.float32(0.0), further_on(X, i)
    factors, sums = like(single, spread(factor)), like(single, spread(0.0))
    tops = sums
    for column in range(0, width, WIDTH):
        prefetch_part(X, soon, column, WIDTH)
        at, left = i * width + column, width - column
        values = like(single, load(X, at) if left >= WIDTH else load_first(X, at, left)) * factors
        store_rounded(cells, i * cells.shape[1] + column, values)
        sums, tops = sums + magnitude(values), larger(tops, magnitude(values))
    return 1.001 * total(sums), largest(tops)


@compiled
def _round_rows(
    X: np.ndarray, sides: np.ndarray, x0: float, unit: float, cells: np.ndarray, first: int, stop: int
) -> float:
    size, n_columns, factor, bias = 0.0, X.shape[1], 1.0 / unit, np.rint(x0 / unit)
    for i in range(first, stop):
        y = 2.0 * sides[i] - 1.0
        sums, top = _round_row(X, i, y * factor, cells)
        if top <= FULL_SCALE and sums < np.inf:
            cells[i, n_columns], size = y * bias, max(size, sums)
        else:
            for column in range(n_columns):
                cells[i, column] = 0
    return size + bias + n_columns


def quantised(X: np.ndarray, sides: np.ndarray, x0: float) -> QuantisedRows | None:
    """None if the rows are too large or small."""
    width, tops = padded(X.shape[1] + 1), np.sort(np.abs(X[:: len(X) // _SAMPLE + 1], dtype=np.float64).max(axis=1))
    # A few outlying rows had better be left out than coarsen all the others.
    unit = max(1.5 * float(tops[len(tops) * 49 // 50]), x0) / FULL_SCALE
    if not 1 / SAFE < unit < SAFE:
        return None
    cells = padded_zeros(len(X), width, dtype=np.int16)
    sizes = shared(lambda *rows: _round_rows(X, sides, x0, unit, cells, *rows), len(X), X.size)
    return QuantisedRows(read_only(cells), unit, max(sizes), (width // 2 - 1).bit_length())
