"""The coordinates in which the solver sees its rows, and the way back to the user's units."""

import enum
from typing import NamedTuple

import numpy as np

from novikoff.data.constraints import Constraints, Question
from novikoff.data.exact import EPSILON
from novikoff.data.matrices import dense, floats
from novikoff.data.plane import Plane
from novikoff.loops import working_set as loops
from novikoff.loops.scans import scores_of
from novikoff.loops.storage import Csr, Rows, as_rows, read_only

_FREE_BIAS = 2.0**14  # With so long an x0, the bias costs under 1e-8 of the squared norm.


class Goal(enum.Enum):
    ANY_PLANE = enum.auto()  # Columns may be centred and scaled at will.
    THEOREM_MARGIN = enum.auto()  # The widest margin with the bias in the norm.
    GEOMETRIC_MARGIN = enum.auto()  # The widest margin with a free bias.


class Vectors(NamedTuple):
    """Rows (z, level) of length 1. A plane w must reach w.z >= level on each."""

    rows: Rows
    width: int
    n_stored: int
    lengths: np.ndarray  # What each row was divided by.
    levels: np.ndarray


class Geometry:
    """A cell x appears as (x * unit - centre) * stretch. Units are powers of two that prevent overflow."""

    def __init__(self, working: Constraints, question: Question, goal: Goal, free_bias: float = _FREE_BIAS) -> None:
        self.working, self.question, self.goal = working, question, goal
        self._rows, (n_rows, n_columns) = as_rows(floats(working.X)), working.X.shape
        largest, means, counts, squares = np.zeros((4, n_columns))
        loops.measure_columns(self._rows, n_rows, largest, means, counts)
        self.axes = np.ones((3, n_columns))
        self.unit, self.centre, self.stretch = self.axes
        self.bias = float(question.fit_intercept)
        if goal is not Goal.ANY_PLANE:
            largest = np.array(max(largest.max(), self.bias if goal is Goal.THEOREM_MARGIN else 0.0))
        self.unit[:] = np.ldexp(1.0, np.minimum(-np.frexp(largest)[1], 1000))
        # Centring a column that holds zeros would fill it in, and its offset is small anyway.
        movable = (counts == n_rows) & (question.fit_intercept and goal is not Goal.THEOREM_MARGIN)
        self.centre[:] = means * self.unit * movable
        loops.measure_spread(self._rows, n_rows, self.unit, self.centre, squares)
        self.counts = counts
        if goal is Goal.ANY_PLANE:
            flat = squares <= (n_rows * 2.0**-52) ** 2 * movable  # Constant but for the rounding of the mean.
            self.stretch[:] = np.where(squares > 0, n_rows / np.maximum(squares, 1e-290), 0.0) ** 0.5
            self.stretch[flat] = 1.0
            self.level = -1.0
        else:
            self.level = float(np.sqrt(squares.sum() / n_rows)) or 1.0
            self.bias *= self.unit[0] if goal is Goal.THEOREM_MARGIN else free_bias * self.level
        self.n_nonzero = int(counts.sum())
        full = isinstance(working.X, np.ndarray) and question.n_sides == 2
        self.keep_zeros = full and (working.X.size < 2**16 or self.n_nonzero > 0.3 * working.X.size)
        self.columns = np.arange(n_columns) if self.keep_zeros else np.flatnonzero(counts)
        self.drop_hint()

    def take_hint(self, plane: Plane) -> bool:
        """Give each row one more cell: its margin under a plane that is nearly right. Says whether that is safe.

        A plane over these rows is still a plane over the columns. But the rows that matter all lie close to the old
        plane, and spreading them out along its normal saves the solver most of its steps.
        """
        working = self.working
        with np.errstate(all="ignore"):
            scores = scores_of(floats(working.X), plane.rounded[:, :-1], plane.rounded[:, -1])
            margins = self.question.contrast(scores, np.arange(len(scores)), working.own, working.rival)
            middle = len(margins) // 2
            factor = np.sqrt(len(self.columns) + 1) / np.partition(abs(margins), middle)[middle]  # A typical |z|.
            weights = factor * plane.rounded / np.append(self.unit, 1.0)
            if not np.abs(weights).sum() * EPSILON < 1e-8:
                return False
        self._hints, self._hinted = factor * margins, weights
        return True

    @property
    def hinted(self) -> bool:
        return self._hinted is not None

    def drop_hint(self) -> None:
        self._hints, self._hinted = np.zeros(0), None

    def zoom(self, places: np.ndarray) -> None:
        """Fit the axes to a few rows, whose differences outliers may have pushed below rounding."""
        cells = dense(floats(self.working.X[places])[:, self.columns]) * self.unit[self.columns]
        movable = (self.counts[self.columns] == len(self.working.ids)) | self.keep_zeros
        centre = np.median(cells, axis=0) * (movable & self.question.fit_intercept)
        deviations = np.abs(cells - centre)
        typical = np.ma.median(np.ma.masked_equal(deviations, 0.0), axis=0).filled(1.0)
        self.centre[self.columns], self.stretch[self.columns] = centre, 1 / np.maximum(typical, 1e-140)

    def vectors(self, level: float | None = None) -> Vectors:
        working, block = self.working, len(self.columns) + 1
        n_rows, width = len(working.ids), self.question.n_vectors * block + 1 + self.hinted
        slots = np.zeros(working.X.shape[1] + 2, np.int64)
        slots[self.columns], slots[-2], slots[-1] = np.arange(block - 1), block - 1, width - 1
        blocks = np.empty((n_rows, 2), np.int64)
        if self.question.n_sides == 2:
            blocks[:, 0], blocks[:, 1] = -working.rival, -working.own
        else:
            blocks[:, 0], blocks[:, 1] = working.own * block, working.rival * block
        copies = min(2, self.question.n_vectors)
        room = n_rows * width if self.keep_zeros else copies * (self.n_nonzero + n_rows) + 2 * n_rows
        data, indices = np.empty(room + 1), np.empty(room + 1, np.uint32)
        indptr, lengths = np.zeros(n_rows + 1, np.uint64), np.empty(n_rows)
        shape = self.bias, self.level if level is None else level, self.keep_zeros, self._hints
        loops.write_vectors(self._rows, blocks, self.axes, slots, *shape, data, indices, indptr, lengths)
        levels = data[indptr[1:] - np.uint64(1)]
        if self.keep_zeros:
            return Vectors(read_only(data[:room].reshape(n_rows, width)), width, room, lengths, levels)
        return Vectors(Csr(read_only(data), read_only(indices), read_only(indptr)), width, room, lengths, levels)

    def weights(self, w: np.ndarray) -> np.ndarray:
        """A plane over the solver's vectors as weights over the user's columns, scaled to stay finite."""
        blocks = w[: self.question.n_vectors * (len(self.columns) + 1)].reshape(self.question.n_vectors, -1)
        weights = np.zeros((len(blocks), self.working.X.shape[1] + 1))
        slopes = blocks[:, :-1] * self.stretch[self.columns] * (self.counts[self.columns] > 0)
        weights[:, self.columns] = slopes
        weights[:, -1] = blocks[:, -1] * self.bias - slopes @ self.centre[self.columns]
        if self._hinted is not None:
            weights += w[blocks.size] * self._hinted
        shifts = np.append(np.frexp(self.unit)[1] - 1, 0)
        exponents = (np.frexp(weights)[1] + shifts)[weights != 0]
        if len(exponents):
            highest = exponents.max()
            shifts -= highest if highest - exponents.min() < 900 else max(0, highest - 1010)
        return np.ldexp(weights, shifts)
