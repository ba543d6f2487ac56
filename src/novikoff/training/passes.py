"""Run passes until one is clean, the limit is reached, or the rule stalls."""

import numpy as np

from novikoff.loops.progress import report
from novikoff.loops.scans import scores_of
from novikoff.training.learner import Batch, Learner
from novikoff.training.orders import visit_order

_WORK_PER_CALL = 2**26  # Return to Python this often, for Ctrl-C and progress.
_VISITS_PER_CALL = 2**17
_ROW_OVERHEAD = 16  # A visit costs about as much as this many cells.
_FREE_WORK = 2**22  # About a millisecond. Small tables get this long before they can stall.


def run_passes(batch: Batch, learner: Learner) -> tuple[np.ndarray, bool]:
    """The updates in each pass, and whether the rule converged."""
    settings, (n_rows, n_columns) = learner.settings, batch.X.shape
    automatic = settings.max_iter == "auto"
    limit = max(4, _FREE_WORK // (n_rows * (n_columns + _ROW_OVERHEAD))) if automatic else int(settings.max_iter)
    per_call = int(min(_VISITS_PER_CALL, _WORK_PER_CALL / (batch.cells_per_row + _ROW_OVERHEAD))) + 1
    mistakes: list[int] = []
    order, first_visit = np.zeros(0, np.uint32), learner.n_visits
    while len(mistakes) < limit or (automatic and not _stalled(mistakes, n_columns)):
        # Short passes run many to a call. Those after a clean one change nothing, and are not counted.
        done = len(mistakes)
        n_passes = max(1, min(limit - done, per_call // n_rows, done + 8))
        if settings.shuffle or len(order) != n_passes * n_rows:
            order = visit_order(n_rows, settings, done, n_passes)
        counts = np.zeros(n_passes, np.int64)
        ends = first_visit + n_rows * np.arange(done, done + n_passes + 1)
        for start in range(0, len(order), per_call):
            counts += np.diff(np.searchsorted(learner.learn(batch, order[start : start + per_call]), ends))
            report("Training", done + start / n_rows, None if automatic else limit)
        if counts[-1] == 0 and (settings.shuffle != "replace" or _all_right(batch, learner)):
            mistakes += [*np.trim_zeros(counts, "b").tolist(), 0]
            learner.n_visits = first_visit + len(mistakes) * n_rows
            return np.array(mistakes), True
        mistakes += counts.tolist()
    return np.array(mistakes), False


def _stalled(mistakes: list[int], n_columns: int) -> bool:
    """The solver's cost grows with the columns, so on wide rows a last few mistakes are worth waiting out."""
    falling = mistakes[-1] < 0.7 * min(mistakes[:-2])
    return not (falling or (mistakes[-1] < n_columns / 50 and len(mistakes) < 100))


def _all_right(batch: Batch, learner: Learner) -> bool:
    """Rows picked at random can miss a mistake, so a clean pass of them is confirmed on every row."""
    weights = learner.last()
    return bool((scores_of(batch.X, weights[:, :-1], weights[:, -1])[:, 0] * (batch.sides * 2 - 1) > 0).all())
