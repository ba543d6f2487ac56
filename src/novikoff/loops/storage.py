"""The forms in which compiled loops take rows and weights."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from novikoff.data.matrices import Matrix
from novikoff.loops.simd import WIDTH

_HUGE_PAGE = 2**21
NEAR_BYTES = 2**19  # This much stays in a core's own cache.
CACHED_BYTES = 2**24  # Past this, rows come from memory on every pass.


class Csr(NamedTuple):
    """Sparse rows with sorted, unrepeated columns. Unsigned indices spare Numba its check for negatives."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray


class Gram(NamedTuple):
    """Rows known only by their kernel values. Their "weights" are their current scores."""

    values: np.ndarray


type Rows = np.ndarray | Csr | Gram  # An array is 2-D, in C order.


def read_only(array: np.ndarray, dtype: str | None = None) -> np.ndarray:
    """A view that cannot be written. Numba would compile writable and read-only arrays separately."""
    view = array.view(dtype) if dtype else array.view()
    view.setflags(write=False)
    return view


def as_rows(matrix: Matrix) -> Rows:
    """View a C-ordered array or a canonical CSR matrix without copying it. Loops do not check its indices."""
    if isinstance(matrix, np.ndarray):
        return read_only(matrix)
    unsigned = f"u{matrix.indices.itemsize}"
    indptr = matrix.indptr.astype(matrix.indices.dtype, copy=False)
    return Csr(read_only(matrix.data), read_only(matrix.indices, unsigned), read_only(indptr, unsigned))


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def padded_zeros(*shape: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Zeros whose last axis fills whole vectors, starting on a cache line."""
    shape = (*shape[:-1], padded(shape[-1]))
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    # NumPy asks for huge pages from this size on. A ragged end would cost hundreds of page faults.
    unit = _HUGE_PAGE if n_bytes >= 2 * _HUGE_PAGE else 64
    buffer = np.zeros(n_bytes + 2 * unit, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % unit)


def padded_copy(rows: np.ndarray) -> np.ndarray:
    copy = padded_zeros(*rows.shape)
    copy[:, : rows.shape[1]] = rows
    return copy


def as_weights(coef: np.ndarray, sparse: bool) -> np.ndarray:
    """Copy weights, one row per class, into the layout that is quickest against this kind of rows.

    One class gives a vector. Against sparse rows, several classes' weights for one column lie side by side.
    """
    n_classes, n_columns = coef.shape
    if n_classes == 1 or not sparse:
        return padded_copy(coef)[0 if n_classes == 1 else slice(None)]
    stride = -(-n_classes // 4) * 4
    weights = padded_zeros(padded(n_columns) * stride).reshape(-1, stride).T
    weights[:n_classes, :n_columns] = coef
    return weights
