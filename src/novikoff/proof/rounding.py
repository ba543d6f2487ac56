"""What "to within rounding" means: how far each column's cells may move, and a table that lies that near.

Everything here follows from the cells' values, so neither their type nor a certificate has a say in it.
"""

from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from novikoff.data import exact
from novikoff.data.exact import EPSILON, TINY
from novikoff.data.matrices import Matrix, dense, floats, signed, stored_cells

UNROUNDED, SINGLE, DOUBLE = range(3)
ALIASED = 2.0**-44  # The share of its size by which any column may miss its recipe.
# By grade: shares of a column's largest cell and of its range that add up to its tolerance, and the most of its range.
_OF_SIZE, _OF_RANGE, _AT_MOST = np.array([[0, 0, 0], [2.0**-20, 2.0**-17, 2.0**-10], [2.0**-44, 2.0**-36, 2.0**-22]]).T


class Precision(NamedTuple):
    """For each column, over the rows that take part."""

    low: np.ndarray
    high: np.ndarray
    grades: np.ndarray
    beyond_floats: bool  # Some cell is a number that no float stands for, so the table was not rounded to floats.

    @classmethod
    def of(cls, X: Matrix) -> Self:
        values = floats(X).astype(np.float64, copy=False)
        if X.shape[0] == 0:
            return cls(np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf), np.zeros(X.shape[1], np.int8), False)
        if isinstance(values, np.ndarray):
            low, high, grades = values.min(axis=0), values.max(axis=0), _grades(values)
        else:
            low, high = (dense(ends).ravel() for ends in (values.min(axis=0), values.max(axis=0)))
            np.maximum.at(grades := np.zeros(X.shape[1], np.int8), values.indices, _grades(values.data[None]))
        return cls(low, high, grades, X.dtype.kind != "f" and _beyond_floats(stored_cells(X)))

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        low, high, grades, beyond = zip(*parts, strict=True)
        return cls(np.min(low, axis=0), np.max(high, axis=0), np.max(grades, axis=0), any(beyond))

    def take(self, columns: np.ndarray) -> Self:
        return self._replace(low=self.low[columns], high=self.high[columns], grades=self.grades[columns])

    @property
    def largest(self) -> np.ndarray:
        return np.maximum(self.high, -self.low)

    @property
    def constant(self) -> np.ndarray:
        return self.low == self.high

    def _of_range(self, share: np.ndarray) -> np.ndarray:
        return share * self.high - share * self.low  # The range itself could overflow.

    @property
    def _rounding(self) -> np.ndarray:
        grades = self.grades
        allowed = _OF_SIZE[grades] * self.largest + self._of_range(_OF_RANGE[grades])
        return np.minimum(allowed, self._of_range(_AT_MOST[grades]))

    @property
    def tolerance(self) -> np.ndarray:
        """How far a cell may move."""
        return self._rounding * (not self.beyond_floats)

    def alias_limits(self) -> tuple[np.ndarray, np.ndarray]:
        """By how much a weight of 1 on each column, and last on x0, lets a recipe miss; and each column's most."""
        after_single = np.maximum.accumulate(self.grades == SINGLE)
        most = ALIASED * self.largest + self._of_range(_AT_MOST[np.where(after_single, SINGLE, DOUBLE)])
        return np.append(ALIASED * self.largest + self._rounding, ALIASED), most


def _grades(values: np.ndarray) -> np.ndarray:
    """Of each column. Whole numbers, halves and the like show no rounding. Others that fit a float32 were one."""
    with np.errstate(over="ignore"):
        narrow = (values.astype(np.float32) == values).all(axis=0)
    grades, cells = np.full(len(narrow), DOUBLE, np.int8), values.compress(narrow, axis=1)
    if cells.size:
        rounded = cells.view(np.uint64) << np.uint64(23) != 0  # Past 12 significant bits.
        if rounded.any():
            rounded &= (cells != np.rint(cells)) | (np.abs(cells) > 2**24)
        grades[narrow] = rounded.any(axis=0)
    return grades


def _beyond_floats(cells: np.ndarray) -> bool:
    cells = signed(cells)
    return cells.dtype == object and any(exact.ratio(cell) != exact.ratio(float(cell)) for cell in cells.flat)


class Snap(NamedTuple):
    """Writes a column as x = `step` u + a combination of other `columns`, in which -1 is x0, and makes u whole where
    it nearly is. That moves x by at most its tolerance. A plane over u is a plane over x, so the proof runs on u."""

    column: int
    columns: np.ndarray
    weights: np.ndarray
    step: float

    def is_within(self, precision: Precision) -> bool:
        """Whether working out u in floats uses no more than half the tolerance. Making it whole takes the rest."""
        largest = np.append(precision.largest, 1.0)
        with np.errstate(all="ignore"):
            size = largest[self.column] + np.abs(self.weights) @ largest[self.columns]
            underflow = TINY * (len(self.weights) + 4 + np.abs(self.weights).sum() + largest.sum() + self.step)
            error = (len(self.weights) + 6) * EPSILON * size + underflow
            in_range = self.step > 1e-290 and size / self.step < 1e290
        return bool(in_range and error < precision.tolerance[self.column] / 2)


def snapped(X: Matrix, snaps: list[Snap], tolerance: np.ndarray) -> Matrix:
    """The matrix with u in place of each snapped column. Sums go in a fixed order, so every machine gets the same."""
    X, pivots = floats(X).astype(np.float64), [snap.column for snap in snaps]
    found = dense(X[:, pivots])
    for u, snap in zip(found.T, snaps, strict=True):
        with np.errstate(all="ignore"):  # Only in rows that take no part.
            for column, weight in zip(snap.columns.tolist(), snap.weights.tolist(), strict=True):
                u -= weight * (dense(X[:, [column]])[:, 0] if column >= 0 else 1.0)
            u[:] = np.nan_to_num(u / snap.step)
            near = np.abs(u - np.rint(u)) * snap.step <= tolerance[snap.column] / 2
        u[near] = np.rint(u[near])
    if isinstance(X, np.ndarray):
        X[:, pivots] = found
        return X
    order = np.arange(X.shape[1])
    order[pivots] = X.shape[1] + np.arange(len(pivots))
    return sparse.hstack([X, sparse.csr_array(found)], format="csr")[:, order].sorted_indices()


def substituted(weights: np.ndarray, snaps: list[Snap], back: bool = False) -> np.ndarray:
    """A positive multiple of the same planes over u, or `back` over x. The last axis is the columns, then the bias."""
    found = exact.over_one_denominator(weights)[0]
    for snap in snaps:
        step, *combination = (Fraction(*exact.ratio(number)) for number in [snap.step, *snap.weights])
        own = found[..., [snap.column]] * (1 / step if back else 1)
        found[..., snap.columns] += own * np.array(combination, dtype=object) * (-1 if back else 1)
        found[..., [snap.column]] = own * (1 if back else step)
    return exact.lowest_terms(exact.over_one_denominator(found)[0])
