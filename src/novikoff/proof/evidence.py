"""Read a table on behalf of a certificate: every kind of claim is checked through these scans."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from novikoff.proof.certificate import Certificate, read_positions
from novikoff.proof.constraints import BOTH, Constraints, Question, join
from novikoff.proof.fingerprint import as_text, fingerprint
from novikoff.proof.labels import find_class, plain
from novikoff.proof.matrices import Cells, require_finite
from novikoff.proof.table import LEFT_OUT, Block, T, Table, slices


class Refuted(Exception):
    """The certificate does not hold for this table. The message says why."""


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Refuted(otherwise)


class Evidence:
    def __init__(self, certificate: Certificate, table: Table) -> None:
        self.certificate, self.table = certificate, table
        shape = certificate["n_rows"], certificate["n_columns"]
        found = f"{table.n_rows:,} rows and {table.n_columns:,} columns"
        require(shape == (table.n_rows, table.n_columns), f"it is for a table of another size than {found}")
        classes = list(certificate["classes"])
        positions = [find_class(label, classes) for label in plain(table.classes)]
        require(None not in positions and len(set(positions)) == len(positions), "it is for other classes")
        self._positions = np.array([*positions, LEFT_OUT], np.int32)
        self._left_out = np.unique(read_positions(certificate["left_out"], table.n_rows))
        sides = tuple(read_positions(certificate["sides"], max(2, len(classes)), BOTH).tolist())
        if len(sides) != len(classes) or type(certificate["fit_intercept"]) is not bool:
            raise ValueError("expected one side per class, and true or false for the intercept")
        self.question = Question(sides, certificate["fit_intercept"])
        require(BOTH not in sides or self.question.n_sides == 2, "only two sides can share a row")

    def ids(self, stored: dict[str, Any]) -> np.ndarray:
        """The constraints that a certificate names by row and rival."""
        rows = read_positions(stored["rows"], self.table.n_rows)
        rivals = read_positions(stored["rivals"], self.question.n_sides)
        if len(rows) != len(rivals):
            raise ValueError("expected one rival for each row")
        return rows * self.question.n_sides + rivals

    def scan(self, wanted: np.ndarray, failing: Callable[[Constraints], np.ndarray] | None) -> Constraints:
        """Check the fingerprint and that no constraint is `failing`. Return the wanted ones, in order."""
        question, names, ascending = self.question, self.table.names, np.unique(wanted)

        def visit(block: Block) -> _Findings:
            require_finite(block.X, block.start, names)
            places, first = question.places(block), block.start * question.n_sides
            failures = [part.ids[failing(part)] for part in _gathered(question, block, places)] if failing else []
            low, high = np.searchsorted(ascending, [first, first + len(block.labels) * question.n_sides])
            found = question.gather(block, places[np.isin(places, ascending[low:high] - first)])
            return _Findings(fingerprint(block), len(places), [int(ids[0]) for ids in failures if len(ids)], found)

        total, self.n_constraints, failures, found = self._read(visit, _combined)
        require(as_text(total) == self.certificate["fingerprint"], "it was made for other data")
        require(not failures, f"it fails on row {min(failures, default=0) // question.n_sides} (counted from 0)")
        require(len(found.ids) == len(ascending), "it names a row and a rival that do not go together")
        return found.take(np.searchsorted(found.ids, wanted))

    def greatest(self, measure: Callable[[Constraints], np.ndarray]) -> np.ndarray:
        """The greatest of some sizes over all constraints."""
        question = self.question

        def combine(results: list[Any]) -> Any:
            return functools.reduce(np.maximum, results, 0.0)

        return self._read(
            lambda block: combine([*map(measure, _gathered(question, block, question.places(block)))]), combine
        )

    def _read(self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        """Visit small blocks, labelled as the certificate has them."""
        positions, left_out = self._positions, self._left_out

        def visit_parts(block: Block) -> T:
            labels = block._replace(labels=positions[block.labels]).without(left_out).labels
            parts = slices(Cells(block.X), small=True)
            return combine([visit(Block(block.start + at, X, labels[at : at + X.shape[0]])) for at, X in parts])

        return self.table.scan(visit_parts, combine)


class _Findings(NamedTuple):
    fingerprint: int
    n_constraints: int
    failures: list[int]
    wanted: Constraints


def _combined(parts: list[_Findings]) -> _Findings:
    shares, counts, failures, wanted = zip(*parts, strict=True)
    return _Findings(sum(shares), sum(counts), [first for found in failures for first in found][:1], join(list(wanted)))


def _gathered(question: Question, block: Block, places: np.ndarray) -> Iterator[Constraints]:
    """Each rival copies its row, so they are taken a block's worth at a time."""
    for start in range(0, len(places), len(block.labels)):
        yield question.gather(block, places[start : start + len(block.labels)])
