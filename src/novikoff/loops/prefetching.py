"""Ask for rows before they are needed."""

from typing import Any

import numpy as np
from numba import types

from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.lanes import prefetch, read_together
from novikoff.loops.rows import extent, is_dense, is_gram
from novikoff.loops.storage import Csr, Rows

_PREFETCHED_LINES = 128


@chosen_by_type
def prefetch_sixteen(X: Any, position: Any) -> Any:
    two_lines = X.dtype.bitwidth == 64

    def ask(X: np.ndarray, position: int) -> None:
        prefetch(X, position)
        if two_lines:
            prefetch(X, position + 8)

    return ask


@chosen_by_type
def prefetch_lanes(X: Rows, row: Any, column: Any) -> Any:
    if isinstance(row, types.NoneType):
        return lambda X, row, column: None
    return lambda X, row, column: prefetch_sixteen(X, np.intp(row) * X.shape[1] + column)


@chosen_by_type
def _cells_read(X: Rows) -> Any:
    """Loads reach a little past a dense row. One line that was not asked for can double the cost of a visit."""
    together = read_together(X.dtype)
    return lambda X: (X.shape[1] + together - 1) & -together


@chosen_by_type
def prefetch_end(X: Rows, row: Any, last: Any) -> Any:
    """The lines from column `last` on, and no more than are read: in a shuffled pass those would be wasted."""

    def ask(X: Rows, row: int, last: int) -> None:
        start = np.intp(row) * X.shape[1]
        stop = start + _cells_read(X)
        prefetch(X, start + last)
        prefetch(X, min(start + last + 8, stop - 1))
        prefetch(X, stop - 1)

    return (lambda X, row, last: None) if isinstance(row, types.NoneType) else ask


@chosen_by_type
def _prefetch_cells(array: Any, start: Any, stop: Any, usual: Any) -> Any:
    """The usual number of cells, and the last. A count that varied from row to row would be mispredicted."""
    per_line = 512 // array.dtype.bitwidth

    def ask(array: np.ndarray, start: int, stop: int, usual: int) -> None:
        offset, last = 0, stop - 1
        while offset < min(usual, _PREFETCHED_LINES * per_line):
            prefetch(array, min(start + offset, last))
            offset += per_line
        prefetch(array, last)

    return ask


@chosen_by_type
def prefetch_row(X: Rows, row: Any) -> Any:
    def dense(X: Rows, row: int) -> None:
        start = np.intp(row) * X.shape[1]
        _prefetch_cells(X, start, start + _cells_read(X), _cells_read(X))

    def sparse(X: Rows, row: int) -> None:
        (start, stop), usual = extent(X, row), int(1.1 * len(X.data) / len(X.indptr))
        _prefetch_cells(X.data, start, stop, usual)
        _prefetch_cells(X.indices, start, stop, usual)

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
def _prefetch_extent(X: Rows, row: Any) -> Any:
    def sparse(X: Rows, row: int) -> None:
        prefetch(X.indptr, row)
        prefetch(X.indptr, row + 1)

    return (lambda X, row: None) if is_dense(X) or is_gram(X) else sparse


@chosen_by_type
def upcoming(X: Rows, sides: Any, order: Any, visit: Any, ahead: Any) -> Any:
    """The row that is `ahead` visits on, or None if that is None. Asks for its side, but not yet for its cells."""

    def ask(X: Rows, sides: np.ndarray, order: np.ndarray, visit: int, ahead: int) -> int:
        last = len(order) - 1
        soon = order[np.uintp(min(visit + ahead, last))]
        prefetch(sides, soon)
        _prefetch_extent(X, order[np.uintp(min(visit + 2 * ahead, last))])
        return soon

    return (lambda X, sides, order, visit, ahead: None) if isinstance(ahead, types.NoneType) else ask


@chosen_by_type
def further_on(X: Rows, i: Any) -> Any:
    """In a scan, the row to prefetch: a few pages on, since the processor stops at each page's end."""
    cells = 65536 // X.dtype.bitwidth if is_dense(X) else 0
    return (lambda X, i: i + cells // X.shape[1] + 1) if cells else lambda X, i: None
