"""Recognise the inputs that come in parts. Their libraries are only imported once one is met."""

from typing import Any

from novikoff.proof.table import ADAPTERS, Source


def _polars(X: Any) -> Source | None:
    if not hasattr(X, "collect_batches"):
        return None
    from novikoff.files.frames import LazySource

    return LazySource(X)


def _dask(X: Any) -> Source:
    from novikoff.distributed.collections import ArraySource, DaskFrameSource

    return ArraySource(X) if hasattr(X, "numblocks") else DaskFrameSource(X)


ADAPTERS.update(polars=_polars, dask=_dask)
