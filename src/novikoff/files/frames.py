"""Data that Python hands over in parts: Polars lazy frames, and the base for Dask's collections."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from novikoff.files.options import ReadOptions
from novikoff.files.partitions import Parts
from novikoff.files.pieces import LazyParts
from novikoff.files.streams import stream_dataset, stream_design
from novikoff.proof.errors import InputError
from novikoff.proof.table import Source, Table

LABEL = "(label)"


class FrameSource(Source):
    """`y` is the name of a column, or a column of the same kind as the frame."""

    def parts(self, y: Any) -> Parts:
        """The frame's sheets, with `y` as the column LABEL unless it is None."""
        raise NotImplementedError

    def _read(self, y: Any, **options: Any) -> tuple[Parts, ReadOptions]:
        named = y is None or isinstance(y, str)
        return self.parts(None if named else y), ReadOptions(
            label=y if named else LABEL, missing=[""], keep_totals=True, **options
        )

    def table(self, y: Any) -> Table:
        if y is None:
            raise InputError("y is missing: name the label's column, or give one value for each row.")
        return stream_dataset(*self._read(y), from_file=False).table

    def design(self, y: Any, formula: str | None, family: str, weights: Any, drop: bool, intercept: bool) -> Any:
        if not isinstance(weights, str | None) or (y is None and formula is None):
            raise InputError("For a frame in parts, give y or a formula, and give weights by their column's name.")
        return stream_design(*self._read(y, drop_missing=drop), formula, family, weights, intercept)[0]


class LazySource(FrameSource):
    def __init__(self, lazy: pl.LazyFrame) -> None:
        self._lazy = lazy

    def parts(self, y: Any) -> Parts:
        if y is None:
            return LazyParts(self._lazy)
        labels = y.select(pl.first().alias(LABEL)) if isinstance(y, pl.LazyFrame) else pl.LazyFrame({LABEL: y})
        n_rows, n_labels = (frame.select(pl.len()).collect().item() for frame in (self._lazy, labels))
        if n_rows != n_labels:
            raise InputError(f"X has {n_rows:,} rows but y has {n_labels:,}.")
        return LazyParts(pl.concat([self._lazy, labels], how="horizontal"))

    def map_rows(self, function: Callable[[Any], np.ndarray], like: np.ndarray) -> Any:
        return np.concatenate([like, *(function(sheet.frame) for sheet in LazyParts(self._lazy))])
