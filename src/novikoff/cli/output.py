"""What the commands print: text or JSON on standard output, progress on standard error."""

import contextlib
import dataclasses
import enum
import json
import math
import sys
import time
from collections.abc import Iterator, Mapping

lazy from rich.console import Console
lazy from rich.progress import Progress

lazy from novikoff.loops.compiler import on_compile
lazy from novikoff.progress import watching


class Status(enum.IntEnum):
    ANSWERED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # What a shell reports for any other program that `| head` cuts short.


def plain_data(value: object) -> object:
    """A result as JSON data, under its Python names. Infinity becomes null."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain_data(item) for key, item in value.items() if not str(key).startswith("_")}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def answer(as_json: bool, data: object, text: list[str]) -> None:
    _bar.close()
    print(json.dumps(plain_data(data)) if as_json else "\n".join(text))


def tell(message: str) -> None:
    """Standard error may be on a full disk too, and that must not change the exit status."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)


class _Bar:
    """A progress bar that appears on a terminal once the work has lasted a second."""

    def __init__(self) -> None:
        self.started, self.compiling = time.monotonic(), False
        self.progress: Progress | None = None

    def update(self, stage: str, done: float, total: float | None) -> None:
        if self.progress is None:
            if time.monotonic() - self.started < 1 or not sys.stderr.isatty():
                return
            self.progress, self.stage = Progress(console=Console(stderr=True), transient=True), ""
            self.progress.start()
        if stage != self.stage:
            for task in self.progress.task_ids:
                self.progress.remove_task(task)
            self.stage, self.task = stage, self.progress.add_task(stage, total=total)
        self.progress.update(self.task, completed=done)

    def note_compiling(self) -> None:
        if not self.compiling:
            self.compiling = True
            tell("Compiling for this machine. Later runs will skip this.")

    def close(self) -> None:
        if self.progress is not None:
            self.progress.stop()
        self.started, self.progress = time.monotonic(), None


_bar = _Bar()


@contextlib.contextmanager
def showing_progress() -> Iterator[None]:
    with contextlib.closing(_bar), watching(_bar.update), on_compile(_bar.note_compiling):
        yield
