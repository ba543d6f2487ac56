"""A screen in front of `rule.sweep`. It makes the very same updates, and reads few rows besides theirs.

A sure mistake is only queued, and its row asked for. The weights catch up when the screen has to be anchored again,
or leaves a visit to the rule itself.
"""

import numpy as np

from novikoff.loops.compiler import compiled
from novikoff.loops.prefetching import prefetch_row
from novikoff.loops.rows import add_row
from novikoff.loops.rule import Chunk, Rule, log_update, step_size, sweep
from novikoff.loops.screens import QUANTISED_LAG, Screen, anchor, follow, next_suspect
from novikoff.loops.simd import prefetch
from novikoff.loops.storage import NEAR_BYTES


@compiled
def screened_sweep(
    chunk: Chunk, rule: Rule, w: np.ndarray, bias: np.ndarray, log: np.ndarray, screen: Screen
) -> tuple[int, int, int]:
    """Returns what `sweep` does, and how many visits the screen could not settle."""
    X, sides, order, row_weights, ahead = chunk
    visit = count = queued = unsettled = 0
    rate, lag, error, growth, scale = rule.rates[0], screen.lag, 0, 0, 0.0
    while True:
        wrong = False
        if lag < screen.lag:
            visit, wrong = next_suspect(screen, order, visit, error, ahead)
        if not wrong:
            b = bias[0]
            for place in range(count, queued):
                earlier = log[np.uintp(place)].visit
                i = order[np.uintp(earlier)]
                step = (2.0 * sides[i] - 1.0) * step_size(rate, row_weights, i, 0)
                add_row(X, i, step, w)
                b, count = b + step * rule.x0, log_update(log, count, earlier, 0, step)
            bias[0], queued = b, count
            if visit == len(order):
                return count, visit, unsettled
            if lag >= screen.lag:
                (error, growth, scale), lag = anchor(screen, X, sides, w, b), 0
                continue
            one = Chunk(X, sides, order[visit : visit + 1], row_weights, None)
            updates, visits = sweep(one, rule, w, bias, log[count:])
            count, unsettled = count + updates, unsettled + 1
            if visits == 0:
                return count, visit, unsettled
            if updates == 0:
                visit += 1
                continue
            lag += QUANTISED_LAG  # The quantised rows may lack this one, and so cannot follow it.
        i = order[np.uintp(visit)]
        error += growth + follow(screen, i, step_size(rate, row_weights, i, 0) * scale)
        if X.nbytes > NEAR_BYTES:  # type: ignore[union-attr]
            prefetch_row(X, i)
            prefetch(sides, i)
        log[np.uintp(queued)].visit = visit
        visit, queued, lag = visit + 1, queued + 1, lag + 1
