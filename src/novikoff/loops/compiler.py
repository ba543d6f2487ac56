"""How every loop is compiled and cached. With NUMBA_DISABLE_JIT=1 they run as Python, for debugging."""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from novikoff.loops.cache import ForgivingCache

type Loop = Callable[..., Any]  # Numba converts between numeric types, so annotations do not bind its callers.

INTERPRETED = bool(numba.config.DISABLE_JIT)
# Loops allocate nothing, so reference counting is off: its atomics cost more than a short row does.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}
_INLINED = {**_OPTIONS, "forceinline": True}
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Loop) -> Loop:
    """Compile a loop that Python calls. It releases the GIL and is cached on disk where that is possible."""
    if INTERPRETED:
        return np.errstate(all="ignore")(function)  # Compiled code overflows without a warning.
    # Numba only notices edits to a function's own file, so the cache entry is named after all of them.
    function.__qualname__ += f"_{_SOURCES:08x}"
    loop = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile on every run.
        loop._cache = ForgivingCache(function)
    return loop


def inlined(function: Loop) -> Loop:
    """Compile a step that only other compiled code calls."""
    return register_jitable(**_INLINED)(function)


def chosen_by_type(choose: Callable[..., Loop]) -> Loop:
    """Make one compiled name out of a function that picks an implementation from Numba's argument types."""

    def name(*arguments: object) -> object:
        return choose(*map(numba.typeof, arguments))(*arguments)

    overload(name, jit_options=_INLINED, strict=False)(choose)
    return name


@contextlib.contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` whenever a loop has to be compiled because the cache does not hold it."""

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            notify()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
