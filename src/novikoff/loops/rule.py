"""The perceptron rule: visit the rows in some order, and add each one that the weights get wrong.

    for i in order:
        if y[i] * (x[i] . w + b) <= margin:
            w += y[i] * x[i]
            b += y[i]

Each score is first estimated, and computed the textbook way only if the estimate leaves the decision in
doubt, so the updates are those of the loop above, bit for bit. A sweep only notes its updates: counting,
stopping, averaging, voting and auditing are all worked out from those notes. An argument that may be None
costs nothing when it is, since Numba compiles that case separately.
"""

import numpy as np

from novikoff.loops.class_sketch import ClassSketch, is_sketched, redraw, sketched_dots
from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import EPSILON, TINY, bounded_dot
from novikoff.loops.penalty import Penalty, after_add, after_update, before_score, before_update
from novikoff.loops.prefetching import upcoming
from novikoff.loops.rows import add_row, reference_dot
from novikoff.loops.storage import Rows

NOTE = np.dtype([("visit", np.int32), ("vector", np.int32), ("step", np.float64)], align=True)
RIGHT, WRONG, UNSURE, BROKEN = range(4)


@inlined
def glance(dot: float, error: float, scale: float, b: float, y: float, margin: float) -> int:
    """What an estimate of the dot product proves about the row.

    `error` has room for the rounding of dot * scale. A tenth more covers that of the bias and of the doubt itself.
    """
    reached, doubt = y * (dot * scale + b), 1.1 * error * scale + (4 * EPSILON * margin + TINY)
    if reached > margin:  # The branch that is hard to predict need not wait for the doubt.
        return RIGHT if margin + doubt < reached < np.inf else UNSURE
    return WRONG if -np.inf < reached < margin - doubt else UNSURE


@inlined
def judge(
    X: Rows, i: int, w: np.ndarray, dot: float, error: float, scale: float, b: float, y: float, margin: float
) -> int:
    """What the reference score says of the row. One that is not finite is broken."""
    if error != 0.0:
        found = glance(dot, error, scale, b, y, margin)
        if found != UNSURE:
            return found
        dot = reference_dot(X, i, w)
    reached = y * (dot * scale + b)
    return BROKEN if not np.isfinite(reached) else RIGHT if reached > margin else WRONG


@compiled
def sweep(
    X: Rows,
    sides: np.ndarray,
    order: np.ndarray,
    w: np.ndarray,
    bias: np.ndarray,
    rates: np.ndarray,
    x0: float,
    margin: float,
    row_weights: np.ndarray | None,
    penalty: Penalty | None,
    losses: np.ndarray | None,
    ahead: int | None,
    notes: np.ndarray,
    sketch: ClassSketch | None,
) -> tuple[int, int, int]:
    """Two sides, numbered 0 and 1. Notes each update as (visit, vector, step).

    Returns the number of notes, of visits, and of those that a sketch left in doubt. It stops early at a score that
    is not finite.
    """
    count, doubts, b, rate = 0, 0, bias[0], rates[0]
    blur = 0.0 if sketch is None else redraw(X, w, sketch, 0)
    for visit in range(len(order)):
        i, soon = order[visit], upcoming(X, sides, order, visit, ahead)
        y, scale = 2.0 * sides[i] - 1.0, before_score(penalty, X, i, w)
        found = UNSURE
        if sketch is not None and is_sketched(X, i, sketch):
            found = glance(sketched_dots(i, sketch, (0,), soon)[0] * sketch.units[0], blur, scale, b, y, margin)
        if found == UNSURE:
            dot, error = bounded_dot(X, i, w, soon)
            found, doubts = judge(X, i, w, dot, error, scale, b, y, margin), doubts + 1
        if found == BROKEN:
            return count, visit, doubts
        if losses is not None and found == WRONG:
            losses[0] += margin - y * (reference_dot(X, i, w) * scale + b)
        scale = before_update(penalty, w)
        if found == WRONG:
            step = y * step_size(rate, row_weights, i)
            add_row(X, i, step / scale, w)
            after_add(penalty, X, i, step, w, 0)
            bias[0] = b = b + step * x0
            count = note_update(notes, count, visit, 0, step)
            if sketch is not None:
                blur = redraw(X, w, sketch, 0)
        after_update(penalty, X, i, w)
    return count, len(order), doubts


@inlined
def step_size(rate: float, row_weights: np.ndarray | None, i: int) -> float:
    return rate if row_weights is None else rate * row_weights[i, 0]


@inlined
def note_update(notes: np.ndarray, count: int, visit: int, vector: int, step: float) -> int:
    note = notes[count]
    note.visit, note.vector, note.step = visit, vector, step
    return count + (step != 0.0)
