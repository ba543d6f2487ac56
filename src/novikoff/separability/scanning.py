"""A table as a set of constraints."""

import copy
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from novikoff.data.constraint_set import Worst
from novikoff.data.constraints import BOTH, Constraints, Question, ids_of, join
from novikoff.data.matrices import floats, require_finite
from novikoff.data.plane import Plane
from novikoff.data.table import LEFT_OUT, Block, T, Table
from novikoff.loops import measures, scans
from novikoff.proof.fingerprint import LABEL_COLUMNS, MULTIPLIER, as_text


class TableSummary(NamedTuple):
    fingerprint: str
    largest: float  # No cell is larger in magnitude.
    counts: np.ndarray  # Rows in each class.


_summaries: weakref.WeakKeyDictionary[Table, TableSummary] = weakref.WeakKeyDictionary()


def summarise_block(block: Block, names: tuple[str, ...] | None) -> tuple[int, float]:
    """The block's share of the fingerprint, and its largest cell, which must be finite."""
    total, largest = measures.checksum(floats(block.X), block.start * block.X.shape[1], MULTIPLIER)
    if not np.isfinite(largest):
        require_finite(block.X, block.start, names)
    return total + measures.checksum(block.labels + 1, block.start + LABEL_COLUMNS, MULTIPLIER)[0], largest


def is_unchanged(table: Table) -> bool:
    """Whether the cells are still those that were summarised. The user may since have written to their array."""
    return table not in _summaries or summarise(copy.copy(table)).fingerprint == _summaries[table].fingerprint


def summarise(table: Table) -> TableSummary:
    """Check every cell and take the fingerprint, once per table."""
    if known := _summaries.get(table):
        return known
    names, n_classes = table.names, len(table.classes)

    def visit(block: Block) -> tuple[int, float, np.ndarray]:
        (total, largest), labels = summarise_block(block, names), block.labels
        if n_classes == 2:  # Counting by comparison is many times quicker than bincount.
            return total, largest, np.array([np.count_nonzero(labels == label) for label in (0, 1)])
        return total, largest, np.bincount(labels + 1, minlength=n_classes + 1)[1:]

    def combine(results: list[tuple[int, float, np.ndarray]]) -> tuple[int, float, np.ndarray]:
        totals, largest, counts = zip(*results, strict=True)
        return sum(totals), max(largest), np.sum(counts, axis=0)

    total, largest, counts = table.scan(visit, combine)
    _summaries[table] = TableSummary(as_text(total), largest, counts)
    return _summaries[table]


Filter = Callable[[Question, Block, np.ndarray], np.ndarray]


def lowest(margins: np.ndarray, count: int) -> np.ndarray:
    """Ascending positions of the `count` lowest margins. Of equal ones, the first."""
    if count >= len(margins):
        return np.arange(len(margins))
    near, step = None, len(margins) // 1024
    if step > 8 and count < len(margins) // 4:  # A cut read off a sample spares selecting among them all.
        rank = 5 * count // (4 * step) + 8
        near = np.flatnonzero(margins <= np.partition(margins[::step], rank)[rank])
    near = np.arange(len(margins)) if near is None or len(near) < count else near
    cut = np.partition(values := margins[near], count - 1)[count - 1]
    chosen = values < cut
    chosen[np.flatnonzero(values == cut)[: count - np.count_nonzero(chosen)]] = True
    return near[chosen]


def merge_worst(parts: list[Worst], count: int) -> Worst:
    margins = np.concatenate([part.margins for part in parts])
    chosen, constraints = lowest(margins, count), join([part.constraints for part in parts])
    failed, floor = any(part.failed for part in parts), min(part.floor for part in parts)
    return Worst(
        constraints.take(chosen) if len(chosen) < len(margins) else constraints,
        margins[chosen],
        failed,
        floor,
    )


@dataclass(frozen=True)
class Problem:
    """A table's constraints under a question, scanned by compiled loops."""

    table: Table
    question: Question
    skipped: np.ndarray | None = None  # Ascending rows that the search sets aside.

    def scan(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        skipped = self.skipped
        return self.table.scan(visit if skipped is None else lambda block: visit(block.without(skipped)), combine)

    @cached_property
    def n_rows(self) -> int:
        """How many rows take part."""
        counts = zip(summarise(self.table).counts.tolist(), self.question.sides, strict=True)
        return sum(count for count, side in counts if side != LEFT_OUT)

    @property
    def n_rows_on_both_sides(self) -> int:
        sides = self.question.sides
        return int(summarise(self.table).counts[sides.index(BOTH)]) if BOTH in sides else 0

    @property
    def n_columns(self) -> int:
        return self.table.n_columns

    @property
    def n_constraints(self) -> int:
        return self.n_rows * (self.question.n_sides - 1)

    def sample(self, count: int) -> Constraints:
        """About `count` constraints, from all over the table, and the same however it is partitioned."""
        question, share = self.question, count / max(self.n_constraints, 1)
        stride = 1 / (share * (question.n_sides - 1))

        def visit(block: Block) -> Constraints:
            if share >= 1:
                return question.gather(block, question.ids(block))
            # Uneven steps, so that no period in the rows can hide a class.
            stop = block.start + len(block.labels)
            steps = np.arange(int(block.start / stride), int(stop / stride) + 1)
            rows = ((steps + np.modf(steps * 0.6180339887)[0]) * stride).astype(np.int64)
            inside = (block.start <= rows) & (rows < stop)
            steps, rows = steps[inside], rows[inside]
            sides = question.sides_of(block.labels[rows - block.start])
            ids = ids_of(rows, (sides + 1 + steps % (question.n_sides - 1)) % question.n_sides)
            return question.gather(block, np.sort(np.append(ids[sides != LEFT_OUT], ids_of(rows[sides == BOTH], 0))))

        found = self.scan(visit, join)
        if len(found.ids) == 0:  # It missed the few rows that take part. Zero weights get each of them wrong.
            return self.worst(Plane.zero(question, self.n_columns), 0.0, count).constraints
        return found

    def fetch(self, ids: np.ndarray) -> Constraints:
        question, ascending = self.question, np.unique(ids)
        return self.scan(lambda block: question.gather_named(block, ascending), join)

    def worst(self, plane: Plane, level: float, count: int, counts: Filter | None = None) -> Worst:
        """Prove that every margin exceeds `level`, or find rows where it does not.

        `counts` says which of a block's low constraints must do so, if not all.
        """
        question, share = self.question, count / self.table.n_rows
        error, remote, best = plane.error_bound(summarise(self.table).largest), self.table.remote, [np.zeros(0)]

        def visit(block: Block) -> Worst:
            scores = scans.scores_of(floats(block.X), plane.rounded[:, :-1], plane.rounded[:, -1])
            with np.errstate(all="ignore"):
                margins, pairs = question.margins(block, scores)
                if counts is not None:
                    low = np.flatnonzero(~(margins > level + error))
                    margins[low[~counts(question, block, question.locate(block, pairs, low))]] = np.inf
                least = float(margins.min(initial=np.inf))
                floor = least - error if np.isfinite(error) else -np.inf
            if floor > level and share * len(block.labels) >= count:  # The only block, and it passes.
                return Worst(question.gather(block, np.zeros(0, np.int64)), margins[:0], False, floor)
            failed = np.isfinite(error) and least + error < level
            if not (floor > level or failed):
                margins = np.nan_to_num(margins)
                doubtful = np.flatnonzero(margins <= level + error)
                constraints = question.gather(block, question.locate(block, pairs, doubtful))
                failing = plane.signs(constraints, level) <= 0
                if counts is not None:  # An infinite error bound puts even those in doubt that were let off.
                    failing &= counts(question, block, constraints.ids)
                margins[doubtful] = np.where(failing, -np.inf, np.maximum(margins[doubtful], level))
                failed = failing.any()
            if remote:  # Failing rows may all sit in one block. Of the others, each block sends its share.
                quota = max(int(share * len(block.labels)) + 1, int(np.count_nonzero(margins < level)))
                chosen = lowest(margins, min(count, quota))
            else:  # Only rows that beat those of earlier blocks can be among the worst.
                chosen = lowest(margins, count) if len(best[0]) < count else np.flatnonzero(margins < best[0].max())
                chosen = chosen[lowest(margins[chosen], count)]
                both = np.append(best[0], margins[chosen])
                best[0] = both[lowest(both, count)]
            constraints = question.gather(block, question.locate(block, pairs, chosen))
            return Worst(constraints, margins[chosen], bool(failed), floor)

        return self.scan(visit, lambda parts: merge_worst(parts, count))
