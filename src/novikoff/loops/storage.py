"""The forms in which compiled loops take rows and weights."""

import math
from typing import Any, NamedTuple

import numpy as np

from novikoff.loops.lanes import WIDTH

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


type Rows = Any  # A C-ordered 2-D array, a Csr or a Gram.


def read_only(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A view that cannot be written. Numba would compile writable and read-only arrays separately."""
    view = array.view(dtype or array.dtype)
    view.flags.writeable = False
    return view


def as_rows(matrix: Any) -> Rows:
    """View a C-ordered array or a canonical CSR matrix without copying it. Loops do not check its indices."""
    if isinstance(matrix, np.ndarray):
        return read_only(matrix)
    unsigned = f"u{matrix.indices.itemsize}"
    indptr = matrix.indptr.astype(matrix.indices.dtype, copy=False)
    return Csr(read_only(matrix.data), read_only(matrix.indices, unsigned), read_only(indptr, unsigned))


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def padded_zeros(*shape: int, dtype: Any = np.float64) -> np.ndarray:
    """Zeros whose last axis fills whole vectors, starting on a cache line."""
    shape = (*shape[:-1], padded(shape[-1]))
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    # NumPy asks for huge pages from this size on. A ragged end would cost hundreds of page faults.
    unit = _HUGE_PAGE if n_bytes >= 2 * _HUGE_PAGE else 64
    buffer = np.zeros(n_bytes + 2 * unit, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % unit)


def as_weights(coef: np.ndarray, sparse: bool) -> np.ndarray:
    """Copy weights, one row per class, into the layout that is quickest against this kind of rows.

    One class gives a vector. Against sparse rows, several classes' weights for one column lie side by side.
    """
    n_classes, n_columns = coef.shape
    if n_classes == 1:
        weights = padded_zeros(n_columns)
    elif sparse:
        stride = -(-n_classes // 4) * 4
        weights = padded_zeros(padded(n_columns) * stride).reshape(-1, stride).T
    else:
        weights = padded_zeros(n_classes, n_columns)
    np.atleast_2d(weights)[:n_classes, :n_columns] = coef
    return weights
