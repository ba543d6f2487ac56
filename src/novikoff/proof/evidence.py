"""Read a table on behalf of a certificate: every kind of claim is checked through these scans."""

from collections.abc import Callable
from functools import partial

import numpy as np

from novikoff.data.constraint_set import Worst
from novikoff.data.constraints import BOTH, Constraints, join
from novikoff.data.matrices import FeatureMatrix, Matrix, require_finite
from novikoff.data.plane import Plane
from novikoff.data.table import LEFT_OUT, Block, Table, slices
from novikoff.proof.asked import Asked, question_of
from novikoff.proof.certificate import Certificate
from novikoff.proof.fingerprint import as_text, fingerprint
from novikoff.proof.refutation import require


class Evidence:
    """The constraints of the table that a certificate was made for, in plain NumPy, apart from the solver's loops."""

    def __init__(self, certificate: Certificate, table: Table, asked: Asked) -> None:
        self.certificate, self.table, self.asked = certificate, table, asked
        shape = certificate["n_rows"], certificate["n_columns"]
        found = f"{table.n_rows:,} rows and {table.n_columns:,} columns"
        require(shape == (table.n_rows, table.n_columns), f"it is for a table of another size than {found}")
        self.question, positions = question_of(certificate, table, asked)
        self.n_columns = table.n_columns
        self.positions = np.array([*positions, LEFT_OUT], np.int32)
        self.change: Callable[[Matrix], Matrix] | None = None  # To the nearby table that a claim is about.
        self.moved: dict[int, float] = {}  # How far each column's cells may be from that table's.
        self.aliased: dict[int, float] = {}  # By how much each such column may miss its recipe; 0 if it is constant.
        names, n_classes = table.names, len(positions)

        def tally(block: Block) -> np.ndarray:
            require_finite(block.X, block.start, names)
            sizes = np.bincount(block.labels + 1, minlength=n_classes + 1)[1:]
            return np.array([fingerprint(block), *sizes.tolist()], dtype=object)

        total, *sizes = self._read(tally, partial(np.sum, axis=0))
        require(as_text(total) == certificate["fingerprint"], "it was made for other data")
        self.class_sizes, sides = np.array(sizes), np.array(self.question.sides)
        rivals = (sides != LEFT_OUT) * (self.question.n_sides - (sides != BOTH))
        self.n_constraints = int(self.class_sizes @ rivals)
        require(self.n_constraints, "no row takes part in it")

    def fetch(self, ids: np.ndarray) -> Constraints:
        question, ascending = self.question, np.unique(ids)
        return self._scan(lambda block: question.gather_named(block, ascending), join)

    def sample(self, count: int) -> Constraints:
        return self.worst(Plane.zero(self.question, self.n_columns), 0.0, count).constraints

    def worst(self, plane: Plane, level: float, count: int) -> Worst:
        found = self.failing(lambda constraints: plane.signs(constraints, level) <= 0, count)
        return Worst(found, plane.enclose(found)[0], len(found.ids) > 0, -np.inf if len(found.ids) else level)

    def failing(self, test: Callable[[Constraints], np.ndarray], count: int = 1) -> Constraints:
        """The first constraints that fail a test."""
        question = self.question

        def first(parts: list[Constraints]) -> Constraints:
            return join(parts).take(np.s_[:count])

        def visit(block: Block) -> Constraints:
            ids = question.ids(block)  # Each rival copies its row, so they are taken a block's worth at a time.
            parts = (
                question.gather(block, own) for own in np.array_split(ids, len(ids) // (len(block.labels) + 1) + 1)
            )
            return first([part.take(np.flatnonzero(test(part))[:count]) for part in parts])

        return self._scan(visit, first)

    def _scan[T](self, visit: Callable[[Block], T], combine: Callable[[list[T]], T]) -> T:
        change = self.change
        return self._read(lambda block: visit(block._replace(X=change(block.X)) if change else block), combine)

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
