"""Read a table on behalf of a certificate: every kind of claim is checked through these scans."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from novikoff.data.constraints import Constraints, Question, join
from novikoff.data.matrices import FeatureMatrix, Matrix, require_finite
from novikoff.data.table import LEFT_OUT, Block, Table, slices
from novikoff.proof.asked import Asked, question_of
from novikoff.proof.certificate import Certificate, read_positions
from novikoff.proof.fingerprint import as_text, fingerprint
from novikoff.proof.refutation import require


class Evidence:
    def __init__(self, certificate: Certificate, table: Table, asked: Asked) -> None:
        self.certificate, self.table, self.asked = certificate, table, asked
        shape = certificate["n_rows"], certificate["n_columns"]
        found = f"{table.n_rows:,} rows and {table.n_columns:,} columns"
        require(shape == (table.n_rows, table.n_columns), f"it is for a table of another size than {found}")
        self.question, positions = question_of(certificate, table, asked)
        self.positions = np.array([*positions, LEFT_OUT], np.int32)
        self.change: Callable[[Matrix], Matrix] | None = None  # To the nearby table that a claim is about.
        self.moved: dict[int, float] = {}  # How far each column's cells may be from that table's.
        self.aliased: dict[int, float] = {}  # By how much each such column may miss its recipe; 0 if it is constant.

    def ids(self, stored: dict[str, Any]) -> np.ndarray:
        """The constraints that a certificate names by row and rival."""
        rows = read_positions(stored["rows"], self.table.n_rows)
        rivals = read_positions(stored["rivals"], self.question.n_sides)
        if len(rows) != len(rivals):
            raise ValueError("expected one rival for each row")
        return rows * self.question.n_sides + rivals

    def scan(self, wanted: np.ndarray, failing: Callable[[Constraints], np.ndarray] | None) -> Constraints:
        """Check the fingerprint and that no constraint is `failing`. Return the wanted ones, in order."""
        question, names, ascending, change = self.question, self.table.names, np.unique(wanted), self.change

        def visit(block: Block) -> _Findings:
            require_finite(block.X, block.start, names)
            share, block = fingerprint(block), block._replace(X=change(block.X)) if change else block
            places = question.places(block)
            failures = [part.ids[failing(part)] for part in _gathered(question, block, places)] if failing else []
            found = question.gather(block, question.places_among(block, ascending))
            sizes = np.bincount(block.labels + 1, minlength=len(question.sides) + 1)[1:]
            return _Findings(share, len(places), sizes, [int(ids[0]) for ids in failures if len(ids)], found)

        total, self.n_constraints, self.class_sizes, failures, found = self._read(visit, _combined)
        require(as_text(total) == self.certificate["fingerprint"], "it was made for other data")
        require(self.n_constraints, "no row takes part in it")
        require(not failures, f"it fails on row {min(failures, default=0) // question.n_sides} (counted from 0)")
        require(len(found.ids) == len(ascending), "it names a row and a rival that do not go together")
        return found.take(np.searchsorted(found.ids, wanted))

    def measure[T](self, of_rows: Callable[[Matrix], T], combine: Callable[[list[T]], T]) -> T:
        """Something of the user's own cells, over the rows that take part."""
        return self._read(lambda block: of_rows(block.X[block.labels != LEFT_OUT]), combine)

    def _read[T](self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        """Visit small blocks, labelled as the certificate has them."""
        positions, left_out = self.positions, self.asked.left_out

        def visit_parts(block: Block) -> T:
            labels = block._replace(labels=positions[block.labels]).without(left_out).labels
            parts = slices(FeatureMatrix(block.X), small=True)
            return combine([visit(Block(block.start + at, X, labels[at : at + X.shape[0]])) for at, X in parts])

        return self.table.scan(visit_parts, combine)


class _Findings(NamedTuple):
    fingerprint: int
    n_constraints: int
    class_sizes: np.ndarray
    failures: list[int]
    wanted: Constraints


def _combined(parts: list[_Findings]) -> _Findings:
    shares, counts, sizes, failures, wanted = zip(*parts, strict=True)
    first = [row for found in failures for row in found][:1]
    return _Findings(sum(shares), sum(counts), np.sum(sizes, axis=0), first, join(list(wanted)))


def _gathered(question: Question, block: Block, places: np.ndarray) -> Iterator[Constraints]:
    """Each rival copies its row, so they are taken a block's worth at a time."""
    for start in range(0, len(places), len(block.labels)):
        yield question.gather(block, places[start : start + len(block.labels)])
