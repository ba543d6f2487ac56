"""Turn typed columns into numbers, in a way that a model can remember."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.files.options import MOST_CATEGORIES
from novikoff.files.sheet import Sheet, distinct_names
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import EXACT_INTEGERS, Cells
from novikoff.separability.wording import shown

_MICROSECONDS = {"days": 86_400_000_000, "seconds": 1_000_000}
_DENSE_CELLS = 2**24


@dataclass(frozen=True)
class Column:
    """`kind` is "number", "category", or "days" or "seconds" since 1970."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        words = [self.name, *self.levels]
        if self.kind not in ("number", "category", *_MICROSECONDS) or not all(isinstance(word, str) for word in words):
            raise ValueError("expected a column's name, kind and levels")
        if len(set(self.levels)) != len(self.levels) or bool(self.levels) != (self.kind == "category"):
            raise ValueError("expected distinct levels, for a category only")

    @property
    def holds(self) -> str:
        return "date" if self.kind in _MICROSECONDS else self.kind


def column_of(values: pl.Series) -> Column:
    if values.dtype == pl.String:
        return Column(values.name, "category", tuple(sorted(values.drop_nulls().unique())))
    if values.dtype == pl.Datetime:
        return Column(values.name, "seconds" if (values.to_physical() % _MICROSECONDS["days"] != 0).any() else "days")
    return Column(values.name, "number")


def require_few_levels(column: Column, n_rows: int, asked_for: bool) -> None:
    count, name = len(column.levels), shown(column.name)
    if count > MOST_CATEGORIES:
        raise InputError(f"Column {name} has over {MOST_CATEGORIES:,} categories, which is the limit. Use --ignore.")
    if not asked_for and (count == n_rows > 1 or (count > 20 and 2 * count > n_rows)):
        raise InputError(
            f"Column {name} has {count:,} different texts in {n_rows:,} rows, like an ID. Coding it would make almost"
            f" any labels separable. Leave it out with --ignore, or code it anyway with --categorical."
        )


def coded_names(coding: tuple[Column, ...]) -> tuple[str, ...]:
    names = (
        f"{column.name}={level}" if column.levels else column.name
        for column in coding
        for level in column.levels or "_"
    )
    return tuple(distinct_names(list(names)))


def as_number(values: pl.Series, column: Column) -> pl.Series:
    return values.to_physical() / _MICROSECONDS[column.kind] if column.holds == "date" else values


def code(sheet: Sheet, coding: tuple[Column, ...], n_rows: int, unknown_as_zero: bool = False) -> Any:
    """A typed sheet without gaps, as a frame of numbers or, if `n_rows` of it would be large, a sparse matrix."""
    names, parts = coded_names(coding), list[Any]()
    for column in coding:
        values = sheet.frame[column.name]
        if not column.levels:
            parts.append(as_number(values, column))
            continue
        places = values.cast(pl.Enum(column.levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if not unknown_as_zero and (places < 0).any():
            raise sheet.error(values, places < 0, "{} is a category that the model has not seen. See --allow-unknown.")
        indptr = np.append(0, np.cumsum(places >= 0))
        parts.append(
            sparse.csr_array(
                (np.ones(indptr[-1], np.uint8), places[places >= 0], indptr), (len(places), len(column.levels))
            )
        )
    if len(names) > 4 * len(coding) and len(names) * n_rows > _DENSE_CELLS:
        for part in parts:
            if isinstance(part, pl.Series) and part.dtype.is_integer() and (large := part.abs() > EXACT_INTEGERS).any():
                raise sheet.error(
                    part, large, "{} is too long to hold exactly beside so many categories. Use --ignore."
                )
        blocks = [
            sparse.csr_array(part.cast(pl.Float64).to_numpy()[:, None]) if isinstance(part, pl.Series) else part
            for part in parts
        ]
        return sparse.hstack(blocks, format="csr", dtype=np.float64)
    columns = [
        own for part in parts for own in ([part] if isinstance(part, pl.Series) else map(pl.Series, part.T.toarray()))
    ]
    return pl.DataFrame([own.rename(name) for own, name in zip(columns, names, strict=True)])


def cells_of(X: Any, coding: tuple[Column, ...]) -> Cells:
    cells = Cells(X)
    cells.names = coded_names(coding) or None
    return cells
