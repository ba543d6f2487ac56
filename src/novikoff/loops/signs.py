"""Whether a row is right or wrong, exactly as the textbook's sum would find, but mostly without that sum."""

import numpy as np

from novikoff.loops.compiler import inlined
from novikoff.loops.estimates import EPSILON, TINY
from novikoff.loops.rows import reference_dot
from novikoff.loops.storage import Rows

RIGHT, WRONG, UNSURE, NOT_FINITE = range(4)


@inlined
def filtered_sign(dot: float, error: float, scale: float, b: float, y: float, margin: float) -> int:
    """What an estimate of the dot product proves about the row.

    `error` has room for the rounding of dot * scale. A tenth more covers that of the bias and of the bound itself.
    """
    reached, bound = y * (dot * scale + b), 1.1 * error * scale + (4 * EPSILON * margin + TINY)
    if reached > margin:  # The branch that is hard to predict need not wait for the bound.
        return RIGHT if margin + bound < reached < np.inf else UNSURE
    return WRONG if -np.inf < reached < margin - bound else UNSURE


@inlined
def reference_sign(
    X: Rows, i: int, w: np.ndarray, dot: float, error: float, scale: float, b: float, y: float, margin: float
) -> int:
    """What the reference score says of the row. It is computed only if the estimate does not settle that."""
    sign = filtered_sign(dot, error, scale, b, y, margin)
    if sign != UNSURE:
        return sign
    reached = y * ((reference_dot(X, i, w) if error != 0.0 else dot) * scale + b)
    return NOT_FINITE if not np.isfinite(reached) else RIGHT if reached > margin else WRONG
