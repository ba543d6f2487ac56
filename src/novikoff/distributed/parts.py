"""Visit parts on workers. Only what a visit returns travels, and Dask redoes whatever a lost worker held."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import dask
import numpy as np

from novikoff.files.partitions import Parts
from novikoff.files.pieces import FileParts
from novikoff.loops.progress import report
from novikoff.proof.errors import InputError
from novikoff.proof.table import T

_FAN_IN = 8


class DaskParts(Parts):
    remote = True

    def __init__(self, delayed: list[Any], size: Callable[[Any], int], files: FileParts | None = None) -> None:
        self._delayed, self._size, self._files = delayed, size, files

    def __iter__(self) -> Iterator[Any]:
        return (part.compute() for part in self._delayed)

    def first(self) -> Any:
        if self._files:
            return self._files.first()
        found = next(filter(self._size, self), None)
        if found is None:
            raise InputError("X has no rows.")
        return found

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


def on_workers(files: FileParts) -> DaskParts:
    """Every worker must see the files at the same paths."""
    return DaskParts([dask.delayed(load, pure=False)() for load in files.loaders], len, files)


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield
