"""Tables that are read a partition at a time, again for every scan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from novikoff.data.matrices import Matrix
from novikoff.data.table import Block, Table
from novikoff.errors import InputError
from novikoff.files.coding import Column
from novikoff.files.sheet import Sheet
from novikoff.progress import report
from novikoff.separability.scanning import summarise_block

PARTITION_BYTES = 2**25
CHANGED = (
    "The data changed between two scans, so no verdict can be given. If files are being written, run again once they"
    " are at rest. A join, sort or group-by can also order its rows differently each time: then compute the frame"
    " once, with collect().lazy() in Polars or persist() in Dask, or write it to Parquet and read that."
)
type Coded = tuple[Matrix, np.ndarray]  # A partition's cells and labels.


class Partitions[Partition = Sheet](ABC):
    """In a fixed order. This class visits them here, one by one."""

    remote = False
    counts_anew = False  # Whether each numbers its rows from 0, since it cannot know how many came before.
    spells_objects = False  # Whether the source may have turned Decimal and date objects into text.
    # The same rows with every column as text. Only for CSV, where Polars parses numbers on a guess.
    as_text: Callable[[], Partitions] | None = None

    @abstractmethod
    def __iter__(self) -> Iterator[Partition]: ...

    def first(self) -> Partition:
        """One to learn the columns from."""
        for partition in self:
            return partition
        raise InputError("X has no rows.")

    def gather[T](self, visit: Callable[[Partition], T]) -> list[T]:
        results = []
        for partition in self:
            results.append(visit(partition))
            report("Counting rows and classes")
        return results

    def reduce[T](self, visit: Callable[[Partition, int], T], combine: Callable[[list[T]], T], starts: list[int]) -> T:
        """Only if they are remote: visit each where it lives, with the position of its first row."""
        raise NotImplementedError

    def require_unchanged(self) -> None:
        """A cheap check that the source is as it was, where there is one."""
        return


class MemoryPartitions(Partitions):
    """A table that was read whole."""

    def __init__(self, *sheets: Sheet) -> None:
        self._sheets = sheets

    def __iter__(self) -> Iterator[Sheet]:
        return iter(self._sheets)


class FilePartitions(Partitions):
    """`stamps` are taken before the files are cut, so that any later change shows."""

    def __init__(self, loaders: list[Callable[[], Sheet]], stamps: dict[Path, object]) -> None:
        if not loaders:
            raise InputError("The file has no rows.")
        self.loaders, self._stamps = loaders, stamps

    def __iter__(self) -> Iterator[Sheet]:
        return (load() for load in self.loaders)

    def require_unchanged(self) -> None:
        if stamps_of(list(self._stamps)) != self._stamps:
            raise InputError(CHANGED)


def stamps_of(paths: list[Path]) -> dict[Path, object]:
    return {path: path.exists() and ((own := path.stat()).st_size, own.st_mtime_ns, own.st_ino) for path in paths}


def rows_in_partition(width: int) -> int:
    return PARTITION_BYTES // (8 * max(width, 1)) + 1


@dataclass(eq=False, repr=False)
class PartitionedTable[Partition](Table):
    """Every scan takes the fingerprint again, so data that move are an error and never a verdict."""

    partitions: Partitions[Partition]
    convert: Callable[[Partition], Coded | None]  # None if it has no rows.
    sizes: list[int]
    classes: np.ndarray
    n_columns: int
    names: tuple[str, ...] | None = None
    label: str | None = None
    n_scans: int = 1
    coding: tuple[Column, ...] = ()  # How a frame's columns became the table's.
    _total: int | None = None

    def __post_init__(self) -> None:
        self.n_rows, self.remote = sum(self.sizes), self.partitions.remote

    def blocks(self) -> Iterator[Block]:
        self.n_scans += 1
        start = total = 0
        for partition in self.partitions:
            if (converted := self.convert(partition)) is not None:
                block = Block(start, *converted)
                start, total = start + len(block.labels), total + summarise_block(block, self.names)[0]
                if start > self.n_rows:
                    raise InputError(CHANGED)
                report(f"Scan {self.n_scans}", start, self.n_rows)
                yield block
        self._require_same(start, total)

    def scan[T](self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        if not self.remote:
            return self.fold(visit, combine)
        convert, names = self.convert, self.names

        def visit_one(partition: Partition, start: int) -> tuple[int, int, list[T]]:
            if (converted := convert(partition)) is None:
                return 0, 0, []
            block = Block(start, *converted)
            return len(block.labels), summarise_block(block, names)[0], [visit(block)]

        def combine_all(found: list[tuple[int, int, list[T]]]) -> tuple[int, int, list[T]]:
            sizes, totals, results = zip(*found, strict=True)
            present = [result for own in results for result in own]
            return sum(sizes), sum(totals), [combine(present)] if present else []

        self.n_scans += 1
        n_rows, total, results = self.partitions.reduce(visit_one, combine_all, [0, *accumulate(self.sizes)])
        self._require_same(n_rows, total)
        return results[0]

    def _require_same(self, n_rows: int, total: int) -> None:
        self.partitions.require_unchanged()
        if n_rows != self.n_rows or self._total not in (None, total % 2**64):
            raise InputError(CHANGED)
        self._total = total % 2**64
