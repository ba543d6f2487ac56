"""Ask for rows before they are needed."""

import numpy as np
from numba import types

from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.rows import extent, is_dense, is_gram
from novikoff.loops.simd import prefetch, read_together
from novikoff.loops.storage import Csr, Rows

_PREFETCHED_LINES = 128


@chosen_by_type
def _cell_bytes(array: types.Array) -> Loop:
    """Unlike `itemsize`, this is known to the compiler."""
    n_bytes = array.dtype.bitwidth // 8
    return lambda array: n_bytes


@inlined
def prefetch_cells(X: np.ndarray, position: int, count: int) -> None:
    """As many as one vector loads."""
    prefetch(X, position)
    if count * _cell_bytes(X) > 64:
        prefetch(X, position + 8)


@inlined
def prefetch_part(X: np.ndarray, row: int | None, column: int, count: int) -> None:
    if row is not None:
        prefetch_cells(X, np.intp(row) * X.shape[1] + column, count)


@chosen_by_type
def _cells_read(X: types.Type) -> Loop:
    """Loads reach a little past a dense row. One line that was not asked for can double the cost of a visit."""
    together = read_together(X.dtype)
    return lambda X: (X.shape[1] + together - 1) & -together


@inlined
def prefetch_end(X: np.ndarray, row: int | None, last: int, count: int) -> None:
    """The lines from column `last` on, and no more than are read: in a shuffled pass those would be wasted."""
    if row is not None:
        start = np.intp(row) * X.shape[1]
        final = start + _cells_read(X) - 1
        prefetch(X, start + last)
        if count * _cell_bytes(X) > 64:
            prefetch(X, min(start + last + 8, final))
        prefetch(X, final)


@inlined
def _prefetch_run(array: np.ndarray, start: int, stop: int, usual: int) -> None:
    """The usual number of cells, and the last. A count that varied from row to row would be mispredicted."""
    offset, last, per_line = 0, stop - 1, 64 // _cell_bytes(array)
    while offset < min(usual, _PREFETCHED_LINES * per_line):
        prefetch(array, min(start + offset, last))
        offset += per_line
    prefetch(array, last)


@chosen_by_type
def prefetch_row(X: types.Type, row: types.Type) -> Loop:
    def dense(X: np.ndarray, row: int) -> None:
        start = np.intp(row) * X.shape[1]
        _prefetch_run(X, start, start + _cells_read(X), _cells_read(X))

    def sparse(X: Csr, row: int) -> None:
        (start, stop), usual = extent(X, row), int(1.1 * len(X.data) / len(X.indptr))
        _prefetch_run(X.data, start, stop, usual)
        _prefetch_run(X.indices, start, stop, usual)

    return (lambda X, row: None) if isinstance(row, types.NoneType) else dense if is_dense(X) else sparse


@inlined
def prefetch_stored(X: Csr, position: int) -> None:
    prefetch(X.data, position)
    prefetch(X.indices, position)


@inlined
def prefetch_rest(X: Csr, position: int, stop: int) -> None:
    while position < stop - 1:
        prefetch_stored(X, position)
        position += 8
    prefetch_stored(X, stop - 1)


@chosen_by_type
def _prefetch_extent(X: types.Type, row: types.Type) -> Loop:
    def sparse(X: Csr, row: int) -> None:
        prefetch(X.indptr, row)
        prefetch(X.indptr, row + 1)

    return (lambda X, row: None) if is_dense(X) or is_gram(X) else sparse


@chosen_by_type
def upcoming(X: types.Type, sides: types.Array, order: types.Array, visit: types.Type, ahead: types.Type) -> Loop:
    """The row that is `ahead` visits on, or None if that is None. Asks for its side, but not yet for its cells."""

    def ask(X: Rows, sides: np.ndarray, order: np.ndarray, visit: int, ahead: int) -> int:
        last = len(order) - 1
        soon = order[np.uintp(min(visit + ahead, last))]
        prefetch(sides, soon)
        _prefetch_extent(X, order[np.uintp(min(visit + 2 * ahead, last))])
        return soon

    return (lambda X, sides, order, visit, ahead: None) if isinstance(ahead, types.NoneType) else ask


@chosen_by_type
def further_on(X: types.Type, i: types.Type) -> Loop:
    """In a scan, the row to prefetch: a few pages on, since the processor stops at each page's end."""
    cells = 65536 // X.dtype.bitwidth if is_dense(X) else 0
    return (lambda X, i: i + cells // X.shape[1] + 1) if cells else lambda X, i: None
