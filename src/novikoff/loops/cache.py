"""Numba's cache on disk, made so that its failures cost only a compilation."""

import contextlib

from numba import types
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult


class ForgivingCache(FunctionCache):
    def load_overload(self, sig: tuple[types.Type, ...], target_context: BaseContext) -> CompileResult | None:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            self._start_afresh()
            return None
        # Numba writes the index first, so after a failed save it can point at an old file for other types.
        return found if found and found.signature.args == sig else None

    def save_overload(self, sig: tuple[types.Type, ...], data: CompileResult) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)

    def _start_afresh(self) -> None:
        try:
            self.flush()
        except OSError:
            self.disable()  # Saving would read the damaged index again.
