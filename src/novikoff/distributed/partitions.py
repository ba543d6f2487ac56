"""Visit partitions on workers. Only what a visit returns travels, and Dask redoes whatever a lost worker held."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import batched
from typing import Any

import dask
from dask.delayed import Delayed
lazy from distributed import Client

from novikoff.errors import InputError
from novikoff.files.partitions import FilePartitions, Partitions
from novikoff.files.sheet import Sheet
from novikoff.progress import report

_FAN_IN = 8


class DaskPartitions[Partition](Partitions[Partition]):
    remote = True

    def __init__(self, delayed: list[Delayed], files: FilePartitions | None = None) -> None:
        self._delayed, self._files = delayed, files
        self.counts_anew = self.spells_objects = files is None

    def __iter__(self) -> Iterator[Partition]:
        return (partition.compute() for partition in self._delayed)

    def first(self) -> Any:
        return self._files.first() if self._files else super().first()

    def gather[T](self, visit: Callable[[Partition], T]) -> list[T]:
        report("Counting rows and classes")
        return list(dask.compute(*map(dask.delayed(visit, pure=False), self._delayed)))

    def reduce[T](self, visit: Callable[[Partition, int], T], combine: Callable[[list[T]], T], starts: list[int]) -> T:
        report("Scanning on the workers")
        level = list(map(dask.delayed(visit, pure=False), self._delayed, starts, strict=False))
        while len(level) > 1:
            level = [dask.delayed(combine, pure=False)(list(own)) for own in batched(level, _FAN_IN, strict=False)]
        return level[0].compute()

    def require_unchanged(self) -> None:
        if self._files:
            self._files.require_unchanged()


def on_workers(files: Partitions) -> Partitions:
    """Every worker must see the files at the same paths. A table in memory stays here."""
    if not isinstance(files, FilePartitions):
        return files
    partitions = DaskPartitions[Sheet]([dask.delayed(load, pure=False)() for load in files.loaders], files)
    if as_text := files.as_text:
        partitions.as_text = lambda: on_workers(as_text())
    return partitions


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield
