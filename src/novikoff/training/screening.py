"""Choose the screen that spares a run the most work, and give it up when it leaves too much in doubt."""

import numpy as np

from novikoff.loops.class_sketch import ClassSketch
from novikoff.loops.screens import Scoreboard, Screen, Sketch
from novikoff.loops.shorts import BLOCK
from novikoff.loops.sketching import SAFE, in_place, rounded
from novikoff.loops.storage import CACHED_BYTES, padded, padded_zeros, read_only

_PASSES_TO_SKETCH = 1.5  # What making one costs.
# Bytes of a sketch that a run must have come to, and may still read. Shorter runs would not repay compiling.
_LEAST_READ, _LEAST_LEFT = 2**18, 2**22
_MOST_COLUMNS = 2**11  # Past this, sums of bytes could overflow, and others leave too many scores in doubt.
_LONG_ROW = 192  # On shorter rows, rounding the weights after an update costs more than is saved.
_MOST_BYTES = 2**30
_MOST_SCOREBOARD_ROWS = 1024


class Screening:
    """For dense rows in memory. Only the plain two-way rule has a `stride`, which none of its steps passes."""

    def __init__(self, X: np.ndarray, sides: np.ndarray, n_vectors: int, x0: float, stride: float | None) -> None:
        self.screen: Screen | ClassSketch | None = None
        self._X, self._sides, self._n_vectors, self._x0, self._stride = X, sides, n_vectors, x0, stride or 0.0
        self._passes = self._passes_left = 0
        self._width = padded(X.shape[1] + 1)
        self._bytes = 2 * len(X) * self._width
        short = self._bytes <= CACHED_BYTES and self._width < _LONG_ROW
        self._follows = 1 / SAFE < self._stride < SAFE and (X.itemsize > 1 or short)
        self._in_place = not self._follows and X.itemsize == 1
        affordable = self._in_place or self._bytes <= max(CACHED_BYTES, min(X.nbytes, _MOST_BYTES))
        self._may_sketch = affordable and X.shape[1] <= _MOST_COLUMNS

    def plan(self, passes: int, passes_left: int, shuffled: bool, mistaken: float) -> None:
        """Call before some passes, which bring their number to `passes`. `mistaken` is a share of the visits."""
        self._passes, self._passes_left = passes, passes_left
        long = passes * self._bytes >= _LEAST_READ and passes_left * self._bytes > _LEAST_LEFT
        if self._may_sketch and long and self._repays(passes_left, shuffled, mistaken):
            self.screen, self._may_sketch = self._sketch(), False

    def note(self, n_visits: int, n_updates: int, n_doubts: int) -> None:
        """Call after each sweep."""
        doubtful, n_rows = (n_doubts - BLOCK) / max(n_visits, 1), len(self._X)
        few = n_rows <= min(_MOST_SCOREBOARD_ROWS, self._passes_left) and n_updates * n_rows < 64 * n_visits
        bearable = 0.005 if self._passes > n_rows else 0.02  # A scoreboard costs about as many passes as it has rows.
        if doubtful > bearable and few and type(self.screen) is Sketch:
            self.screen = self._scoreboard()  # The weights have outgrown 16 bits, as they do in a long run.
        elif doubtful > 0.1:
            self.screen = None

    def _repays(self, passes: int, shuffled: bool, mistaken: float) -> bool:
        """The shares of a pass that a sketch saves are measured ones."""
        shrunk = self._bytes / self._X.nbytes
        if self._in_place and self._n_vectors == 1:
            return True
        if not self._follows:
            return self._width >= _LONG_ROW and (self._in_place or passes * 0.4 > _PASSES_TO_SKETCH)
        if self._X.nbytes <= CACHED_BYTES:
            return passes * 0.35 > _PASSES_TO_SKETCH
        # Memory streams rows in order at twice the pace at which it fetches a mistake's.
        return passes * (0.7 - 0.6 * shrunk if shuffled else 1 - shrunk - 2.3 * mistaken) > _PASSES_TO_SKETCH

    def _sketch(self) -> Sketch | ClassSketch | None:
        if self._follows:
            rows = rounded(self._X, self._sides, self._x0)
            weights, fractions = padded_zeros(2, self._width, dtype=np.int16)
            return rows and Sketch(rows, weights, fractions, self._stride)
        rows = in_place(self._X) if self._in_place else rounded(self._X)
        weights = padded_zeros(self._n_vectors, self._X.shape[1], dtype=np.int16)
        return rows and ClassSketch(rows, weights, np.zeros(self._n_vectors))

    def _scoreboard(self) -> Scoreboard:
        n_rows, products = len(self._X), padded_zeros(len(self._X), len(self._X))
        Z = np.column_stack([self._X, np.full(n_rows, self._x0)]) * (2.0 * self._sides[:, None] - 1.0)
        with np.errstate(all="ignore"):
            products[:, :n_rows] = Z @ Z.T
        return Scoreboard(read_only(products), padded_zeros(n_rows), 1.001 * products.max() ** 0.5, self._stride)
