"""Turn whatever the user gave into a table. Polars and Dask are only imported once one of their types is met."""

from typing import Any

from novikoff.data.labels import as_column, encode, name_of, require_same_order
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.table import MemoryTable, Source, Table
lazy from novikoff.distributed.collections import ArraySource, DaskFrameSource
lazy from novikoff.files.frames import LazySource


def source_of(X: Any) -> Source | None:
    """For data that come in partitions."""
    match type(X).__module__.partition(".")[0]:
        case "polars" if hasattr(X, "collect_batches"):
            return LazySource(X)
        case "dask":
            return ArraySource(X) if hasattr(X, "numblocks") else DaskFrameSource(X)
    return None


def as_table(X: Any, y: Any = None) -> Table:
    if isinstance(X, Table):
        return X
    if source := source_of(X):
        return source.table(y)
    cells = FeatureMatrix(X)
    table = MemoryTable(cells, *encode(as_column(y, cells.shape[0])))
    require_same_order(y, X)
    table.label = name_of(y)
    return table
