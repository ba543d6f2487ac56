"""Tables that are read a part at a time, again for every scan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from novikoff.data.matrices import Matrix
from novikoff.data.table import Block, T, Table
from novikoff.errors import InputError
from novikoff.files.coding import Column
from novikoff.files.sheet import Sheet
from novikoff.progress import report
from novikoff.separability.scanning import survey_block

PARTITION_BYTES = 2**25
CHANGED = (
    "The data changed between two scans, so no verdict can be given. If files are being written, run again once they"
    " are at rest. A join, sort or group-by can also order its rows differently each time: then compute the frame"
    " once, with collect().lazy() in Polars or persist() in Dask, or write it to Parquet and read that."
)
type Convert = Callable[[Any], tuple[Matrix, np.ndarray] | None]  # A part's cells and labels; None without rows.


class Parts(ABC):
    """Parts in a fixed order. This class visits them here, one by one."""

    remote = False
    counts_anew = False  # Whether each part numbers its rows from 0, since it cannot know how many came before.
    spells_objects = False  # Whether the source may have turned Decimal and date objects into text.
    # The same parts with every column as text. Only for CSV, where Polars parses numbers on a guess.
    as_text: Callable[[], Parts] | None = None

    @abstractmethod
    def __iter__(self) -> Iterator[Any]: ...

    def first(self) -> Any:
        """A part to learn the columns from."""
        for part in self:
            return part
        raise InputError("X has no rows.")

    def gather(self, visit: Callable[[Any], T]) -> list[T]:
        results = []
        for part in self:
            results.append(visit(part))
            report("Counting rows and classes")
        return results

    def reduce(self, visit: Callable[[Any, int], T], combine: Callable[[list[T]], T], starts: np.ndarray) -> T:
        """Only for remote parts: visit each where it lives, with the position of its first row."""
        raise NotImplementedError

    def require_unchanged(self) -> None:
        """A cheap check that the source is as it was, where there is one."""
        return


class MemoryParts(Parts):
    """A table that was read whole."""

    def __init__(self, *sheets: Sheet) -> None:
        self._sheets = sheets

    def __iter__(self) -> Iterator[Sheet]:
        return iter(self._sheets)

    def gather(self, visit: Callable[[Sheet], T]) -> list[T]:
        return list(map(visit, self))


class FileParts(Parts):
    """`stamps` are taken before the files are cut, so that any later change shows."""

    def __init__(self, loaders: list[Callable[[], Sheet]], stamps: dict[Path, object]) -> None:
        if not loaders:
            raise InputError("The file has no rows.")
        self.loaders, self._stamps = loaders, stamps

    def __iter__(self) -> Iterator[Sheet]:
        for load in self.loaders:
            yield load()

    def require_unchanged(self) -> None:
        if stamps_of(list(self._stamps)) != self._stamps:
            raise InputError(CHANGED)


def stamps_of(paths: list[Path]) -> dict[Path, object]:
    return {path: path.exists() and ((own := path.stat()).st_size, own.st_mtime_ns, own.st_ino) for path in paths}


def rows_in_partition(width: int) -> int:
    return PARTITION_BYTES // (8 * max(width, 1)) + 1


class PartitionedTable(Table):
    """Every scan takes the fingerprint again, so data that move are an error and never a verdict."""

    coding: tuple[Column, ...] = ()  # How a frame's columns became the table's.

    def __init__(
        self,
        parts: Parts,
        convert: Convert,
        sizes: list[int],
        classes: np.ndarray,
        n_columns: int,
        names: tuple[str, ...] | None,
        label: str | None,
        n_scans: int = 1,
    ) -> None:
        self._parts, self._convert, self._starts = parts, convert, np.cumsum([0, *sizes])
        self.n_rows, self.n_columns, self.classes, self.names = int(self._starts[-1]), n_columns, classes, names
        self.remote, self.label, self.n_scans = parts.remote, label, n_scans
        self._total: int | None = None
        if self.n_rows == 0:
            raise InputError("X has no rows.")

    def blocks(self) -> Iterator[Block]:
        self.n_scans += 1
        start = total = 0
        for part in self._parts:
            if (converted := self._convert(part)) is not None:
                block = Block(start, *converted)
                start, total = start + len(block.labels), total + survey_block(block, self.names)[0]
                if start > self.n_rows:
                    raise InputError(CHANGED)
                report(f"Scan {self.n_scans}", start, self.n_rows)
                yield block
        self._require_same(start, total)

    def scan(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        if not self.remote:
            return self.fold(visit, combine)
        convert, names = self._convert, self.names

        def visit_part(part: Any, start: int) -> tuple[int, int, list[T]]:
            if (converted := convert(part)) is None:
                return 0, 0, []
            block = Block(start, *converted)
            return len(block.labels), survey_block(block, names)[0], [visit(block)]

        def combine_parts(found: list[tuple[int, int, list[T]]]) -> tuple[int, int, list[T]]:
            sizes, totals, results = zip(*found, strict=True)
            present = [result for own in results for result in own]
            return sum(sizes), sum(totals), [combine(present)] if present else []

        self.n_scans += 1
        n_rows, total, results = self._parts.reduce(visit_part, combine_parts, self._starts)
        self._require_same(n_rows, total)
        return results[0]

    def _require_same(self, n_rows: int, total: int) -> None:
        self._parts.require_unchanged()
        if n_rows != self.n_rows or self._total not in (None, total % 2**64):
            raise InputError(CHANGED)
        self._total = total % 2**64


class Lines:
    """Each row's line. A part whose lines follow on from each other costs two numbers."""

    def __init__(self, parts: list[range | np.ndarray]) -> None:
        self._parts, self._starts = parts, np.cumsum([0, *map(len, parts)])

    @staticmethod
    def packed(lines: np.ndarray) -> range | np.ndarray:
        """For ascending lines."""
        return range(lines[0], lines[-1] + 1) if len(lines) and lines[-1] - lines[0] == len(lines) - 1 else lines

    @staticmethod
    def shifted(lines: range | np.ndarray, offset: int) -> range | np.ndarray:
        return range(lines.start + offset, lines.stop + offset) if isinstance(lines, range) else lines + offset

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, row: int) -> int:
        part = int(np.searchsorted(self._starts, row, side="right")) - 1
        return int(self._parts[part][row - self._starts[part]])

    def __array__(self, *_: object, **__: object) -> np.ndarray:
        return np.concatenate([np.asarray(part, np.int64) for part in self._parts])
