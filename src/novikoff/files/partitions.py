"""Tables that are read a part at a time, again for every scan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from novikoff.loops.progress import report
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import Matrix
from novikoff.proof.table import Block, T, Table
from novikoff.separability.scanning import survey_block

CHANGED = "The data changed between two scans, so no verdict can be given. Run again once they are at rest."
Convert = Callable[[Any], tuple[Matrix, np.ndarray] | None]  # A part's cells and labels, or None if it has no rows.


class Parts(ABC):
    """Parts in a fixed order. This class visits them here, one by one."""

    remote = False

    @abstractmethod
    def __iter__(self) -> Iterator[Any]: ...

    def first(self) -> Any:
        """A part with rows in it, to learn the columns from."""
        return next(iter(self))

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


class PartitionedTable(Table):
    """Every scan takes the fingerprint again, so data that move are an error and never a verdict."""

    def __init__(
        self, parts: Parts, convert: Convert, sizes: list[int], classes: np.ndarray, n_columns: int, names: Any
    ) -> None:
        self._parts, self._convert, self._starts = parts, convert, np.cumsum([0, *sizes])
        self.n_rows, self.n_columns, self.classes, self.names = int(self._starts[-1]), n_columns, classes, names
        self.remote, self.n_scans, self._total = parts.remote, 1, None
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
        self._total = total % 2**64  # type: ignore[assignment]


class Lines:
    """Each row's line. A part whose lines follow on from each other costs two numbers."""

    def __init__(self, parts: list[range | np.ndarray]) -> None:
        self._parts, self._starts = parts, np.cumsum([0, *map(len, parts)])

    @staticmethod
    def packed(lines: np.ndarray) -> range | np.ndarray:
        return range(lines[0], lines[-1] + 1) if len(lines) and lines[-1] - lines[0] == len(lines) - 1 else lines

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, row: int) -> int:
        part = int(np.searchsorted(self._starts, row, side="right")) - 1
        return int(self._parts[part][row - self._starts[part]])

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        return np.concatenate([np.asarray(part, np.int64) for part in self._parts])
