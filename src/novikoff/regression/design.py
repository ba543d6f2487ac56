"""A regression's design: its matrix, which way each row pulls, and which of the user's rows are in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from novikoff.data.labels import Label
from novikoff.data.matrices import FeatureMatrix, Matrix, dense
from novikoff.data.table import LEFT_OUT, MemoryTable, Table, View
from novikoff.errors import InputError
from novikoff.regression.response import Response, response_of, weightless


@dataclass(frozen=True)
class Design:
    table: Table
    family: str
    sides: tuple[int, ...]
    outcomes: tuple[str, ...]
    response_name: str
    dropped: np.ndarray  # Positions in the user's table of the rows with missing cells, which are not in `table`.
    may_add_intercept: bool
    caveat: str | None = None  # Why the claim is about the mean's coefficients only.
    numbers: np.ndarray | None = None  # What the user calls each row of their table, if not its position.

    def user_rows(self, rows: np.ndarray) -> np.ndarray:
        return self._numbered(rows + np.searchsorted(self.dropped - np.arange(len(self.dropped)), rows, side="right"))

    @property
    def dropped_rows(self) -> np.ndarray:
        return self._numbered(self.dropped)

    def _numbered(self, positions: np.ndarray) -> np.ndarray:
        return positions if self.numbers is None else self.numbers[positions]

    def outcome(self, side: int) -> str:
        return self.outcomes[side].replace("{}", self.response_name, 1)

    def contrast(self) -> str:
        """What a positive coefficient means."""
        if self.family == "poisson":
            return f"The coefficients are for the mean of {self.response_name}."
        if self.family == "multinomial":
            return f"The coefficients are against the reference class, {self.outcome(0)}."
        if self.outcomes[0] == "no successes":
            return f"The coefficients are for the share of successes in {self.response_name}."
        return f"The coefficients are for the success, {self.outcome(1)}, against {self.outcome(0)}."


def named_cells(X: Matrix, names: Sequence[str] | None) -> FeatureMatrix:
    cells = FeatureMatrix(X)
    cells.names = None if names is None else tuple(names)
    return cells


def weighted(response: Response, weights: np.ndarray | None, positions: np.ndarray) -> np.ndarray:
    """The labels, without the rows that weigh nothing."""
    if weights is None:
        return response.labels
    return np.where(weightless(_tidied(weights), positions), np.int32(LEFT_OUT), response.labels)


def design_in_memory(
    cells: FeatureMatrix,
    y: np.ndarray,
    weights: np.ndarray | None,
    *,
    name: str,
    family: str,
    order: Sequence[Label] | None,
    dropped: np.ndarray,
    may_add_intercept: bool,
) -> Design:
    """Arrays, formulas and models all end here, with only the rows that have no missing cell."""
    positions = np.delete(np.arange(len(y) + len(dropped)), dropped) if len(dropped) else np.arange(len(y))
    response = response_of(_tidied(y), family, positions, order)
    table = MemoryTable(cells, response.classes, weighted(response, weights, positions))
    return design_over(table, response, name, family, dropped, may_add_intercept)


def design_over(
    table: Table, response: Response, name: str, family: str, dropped: np.ndarray, may_add_intercept: bool
) -> Design:
    if len(table.left_out) == table.n_rows:
        raise InputError("No rows are left to fit: every row has a weight of zero, or no trials.")
    table.label = name
    return Design(table, family, response.sides, response.outcomes, name, dropped, may_add_intercept)


def with_intercept_column(design: Design) -> Design:
    """The same regression, with x0 written out as its first column."""
    table = design.table
    wider = View(table, lambda X: np.insert(dense(X), 0, 1, axis=1), table.n_columns + 1)
    wider.names, wider.label, wider.left_out = table.names and ("Intercept", *table.names), table.label, table.left_out
    return replace(design, table=wider, may_add_intercept=False)


def _tidied(values: np.ndarray) -> np.ndarray:
    """Numbers that a missing cell had forced into an array of objects."""
    if values.dtype != object or any(isinstance(value, str) for value in values.flat):
        return values
    found = np.array(values.tolist())
    return found.astype(np.float64) if found.dtype == object and hasattr(found.flat[0], "__float__") else found
