"""A 64-bit sum that ties a certificate to its table, whatever the storage, type or partitioning.

It catches a changed or mistaken file. It need not resist forgery: the proof is checked on the rows anyway.
"""

import numpy as np

from novikoff.data.matrices import floats
from novikoff.data.table import Block

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
LABEL_COLUMNS = 2**62  # Labels are summed as cells too, at positions that no cell reaches.


def _sum_of_cells(values: np.ndarray, positions: np.ndarray) -> int:
    bits = (values.astype(np.float64) + 0.0).view(np.uint64)  # A zero of either sign adds nothing.
    mixed = (bits ^ bits >> 32) * ((2 * positions.astype(np.uint64) + 1) * MULTIPLIER)
    return int((mixed ^ mixed >> 32).sum(dtype=np.uint64))


def fingerprint(block: Block) -> int:
    """The block's share. A table's fingerprint is the sum of its blocks' shares."""
    X = floats(block.X)
    rows = np.arange(block.start, block.start + X.shape[0])
    if isinstance(X, np.ndarray):
        cells = _sum_of_cells(X.ravel(), np.arange(X.size) + block.start * X.shape[1])
    else:
        cells = _sum_of_cells(X.data, np.repeat(rows * X.shape[1], np.diff(X.indptr)) + X.indices)
    return cells + _sum_of_cells(block.labels + 1, rows + LABEL_COLUMNS)


def as_text(total: int) -> str:
    return f"{total % 2**64:016x}"
