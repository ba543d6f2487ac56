"""What a separator must do: score each row's own class above each of its rivals.

One (row, rival) pair is a *constraint*, and its vector is the z of the theorem. With two classes there is one
weight vector, and z is (x, 1) or its negative. With more there is one per class, and z is Kesler's row:
(x, 1) in the block of the row's own class and its negative in the rival's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from novikoff.data.matrices import Matrix, dense, stack, used_columns
from novikoff.data.table import LEFT_OUT, Block

BOTH = -2  # With two sides: a row that must be on each, such as a group with successes and failures.


class Constraints(NamedTuple):
    ids: np.ndarray  # row * n_sides + rival
    own: np.ndarray
    rival: np.ndarray
    X: Matrix

    def take(self, places: Any) -> Constraints:
        return Constraints(self.ids[places], self.own[places], self.rival[places], self.X[places])


def join(parts: list[Constraints]) -> Constraints:
    ids, own, rival, matrices = zip(*parts, strict=True)
    return Constraints(np.concatenate(ids), np.concatenate(own), np.concatenate(rival), stack(list(matrices)))


@dataclass(frozen=True)
class Question:
    """Which classes are to be told apart: `sides` gives each class its side, BOTH or LEFT_OUT."""

    sides: tuple[int, ...]
    fit_intercept: bool

    @cached_property
    def n_sides(self) -> int:
        return max(2, max(self.sides) + 1)

    @property
    def n_vectors(self) -> int:
        return 1 if self.n_sides == 2 else self.n_sides

    def sides_of(self, labels: np.ndarray) -> np.ndarray:
        if self.sides == tuple(range(len(self.sides))):
            return labels
        return np.array([*self.sides, LEFT_OUT], np.int32).take(labels)

    def places(self, block: Block) -> np.ndarray:
        """Every constraint of a block, as row * n_sides + rival with rows counted within the block."""
        sides = self.sides_of(block.labels)[:, None]
        return np.flatnonzero((sides != np.arange(self.n_sides)) & (sides != LEFT_OUT))

    def places_among(self, block: Block, ids: np.ndarray) -> np.ndarray:
        """The places of those of the block's constraints that have one of these ascending ids."""
        first = block.start * self.n_sides
        low, high = np.searchsorted(ids, [first, first + len(block.labels) * self.n_sides])
        rows, rivals = np.divmod(places := ids[low:high] - first, self.n_sides)
        sides = self.sides_of(block.labels[rows])
        return places[(sides != rivals) & (sides != LEFT_OUT)]

    def margins(self, block: Block, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """w.z for every constraint, given each row's scores, which it may overwrite; and the constraints'
        places, or None if there is exactly one for each row."""
        sides = self.sides_of(block.labels)
        if self.n_sides == 2 and sides.min() >= 0:
            return np.multiply(scores[:, 0], sides * 2 - 1, out=scores[:, 0]), None
        places = self.places(block)
        return self.contrast(scores, *self._split(sides, places)), places

    def contrast(self, scores: np.ndarray, rows: Any, own: np.ndarray, rival: np.ndarray) -> np.ndarray:
        if self.n_sides == 2:
            return scores[rows, 0] * (own - rival)
        return scores[rows, own] - scores[rows, rival]

    def locate(self, block: Block, places: np.ndarray | None, chosen: np.ndarray) -> np.ndarray:
        """The places of some of the entries that `margins` returned."""
        return chosen * 2 + 1 - self.sides_of(block.labels[chosen]) if places is None else places[chosen]

    def gather(self, block: Block, places: np.ndarray) -> Constraints:
        rows, own, rival = self._split(self.sides_of(block.labels), places)
        X = block.X.take(rows, axis=0) if isinstance(block.X, np.ndarray) else block.X[rows]
        return Constraints(places + block.start * self.n_sides, own, rival, X)

    def _split(self, sides: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows, rival = np.divmod(places, self.n_sides)
        return rows, 1 - rival if self.n_sides == 2 else sides[rows].astype(np.int64), rival

    def cells(self, constraints: Constraints) -> tuple[np.ndarray, np.ndarray]:
        """The rows as a dense array without their empty columns but with x0, and which columns remain."""
        columns = used_columns(constraints.X)
        cells = dense(constraints.X[:, columns])
        if not self.fit_intercept:
            return cells, columns
        ones = np.ones((len(cells), 1), cells.dtype)
        return np.hstack([cells, ones]), np.append(columns, constraints.X.shape[1])

    def vectors(self, constraints: Constraints, cells: np.ndarray) -> np.ndarray:
        """Each constraint's z, given its row's cells in a signed type."""
        if self.n_sides == 2:
            return cells * (constraints.own - constraints.rival).astype(cells.dtype)[:, None]
        rows = np.arange(len(cells))
        blocks = np.zeros((len(cells), self.n_sides, cells.shape[1]), cells.dtype)
        blocks[rows, constraints.own], blocks[rows, constraints.rival] = cells, -cells
        return blocks.reshape(len(cells), -1)
