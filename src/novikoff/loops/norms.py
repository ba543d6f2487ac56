"""The norms of the weights, summed over visits, for the penalty's share of what `tol` watches.

As in scikit-learn, a vector is measured when a row is added to it. Its norms then follow the common scale, but not
the L1 step. Only the row's stored columns are measured again, so sparse rows stay cheap.
"""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import inlined
from novikoff.loops.rows import cell, extent
from novikoff.loops.storage import Rows


class Norms(NamedTuple):
    """Each array has one row per weight vector."""

    measured: np.ndarray  # Each weight as it was last measured, without the common scale.
    current: np.ndarray  # The sum of their squares, and of their sizes.
    totals: np.ndarray  # The same two with the scale, summed over visits.


def norms_of(coef: np.ndarray) -> Norms:
    current = np.column_stack([np.vecdot(coef, coef), np.abs(coef).sum(axis=1)])
    return Norms(coef.copy(), current, np.zeros_like(current))


@inlined
def count_visit(norms: Norms | None, scale: float) -> None:
    if norms is not None:
        for k in range(len(norms.current)):
            norms.totals[k, 0] += norms.current[k, 0] * scale * scale
            norms.totals[k, 1] += norms.current[k, 1] * scale


@inlined
def measure(norms: Norms | None, X: Rows, i: int, w: np.ndarray, k: int) -> None:
    if norms is not None:
        squares, sizes, (start, stop) = 0.0, 0.0, extent(X, i)
        for position in range(start, stop):
            j = cell(X, i, start, position)[0]
            old, new = norms.measured[k, j], w[j]
            squares += new * new - old * old
            sizes += abs(new) - abs(old)
            norms.measured[k, j] = new
        norms.current[k, 0] += squares
        norms.current[k, 1] += sizes


@inlined
def absorb_scale(norms: Norms | None, scale: float) -> None:
    if norms is not None:
        for k in range(len(norms.current)):
            norms.current[k, 0] *= scale * scale
            norms.current[k, 1] *= scale
            for j in range(norms.measured.shape[1]):
                norms.measured[k, j] *= scale
