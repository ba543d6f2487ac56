"""Rows on their way into the rule, and the updates that come out."""

from typing import NamedTuple

import numpy as np

from novikoff.data.matrices import Matrix, floats, require_finite
from novikoff.errors import InputError, RowError
from novikoff.loops.rule import Chunk
from novikoff.loops.storage import CACHED_BYTES, NEAR_BYTES, as_rows, read_only


class Batch:
    """Rows and their sides, ready for the compiled loops."""

    def __init__(
        self,
        X: Matrix,
        sides: np.ndarray,
        row_weights: np.ndarray | None = None,
        names: tuple[str, ...] | None = None,
        start: int = 0,
    ) -> None:
        self.X = X = floats(X)
        self.rows, self.sides, self.row_weights = as_rows(X), read_only(sides), row_weights
        self.names, self.start, self.sparse = names, start, type(X) is not np.ndarray
        self.token = object()  # Lets a policy recognise the batch without holding on to its rows.

    def chunk(self, order: np.ndarray, shuffled: bool, n_vectors: int, screened: bool) -> Chunk:
        """In order, the processor needs no prefetching until the cache is full. A screen reads far fewer bytes."""
        stored, ahead = self.X.size * self.X.dtype.itemsize, None
        if stored >= (NEAR_BYTES if shuffled else 2 * CACHED_BYTES if screened else CACHED_BYTES):
            room = 2**16 // n_vectors  # Prefetched rows share the cache with the weights.
            ahead = 6 if self.sparse else max(3, min(room * len(self.sides) // stored, 16))
        return Chunk(self.rows, self.sides, order, self.row_weights, ahead)

    def overflow(self, row: int) -> InputError:
        """Why a score was not finite. Cells are only looked at now, which saves sound data a pass."""
        require_finite(self.X, self.start, self.names)
        return RowError("The score of {row} overflowed a float. Scale the columns down.", self.start + int(row))


class Updates(NamedTuple):
    """A joint update is two entries with the same visit."""

    visits: np.ndarray  # Counted from the start of training.
    rows: np.ndarray
    vectors: np.ndarray
    steps: np.ndarray

    def take(self, places: np.ndarray | slice) -> Updates:
        return Updates(*(part[places] for part in self))


def joined(parts: list[Updates]) -> Updates:
    return Updates(*map(np.concatenate, zip(*parts, strict=True)))
