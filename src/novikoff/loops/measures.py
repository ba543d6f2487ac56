"""Measure a whole table: its fingerprint, its largest cell and the lengths of its rows."""

import numpy as np

from novikoff.data.matrices import Matrix
from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.rows import cell, extent
from novikoff.loops.simd import bits_of
from novikoff.loops.storage import Csr, Rows, as_rows, read_only
from novikoff.loops.threads import shared

_MAGNITUDE = np.uint64(2**63 - 1)


@inlined
def _mixed(bits: np.uint64, key: np.uint64) -> np.uint64:
    mixed = (bits ^ bits >> np.uint64(32)) * key
    return mixed ^ mixed >> np.uint64(32)


@compiled
def _fingerprint_run(values: np.ndarray, first: np.uint64, multiplier: np.uint64) -> tuple[np.uint64, np.uint64]:
    total, largest = np.uint64(0), np.uint64(0)
    key = (first + first + np.uint64(1)) * multiplier
    for place in range(len(values)):
        bits = bits_of(np.float64(values[place]) + 0.0)
        total, largest = total + _mixed(bits, key), max(largest, bits & _MAGNITUDE)
        key += multiplier + multiplier
    return total, largest


@compiled
def _fingerprint_rows(X: Csr, first: np.uint64, width: np.uint64, multiplier: np.uint64) -> tuple[np.uint64, np.uint64]:
    total, largest = np.uint64(0), np.uint64(0)
    for i in range(len(X.indptr) - 1):
        start, stop = extent(X, i)
        for place in range(start, stop):
            column, value = cell(X, i, start, place)
            bits, position = bits_of(value + 0.0), first + np.uint64(i) * width + np.uint64(column)
            total += _mixed(bits, (position + position + np.uint64(1)) * multiplier)
            largest = max(largest, bits & _MAGNITUDE)
    return total, largest


def checksum(matrix: Matrix, first: int, multiplier: np.uint64) -> tuple[int, float]:
    """The fingerprint of cells numbered from `first`, and their largest magnitude (NaN if any is NaN).

    The checker computes the same sum on its own, in `proof.fingerprint`.
    """
    if isinstance(matrix, np.ndarray):
        cells = read_only(matrix.reshape(-1))
        parts = shared(
            lambda a, b: _fingerprint_run(cells[a:b], np.uint64(first + a), multiplier), cells.size, cells.size
        )
        total, largest = sum(int(part[0]) for part in parts) % 2**64, max(part[1] for part in parts)
    else:
        total, largest = _fingerprint_rows(as_rows(matrix), np.uint64(first), np.uint64(matrix.shape[1]), multiplier)
    return int(total), float(np.uint64(largest).view(np.float64))


@compiled
def _add_squares(X: Rows, scale: float, sums: np.ndarray) -> None:
    for i in range(len(sums)):
        start, stop = extent(X, i)
        squares = 0.0
        for place in range(start, stop):
            squares += (cell(X, i, start, place)[1] * scale) ** 2
        sums[i] = squares


def squared_lengths(matrix: Matrix, scale: float = 1.0) -> np.ndarray:
    """Each row's sum of squares, after scaling."""
    _add_squares(as_rows(matrix), scale, sums := np.empty(matrix.shape[0]))
    return sums
