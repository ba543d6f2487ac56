"""How far the weights may turn from an anchor while rows are being skipped."""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import inlined
from novikoff.loops.estimates import products


class Leash(NamedTuple):
    anchor: np.ndarray  # With `anchor_bias`, of length 1.
    anchor_bias: float
    least: float  # Of the squared cosine between the anchor and the weights.
    broken: np.ndarray


@inlined
def strays(leash: Leash, w: np.ndarray, bias: float) -> bool:
    along, square = products(w, leash.anchor)
    along, square = along + bias * leash.anchor_bias, square + bias * bias
    leash.broken[0] = not (1e-100 < along < 1e100 and along * along > leash.least * square)
    return leash.broken[0]
