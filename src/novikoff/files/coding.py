"""Turn typed columns into numbers, in a way that a model can remember."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.data.matrices import EXACT_INTEGERS, FeatureMatrix
from novikoff.errors import InputError
from novikoff.files.inference import ANY_UNIT, NANOSECONDS, Format
from novikoff.files.options import MOST_CATEGORIES
from novikoff.files.sheet import Sheet, distinct_names
from novikoff.text import shown

_MICROSECONDS = {"days": 86_400_000_000, "seconds": 1_000_000}
_DENSE_CELLS = 2**24


@dataclass(frozen=True)
class Column:
    """`kind` is "number", "category", or "days" or "seconds" since 1970. A duration is a number with a `unit`."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    unit: str | None = None

    def __post_init__(self) -> None:
        words = [self.name, *self.levels]
        if self.kind not in ("number", "category", *_MICROSECONDS) or not all(isinstance(word, str) for word in words):
            raise ValueError("expected a column's name, kind and levels")
        if len(set(self.levels)) != len(self.levels) or bool(self.levels) != (self.kind == "category"):
            raise ValueError("expected distinct levels, for a category only")
        if self.unit is not None and (self.kind != "number" or self.unit not in (*NANOSECONDS, ANY_UNIT)):
            raise ValueError("expected a unit of time, for a number only")

    @property
    def format(self) -> Format:
        """What new rows must hold in this column."""
        if self.unit:
            return Format("duration", self.unit)
        return Format("date" if self.kind in _MICROSECONDS else self.kind)


def has_time_of_day(dates: pl.Series) -> bool:
    return (dates.to_physical() % _MICROSECONDS["days"] != 0).any()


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


def since_1970(dates: pl.Series, kind: str) -> pl.Series:
    # Polars divides a long column by this product and a short one exactly, and a row must not depend on its partition.
    return dates.to_physical().cast(pl.Float64) * (1 / _MICROSECONDS[kind])


def code(
    sheet: Sheet, coding: tuple[Column, ...], n_rows: int, unknown_as_zero: bool = False
) -> pl.DataFrame | sparse.csr_array:
    """A typed sheet without gaps, as a frame of numbers or, if `n_rows` of it would be large, a sparse matrix."""
    if sheet.matrix is not None:
        return sheet.matrix
    names, parts = coded_names(coding), list[Any]()
    for column in coding:
        values = sheet.frame[column.name]
        if not column.levels:
            parts.append(since_1970(values, column.kind) if column.kind in _MICROSECONDS else values)
            continue
        places = values.cast(pl.Enum(column.levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if not unknown_as_zero and (places < 0).any():
            problem = "{} is a category that the model has not seen." + " See --allow-unknown." * sheet.in_file
            raise sheet.cell(column.name, int(places.argmin())).error(problem)
        indptr = np.append(0, np.cumsum(places >= 0))
        parts.append(
            sparse.csr_array(
                (np.ones(indptr[-1], np.uint8), places[places >= 0], indptr), (len(places), len(column.levels))
            )
        )
    if len(names) > 4 * len(coding) and len(names) * n_rows > _DENSE_CELLS:
        for part in parts:
            if isinstance(part, pl.Series) and part.dtype.is_integer() and (large := part.abs() > EXACT_INTEGERS).any():
                problem = "{} is too long to hold exactly beside so many categories. Leave the column out."
                raise sheet.cell(part.name, large.arg_true()[0]).error(problem)
        blocks = [
            sparse.csr_array(part.cast(pl.Float64).to_numpy()[:, None]) if isinstance(part, pl.Series) else part
            for part in parts
        ]
        return sparse.hstack(blocks, format="csr", dtype=np.float64)
    columns = [
        own for part in parts for own in ([part] if isinstance(part, pl.Series) else map(pl.Series, part.T.toarray()))
    ]
    return pl.DataFrame([own.rename(name) for own, name in zip(columns, names, strict=True)])


def cells_of(X: pl.DataFrame | sparse.csr_array, coding: tuple[Column, ...]) -> FeatureMatrix:
    cells = FeatureMatrix(X)
    cells.names = coded_names(coding) or None
    return cells
