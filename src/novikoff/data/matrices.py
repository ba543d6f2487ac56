"""Accept arrays, sparse matrices and data frames as rows of numbers, without copying them.

A *matrix* is a C-ordered array or a CSR matrix with sorted, unrepeated columns. Its cells are floats,
integers or, where no machine type holds them exactly, Python numbers (dtype object).
"""

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from scipy import sparse
lazy import narwhals as nw

from novikoff.errors import InputError, RowError

type Matrix = np.ndarray | sparse.csr_array
EXACT_INTEGERS = 2**53


def floats(X: Matrix) -> Matrix:
    """The matrix in a type that compiled code reads. Each cell keeps its value to half an epsilon."""
    return X.astype(np.float64) if X.dtype == object else X


def signed(cells: np.ndarray) -> np.ndarray:
    """Cells that can be negated and keep their exact values: float64 where that holds them."""
    large = cells.dtype.kind in "iu" and cells.itemsize == 8 and (np.abs(cells * 1.0) >= EXACT_INTEGERS).any()
    return cells.astype(object if large or cells.dtype == object else np.float64, copy=False)


def dense(X: Matrix) -> np.ndarray:
    return X if isinstance(X, np.ndarray) else X.toarray()


def stored_cells(X: Matrix) -> np.ndarray:
    """Every cell but a sparse matrix's implicit zeros."""
    return X if isinstance(X, np.ndarray) else X.data


def some_columns(X: Matrix, columns: np.ndarray) -> Matrix:
    return X.take(columns, axis=1) if isinstance(X, np.ndarray) else X[:, columns]


def stack(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return sparse.vstack(list(map(sparse.csr_array, parts)), format="csr")


def used_columns(X: Matrix) -> np.ndarray:
    """The columns in which some cell may differ from zero."""
    if isinstance(X, np.ndarray):
        return np.flatnonzero((X != 0).any(axis=0))
    used = np.zeros(X.shape[1], bool)
    used[X.indices] = True
    return np.flatnonzero(used)


def require_finite(X: Matrix, first_row: int = 0, names: tuple[str, ...] | None = None) -> None:
    """Name the first cell that is NaN or infinite."""
    X = floats(X)
    bad = ~np.isfinite(stored_cells(X))
    if not bad.any():
        return
    place = int(bad.argmax())
    if isinstance(X, np.ndarray):
        row, column = divmod(place, X.shape[1])
    else:
        row, column = int(np.searchsorted(X.indptr, place, side="right")) - 1, int(X.indices[place])
    what = "NaN (a missing value)" if np.isnan(X[row, column]) else "infinity"
    name = repr(names[column]) if names else column
    raise RowError(f"X holds {what} at {{row}}, column {name}. Remove the row or fill it in.", first_row + row)


class FeatureMatrix:
    """The user's X. Slices come out as matrices, converted one at a time where X is not one already."""

    def __init__(self, X: Any) -> None:
        self.names: tuple[str, ...] | None = None
        self._frame_type: type | None = None
        if sparse.issparse(X):
            self._source = _checked_csr(X)
        elif hasattr(X, "columns"):
            self._source, self.names, self._frame_type = _checked_frame(X)
        else:
            self._source = _checked_array(X)
        self.shape: tuple[int, int] = self._source.shape
        if self.shape[0] == 0:
            raise InputError("X has no rows.")
        if self.shape[1] == 0:
            raise InputError("X has no columns.")
        self.is_sparse = sparse.issparse(self._source)
        self.in_place = self.is_sparse or (self._frame_type is None and _is_matrix(self._source))
        self.n_stored: int = self._source.nnz if self.is_sparse else self.shape[0] * self.shape[1]

    def rows(self, start: int = 0, stop: int | None = None, columns_too: bool = False) -> Matrix:
        """With `columns_too`, cells that are stored column by column stay so."""
        source, stop = self._source, self.shape[0] if stop is None else min(stop, self.shape[0])
        if self.is_sparse:
            return source if stop - start == self.shape[0] else _csr_view(source, start, stop)
        part = source if stop - start == self.shape[0] else source[start:stop]
        if self._frame_type is object:
            return _checked_objects(np.array(part.rows(), dtype=object))
        if self._frame_type is not None:
            part = part.to_numpy()
            part = part.astype(np.float64) if part.dtype == object else part
        if columns_too and _is_by_column(part):
            return part
        return part if _is_matrix(part) else _as_machine_type(np.require(part, _machine_type(part), ["C", "A"]))


def _is_matrix(X: np.ndarray) -> bool:
    return X.flags.c_contiguous and _is_readable(X)


def _is_by_column(X: np.ndarray) -> bool:
    return X.strides[0] == X.itemsize and X.dtype != object and _is_readable(X)


def _is_readable(X: np.ndarray) -> bool:
    return X.flags.aligned and X.dtype.isnative and X.dtype.char not in "?e"


def _machine_type(cells: np.ndarray) -> np.dtype:
    return np.dtype(np.float32) if cells.dtype.char == "e" else cells.dtype.newbyteorder("=")


def _as_machine_type(cells: np.ndarray) -> np.ndarray:
    return cells.view(np.uint8) if cells.dtype == bool else cells


def _require_real(dtype: np.dtype) -> None:
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise InputError(f"X must hold real numbers of at most 64 bits, but its type is {dtype}.")


def _checked_array(X: Any) -> np.ndarray:
    if np.ma.is_masked(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise InputError(f"The rows of X must all have the same length: {error}") from None
    if array.ndim != 2 and array.size == 0:
        raise InputError("X has no rows.")
    if array.ndim != 2:
        raise InputError(f"X must be 2-D, but its shape is {array.shape}. For one column, use reshape(-1, 1).")
    if isinstance(X, list | tuple) and array.dtype.kind == "f" and (np.abs(array) >= EXACT_INTEGERS).any():
        array = np.array(X, dtype=object)  # NumPy may have rounded a large integer that stood among floats.
    if array.dtype == object:
        return _checked_objects(array)
    _require_real(array.dtype)
    return _as_machine_type(array)


def _checked_objects(X: np.ndarray) -> np.ndarray:
    """Floats if they lose nothing, and otherwise the Python numbers themselves."""
    rounded, exact = np.empty(X.shape), False
    for (row, column), value in np.ndenumerate(X):
        try:
            if isinstance(value, str | bytes):
                raise TypeError
            rounded[row, column] = np.nan if value is None else float(value)
        except TypeError, ValueError, OverflowError:
            shown = "a number too large for a float" if isinstance(value, numbers.Rational) else repr(value)
            raise RowError(f"X must hold numbers, but {{row}}, column {column} is {shown}.", row) from None
        if isinstance(value, numbers.Rational | Decimal):
            exact = exact or not (isinstance(value, numbers.Integral) and abs(int(value)) <= EXACT_INTEGERS)
    return np.ascontiguousarray(X) if exact else rounded


def _checked_frame(X: Any) -> tuple[nw.DataFrame, tuple[str, ...], type]:
    try:
        frame = nw.from_native(X, eager_only=True)
    except (TypeError, nw.exceptions.DuplicateError) as error:
        raise InputError(f"X cannot be read as a data frame: {error}") from None
    kind: type = float
    schema = frame.schema
    for name, dtype in schema.items():
        if dtype.is_float():  # Comparing types is slow, and most columns need none of it.
            continue
        if not (dtype.is_numeric() or dtype == nw.Boolean):
            raise InputError(f"Column {name!r} of X holds {dtype}, not numbers. Code it or leave it out.")
        if dtype in (nw.Decimal, nw.Int128, nw.UInt128):
            kind = object
        elif dtype in (nw.Int64, nw.UInt64):
            column = frame.get_column(name).drop_nulls()
            if len(column) and max(int(column.max()), -int(column.min())) > EXACT_INTEGERS:
                kind = object
    return frame, tuple(map(str, schema)), kind


def _checked_csr(X: sparse.sparray) -> sparse.csr_array:
    if X.ndim != 2:
        raise InputError(f"X must be 2-D, but its shape is {X.shape}.")
    _require_real(X.dtype)
    if X.format in ("csr", "csc"):
        _require_sound_indices(X)
    X = X.tocsr()
    if not X.has_canonical_format:
        X = X.astype(np.float64 if X.dtype.itemsize < 8 else X.dtype)  # Repeated cells must not wrap round.
        X.sum_duplicates()
    return _csr_view(X, 0, X.shape[0])


def _require_sound_indices(X: sparse.sparray) -> None:
    """Neither SciPy nor the compiled loops check indices as they go."""
    major, minor = ("row", "column") if X.format == "csr" else ("column", "row")
    n_major, n_minor = X.shape if X.format == "csr" else X.shape[::-1]
    broken, indptr = f"X is a broken {X.format.upper()} matrix:", X.indptr
    if X.indices.dtype not in (np.int32, np.int64) or indptr.dtype not in (np.int32, np.int64):
        raise InputError(f"{broken} its indices must be 32- or 64-bit integers.")
    if len(indptr) != n_major + 1 or indptr[0] != 0 or indptr[-1] > min(len(X.indices), len(X.data)):
        raise InputError(f"{broken} indptr does not run from 0 to the stored cells in {n_major} {major}s.")
    if (falls := indptr[1:] < indptr[:-1]).any():
        raise InputError(f"{broken} indptr falls at {major} {falls.argmax()}.")
    indices = X.indices[: indptr[-1]].view(f"u{X.indices.itemsize}")
    if len(indices) and indices.max() >= n_minor:
        place = (indices >= n_minor).argmax()
        where = f"{major} {np.searchsorted(indptr, place, side='right') - 1}"
        raise InputError(f"{broken} {where} has {minor} index {X.indices[place]}, of {n_minor} {minor}s.")


def _csr_view(X: sparse.csr_array, start: int, stop: int) -> sparse.csr_array:
    """Rows that share X's memory. Slicing and SciPy's constructor would both copy."""
    view = sparse.csr_array((stop - start, X.shape[1]), dtype=X.dtype)
    first, last = X.indptr[start], X.indptr[stop]
    view.data = _as_machine_type(np.ascontiguousarray(X.data[first:last]))
    view.indices = np.ascontiguousarray(X.indices[first:last])
    view.indptr = (X.indptr[start : stop + 1] - first).astype(X.indices.dtype, copy=False)
    view.has_canonical_format = True
    return view
