"""The rule for more than two classes."""

import numpy as np

from novikoff.loops.class_estimates import estimate_classes, ranked, refresh_class
from novikoff.loops.class_sketch import ClassSketch
from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.penalty import Penalty, after_add, after_update, before_score, before_update
from novikoff.loops.prefetching import upcoming
from novikoff.loops.rows import add_row, reference_dot
from novikoff.loops.rule import BROKEN, UNSURE, WRONG, glance, judge, note_update, step_size
from novikoff.loops.storage import Rows


@inlined
def _best_rival(dots: np.ndarray, scale: float, bias: np.ndarray, own: int) -> tuple[int, float]:
    """The first of the best rivals, and the score of the next best."""
    rival, best, second = -1, -np.inf, -np.inf
    for k in range(len(bias)):
        score = dots[k] * scale + bias[k] if k != own else -np.inf
        rival, best, second = ranked(rival, best, second, k, score)
    return rival, second


@compiled
def sweep_classes(
    X: Rows,
    sides: np.ndarray,
    order: np.ndarray,
    W: np.ndarray,
    bias: np.ndarray,
    rates: np.ndarray,
    x0: float,
    margin: float,
    row_weights: np.ndarray | None,
    penalty: Penalty | None,
    losses: np.ndarray | None,
    ahead: int | None,
    notes: np.ndarray,
    copy: np.ndarray | ClassSketch,
    joint: bool,
    dots: np.ndarray,
) -> tuple[int, int, int]:
    """Like `rule.sweep`, for one weight vector per class, all scored in one reading of the row.

    The joint rule raises the row's own class and lowers its best rival. Otherwise each class follows the
    two-way rule against the rest, with the second column of `row_weights` for rows that are not its own.
    Also returns how many scores were in doubt.
    """
    count, doubts, n_classes, reach = 0, 0, len(bias), 0.0
    for k in range(n_classes):
        reach = max(reach, refresh_class(X, W, copy, k))
    for visit in range(len(order)):
        i, first = order[visit], count
        own, scale = sides[i], before_score(penalty, X, i, W)
        error = estimate_classes(X, i, copy, reach, dots, upcoming(X, sides, order, visit, ahead))
        if joint:
            rival, second = _best_rival(dots, scale, bias, own)
            mine, theirs = dots[own] * scale + bias[own], dots[rival] * scale + bias[rival]
            doubt = 0.0 if error == 0.0 else 2.2 * error * scale + 2.0**-50 * (abs(mine) + abs(theirs))
            plain_mistake = losses is None and mine - theirs < margin - doubt and theirs - second > doubt
            if doubt != 0.0 and not (mine - theirs > margin + doubt or plain_mistake):
                for k in range(n_classes):
                    if k == own or not dots[k] * scale + bias[k] < theirs - doubt:
                        dots[k], doubts = reference_dot(X, i, W[k]), doubts + 1
                rival = _best_rival(dots, scale, bias, own)[0]
                mine, theirs = dots[own] * scale + bias[own], dots[rival] * scale + bias[rival]
            total = mine - theirs
            if not np.isfinite(total):
                return first, visit, doubts
            if total <= margin:
                if losses is not None:
                    losses[0] += margin - total
                step = step_size(rates[0], row_weights, i)
                count = note_update(notes, count, visit, own, step)
                count = note_update(notes, count, visit, rival, -step)
        for k in range(0 if joint else n_classes):
            y = 1.0 if k == own else -1.0
            found = glance(dots[k], error, scale, bias[k], y, margin)
            if found == UNSURE:
                found, doubts = judge(X, i, W[k], dots[k], error, scale, bias[k], y, margin), doubts + 1
            if found == BROKEN:
                return first, visit, doubts
            if found == WRONG:
                if losses is not None:
                    losses[k] += margin - y * (reference_dot(X, i, W[k]) * scale + bias[k])
                weight = 1.0 if row_weights is None else row_weights[i, int(k != own)]
                count = note_update(notes, count, visit, k, y * rates[k] * weight)
        scale = before_update(penalty, W)
        for place in range(first, count):
            note = notes[place]
            add_row(X, i, note.step / scale, W[note.vector])
            after_add(penalty, X, i, note.step, W[note.vector], note.vector)
            bias[note.vector] += note.step * x0
            reach = max(reach, refresh_class(X, W, copy, note.vector))
        after_update(penalty, X, i, W)
    return count, len(order), doubts
