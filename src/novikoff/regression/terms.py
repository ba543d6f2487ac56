"""The coefficients: their names, their fates, and the fewest that do the damage."""

import contextlib

import numpy as np

from novikoff.data.constraints import Question
from novikoff.data.plane import Plane
from novikoff.data.table import Table
from novikoff.regression.cone import Cone
from novikoff.separability.budget import BudgetSpent
from novikoff.text import distinct


def signs_of(cone: Cone) -> np.ndarray:
    """Each weight's status, one row per block.

    The directions that separate every separated row form an open convex set. So a weight takes both signs
    exactly if it is zero in one of them, and otherwise it has the sign that it has in any.
    """
    signs = np.full(len(cone.weights), "finite", dtype=object)
    support = cone.support if len(cone.separated) else np.zeros(0, np.int64)
    signs[support] = np.where(cone.weights[support] == 0, "undetermined", "undecided")
    with contextlib.suppress(BudgetSpent):
        for weight in support:
            if signs[weight] != "undecided":
                continue
            other = cone.without(np.array([weight]))
            if other is None:
                signs[weight] = "+inf" if cone.weights[weight] > 0 else "-inf"
            else:
                signs[np.sign(other) != np.sign(cone.weights)] = "undetermined"
    return signs.reshape(cone.question.n_sides - 1, -1)


def minimal_columns(cone: Cone, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns of which none can be spared, and a direction on them. Later columns are given up first."""
    numbers, weights = np.arange(signs.size).reshape(signs.shape), cone.weights
    needed, barred = ((signs == "+inf") | (signs == "-inf")).any(axis=0), list[int]()
    with contextlib.suppress(BudgetSpent):
        for column in np.flatnonzero(~needed[:-1])[::-1].tolist():
            found = cone.without(numbers[:, [*barred, column]]) if weights[numbers[:, column]].any() else weights
            if found is not None:
                weights = found
                barred.append(column)
    return np.flatnonzero((weights[numbers[:, :-1]] != 0).any(axis=0)), weights


def column_names(table: Table) -> list[str]:
    return distinct(table.names or (f"x{column}" for column in range(table.n_columns)))


class Terms:
    """Maps weights, which have the bias last, to the user's coefficients, which have the intercept first."""

    def __init__(self, table: Table, question: Question, constant: tuple[int, float] | None) -> None:
        self.columns = column_names(table)
        own, self._x0 = constant or (None, 1.0)
        self._order = [-1] * question.fit_intercept + [column for column in range(table.n_columns) if column != own]
        intercept = (
            self.columns[own] if own is not None else "(Intercept)" if "Intercept" in self.columns else "Intercept"
        )
        every = [*self.columns, intercept]
        names = [every[column] for column in self._order]
        self.names = distinct(
            names if question.n_sides == 2 else [f"{label}: {name}" for label in table.classes[1:] for name in names]
        )

    def statuses(self, signs: np.ndarray, kept: np.ndarray) -> dict[str, str]:
        statuses = np.full((len(signs), len(self.columns) + 1), "aliased", dtype=object)
        statuses[:, np.append(kept, -1)] = signs
        if self._x0 < 0:
            statuses[:, -1] = [{"+inf": "-inf", "-inf": "+inf"}.get(sign, sign) for sign in signs[:, -1]]
        return dict(zip(self.names, map(str, statuses[:, self._order].flat), strict=True))

    def direction(self, plane: Plane) -> dict[str, float]:
        weights = plane.rounded.copy() if len(plane.rounded) == 1 else plane.rounded[1:] - plane.rounded[0]
        weights /= np.abs(weights).max()
        weights[:, -1] /= self._x0
        return dict(zip(self.names, (weights[:, self._order] + 0.0).ravel().tolist(), strict=True))
