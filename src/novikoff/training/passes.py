"""Run passes until one is clean, the limit is reached, or the rule stops improving."""

import numpy as np

from novikoff.progress import report
from novikoff.training.epochs import ROW_OVERHEAD, Epochs
from novikoff.training.linear import errors_of, own_classes
from novikoff.training.settings import Settings

_FREE_WORK = 2**21  # About a millisecond. Small tables get this long before they can stall.
_PASSES_WITH_TOLERANCE = 1000


def pass_limit(settings: Settings, n_rows: int, n_columns: int) -> int:
    """The most passes, or for an automatic run those before which it cannot stall."""
    if settings.automatic:
        return max(4, _FREE_WORK // (n_rows * (n_columns + ROW_OVERHEAD)))
    return _PASSES_WITH_TOLERANCE if settings.max_iter == "auto" else settings.max_iter


def run_passes(epochs: Epochs, validation: np.ndarray | None = None) -> tuple[np.ndarray, list[str]]:
    """The updates in each pass, and how each group of vectors ended."""
    learner, settings, n_rows, n_columns = epochs.learner, epochs.learner.settings, epochs.n_rows, epochs.n_columns
    limit = pass_limit(settings, n_rows, n_columns)
    limit = min(limit, epochs.most_before_stalling) if settings.automatic else limit
    plateau = None if settings.tolerance is None else _Plateau(epochs, validation)
    mistakes, done, first_visit, endings = list[np.ndarray](), 0, learner.n_visits, [""] * learner.n_groups
    while "" in endings and (done < limit or (settings.automatic and not _stalled(np.hstack(mistakes), n_columns))):
        # Short passes run many to a chunk. Those after a clean one change nothing, and are not counted.
        n_passes = 1 if plateau or settings.verbose else max(1, min(limit - done, epochs.passes_per_chunk, done + 12))
        counts, busy, visits = np.zeros(n_passes, np.int64), np.zeros(learner.n_groups, np.int64), 0
        for tally in epochs.run(first_visit // n_rows + done, n_passes, limit - done):
            counts, busy, visits = counts + tally.by_pass, busy + tally.by_group, visits + tally.n_visits
            report("Training", done + visits / n_rows, None if settings.automatic else limit)
        if not (settings.penalised or all(busy)):
            for group in np.flatnonzero((busy == 0) & _confirmed(epochs)):
                endings[group] = endings[group] or "converged"
        if set(endings) == {"converged"}:
            counts = counts[: 1 + (counts.nonzero()[0] + 1).max(initial=0)]
        mistakes.append(counts)
        done += len(counts)
        if settings.verbose:
            print(f"Pass {done:,}: {mistakes[-1][-1]:,} updates")
        for group in plateau.reached(n_rows) if plateau else ():
            endings[group] = endings[group] or ("early_stopping" if settings.early_stopping else "tol")
            if "" in endings:
                learner.stop(group)
    learner.n_visits = first_visit + done * n_rows
    unfinished = "stalled" if settings.automatic else "max_iter"
    return np.concatenate(mistakes), [ending or unfinished for ending in endings]


def _stalled(mistakes: np.ndarray, n_columns: int) -> bool:
    """The solver's cost grows with the columns, so on wide rows a last few mistakes are worth waiting out."""
    falling = mistakes[-1] < 0.7 * np.min(mistakes[:-2])
    return not (falling or (mistakes[-1] < n_columns / 50 and len(mistakes) < 100))


def _confirmed(epochs: Epochs) -> np.ndarray | bool:
    """Rows picked at random can miss a mistake, so each group's clean pass of them is confirmed on every row."""
    learner = epochs.learner
    if learner.settings.shuffle != "replace":
        return True
    visited = epochs.batch.sides >= 0
    scores = learner.scores(epochs.batch)[visited]
    own = own_classes(epochs.batch.sides[visited], learner.n_vectors)
    if learner.joint:
        return (scores[own] - np.where(own, -np.inf, scores).max(axis=1)).min() > learner.settings.margin
    return np.where(own, scores, -scores).min(axis=0) > learner.settings.margin


class _Plateau:
    """scikit-learn's test: `n_iter_no_change` passes in a row that do not beat the best by `tol`."""

    def __init__(self, epochs: Epochs, validation: np.ndarray | None) -> None:
        self.epochs, self.learner, self.validation = epochs, epochs.learner, validation
        self.best, self.waited = np.full(self.learner.n_groups, np.inf), np.zeros(self.learner.n_groups, int)

    def reached(self, n_rows: int) -> np.ndarray:
        settings, cost = self.learner.settings, self._cost(n_rows)
        self.waited = np.where(cost > self.best - (settings.tolerance or 0.0), self.waited + 1, 0)
        self.best = np.minimum(self.best, cost)
        return np.flatnonzero(self.waited >= settings.n_iter_no_change)

    def _cost(self, n_rows: int) -> np.ndarray:
        learner = self.learner
        if self.validation is not None:
            (rows, sides), batch = self.validation, self.epochs.batch
            weights = None if batch.row_weights is None else batch.row_weights[rows, 1]
            return np.average(errors_of(learner.scores(batch, rows), sides, learner.joint), 0, weights)
        return learner.take_objective() / n_rows
