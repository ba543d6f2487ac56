"""Rows on their way into the rule, and the updates that come out."""

from typing import NamedTuple

import numpy as np

from novikoff.loops.storage import as_rows, read_only
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import Matrix, floats, require_finite

_NEAR_BYTES, _CACHED_BYTES = 2**20, 2**24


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
        stored = X.size * X.dtype.itemsize
        self._stored = stored

    def ahead(self, shuffled: bool) -> int | None:
        """How many visits ahead to prefetch, if at all. In order, the processor keeps up until the cache is full."""
        if self._stored < (_NEAR_BYTES if shuffled else _CACHED_BYTES):
            return None
        return max(2, min(8192 * len(self.sides) // self._stored, 24))

    def overflow(self, row: int) -> InputError:
        """Why a score was not finite. Cells are only looked at now, which saves sound data a pass."""
        require_finite(self.X, self.start, self.names)
        return InputError(f"The score of row {self.start + int(row)} overflowed a float. Scale the columns down.")


class Updates(NamedTuple):
    """A joint update is two entries with the same visit."""

    visits: np.ndarray  # Counted from the start of training.
    rows: np.ndarray
    vectors: np.ndarray
    steps: np.ndarray

    def take(self, places: np.ndarray | slice) -> "Updates":
        return Updates(*(part[places] for part in self))
