"""Long work reports here between compiled calls, and whoever is watching gets told."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

Watcher = Callable[[str, float, float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(stage: str, done: float = 0.0, total: float | None = None) -> None:
    if watcher := _watcher.get():
        watcher(stage, done, total)


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
