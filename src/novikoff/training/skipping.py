"""In a long run, visit only the rows that could be mistakes.

Take the weights as an anchor. A row whose angular margin under the anchor exceeds the angle from the anchor to w
is provably right, so skipping it changes no update. The sweep stops as soon as w turns further than that.
"""

from collections.abc import Callable

import numpy as np

from novikoff.loops.estimates import EPSILON
from novikoff.loops.leash import Leash
from novikoff.loops.measures import squared_lengths
from novikoff.training.batch import Batch
from novikoff.training.linear import LinearModel

Sweep = Callable[[np.ndarray, Leash | None], tuple[np.ndarray, int]]
_WARM_UP = 12  # Passes before which skipping would not repay measuring the rows.
_MOST_MISTAKES = 0.06


class Skipper:
    def __init__(self, batch: Batch) -> None:
        self.token, self._visits, self._rate = batch.token, 0, 1.0
        self._share, self._resting = 0.2, 0  # The share of rows to visit, and calls to wait after a failure.
        self._scales: np.ndarray | None = None

    def sweep(self, batch: Batch, model: LinearModel, order: np.ndarray, sweep: Sweep) -> tuple[np.ndarray, int]:
        """Does what `sweep(order, None)` does. Only calls that hold several passes can repay an anchor."""
        n_rows, found, done = len(batch.sides), [], 0
        worthwhile = self._visits > _WARM_UP * n_rows and self._rate < _MOST_MISTAKES
        self._resting = max(self._resting - 1, 0)
        while worthwhile and not self._resting and len(order) - done >= 4 * n_rows:
            near, leash = self._anchor(batch, model)
            if leash is None:
                self._resting = 4
                break
            visits = np.flatnonzero(near.take(order[done:])) + done
            notes, made = sweep(order.take(visits), leash)
            if made < len(visits) and not leash.broken[0]:
                return notes, int(visits[made])  # A score overflowed.
            notes["visit"] = visits[notes["visit"]]
            found.append(notes)
            done = int(visits[made - 1]) + 1 if leash.broken[0] else len(order)
            self._share *= 1.5 if leash.broken[0] else 0.85
            if self._share > 0.7:
                self._share, self._resting = 0.5, 4
        notes, made = sweep(order[done:], None)
        notes["visit"] += done
        notes = np.concatenate([*found, notes]) if found else notes
        self._visits, self._rate = self._visits + len(order), len(notes) / len(order)
        return notes, done + made

    def _anchor(self, batch: Batch, model: LinearModel) -> tuple[np.ndarray, Leash | None]:
        with np.errstate(all="ignore"):
            if self._scales is None:
                self._scales = (2 * batch.sides - 1) / np.sqrt(squared_lengths(batch.X) + 1.0)
            length = np.sqrt(model.weights @ model.weights + model.intercept[0] ** 2)
            sines = model.evaluate(batch.X)[0][:, 0] * self._scales / length
        rank = int(self._share * len(sines))
        cut = np.partition(sines, rank)[rank]
        # The 2% held back from the squared sine must cover the rounding in every product involved.
        if not (1e-100 < length < 1e100 and cut > 0 and 0.02 * cut**2 > 16 * (len(model.weights) + 8) * EPSILON):
            return sines, None
        leash = Leash(model.weights / length, model.intercept[0] / length, 1 - 0.98 * cut**2, np.zeros(1, bool))
        return ~(sines >= cut), leash
