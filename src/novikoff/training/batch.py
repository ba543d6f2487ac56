"""Rows on their way into the rule, and the updates that come out."""

from typing import NamedTuple

import numpy as np

from novikoff.data.matrices import Matrix, floats, require_finite
from novikoff.errors import InputError, RowError
from novikoff.loops.storage import CACHED_BYTES, NEAR_BYTES, Rows, as_rows, read_only
from novikoff.training.screening import Screening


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
        self.token = object()  # Lets a keeper recognise the batch without holding on to its rows.
        self.cells_per_row = X.size / len(sides)
        self._stored = X.size * X.dtype.itemsize
        self.screening: Screening | None = None

    def ahead(self, shuffled: bool, n_vectors: int) -> int | None:
        """How many visits ahead to prefetch, if at all. In order, the processor keeps up until the cache is full."""
        screened = self.screening and self.screening.screen  # Then a pass reads far less than the table.
        near = NEAR_BYTES if shuffled else 2 * CACHED_BYTES if screened else CACHED_BYTES
        if self._stored < near or (self.sparse and not shuffled):
            return None
        room = 2**16 // n_vectors  # Prefetched rows share the cache with the weights.
        return 6 if self.sparse else max(3, min(room * len(self.sides) // self._stored, 16))

    def overflow(self, row: int) -> InputError:
        """Why a score was not finite. Cells are only looked at now, which saves sound data a pass."""
        require_finite(self.X, self.start, self.names)
        return RowError("The score of {row} overflowed a float. Scale the columns down.", self.start + int(row))


class Ground(NamedTuple):
    """What a sweep runs on."""

    rows: Rows
    sides: np.ndarray
    row_weights: np.ndarray | None
    weights: np.ndarray
    ahead: int | None = None


class Updates(NamedTuple):
    """A joint update is two entries with the same visit."""

    visits: np.ndarray  # Counted from the start of training.
    rows: np.ndarray
    vectors: np.ndarray
    steps: np.ndarray

    def take(self, places: np.ndarray | slice) -> Updates:
        return Updates(*(part[places] for part in self))
