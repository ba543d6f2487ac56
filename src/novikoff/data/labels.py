"""Turn labels of any kind into positions in the sorted list of classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from novikoff.errors import InputError, RowError

type Label = str | int | float


def as_column(y: Any, n_rows: int, name: str = "y") -> np.ndarray:
    """One value for each row."""
    if y is None:
        raise InputError(f"{name} is missing: give one value for each row.")
    column = np.asarray(y)
    if isinstance(y, list | tuple) and column.dtype.kind == "U":
        column = np.array(y, dtype=object)  # NumPy would turn 1 and NaN among words into "1" and "nan".
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(f"{name} must hold one value for each row, but its shape is {column.shape}.")
    if len(column) != n_rows:
        raise InputError(f"X has {n_rows:,} rows but {name} has {len(column):,}.")
    return column


def name_of(y: object) -> str | None:
    name = getattr(y, "name", None)
    return None if name is None or name == "" else str(name)


def is_reordered(values: Any, frame: Any) -> bool:
    """Whether both have a pandas index, with the same labels in another order."""
    own, other = (getattr(given, "index", None) for given in (values, frame))
    if not (hasattr(own, "equals") and hasattr(other, "equals")):
        return False
    return not own.equals(other) and len(own) == len(other) and bool(own.isin(other).all())  # type: ignore[union-attr,arg-type]


def require_same_order(y: Any, X: Any) -> None:
    if is_reordered(y, X):
        raise InputError(
            "X and y have the same index in different orders. Give y.loc[X.index] to pair them by index,"
            " or y.to_numpy() to pair them by position."
        )


def as_weights(weights: Any, n_rows: int, frame: Any) -> np.ndarray:
    """A pandas Series in another order than its frame goes by its index."""
    if is_reordered(weights, frame):
        if not weights.index.is_unique:
            raise InputError("The weights are in another order than the rows, and their index repeats a label.")
        weights = weights.loc[frame.index]
    return as_column(weights, n_rows, "weights")


def is_missing(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA refuses to be true or false.
        return True


def encode(y: np.ndarray, first_row: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    if y.dtype.kind in "biuf":
        return _encode_numbers(y, first_row)
    cells = y.tolist()
    try:
        distinct = set(cells)
        if any(map(is_missing, distinct)):
            row = next(row for row, value in enumerate(cells) if is_missing(value))
            raise RowError("The label of {row} is missing.", first_row + row)
        classes = sorted(distinct)
    except TypeError:
        kinds = " and ".join(sorted({type(value).__name__ for value in cells}))
        raise InputError(f"Labels must be all numbers or all text, but they are {kinds}.") from None
    place = {label: position for position, label in enumerate(classes)}
    return np.array(classes, dtype=y.dtype), np.fromiter(map(place.__getitem__, cells), np.int32, len(cells))


def _encode_numbers(y: np.ndarray, first_row: int) -> tuple[np.ndarray, np.ndarray]:
    """Sorting a million labels takes longer than a pass over their rows, so the usual cases avoid it."""
    low, high = y.min(), y.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        row = int(np.isfinite(y).argmin())
        raise RowError(f"y holds {'NaN' if np.isnan(y[row]) else 'infinity'} at {{row}}.", first_row + row)
    is_high = y == high
    if low != high and np.count_nonzero(is_high) + np.count_nonzero(y == low) == len(y):
        return np.array([low, high], dtype=y.dtype), is_high.astype(np.int32)
    if y.dtype.kind in "iu" and low >= 0 and high < 2**16:
        present = np.bincount(y.astype(np.intp, copy=False)) > 0
        return np.flatnonzero(present).astype(y.dtype), (np.cumsum(present, dtype=np.int32) - 1)[y]
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y).astype(np.int32)


def find_class(label: object, classes: Sequence[object]) -> int | None:
    """Where a label stands. A file spells the label 1 as "1" or "1.0", so text may stand for a number."""
    if label in classes:
        return classes.index(label)
    for position, other in enumerate(classes):
        if isinstance(label, str) != isinstance(other, str):
            text, value = (label, other) if isinstance(label, str) else (str(other), label)
            if text.lower() == str(value).lower() or as_number(text) == value:
                return position
    return None


def as_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def plain(classes: np.ndarray) -> tuple[Label, ...]:
    """Classes as values that JSON can hold."""
    values = [value.item() if isinstance(value, np.generic) else value for value in classes.tolist()]
    return tuple(value if isinstance(value, str | int | float) else str(value) for value in values)
