"""Turn typed columns into numbers, in a way that a model can remember."""

from dataclasses import dataclass
from itertools import chain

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
    names = [[f"{column.name}={level}" for level in column.levels] or [column.name] for column in coding]
    return tuple(distinct_names([name for own in names for name in own]))


def since_1970(dates: pl.Series, kind: str) -> pl.Series:
    # Polars divides a long column by this product and a short one exactly, and a row must not depend on its partition.
    return dates.to_physical().cast(pl.Float64) * (1 / _MICROSECONDS[kind])


def code(
    sheet: Sheet, coding: tuple[Column, ...], n_rows: int, unknown_as_zero: bool = False
) -> pl.DataFrame | sparse.csr_array:
    """A typed sheet without gaps, as a frame of numbers or, if `n_rows` of it would be large, a sparse matrix."""
    if sheet.matrix is not None:
        return sheet.matrix
    names, blocks = coded_names(coding), list[pl.Series | sparse.csr_array]()
    for column in coding:
        values = sheet.frame[column.name]
        if not column.levels:
            blocks.append(since_1970(values, column.kind) if column.kind in _MICROSECONDS else values)
            continue
        places = values.cast(pl.Enum(column.levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if not unknown_as_zero and (places < 0).any():
            problem = "{} is a category that the model has not seen." + " See --allow-unknown." * sheet.in_file
            raise sheet.cell(column.name, int(places.argmin())).error(problem)
        rows = np.flatnonzero(places >= 0)
        ones, shape = np.ones(len(rows), np.uint8), (len(places), len(column.levels))
        blocks.append(sparse.csr_array((ones, places[rows], np.append(0, np.cumsum(places >= 0))), shape))
    if len(names) > 4 * len(coding) and len(names) * n_rows > _DENSE_CELLS:
        return sparse.hstack([_as_sparse(block, sheet) for block in blocks], format="csr", dtype=np.float64)
    columns = ([own] if isinstance(own, pl.Series) else map(pl.Series, own.T.toarray()) for own in blocks)
    return pl.DataFrame([own.rename(name) for own, name in zip(chain(*columns), names, strict=True)])


def _as_sparse(block: pl.Series | sparse.csr_array, sheet: Sheet) -> sparse.csr_array:
    if not isinstance(block, pl.Series):
        return block
    if block.dtype.is_integer() and (large := block.abs() > EXACT_INTEGERS).any():
        problem = "{} is too long to hold exactly beside so many categories. Leave the column out."
        raise sheet.cell(block.name, large.arg_true()[0]).error(problem)
    return sparse.csr_array(block.cast(pl.Float64).to_numpy()[:, None])


def cells_of(X: pl.DataFrame | sparse.csr_array, coding: tuple[Column, ...]) -> FeatureMatrix:
    cells = FeatureMatrix(X)
    cells.names = coded_names(coding) or None
    return cells
