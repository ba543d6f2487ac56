"""A linear model: rows in, scores and classes out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import numpy as np

from novikoff.data.matrices import FeatureMatrix, Matrix, floats, require_finite, stack
from novikoff.data.table import slices
from novikoff.errors import RowError
from novikoff.loops.argmax import filtered_argmax, repays_estimates
from novikoff.loops.column_scans import score_columns
from novikoff.loops.scans import score_all, score_rows
from novikoff.loops.simd import WIDTH
from novikoff.loops.storage import as_weights

# These are scored on one thread, and every microsecond of Python counts. `score_columns` takes no fewer.
FEW_ROWS = WIDTH


class Model(ABC):
    is_linear = False  # Then `evaluate` takes any number of rows, and cells that are stored column by column.

    @abstractmethod
    def evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray, bool]:
        """Scores, each row's class by position, and whether all the scores are finite.

        Two classes have one score, and exactly zero goes to the first. Otherwise the first highest wins.
        """

    def predict(self, cells: FeatureMatrix) -> tuple[np.ndarray, np.ndarray]:
        """Scores and classes."""
        scores, winners = zip(*(self._checked(X, start, cells) for start, X in self._slices(cells)), strict=True)
        return stack(scores), stack(winners)

    def classify(self, cells: FeatureMatrix) -> np.ndarray:
        """The classes that `predict` gives, sooner."""
        parts = []
        for start, X in self._slices(cells):
            winners = self._without_scores(X)
            parts.append(self._checked(X, start, cells)[1] if winners is None else winners)
        return stack(parts)

    def _without_scores(self, X: Matrix) -> np.ndarray | None:
        """Each row's class, if there is a quicker way to it than `evaluate` and every score is finite."""
        return None

    def _slices(self, cells: FeatureMatrix) -> Iterable[tuple[int, Matrix]]:
        whole = self.is_linear and cells.in_place  # Joining slices costs as much as scoring short rows.
        parts = [(0, cells.rows())] if whole else slices(cells, columns_too=self.is_linear)
        return ((start, floats(X)) for start, X in parts)

    def _checked(self, X: Matrix, start: int, cells: FeatureMatrix) -> tuple[np.ndarray, np.ndarray]:
        scores, winners, finite = self.evaluate(X)
        if not finite:
            require_finite(X, start, cells.names)
            raise RowError(
                "The score of {row} overflowed a float.", start + int(np.isfinite(scores).all(axis=1).argmin())
            )
        return scores, winners


class LinearModel(Model):
    """`coef` has one row for two classes, and else one per class. It is a view of what the loops read."""

    is_linear = True

    def __init__(self, coef: np.ndarray, intercept: np.ndarray) -> None:
        self.weights, self.sparse = as_weights(coef, sparse=False), False
        self.intercept, self.shape = np.array(intercept, np.float64), coef.shape

    def __getstate__(self) -> dict[str, object]:
        return {"weights": self.coef, "shape": self.shape, "intercept": self.intercept, "sparse": self.sparse}

    def __setstate__(self, state: dict) -> None:
        vars(self).update(state)
        self.weights, self.intercept = as_weights(self.coef, self.sparse), self.intercept.copy()

    @classmethod
    def of(cls, weights: np.ndarray) -> Self:
        return cls(weights[:, :-1], weights[:, -1])

    @property
    def coef(self) -> np.ndarray:
        return np.atleast_2d(self.weights)[: self.shape[0], : self.shape[1]]

    def lay_out(self, sparse: bool) -> None:
        """Arrange the weights for the kind of rows that they will mostly meet."""
        if sparse != self.sparse:
            self.weights, self.sparse = self._laid_out(sparse), sparse

    def _laid_out(self, sparse: bool) -> np.ndarray:
        return self.weights if sparse == self.sparse or self.shape[0] == 1 else as_weights(self.coef, sparse)

    def evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray, bool]:
        sparse, n_rows, n_vectors = type(X) is not np.ndarray, X.shape[0], self.shape[0]
        weights, winners = self.weights if sparse == self.sparse else self._laid_out(sparse), np.empty(n_rows, np.intp)
        if sparse or n_rows > FEW_ROWS:
            score = score_all if sparse or X.flags.c_contiguous else score_columns
            scores, finite = score(X, weights, self.intercept, winners)
            return scores, winners, finite
        scores = np.empty((n_rows, n_vectors))
        finite = score_rows(np.ascontiguousarray(X), weights, self.intercept, (scores, winners), 0, n_rows)
        return scores, winners, finite

    def _without_scores(self, X: Matrix) -> np.ndarray | None:
        if type(X) is not np.ndarray or not repays_estimates(X, self.shape[0]):
            return None
        if (found := filtered_argmax(X, self._laid_out(False), self.intercept)) is None:
            return None
        winners, unsettled = found
        _, winners[unsettled], finite = self.evaluate(np.ascontiguousarray(X[unsettled]))
        return winners if finite else None


def own_classes(sides: np.ndarray, n_vectors: int) -> np.ndarray:
    """Whether each row is of each vector's class. A lone vector's is the second."""
    return sides[:, None] == np.arange(n_vectors) + (n_vectors == 1)


def errors_of(scores: np.ndarray, sides: np.ndarray, joint: bool) -> np.ndarray:
    """Which rows each group of vectors predicts wrongly: one column for the joint rule, else one per vector."""
    if joint:
        return (scores.argmax(axis=1) != sides)[:, None]
    return (scores > 0) != own_classes(sides, scores.shape[1])
