"""Visit parts on workers. Only what a visit returns travels, and Dask redoes whatever a lost worker held."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import dask
import numpy as np
lazy from distributed import Client

from novikoff.data.table import T
from novikoff.errors import InputError
from novikoff.files.partitions import FileParts, Parts
from novikoff.progress import report

_FAN_IN = 8


class DaskParts(Parts):
    remote = True

    def __init__(self, delayed: list[Any], files: FileParts | None = None) -> None:
        self._delayed, self._files = delayed, files
        self.counts_anew = self.spells_objects = files is None

    def __iter__(self) -> Iterator[Any]:
        return (part.compute() for part in self._delayed)

    def first(self) -> Any:
        return self._files.first() if self._files else super().first()

    def gather(self, visit: Callable[[Any], T]) -> list[T]:
        report("Counting rows and classes")
        return list(dask.compute(*map(dask.delayed(visit, pure=False), self._delayed)))

    def reduce(self, visit: Callable[[Any, int], T], combine: Callable[[list[T]], T], starts: np.ndarray) -> T:
        report("Scanning on the workers")
        level = list(map(dask.delayed(visit, pure=False), self._delayed, starts.tolist(), strict=False))
        while len(level) > 1:
            level = [
                dask.delayed(combine, pure=False)(level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
            ]
        return level[0].compute()

    def require_unchanged(self) -> None:
        if self._files:
            self._files.require_unchanged()


def on_workers(files: Parts) -> Parts:
    """Every worker must see the files at the same paths. A table in memory stays here."""
    if not isinstance(files, FileParts):
        return files
    parts = DaskParts([dask.delayed(load, pure=False)() for load in files.loaders], files)
    if as_text := files.as_text:
        parts.as_text = lambda: on_workers(as_text())
    return parts


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield
