"""Data frames that come in partitions: Polars lazy frames, and the base for Dask's."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
lazy import narwhals as nw
lazy import pandas as pd

from novikoff.data.labels import encode, name_of
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.table import Source, Table
from novikoff.errors import InputError
from novikoff.files.coding import Column, cells_of, code, coded_names
from novikoff.files.inference import Format
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import MemoryPartitions, Partitions, rows_in_partition
from novikoff.files.reader import partitioned_table
from novikoff.files.schema import scan_schema
from novikoff.files.selection import Header, Selection, select_coded, select_columns
from novikoff.files.sheet import Sheet
from novikoff.text import listed, shown
lazy from novikoff.files.regression_data import read_regression
lazy from novikoff.regression.design import Design

LABEL = "(label)"  # The column that y takes, unless it is one of the frame's.
_NO_LABELS = "y is missing: name the label's column, or give one value for each row."


def label_name(y: object) -> str | None:
    return y.collect_schema().names()[0] if isinstance(y, pl.LazyFrame) else y if isinstance(y, str) else name_of(y)


def sheet_of_frame(frame: Any, label: str | None = None, first: int = 0) -> Sheet:
    """pandas' categories keep their order. Those of the label stay numbers, if they are numbers."""
    if not isinstance(frame, pl.DataFrame):
        frame = _from_pandas(frame, label) if hasattr(frame, "iloc") else nw.from_native(frame).to_polars()
    return Sheet(frame, np.arange(first, first + len(frame)), typed=True, in_file=False)


def _from_pandas(frame: pd.DataFrame, label: str | None) -> pl.DataFrame:
    frame, orders = frame.rename(columns=str), {}
    for name, dtype in frame.dtypes.items():
        if dtype == "category" and (name != label or dtype.categories.dtype.kind not in "biuf"):
            orders[name] = pl.Enum(levels := list(map(str, dtype.categories)))
            frame[name] = frame[name].cat.rename_categories(levels)
    try:
        return pl.from_pandas(frame).cast(dict.fromkeys(orders, pl.String)).cast(orders)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The frame's columns need distinct names, and one type each: {shown(error)}") from None


def coded_cells(frame: Any, coding: tuple[Column, ...]) -> FeatureMatrix | None:
    """A frame in memory, coded as the training frame was. None if it holds just the coded columns already."""
    if tuple(map(str, frame.columns)) == coded_names(coding) and (
        any(column.levels for column in coding) or all(column.format.kind == "number" for column in coding)
    ):
        return None
    if hasattr(frame, "iloc"):  # The other columns need not even be convertible.
        frame = frame.loc[:, frame.columns.map(str).isin([column.name for column in coding])]
    partitions, select = MemoryPartitions(sheet_of_frame(frame)), partial(select_coded, coding=coding)
    [sheet] = scan_schema(partitions, ReadOptions(), select, predicting=True).typed_partitions()
    return cells_of(code(sheet, coding, len(sheet.lines)), coding)


def _are_numbers(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype == pl.Boolean


class FrameSource(Source):
    """`y` is the name of a column, or a column of the same kind as the frame."""

    @abstractmethod
    def partitions(self, y: Any) -> Partitions:
        """The frame's sheets, with `y` as the column LABEL unless it is a name or None."""

    def _options(self, y: Any, drop_missing: bool = False) -> ReadOptions:
        label = y if y is None or isinstance(y, str) else LABEL
        return ReadOptions(label=label, drop_missing=drop_missing, keep_totals=True, many_classes=True)

    def table(self, y: Any) -> Table:
        """Unlike a file's, a frame's labels keep their type."""
        if y is None:
            raise InputError(_NO_LABELS)
        partitions, options = self.partitions(y), self._options(y)

        def select(header: Header) -> Selection:
            selection = select_columns(header, options)
            label = str(selection.label)
            numbers = _are_numbers(header.types[label])
            return replace(selection, wanted={} if numbers else {label: Format("category")}, listed=(label,))

        schema = scan_schema(partitions, options, select)
        label = str(schema.selection.label)
        values = pl.Series(list(schema.found.levels[label]), strict=False)
        own_type = schema.header.types[label]
        classes, places = encode((values.cast(own_type) if _are_numbers(own_type) else values).to_numpy())
        return partitioned_table(schema, classes, dict(zip(values, places.tolist(), strict=True)), label_name(y))

    def design(self, y: Any, formula: str | None, family: str, weights: Any, drop: bool, intercept: bool) -> Design:
        if not isinstance(weights, str | None) or (y is None) == (formula is None):
            raise InputError("For a frame in partitions, give y or a formula, and give weights by their column's name.")
        design = read_regression(self.partitions(y), self._options(y, drop), formula, family, weights, intercept).design
        if formula is None:
            design.table.label = name = label_name(y) or "y"
            design = replace(design, response_name=name)
        return design

    def map_labelled[Result](self, function: Callable[[pl.DataFrame, np.ndarray], Result], y: Any) -> list[Result]:
        """One result for each partition that has rows, from its other columns and its labels."""
        if y is None:
            raise InputError(_NO_LABELS)
        label = self._options(y).label

        def visit(sheet: Sheet) -> list[Result]:
            if label is None or label not in sheet.frame:
                raise InputError(f"There is no column {shown(label)}. The columns are {listed(sheet.frame.columns)}.")
            labels = sheet.frame[label]
            if labels.has_nulls():
                raise InputError(f"Some labels are missing, in column {shown(label)}. Drop those rows.")
            labels = labels if _are_numbers(labels.dtype) else labels.cast(pl.String)
            return [function(sheet.frame.drop(label), labels.to_numpy())] if len(labels) else []

        if not (results := [result for own in self.partitions(y).gather(visit) for result in own]):
            raise InputError("X has no rows.")
        return results


class LazyPartitions(Partitions):
    def __init__(self, lazy: pl.LazyFrame) -> None:
        self._lazy = lazy

    def __iter__(self) -> Iterator[Sheet]:
        first = 0
        try:
            for frame in self._lazy.collect_batches(chunk_size=rows_in_partition(len(self._lazy.collect_schema()))):
                yield sheet_of_frame(frame, first=first)
                first += len(frame)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"The frame cannot be read, or its source changed between two scans: {error}") from None


class LazySource(FrameSource):
    def __init__(self, lazy: pl.LazyFrame) -> None:
        self._lazy = lazy

    def partitions(self, y: Any) -> Partitions:
        if y is None or isinstance(y, str):
            return LazyPartitions(self._lazy)
        labels = y if isinstance(y, pl.LazyFrame) else pl.LazyFrame({LABEL: y})
        if (width := len(labels.collect_schema())) != 1:
            raise InputError(f"y must be one column, not {width}.")
        n_rows, n_labels = (frame.select(pl.len()).collect().item() for frame in (self._lazy, labels))
        if n_rows != n_labels:
            raise InputError(f"X has {n_rows:,} rows but y has {n_labels:,}.")
        return LazyPartitions(pl.concat([self._lazy, labels.select(pl.first().alias(LABEL))], how="horizontal"))

    def map_rows(self, function: Callable[[Any], np.ndarray], like: np.ndarray) -> np.ndarray:
        frames = (sheet.frame for sheet in self.partitions(None) if len(sheet.lines))
        return np.concatenate([like, *map(function, frames)])
