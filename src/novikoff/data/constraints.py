"""What a separator must do: score each row's own class above each of its rivals.

One (row, rival) pair is a *constraint*, and its vector is the z of the theorem. With two classes there is one
weight vector, and z is (x, 1) or its negative. With more there is one per class, and z is Kesler's row:
(x, 1) in the block of the row's own class and its negative in the rival's.

A constraint's *id* sorts by row and then by rival. Only this file knows how it is made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from novikoff.data.labels import Label
from novikoff.data.matrices import Matrix, dense, stack, used_columns
from novikoff.data.table import LEFT_OUT, Block

BOTH = -2  # With two sides: a row that must be on each, such as a group with successes and failures.
_RIVAL_BITS = 24
MOST_ROWS = 1 << 63 - _RIVAL_BITS


def ids_of(rows: ArrayLike, rivals: ArrayLike) -> np.ndarray:
    return np.asarray(rows, np.int64) << _RIVAL_BITS | np.asarray(rivals)


def rows_of(ids: np.ndarray) -> np.ndarray:
    return ids >> _RIVAL_BITS


def rivals_of(ids: np.ndarray) -> np.ndarray:
    return ids & (1 << _RIVAL_BITS) - 1


def within(block: Block, ids: np.ndarray) -> np.ndarray:
    """Those of some ascending ids whose rows are the block's."""
    first, last = np.searchsorted(ids, ids_of([block.start, block.start + len(block.labels)], 0))
    return ids[first:last]


class Constraints(NamedTuple):
    ids: np.ndarray
    own: np.ndarray
    rival: np.ndarray
    X: Matrix

    @property
    def rows(self) -> np.ndarray:
        return rows_of(self.ids)

    def take(self, places: np.ndarray | slice | list[int]) -> Constraints:
        return Constraints(self.ids[places], self.own[places], self.rival[places], self.X[places])

    def between(self, own: np.ndarray, rival: np.ndarray) -> Constraints:
        """The same rows, with other sides."""
        return Constraints(ids_of(self.rows, rival), own, rival, self.X)

    def plus(self, more: Constraints) -> Constraints:
        """With those that it does not hold yet."""
        held = np.sort(self.ids)  # Several times quicker than `isin`.
        return join([self, more.take(held.searchsorted(more.ids) == held.searchsorted(more.ids, "right"))])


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

    def n_unknowns(self, n_columns: int) -> int:
        return (self.n_sides - 1) * (n_columns + self.fit_intercept)

    def against_the_rest(self, chosen: int) -> Question:
        return Question(tuple(int(side == chosen) for side in self.sides), self.fit_intercept)

    def pair(self, first: int, second: int) -> Question:
        return Question(tuple({first: 0, second: 1}.get(side, LEFT_OUT) for side in self.sides), self.fit_intercept)

    def classes_by_side(self, classes: Sequence[Label]) -> tuple[tuple[Label, ...], ...]:
        pairs = list(zip(classes, self.sides, strict=True))
        return tuple(tuple(label for label, own in pairs if own in (side, BOTH)) for side in range(self.n_sides))

    def sides_of(self, labels: np.ndarray) -> np.ndarray:
        if self.sides == tuple(range(len(self.sides))):
            return labels
        return np.array([*self.sides, LEFT_OUT], np.int32).take(labels)

    def _pairs(self, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each constraint's place among these rows, and its rival."""
        wanted = (sides[:, None] != np.arange(self.n_sides)) & (sides[:, None] != LEFT_OUT)
        return np.divmod(np.flatnonzero(wanted), self.n_sides)  # Quicker than `nonzero` in two dimensions.

    def _own(self, sides: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        return 1 - rivals if self.n_sides == 2 else sides.astype(np.int64)

    def ids(self, block: Block, places: np.ndarray | None = None) -> np.ndarray:
        """Every constraint of a block, or of the rows at these places in it."""
        rows, rivals = self._pairs(self.sides_of(block.labels if places is None else block.labels[places]))
        return ids_of((rows if places is None else places[rows]) + block.start, rivals)

    def margins(self, block: Block, scores: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray] | None]:
        """w.z for every constraint, given each row's scores, which it may overwrite; and what `locate` needs."""
        sides = self.sides_of(block.labels)
        if self.n_sides == 2 and sides.min() >= 0:
            return np.multiply(scores[:, 0], sides * 2 - 1, out=scores[:, 0]), None
        rows, rivals = pairs = self._pairs(sides)
        return self.contrast(scores, rows, self._own(sides[rows], rivals), rivals), pairs

    def locate(self, block: Block, pairs: tuple[np.ndarray, np.ndarray] | None, chosen: np.ndarray) -> np.ndarray:
        """The ids of some of the entries that `margins` returned."""
        if pairs is None:
            return ids_of(chosen + block.start, 1 - self.sides_of(block.labels[chosen]))
        return ids_of(pairs[0][chosen] + block.start, pairs[1][chosen])

    def contrast(self, scores: np.ndarray, rows: np.ndarray, own: np.ndarray, rival: np.ndarray) -> np.ndarray:
        if self.n_sides == 2:
            return scores[rows, 0] * (own - rival)
        return scores[rows, own] - scores[rows, rival]

    def gather(self, block: Block, ids: np.ndarray) -> Constraints:
        rows, rivals = rows_of(ids) - block.start, rivals_of(ids)
        X = block.X.take(rows, axis=0) if isinstance(block.X, np.ndarray) else block.X[rows]
        return Constraints(ids, self._own(self.sides_of(block.labels[rows]), rivals), rivals, X)

    def gather_named(self, block: Block, ids: np.ndarray) -> Constraints:
        """Those of some ascending ids that name a constraint of the block."""
        ids = within(block, ids)
        sides = self.sides_of(block.labels[rows_of(ids) - block.start])
        return self.gather(block, ids[(sides != rivals_of(ids)) & (sides != LEFT_OUT)])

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
