"""Prove on which side of a plane rows lie: by a rounding bound where that is enough, and else exactly."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question
from novikoff.data.exact import EPSILON, TINY
from novikoff.data.matrices import dense, floats, used_columns


class Plane:
    """Weights, one row per weight vector with the bias last: floats, or Python integers of any size.

    Margins are measured against `rounded`, which is the weights divided by the power of two `unit`.
    """

    def __init__(self, weights: np.ndarray, question: Question) -> None:
        self.weights, self.question, self.unit = weights, question, 1
        if weights.dtype == object:
            bits = [int(weight).bit_length() for weight in weights.ravel() if weight] or [0]
            self.unit = 1 << max((min(bits) + max(bits)) // 2 if max(bits) > 53 else 0, max(bits) - 1010)
        self.rounded = (weights / self.unit).astype(np.float64) if weights.dtype == object else weights

    @classmethod
    def zero(cls, question: Question, n_columns: int) -> Self:
        return cls(np.zeros((question.n_vectors, n_columns + 1)), question)

    @cached_property
    def _sizes(self) -> np.ndarray:
        # A weight that underflows in `rounded` is wrong by up to TINY, however small it is.
        return np.abs(self.rounded) + (self.weights != 0) * (TINY / EPSILON)

    def _error(self, size: np.ndarray | float) -> np.ndarray:
        """Bounds the error of a score summed in any order, where `size` is the sum of |x_j w_j|."""
        n_terms = self.weights.shape[1]
        return size * ((n_terms + 6) * EPSILON) + TINY * (self._sizes.sum() + 2 * n_terms)

    def error_bound(self, largest: float) -> float:
        """Bounds the error of every floating-point margin on rows in which no cell exceeds `largest`."""
        with np.errstate(over="ignore", invalid="ignore"):
            sizes = self._sizes[:, :-1].sum(axis=1) * largest + self._sizes[:, -1]
            # Doubling first makes the bound infinite whenever a margin could overflow.
            bound = float(self._error(2 * sizes.max()))
        return np.inf if math.isnan(bound) else bound

    def enclose(self, constraints: Constraints) -> tuple[np.ndarray, np.ndarray]:
        """Each constraint's floating-point margin, and a bound on its error."""
        X, rows = floats(constraints.X).astype(np.float64, copy=False), np.arange(len(constraints.ids))
        with np.errstate(over="ignore", invalid="ignore"):
            scores = X @ self.rounded[:, :-1].T + self.rounded[:, -1]
            sizes = abs(X) @ self._sizes[:, :-1].T + self._sizes[:, -1]
            if self.question.n_sides > 2:
                sizes = sizes[rows, constraints.own] + sizes[rows, constraints.rival]
            margins = self.question.contrast(scores, rows, constraints.own, constraints.rival)
            return margins, self._error(2 * sizes.ravel()) / 2

    def signs(self, constraints: Constraints, level: float = 0.0) -> np.ndarray:
        """The true sign of margin - level, for each constraint."""
        margins, errors = self.enclose(constraints)
        with np.errstate(invalid="ignore"):
            signs = (margins - errors > level).astype(np.int8) - (margins + errors < level)
        signs[~np.isfinite(margins)] = 0
        doubtful = np.flatnonzero(signs == 0)
        for places, above, below in self._exact_margins(constraints, doubtful):
            if level:
                wanted = Fraction(level) * below
                above = above.astype(object) * wanted.denominator - wanted.numerator
            signs[places] = np.sign(above)
        return signs

    def _exact_margins(
        self, constraints: Constraints, places: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        step = 2**15 if isinstance(constraints.X, np.ndarray) else 2**8
        for start in range(0, len(places), step):
            part = constraints.take(places[start : start + step])
            columns = used_columns(part.X)
            columns = columns[(self.weights[:, columns] != 0).any(axis=0)]
            cells = dense(part.X[:, columns])
            weights, denominator = exact.over_one_denominator(self.weights[:, np.append(columns, -1)].T)
            scores, common = exact.product(np.hstack([cells, np.ones((len(cells), 1), cells.dtype)]), weights)
            margins = self.question.contrast(scores, np.arange(len(cells)), part.own, part.rival)
            yield places[start : start + step], margins, denominator * common * self.unit
