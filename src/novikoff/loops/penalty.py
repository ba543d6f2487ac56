"""L2 and L1 penalties, in the arithmetic that scikit-learn uses. Each hook does nothing without a penalty.

L2 shrinks all weights at once through a common scale. L1 is the cumulative penalty of Tsuruoka, Tsujii and
Ananiadou (2009): each weight pays what it owes when a row that stores its column comes by.
"""

from typing import NamedTuple

import numpy as np
from numba import types

from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.norms import Norms, absorb_scale, count_visit, measure
from novikoff.loops.rows import cell, extent, is_dense
from novikoff.loops.simd import WIDTH, load, spread, store
from novikoff.loops.storage import Rows


class Penalty(NamedTuple):
    state: np.ndarray  # The scale of the weights, and the L1 penalty so far.
    decay: float
    l1: float
    paid: np.ndarray  # One row per weight vector.
    norms: Norms | None = None  # Only `tol` needs them. The default also opens pickles that have none.


@inlined
def _pay_vector(penalty: Penalty, X: Rows, i: int, w: np.ndarray, paid: np.ndarray) -> None:
    scale, owed, (start, stop) = penalty.state[0], penalty.state[1], extent(X, i)
    for position in range(start, stop if penalty.l1 else start):
        j = cell(X, i, start, position)[0]
        old = w[j]
        down, up = max(0.0, old - (owed + paid[j]) / scale), min(0.0, old + (owed - paid[j]) / scale)
        w[j] = down if old > 0.0 else up if old < 0.0 else old
        paid[j] += scale * (w[j] - old)


@chosen_by_type
def _pay(penalty: types.NamedTuple, X: types.Type, i: types.Type, W: types.Array) -> Loop:
    def several(penalty: Penalty, X: Rows, i: int, W: np.ndarray) -> None:
        for k in range(len(penalty.paid)):
            _pay_vector(penalty, X, i, W[k], penalty.paid[k])

    return several if W.ndim == 2 else lambda penalty, X, i, W: _pay_vector(penalty, X, i, W, penalty.paid[0])


@chosen_by_type
def _catch_up(penalty: types.NamedTuple, X: types.Type, i: types.Type, W: types.Array) -> Loop:
    """Dense rows keep every weight paid up. Sparse rows must do so before they are scored, to match."""
    return (lambda penalty, X, i, W: None) if is_dense(X) else lambda penalty, X, i, W: _pay(penalty, X, i, W)


@inlined
def before_score(penalty: Penalty | None, X: Rows, i: int, W: np.ndarray) -> float:
    if penalty is None:
        return 1.0
    _catch_up(penalty, X, i, W)
    count_visit(penalty.norms, penalty.state[0])
    return penalty.state[0]


@inlined
def before_update(penalty: Penalty | None, W: np.ndarray) -> float:
    if penalty is None:
        return 1.0
    penalty.state[0] *= penalty.decay
    if penalty.state[0] < 1e-9:
        for position in range(0, W.size, WIDTH):
            store(W, position, load(W, position) * spread(penalty.state[0]))
        absorb_scale(penalty.norms, penalty.state[0])
        penalty.state[0] = 1.0
    return penalty.state[0]


@inlined
def after_add(penalty: Penalty | None, X: Rows, i: int, step: float, w: np.ndarray, vector: int) -> None:
    if penalty is not None and step != 0.0:
        measure(penalty.norms, X, i, w, vector)


@inlined
def after_update(penalty: Penalty | None, X: Rows, i: int, W: np.ndarray) -> None:
    if penalty is not None:
        penalty.state[1] += penalty.l1
        _pay(penalty, X, i, W)
