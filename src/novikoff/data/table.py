"""Labelled rows that can be scanned block by block. Everything that reads data reads a Table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from novikoff.data.matrices import FeatureMatrix, Matrix
from novikoff.errors import InputError

T = TypeVar("T")
LEFT_OUT = -1  # The label of a row that takes no part.
_CONVERTED_CELLS = 2**19  # A converted block stays in the cache.
_ROWS_IN_PLACE = 2**17  # Bounds the memory for a block's scores.
_CELLS_CONVERTED_ONCE = 2**22


class Block(NamedTuple):
    start: int
    X: Matrix
    labels: np.ndarray  # Positions in the table's classes, as int32.

    def without(self, rows: np.ndarray) -> Block:
        """The same block, in which these ascending rows of the table take no part."""
        labels = self.labels.copy()
        first, last = np.searchsorted(rows, [self.start, self.start + len(labels)])
        labels[rows[first:last] - self.start] = LEFT_OUT
        return self._replace(labels=labels)


class Table(ABC):
    n_rows: int
    n_columns: int
    classes: np.ndarray
    names: tuple[str, ...] | None = None
    label: str | None = None  # The name of the labels' column, if it came with one.
    left_out: np.ndarray = np.zeros(0, np.int64)
    n_scans: int = 0
    remote = False  # Whether blocks are visited in other processes, which share nothing.

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Every row, in order."""

    def without(self, rows: Sequence[int] | np.ndarray) -> Table:
        """The same table, with positions unchanged, in which these rows take no part."""
        if len(rows):
            raise InputError("Leaving rows out needs a table that is in memory.")
        return self

    def scan(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        """Visit every block, wherever it lives. `combine` sees results in order, and may see its own."""
        self.n_scans += 1
        return self.fold(visit, combine)

    def fold(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        results: list[T] = []
        for block in self.blocks():
            results.append(visit(block))
            if len(results) == 32:
                results = [combine(results)]
        return results[0] if len(results) == 1 else combine(results)


class MemoryTable(Table):
    def __init__(self, cells: FeatureMatrix, classes: np.ndarray, labels: np.ndarray) -> None:
        self.n_rows, self.n_columns = cells.shape
        self.names, self.classes, self.labels = cells.names, classes, labels
        self.left_out = np.flatnonzero(labels == LEFT_OUT) if labels.min() < 0 else Table.left_out
        if not cells.in_place and cells.n_stored <= _CELLS_CONVERTED_ONCE:
            cells = FeatureMatrix(cells.rows())
            cells.names = self.names
        self.cells = cells

    def blocks(self) -> Iterator[Block]:
        for start, X in slices(self.cells):
            yield Block(start, X, self.labels[start : start + X.shape[0]])

    def without(self, rows: Sequence[int] | np.ndarray) -> MemoryTable:
        labels = self.labels.copy()
        labels[np.asarray(rows, np.intp)] = LEFT_OUT
        table = MemoryTable(self.cells, self.classes, labels)
        table.label = self.label
        return table


class View(Table):
    """The same rows and labels, with other cells."""

    def __init__(self, table: Table, change: Callable[[Matrix], Matrix], n_columns: int) -> None:
        self._table, self._change = table, change
        self.n_rows, self.n_columns, self.classes, self.remote = table.n_rows, n_columns, table.classes, table.remote

    def blocks(self) -> Iterator[Block]:
        return (block._replace(X=self._change(block.X)) for block in self._table.blocks())

    def scan(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        change = self._change
        return self._table.scan(lambda block: visit(block._replace(X=change(block.X))), combine)


def slices(cells: FeatureMatrix, small: bool = False, columns_too: bool = False) -> Iterator[tuple[int, Matrix]]:
    """Consecutive rows and where they start. Small slices can be copied cheaply.

    Cells that may stay in columns are not transposed, so their slices need not fit a cache.
    """
    n_rows = cells.shape[0]
    step = max(1, _CONVERTED_CELLS * (8 if columns_too else 1) * n_rows // max(cells.n_stored, 1))
    if cells.in_place and not small:
        step = _ROWS_IN_PLACE
    elif not columns_too:
        step = min(step, _ROWS_IN_PLACE)
    for start in range(0, n_rows, step):
        yield start, cells.rows(start, start + step, columns_too)


class Source(ABC):
    """Rows that come in parts, before they have labels."""

    @abstractmethod
    def table(self, y: Any) -> Table: ...

    @abstractmethod
    def design(self, y: Any, formula: str | None, family: str, weights: Any, drop: bool, intercept: bool) -> Any:
        """The rows as a regression."""

    @abstractmethod
    def map_rows(self, function: Callable[[Any], np.ndarray], like: np.ndarray) -> Any:
        """One result for each row. `like` is the result for no rows."""
