"""The textbook operations on one row, whether it is dense, sparse or known by its kernel values.

The *reference* score adds a row's products in column order, without fusing. Weights come from `storage.as_weights`.
"""

import numpy as np
from numba import types

from novikoff.loops.compiler import Loop, chosen_by_type
from novikoff.loops.simd import load8, load8_first, spread8, store
from novikoff.loops.storage import Csr, Gram, Rows


def is_dense(rows_type: types.Type) -> bool:
    return isinstance(rows_type, types.Array)


@chosen_by_type
def extent(X: types.Type, i: types.Type) -> Loop:
    """Where the row's stored cells start and stop."""
    if is_dense(X):
        return lambda X, i: (np.intp(i) * X.shape[1], (np.intp(i) + 1) * X.shape[1])
    return lambda X, i: (np.intp(X.indptr[i]), np.intp(X.indptr[np.uintp(i) + np.uintp(1)]))


@chosen_by_type
def cell(X: types.Type, i: types.Type, start: types.Type, position: types.Type) -> Loop:
    """The column and value of the stored cell at `position`, in the row that begins at `start`."""

    def dense(X: np.ndarray, i: int, start: int, position: int) -> tuple[np.unsignedinteger, float]:
        column = np.uintp(position - start)
        return column, np.float64(X[np.uintp(i), column])

    def sparse(X: Csr, i: int, start: int, position: int) -> tuple[np.unsignedinteger, float]:
        return X.indices[np.uintp(position)], np.float64(X.data[np.uintp(position)])

    return dense if is_dense(X) else sparse


def is_gram(rows_type: types.Type) -> bool:
    return getattr(rows_type, "instance_class", None) is Gram


@chosen_by_type
def reference_dot(X: types.Type, i: types.Type, w: types.Array) -> Loop:
    def stored(X: Rows, i: int, w: np.ndarray) -> float:
        start, stop = extent(X, i)
        dot = 0.0
        for position in range(start, stop):
            column, value = cell(X, i, start, position)
            dot += value * w[column]
        return dot

    return (lambda X, i, w: w[i]) if is_gram(X) else stored


@chosen_by_type
def add_row(X: types.Type, i: types.Type, step: types.Type, w: types.Array) -> Loop:
    """w += step * x."""

    def dense(X: np.ndarray, i: int, step: float, w: np.ndarray) -> None:
        n_columns, steps = X.shape[1], spread8(step)
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -8
        store(w, last, load8(w, last) + steps * load8_first(X, start + last, n_columns - last))
        for column in range(0, last, 8):
            store(w, column, load8(w, column) + steps * load8(X, start + column))

    def sparse(X: Csr, i: int, step: float, w: np.ndarray) -> None:
        start, stop = extent(X, i)
        for position in range(start, stop):
            column, value = cell(X, i, start, position)
            w[column] += step * value

    if is_gram(X):
        return lambda X, i, step, w: add_row(X.values, i, step, w)
    return dense if is_dense(X) else sparse
