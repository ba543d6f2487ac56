"""Read a table on behalf of a certificate: the one scan that every kind of claim is checked in."""

from collections.abc import Callable
from typing import Any

import numpy as np

from novikoff.proof.certificate import Certificate, read_positions
from novikoff.proof.constraints import BOTH, Constraints, Question, join
from novikoff.proof.fingerprint import as_text, fingerprint
from novikoff.proof.labels import find_class, plain
from novikoff.proof.matrices import Cells, require_finite
from novikoff.proof.table import LEFT_OUT, Block, Table, slices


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
        question, positions, left_out, names = (
            self.question,
            self._positions,
            self._left_out,
            self.table.names,
        )

        def visit_part(block: Block) -> tuple[int, list[int], Constraints]:
            require_finite(block.X, block.start, names)
            labels = positions[block.labels]
            block = block._replace(labels=labels).without(left_out)
            places, failures = question.places(block), []
            for start in range(0, len(places) if failing else 0, len(labels)):
                constraints = question.gather(block, places[start : start + len(labels)])
                failures += constraints.ids[failing(constraints)][:1].tolist()  # type: ignore[misc]
            found = places[np.isin(places, wanted - block.start * question.n_sides)]
            return fingerprint(block), failures[:1], question.gather(block, found)

        def combine(results: list[Any]) -> tuple[int, list[int], Constraints]:
            shares, failures, found = zip(*results, strict=True)
            return sum(shares), [id for ids in failures for id in ids][:1], join(list(found))

        def visit(block: Block) -> tuple[int, list[int], Constraints]:
            parts = slices(Cells(block.X), small=True)
            labels, start = block.labels, block.start
            return combine([visit_part(Block(start + at, X, labels[at : at + X.shape[0]])) for at, X in parts])

        total, failures, found = self.table.scan(visit, combine)
        require(as_text(total) == self.certificate["fingerprint"], "it was made for other data")
        require(not failures, f"it fails on row {min(failures, default=0) // question.n_sides} (counted from 0)")
        require(np.isin(wanted, found.ids).all(), "it names a row and a rival that do not go together")
        return found.take(np.searchsorted(found.ids, wanted))
