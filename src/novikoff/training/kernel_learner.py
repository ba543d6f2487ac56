"""The rule in a kernel's space. Its "weights" are the current scores of the training rows."""

import numpy as np

from novikoff.data.matrices import Matrix
from novikoff.errors import InputError
from novikoff.loops.rule import Chunk
from novikoff.loops.storage import Gram, as_weights, read_only
from novikoff.training.batch import Batch, Updates, joined
from novikoff.training.kernels import Kernel, KernelModel
from novikoff.training.learner import Learner
from novikoff.training.screening import Screening
from novikoff.training.settings import Settings, require

_BLOCK = 128  # Rows visited between calls to BLAS.
_PENDING = 256  # Updates gathered before they are applied to every row's score, so that BLAS runs at full speed.
_WHOLE_GRAM = 512


class KernelLearner(Learner):
    def __init__(self, batch: Batch, n_vectors: int, kernel: Kernel, settings: Settings) -> None:
        require(settings.keep != "pocket", "With a kernel, keep", settings.keep, "another choice")
        require(not settings.penalised, "With a kernel, penalty", settings.penalty, "None")
        super().__init__(np.zeros((n_vectors, 2)), settings)
        self.kernel, self._X, n_rows = kernel, batch.X, len(batch.sides)
        if kernel.name == "precomputed" and batch.X.shape[1] != n_rows:
            raise InputError(f"A precomputed kernel must be square, but its shape is {batch.X.shape}.")
        self._scores = np.zeros((n_rows, n_vectors))  # Without the bias and the pending updates.
        self._pending = np.zeros(0, np.uint32), np.zeros((0, n_vectors))
        self._updates: list[Updates] = []
        self._gram = None
        self.watchers.append(lambda _, updates: self._updates.append(updates))
        if n_rows <= min(_WHOLE_GRAM, kernel.rows_at_once(n_rows)):
            self._gram = kernel.values(batch.X, self._support(np.arange(n_rows)))

    def _support(self, rows: np.ndarray) -> Matrix:
        return rows[:, None] if self.kernel.name == "precomputed" else self._X[rows]

    def screening_for(self, batch: Batch) -> None:
        return None

    def learn(self, batch: Batch, order: np.ndarray, screening: Screening | None = None) -> np.ndarray:
        if self._gram is not None:
            log, self._scores = self._visit(batch, np.arange(len(self._gram)), order, self._gram, self._scores)
            return log
        found, size = [], min(_BLOCK, self.kernel.rows_at_once(_BLOCK + _PENDING))
        for start in range(0, len(order), size):
            rows, (pending, weights) = order[start : start + size], self._pending
            values = self.kernel.values(batch.X[rows], self._support(np.concatenate([rows, pending])))
            with np.errstate(all="ignore"):
                scores = self._scores[rows] + values[:, len(rows) :] @ weights
            log, _ = self._visit(batch, rows, np.arange(len(rows), dtype=np.uint32), values[:, : len(rows)], scores)
            updated, place = np.unique(log["visit"], return_inverse=True)
            added = np.zeros((len(updated), self.n_vectors))
            added[place, log["vector"]] = log["step"]
            self._pending = np.concatenate([pending, rows[updated]]), np.concatenate([weights, added])
            if len(self._pending[0]) >= _PENDING:
                self._apply_pending()
            log["visit"] += start
            found.append(log)
        return np.concatenate(found)

    def _visit(
        self, batch: Batch, rows: np.ndarray, order: np.ndarray, gram: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sweep over a block, in an order that counts within it. Returns the log and its new scores."""
        weights, values = as_weights(scores.T, sparse=False), Gram(np.ascontiguousarray(gram.T))
        row_weights = None if batch.row_weights is None else batch.row_weights[rows]
        chunk = Chunk(values, read_only(batch.sides[rows]), order, row_weights, None)
        log = self._sweep(batch, rows[order], chunk, weights)
        return log, np.atleast_2d(weights)[:, : len(rows)].T

    def _apply_pending(self) -> None:
        rows, weights = self._pending
        support = self._support(rows).astype(np.float64)
        step = self.kernel.rows_at_once(len(rows) + int(self._X.size / len(self._scores)))
        for start in range(0, len(self._scores) if len(rows) else 0, step):
            values = self.kernel.values(self._X[start : start + step], support)
            with np.errstate(all="ignore"):
                self._scores[start : start + step] += values @ weights
        self._pending = rows[:0], weights[:0]

    def scores(self, batch: Batch, rows: np.ndarray | None = None) -> np.ndarray:
        self._apply_pending()
        return (self._scores if rows is None else self._scores[rows]) + self.model.intercept

    def support_rows(self) -> np.ndarray:
        return np.unique(joined(self._updates).rows).astype(np.int64)

    def kept(self, keep: str) -> KernelModel:
        updates, rows = joined(self._updates), self.support_rows()
        updates = updates._replace(rows=np.searchsorted(rows, updates.rows))
        return KernelModel(
            self.kernel, self._support(rows), updates, self.n_visits, self.n_vectors, self.joint, self.rule.x0, keep
        )
