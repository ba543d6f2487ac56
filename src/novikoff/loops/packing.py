"""Pixels, counts and dummies often come as 64-bit numbers. As bytes, a pass reads an eighth of the memory."""

import numpy as np

from novikoff.loops.compiler import compiled
from novikoff.loops.storage import CACHED_BYTES, read_only
from novikoff.loops.threads import shared

_RUN = 4096


@compiled
def _pack(cells: np.ndarray, packed: np.ndarray) -> bool:
    for start in range(0, len(cells), _RUN):
        run, into, exact = cells[start : start + _RUN], packed[start : start + _RUN], True
        for place in range(len(run)):
            value = run[place]
            whole = np.int32(value if (value >= 0) & (value <= 255) else run.dtype.type(0))
            into[place], exact = whole, exact & (whole == value)
        if not exact:
            return False
    return True


def as_bytes_if_exact(X: np.ndarray) -> np.ndarray:
    """The same values either way. Most other tables give themselves away in their first cells."""
    if X.itemsize < 4 or X.nbytes < CACHED_BYTES:
        return X
    cells, packed = read_only(X.reshape(-1)), np.empty(X.size, np.uint8)
    if not _pack(cells[:_RUN], packed[:_RUN]):
        return X
    exact = shared(lambda first, stop: _pack(cells[first:stop], packed[first:stop]), X.size, X.size)
    return packed.reshape(X.shape) if all(exact) else X
