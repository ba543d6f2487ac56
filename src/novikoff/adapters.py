"""Recognise the inputs that come in parts. Their libraries are only imported once one is met."""

from typing import Any

from novikoff.proof.table import ADAPTERS, Source
lazy from novikoff.distributed.collections import ArraySource, DaskFrameSource
lazy from novikoff.files.frames import LazySource


def _polars(X: Any) -> Source | None:
    return LazySource(X) if hasattr(X, "collect_batches") else None


def _dask(X: Any) -> Source:
    return ArraySource(X) if hasattr(X, "numblocks") else DaskFrameSource(X)


ADAPTERS.update(polars=_polars, dask=_dask)
