"""Choose the screen that spares a run the most work, and give it up when it settles too little."""

import numpy as np

from novikoff.loops.quantising import SAFE, quantised
from novikoff.loops.screens import Bytes, GramCache, Quantised, Screen
from novikoff.loops.simd import BLOCK
from novikoff.loops.storage import CACHED_BYTES, padded, padded_zeros, read_only

_PASSES_TO_QUANTISE = 1.5
# Bytes of quantised rows that a run must have come to, and may still read. Shorter runs would not repay compiling.
_LEAST_READ, _LEAST_LEFT = 2**18, 2**22
_MOST_COLUMNS = 2**11  # Past this, too many scores are within the error bound.
_LONG_ROW = 192  # On shorter rows, quantising the weights after each update costs more than a copy of the rows.
_MOST_BYTES = 2**30
_MOST_GRAM_ROWS = 1024


class Screening:
    """For the plain two-way rule on dense rows in memory. No step is longer than `stride`."""

    def __init__(self, X: np.ndarray, sides: np.ndarray, x0: float, stride: float) -> None:
        self.screen: Screen | None = None
        self._X, self._sides, self._x0, self._stride = X, sides, x0, stride
        self._passes = self._passes_left = 0
        self._width = padded(X.shape[1] + 1)
        self._bytes = 2 * len(X) * self._width
        self._in_place = X.itemsize == 1 and (self._width >= _LONG_ROW or self._bytes > CACHED_BYTES)
        affordable = self._in_place or self._bytes <= max(CACHED_BYTES, min(X.nbytes, _MOST_BYTES))
        self._may_quantise = affordable and X.shape[1] <= _MOST_COLUMNS and 1 / SAFE < stride < SAFE

    def plan(self, passes: int, passes_left: int, mistaken: float | None) -> None:
        """Call before some passes, which bring their number to `passes`. `mistaken` is a share of the visits so far."""
        self._passes, self._passes_left = passes, passes_left
        long = passes * self._bytes >= _LEAST_READ and passes_left * self._bytes > _LEAST_LEFT
        if self._may_quantise and long and self._repays(passes_left, 0.2 if mistaken is None else mistaken):
            self.screen, self._may_quantise = self._quantised(), False

    def record(self, n_visits: int, n_updates: int, n_unsettled: int) -> None:
        """Call after each sweep."""
        unsettled, n_rows = (n_unsettled - BLOCK) / max(n_visits, 1), len(self._X)
        few = n_rows <= min(_MOST_GRAM_ROWS, self._passes_left) and n_updates * n_rows < 64 * n_visits
        bearable = 0.005 if self._passes > n_rows else 0.02  # A Gram cache costs about as many passes as it has rows.
        if unsettled > bearable and few and type(self.screen) is Quantised:
            self.screen = self._gram_cache()  # The weights have outgrown 16 bits, as they do in a long run.
        elif unsettled > 0.1:
            self.screen = None

    def _repays(self, passes: int, mistaken: float) -> bool:
        """The shares of a pass that quantising saves are measured ones."""
        if self._in_place:
            return True
        if self._X.nbytes + self._bytes <= CACHED_BYTES:
            return passes * 0.3 > _PASSES_TO_QUANTISE
        # A mistake fetches its real row from memory, which costs several visits, and more if rows are short.
        saved = 1 - self._bytes / self._X.nbytes - mistaken * (2 + 80 / self._width)
        return passes * saved > _PASSES_TO_QUANTISE

    def _quantised(self) -> Quantised | Bytes | None:
        X, (weights, fractions) = self._X, padded_zeros(2, self._width, dtype=np.int16)
        if self._in_place:
            top = max(int(X.max()), -int(X.min()) if X.dtype.kind == "i" else 1)
            return Bytes(read_only(X), self._sides, weights, np.zeros(1), float(max(top, 1) * X.shape[1]))
        rows = quantised(X, self._sides, self._x0)
        return rows and Quantised(rows, weights, fractions, self._stride)

    def _gram_cache(self) -> GramCache:
        n_rows, products = len(self._X), padded_zeros(len(self._X), len(self._X))
        Z = np.column_stack([self._X, np.full(n_rows, self._x0)]) * (2.0 * self._sides[:, None] - 1.0)
        with np.errstate(all="ignore"):
            products[:, :n_rows] = Z @ Z.T
        return GramCache(read_only(products), padded_zeros(n_rows), 1.001 * products.max() ** 0.5, self._stride)
