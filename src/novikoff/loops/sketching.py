"""Round rows and weights to 16 bits."""

from typing import Any, NamedTuple

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.lanes import WIDTH, larger, largest, like, load, load_first, magnitude, spread, total
from novikoff.loops.prefetching import further_on, prefetch_end, prefetch_lanes
from novikoff.loops.shorts import store_rounded
from novikoff.loops.storage import padded, padded_zeros, read_only
from novikoff.loops.threads import shared

FULL_SCALE = 32700.0
SAFE = 1e25  # Scales within this factor of 1 neither overflow nor underflow a float32.
ROUNDING = 0.52  # Half a unit, and all that floating point adds on the way, the reference score's included.
_SAMPLE = 128


class Rounded(NamedTuple):
    """Rows as small whole numbers. One that does not fit is all zeros."""

    cells: np.ndarray
    unit: float  # What 1 stands for.
    blur: float  # No cell is further from the truth, in units.
    size: float  # No row's cells add up to more, in magnitude.
    shift: int  # This many bits must go, for a dot product to fit 32.


@inlined
def round_row(X: np.ndarray, i: int, width: int, factor: float, into: np.ndarray, soon: Any) -> tuple[float, float]:
    """Scale a row, and write it as the same row of `into`. Returns the sum and the largest of its magnitudes."""
    start, last, single = i * width, (width - 1) & -WIDTH, np.float32(0.0)
    factors, row = like(single, spread(factor)), i * into.shape[-1]
    lanes = like(single, load_first(X, start + last, width - last)) * factors
    store_rounded(into, row + last, lanes)
    sums = tops = magnitude(lanes)
    prefetch_end(X, soon, last)
    for column in range(0, last, WIDTH):
        prefetch_lanes(X, soon, column)
        lanes = like(single, load(X, start + column)) * factors
        store_rounded(into, row + column, lanes)
        sums, tops = sums + magnitude(lanes), larger(tops, magnitude(lanes))
    return 1.001 * total(sums), largest(tops)


@inlined
def largest_weight(w: np.ndarray, least: float) -> float:
    tops = spread(least)
    for column in range(0, len(w), WIDTH):
        tops = larger(tops, magnitude(load(w, column)))
    return largest(tops)


@compiled
def _round_rows(X: np.ndarray, sides: Any, x0: float, unit: float, cells: np.ndarray, first: int, stop: int) -> float:
    size, n_columns, factor, bias = 0.0, X.shape[1], 1.0 / unit, np.rint(x0 / unit)
    for i in range(first, stop):
        y = 1.0 if sides is None else 2.0 * sides[i] - 1.0
        sums, top = round_row(X, i, n_columns, y * factor, cells, further_on(X, i))
        if top <= FULL_SCALE and sums < np.inf:
            cells[i, n_columns], size = y * bias, max(size, sums)
        else:
            for column in range(n_columns):
                cells[i, column] = 0
    return size + bias + n_columns


def _sampled_tops(X: np.ndarray) -> np.ndarray:
    """The largest magnitude in each of some rows, ascending."""
    return np.sort(np.abs(X[:: len(X) // _SAMPLE + 1], dtype=np.float64).max(axis=1))


def in_place(X: np.ndarray) -> Rounded:
    """Bytes need no rounding."""
    top = 255 if _sampled_tops(X)[-1] > 15 else max(int(X.max()), -int(X.min()))  # Dummies repay a look at every cell.
    width = padded(X.shape[1])
    return Rounded(X, 1.0, 0.0, float(top * width), (width // 257).bit_length())


def rounded(X: np.ndarray, sides: np.ndarray | None = None, x0: float = 0.0) -> Rounded | None:
    """With sides, the rows become y (x, x0). Without, they end in a cell of 1. None if they are too large or small."""
    width, tops = padded(X.shape[1] + 1), _sampled_tops(X)
    # A few outlying rows had better be left out than coarsen all the others.
    unit = max(1.5 * float(tops[len(tops) * 49 // 50]), x0) / FULL_SCALE
    if not 1 / SAFE < unit < SAFE:
        return None
    cells, last = padded_zeros(len(X), width, dtype=np.int16), unit if sides is None else x0
    sizes = shared(lambda *rows: _round_rows(X, sides, last, unit, cells, *rows), len(X), X.size)
    return Rounded(read_only(cells), unit, ROUNDING, max(sizes), (width // 2 - 1).bit_length())
