"""The weights as they stand, and the step that shows them more rows."""

import numpy as np

from novikoff.loops.replay import add_rows
from novikoff.loops.rule import sweep
from novikoff.loops.storage import as_rows, padded_zeros, read_only
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import Matrix, floats, require_finite
from novikoff.training.settings import Settings

_CACHED_BYTES = 2**20


class Batch:
    """Rows and their sides, ready for the compiled loops."""

    def __init__(self, X: Matrix, sides: np.ndarray, names: tuple[str, ...] | None = None) -> None:
        self.X, self.names = floats(X), names
        self.rows, self.sides = as_rows(self.X), read_only(sides)
        self.cells_per_row = self.X.size / X.shape[0]
        row_bytes = self.cells_per_row * self.X.dtype.itemsize + 1
        self.ahead = 0 if row_bytes * X.shape[0] < _CACHED_BYTES else int(np.clip(6144 / row_bytes, 2, 24))

    def overflow(self, row: int) -> InputError:
        """Why a score was not finite. Cells are only looked at now, which saves sound data a pass."""
        require_finite(self.X, 0, self.names)
        return InputError(f"The score of row {row} overflowed a float. Scale the columns down, or lower eta0.")


class Learner:
    def __init__(self, n_columns: int, settings: Settings, averaging: bool) -> None:
        self.settings, self.n_columns = settings, n_columns
        self.w, self.bias = padded_zeros(n_columns), np.zeros(1)
        self.n_visits = self.n_updates = 0
        # Each update, weighted by the visits that came before it, is what the average lags behind by.
        self.lag, self.bias_lag = padded_zeros(n_columns) if averaging else None, np.zeros(1)

    def learn(self, batch: Batch, order: np.ndarray) -> np.ndarray:
        rate, x0 = float(self.settings.eta0), float(self.settings.fit_intercept)
        updated = np.empty(len(order), np.int64)
        count, made = sweep(batch.rows, batch.sides, order, self.w, self.bias, rate, x0, batch.ahead, updated)
        if made < len(order):
            raise batch.overflow(order[made])
        visits = updated[:count] + self.n_visits
        self.n_visits, self.n_updates = self.n_visits + len(order), self.n_updates + count
        if self.lag is not None:
            rows = order[updated[:count]]
            delayed = (batch.sides[rows] * 2 - 1) * rate * visits
            add_rows(batch.rows, rows, delayed, self.lag)
            self.bias_lag += x0 * delayed.sum()
        return visits

    def last(self) -> np.ndarray:
        """The weights, one row per vector, with the bias last."""
        return np.append(self.w[: self.n_columns], self.bias)[None]

    def averaged(self) -> np.ndarray:
        """The mean of the weights after each visit."""
        assert self.lag is not None
        return self.last() - np.append(self.lag[: self.n_columns], self.bias_lag) / self.n_visits
