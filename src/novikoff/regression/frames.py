"""Any data frame as the pandas frame that a formula is evaluated on: float64, Booleans and categories."""

import datetime
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from novikoff.data.matrices import EXACT_INTEGERS
from novikoff.errors import InputError

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def columns_by_name(data: Any) -> dict[str, nw.Series]:
    """The frame's own columns, not yet converted."""
    try:
        frame = nw.from_native(pd.DataFrame(data) if isinstance(data, dict) else data, eager_only=True)
    except TypeError:
        raise InputError(f"data must be a data frame, not {type(data).__name__}.") from None
    except ValueError as error:
        raise InputError(f"The data frame cannot be used: {error}") from None
    columns = {str(column.name): column for column in frame.iter_columns()}
    if len(columns) < len(frame.columns):
        raise InputError("Two columns of the data frame have the same name.")
    return columns


def frame_of(columns: dict[str, nw.Series], names: list[str]) -> pd.DataFrame:
    n_rows = len(next(iter(columns.values()), ()))
    return pd.DataFrame({name: _as_series(columns[name]) for name in names}, pd.RangeIndex(n_rows), copy=False)


def _as_series(column: nw.Series) -> pd.Series:
    """With its type, a category's order, and its rows numbered from 0."""
    if column.dtype.is_integer() and len(known := column.drop_nulls()):
        _require_exact(column.name, max(int(known.max()), -int(known.min())))
    if column.implementation.is_pandas():
        return column.to_native().reset_index(drop=True)
    if isinstance(column.dtype, nw.Enum):
        return pd.Series(pd.Categorical(column.to_numpy(), column.dtype.categories))
    return pd.Series((column.cast(nw.Float64) if column.dtype.is_integer() else column).to_numpy(), copy=False)


def _require_exact(name: str, largest: int) -> None:
    if largest > EXACT_INTEGERS:
        raise InputError(f"Column {name!r} has integers past 2**53, which a formula would round. Subtract an offset.")


def model_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Of rows without gaps. Numbers are widened, since a narrow type would overflow in a product."""
    return pd.DataFrame({name: _typed(str(name), column) for name, column in frame.items()}, frame.index, copy=False)


def _typed(name: str, column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.astype(bool)
    if kind in _NUMBERS or (kind == "mixed-integer" and not column.map(type).isin([str, bytes]).any()):
        if column.dtype == object:
            _require_exact(name, max((abs(cell) for cell in column if isinstance(cell, int)), default=0))
        return column.astype(np.float64)
    if kind in ("timedelta64", "timedelta"):
        return pd.to_timedelta(column).astype(np.int64).astype(np.float64)
    if kind in ("datetime64", "datetime", "date", "period"):
        return _since_1970(column.dt.to_timestamp() if kind == "period" else pd.to_datetime(column, utc=True))
    if kind == "time":
        return _typed(name, pd.to_timedelta(column.map(datetime.time.isoformat)).dt.as_unit("ns"))
    if kind == "string":
        return column.astype("category")
    raise InputError(f"Column {name!r} must hold numbers, text or dates, and only one of these, but it is {kind}.")


def _since_1970(times: pd.Series) -> pd.Series:
    """In days, or in seconds if any has a time of day, as in a file."""
    if times.dt.nanosecond.any():
        raise InputError(f"Column {times.name!r} has times finer than a microsecond. Subtract a start from them.")
    microseconds, day = times.dt.as_unit("us").astype(np.int64), 86_400_000_000
    return microseconds / (1_000_000 if (microseconds % day).any() else day)
