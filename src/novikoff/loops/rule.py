"""The perceptron rule: visit the rows in some order, and add each one that the weights get wrong.

    for i in order:
        if y[i] * (x[i] . w + b) <= 0:
            w += y[i] * x[i]
            b += y[i]

Each score is first estimated, and computed the textbook way only if the estimate leaves the decision in
doubt, so the updates are those of the loop above, bit for bit. A sweep only notes where it updated:
counting, stopping and averaging are all worked out from those notes.
"""

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.rows import add_row, estimate_dot, prefetch_visit, reference_dot
from novikoff.loops.storage import Rows


@inlined
def in_doubt(low: float, high: float, margin: float) -> bool:
    """Whether a score known to lie between low and high (in either order) could be on both sides."""
    return not (np.isfinite(low + high) and (low > margin) == (high > margin))


@compiled
def sweep(
    X: Rows,
    labels: np.ndarray,
    order: np.ndarray,
    w: np.ndarray,
    bias: np.ndarray,
    rate: float,
    x0: float,
    ahead: int,
    updated: np.ndarray,
) -> tuple[int, int]:
    """Two classes, labelled 0 and 1. Writes the visits that updated.

    Returns how many did, and how many visits it made: it stops early at a score that is not finite.
    """
    count, b = 0, bias[0]
    for visit in range(len(order)):
        prefetch_visit(X, labels, order, visit, ahead)
        i = order[visit]
        y = 2.0 * labels[i] - 1.0
        dot, error = estimate_dot(X, i, w)
        if in_doubt(y * (dot - error + b), y * (dot + error + b), 0.0):
            dot = reference_dot(X, i, w)
            if not np.isfinite(dot + b):
                return count, visit
        if y * (dot + b) <= 0.0:
            add_row(X, i, y * rate, w)
            bias[0] = b = b + y * rate * x0
            updated[count] = visit
            count += 1
    return count, len(order)
