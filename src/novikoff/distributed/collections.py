"""Dask arrays and data frames as tables."""

from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np
import pandas as pd
from dask.delayed import Delayed
lazy import dask.dataframe as dd

from novikoff.data.labels import as_column, encode, name_of
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.table import Source, Table
from novikoff.distributed.partitions import DaskPartitions
from novikoff.errors import InputError
from novikoff.files.frames import LABEL, FrameSource, sheet_of_frame
from novikoff.files.partitions import CHANGED, Coded, PartitionedTable, Partitions
from novikoff.files.sheet import Sheet
from novikoff.regression.design import Design, design_over
from novikoff.regression.response import response_of


def _chunks(array: da.Array) -> list[Delayed]:
    # Unoptimised graphs let X and y share the tasks that make them both.
    return list(array.rechunk(dict.fromkeys(range(1, array.ndim), -1)).to_delayed(optimize_graph=False).ravel())


def _or_nothing(function: Callable[[Any], np.ndarray], nothing: np.ndarray) -> Callable[[Any], np.ndarray]:
    return lambda rows: function(rows) if rows.shape[0] else nothing


class ArraySource(Source):
    def __init__(self, X: da.Array) -> None:
        if X.ndim != 2:
            raise InputError(f"X must be 2-D, but its shape is {X.shape}.")
        self._X = X

    def table(self, y: Any) -> Table:
        return self._table(y, encode)[0]

    def design(self, y: Any, formula: str | None, family: str, weights: Any, drop: bool, intercept: bool) -> Design:
        if formula or weights is not None or drop:
            raise InputError("Formulas, weights and dropping rows need a Dask data frame, not an array.")
        y = np.sign(y) if family == "poisson" else y
        table, found = self._table(y, lambda values: response_of(values, family, np.zeros(len(values), int)))
        return design_over(table, found, table.label or "y", family, np.zeros(0, np.int64), bool(intercept))

    def _table(self, y: Any, coder: Callable[[np.ndarray], Any]) -> tuple[Table, Any]:
        """`coder` turns the distinct labels into classes, and each label's position among them."""
        X = self._X
        if y is None:
            raise InputError("y is missing: give one value for each row.")
        name = None if isinstance(y, da.Array) else name_of(y)  # An array's name is that of its task.
        y = y.to_dask_array() if hasattr(y, "to_dask_array") else da.asarray(y)
        if not np.isnan([X.shape[0], y.shape[0]]).any():
            if X.shape[0] != y.shape[0]:
                raise InputError(f"X has {X.shape[0]:,} rows but y has {y.shape[0]:,}.")
            y = y.rechunk({0: X.chunks[0]})
        if X.numblocks[0] != y.numblocks[0]:
            raise InputError("X and y must have the same partitions, or known lengths.")

        def distinct(labels: Any) -> tuple[int, np.ndarray]:
            return len(labels), encode(as_column(labels, len(labels)))[0] if len(labels) else np.asarray(labels).ravel()

        sizes, seen = zip(*DaskPartitions[Any](_chunks(y)).gather(distinct), strict=True)
        if sum(sizes) == 0:
            raise InputError("X has no rows.")
        values = encode(np.concatenate(seen))[0]
        classes, positions, *_ = coded = coder(values)

        def convert(pair: tuple[Any, Any]) -> Coded | None:
            cells, labels = pair
            if cells.shape[0] == len(labels) == 0:
                return None
            own, places = encode(as_column(labels, cells.shape[0]))
            if not np.isin(own, values).all():
                raise InputError(CHANGED)
            return FeatureMatrix(cells).rows(), positions[np.searchsorted(values, own)][places]

        partitions = DaskPartitions[Any]([dask.delayed(pair) for pair in zip(_chunks(X), _chunks(y), strict=True)])
        return PartitionedTable(partitions, convert, list(sizes), classes, X.shape[1], None, name), coded

    def map_rows(self, function: Callable[[Any], np.ndarray], like: np.ndarray) -> da.Array:
        X = self._X.rechunk({1: -1})
        layout = {"chunks": (X.chunks[0], like.shape[1:])} if like.ndim == 2 else {"drop_axis": 1}
        return X.map_blocks(_or_nothing(function, like), meta=like, dtype=like.dtype, **layout)


def _sheet(frame: pd.DataFrame, labels: pd.Series | None, label: str | None) -> Sheet:
    if labels is not None and not frame.index.equals(labels.index):
        raise InputError("X and y have different indexes, so their rows do not match. Give y as a column's name.")
    return sheet_of_frame(frame if labels is None else frame.assign(**{LABEL: labels.array}), label)


class DaskFrameSource(FrameSource):
    def __init__(self, frame: dd.DataFrame) -> None:
        self._frame = frame

    def partitions(self, y: Any) -> Partitions:
        named = y is None or isinstance(y, str)
        if not named and getattr(y, "npartitions", None) != self._frame.npartitions:
            raise InputError("y must be a column's name, or a Dask series with the same partitions as X.")
        # The optimiser would merge the partitions of X and y differently, and give each its own copy of a shuffle.
        frames = self._frame.to_delayed(optimize_graph=named)
        labels = [None] * len(frames) if named else y.to_delayed(optimize_graph=False)
        load = dask.delayed(_sheet)
        return DaskPartitions([load(*pair, y if named else LABEL) for pair in zip(frames, labels, strict=True)])

    def map_rows(self, function: Callable[[Any], np.ndarray], like: np.ndarray) -> da.Array:
        visit, shape = dask.delayed(_or_nothing(function, like), pure=False), (np.nan, *like.shape[1:])
        return da.concatenate([da.from_delayed(visit(own), shape, meta=like) for own in self._frame.to_delayed()])
