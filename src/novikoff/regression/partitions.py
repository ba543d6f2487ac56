"""A design that is built a partition at a time. One scan collects the levels and classes that fix its columns."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import polars as pl

from novikoff.data.labels import Label
from novikoff.data.matrices import FeatureMatrix, Matrix
from novikoff.regression.arguments import needs_coding
from novikoff.regression.design import weighted
from novikoff.regression.formulas import Formula
from novikoff.regression.frames import columns_by_name, frame_of, model_frame
from novikoff.regression.response import Response, declared_order, response_of

_FEW = 3  # Of a binomial response's values, so many from each end tell labels from proportions.


class LevelsSeen(NamedTuple):
    """Of one partition."""

    row: pd.DataFrame
    levels: dict[str, pd.Series]
    responses: np.ndarray  # Enough of them to settle the classes.
    order: list[Label] | None
    idle: np.ndarray  # The rows with no weight or no trials.
    plain: bool  # Numbers without a formula enter as an array's do, so that one certificate holds for both.


@dataclass(frozen=True)
class Regression:
    """Its partitions are typed frames without gaps. The response is the `label` column, or else the formula's."""

    formula: Formula
    label: str | None
    weights: str | None
    family: str

    def scan_levels(self, part: pl.DataFrame) -> LevelsSeen:
        plain = self._is_plain(part)
        frame = self.frame(part, plain)
        y, order = self.response(part, frame)
        idle = (y == 0).all(axis=1) if y.ndim == 2 else np.zeros(len(y), bool)
        idle |= part[self.weights].to_numpy() == 0 if self.weights else False
        if y.ndim == 2 or self.family == "poisson" or pd.isna(y).any():
            response_of(y, self.family, np.arange(len(y)))  # Only here can its errors name the row.
        few = y[:1] if y.ndim == 2 or self.family == "poisson" else np.sort(pd.unique(y))
        few = np.r_[few[:_FEW], few[-_FEW:]] if self.family == "binomial" else few
        return LevelsSeen(frame.head(1).copy(), self.formula.levels(frame), few, order, np.flatnonzero(idle), plain)

    def _is_plain(self, part: pl.DataFrame) -> bool:
        return self.label is not None and not needs_coding(part[self.formula.used])

    def frame(self, part: pl.DataFrame, plain: bool) -> pd.DataFrame:
        return model_frame(frame_of(columns_by_name(part), [] if plain else self.formula.used))

    def response(self, part: pl.DataFrame, frame: pd.DataFrame) -> tuple[np.ndarray, list[Label] | None]:
        y = self.formula.response(frame) if self.label is None else part[self.label]
        return np.asarray(y), declared_order(y)


@dataclass(frozen=True)
class Coder:
    """Gives every partition the columns and classes of the whole table."""

    regression: Regression
    levels: dict[str, pd.Index]
    known: np.ndarray
    order: list[Label] | None
    response: Response
    names: tuple[str, ...]
    plain: bool

    @classmethod
    def of(cls, regression: Regression, seen: list[LevelsSeen]) -> Self:
        first, formula = seen[0], regression.formula
        levels = {name: _all_levels([own.levels[name] for own in seen]) for name in first.levels}
        known = np.concatenate([own.responses for own in seen])
        order = first.order if all(own.order == first.order for own in seen) else None
        response = response_of(known, regression.family, np.arange(len(known)), order)
        names = tuple(formula.used) if first.plain else formula.columns(first.row, levels)[1]
        return cls(regression, levels, known, order, response, names, first.plain)

    def code(self, part: pl.DataFrame) -> tuple[Matrix, np.ndarray] | None:
        """A partition's cells and labels, or None if it has a class that the schema scan did not meet."""
        regression, positions = self.regression, np.arange(len(part))
        frame = regression.frame(part, self.plain)
        y = np.concatenate([regression.response(part, frame)[0], self.known])
        found = response_of(y, regression.family, positions, self.order)
        if not np.array_equal(found.classes, self.response.classes):
            return None
        weights = part[regression.weights].to_numpy() if regression.weights else None
        labels = weighted(found._replace(labels=found.labels[: len(positions)]), weights, positions)
        X = part[regression.formula.used] if self.plain else regression.formula.columns(frame, self.levels)[0]
        return FeatureMatrix(X).rows(), labels


def _all_levels(parts: list[pd.Series]) -> pd.Index:
    """Categories that agree keep their order. Any others are sorted."""
    return pd.concat(parts).astype("category").cat.remove_unused_categories().cat.categories
