"""The two-way rule behind a screen. It makes the very updates of `rule.sweep`, and reads few rows besides theirs.

A sure mistake is only queued, and its row asked for. The weights catch up when the screen has to be anchored again,
or leaves a visit in doubt.
"""

import numpy as np

from novikoff.loops.compiler import compiled
from novikoff.loops.estimates import bounded_dot
from novikoff.loops.lanes import prefetch
from novikoff.loops.prefetching import prefetch_row
from novikoff.loops.rows import add_row
from novikoff.loops.rule import BROKEN, RIGHT, judge, note_update, step_size
from novikoff.loops.screens import SKETCH_LAG, Screen, anchor, follow, next_suspect
from novikoff.loops.storage import NEAR_BYTES


@compiled
def screened_sweep(
    X: np.ndarray,
    sides: np.ndarray,
    order: np.ndarray,
    w: np.ndarray,
    bias: np.ndarray,
    rate: float,
    x0: float,
    row_weights: np.ndarray | None,
    ahead: int | None,
    notes: np.ndarray,
    screen: Screen,
) -> tuple[int, int, int]:
    """Returns the number of notes, of visits, and of visits that were in doubt."""
    visit = count = queued = doubts = 0
    b, lag, error, growth, scale = bias[0], screen.lag, 0, 0, 0.0
    while True:
        wrong = False
        if lag < screen.lag:
            visit, wrong = next_suspect(screen, order, visit, error, ahead)
        if not wrong:
            for place in range(count, queued):
                earlier = notes[np.uintp(place)].visit
                i = order[np.uintp(earlier)]
                step = (2.0 * sides[i] - 1.0) * step_size(rate, row_weights, i)
                add_row(X, i, step, w)
                b, count = b + step * x0, note_update(notes, count, earlier, 0, step)
            bias[0], queued = b, count
            if visit == len(order):
                return count, visit, doubts
            if lag >= screen.lag:
                (error, growth, scale), lag = anchor(screen, X, sides, w, b), 0
                continue
            i, doubts = order[visit], doubts + 1
            dot, bound = bounded_dot(X, i, w, None)
            found = judge(X, i, w, dot, bound, 1.0, b, 2.0 * sides[i] - 1.0, 0.0)
            if found == BROKEN:
                return count, visit, doubts
            if found == RIGHT:
                visit += 1
                continue
            lag += SKETCH_LAG  # A sketch may not hold this row, and so cannot follow it.
        i = order[np.uintp(visit)]
        error += growth + follow(screen, i, step_size(rate, row_weights, i) * scale)
        if X.nbytes > NEAR_BYTES:
            prefetch_row(X, i)
            prefetch(sides, i)
        notes[np.uintp(queued)].visit = visit
        visit, queued, lag = visit + 1, queued + 1, lag + 1
