"""The rule for more than two classes."""

import numpy as np

from novikoff.loops.class_estimates import dots_error, estimate_dots, ranked, refresh_copy
from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.penalty import after_add, after_update, before_score, before_update
from novikoff.loops.prefetching import upcoming
from novikoff.loops.rows import add_row, reference_dot
from novikoff.loops.rule import Chunk, Rule, add_loss, log_update, step_size
from novikoff.loops.signs import NOT_FINITE, UNSURE, WRONG, filtered_sign, reference_sign


@inlined
def _best_rival(dots: np.ndarray, scale: float, bias: np.ndarray, own: int) -> tuple[int, float]:
    """The first of the best rivals, and the score of the next best."""
    rival, best, second = -1, -np.inf, -np.inf
    for k in range(len(bias)):
        score = dots[k] * scale + bias[k] if k != own else -np.inf
        rival, best, second = ranked(rival, best, second, k, score)
    return rival, second


@inlined
def _add_joint_loss(losses: np.ndarray | None, loss: float) -> None:
    if losses is not None:
        losses[0] += loss


@compiled
def sweep_classes(
    chunk: Chunk, rule: Rule, W: np.ndarray, bias: np.ndarray, log: np.ndarray, copy: np.ndarray, dots: np.ndarray
) -> tuple[int, int]:
    """Like `rule.sweep`, for one weight vector per class, all estimated from their `copy` in one reading of the row.

    The joint rule, which has one rate, raises the row's own class and lowers its best rival. Otherwise each class
    follows the two-way rule against the rest.
    """
    X, sides, order, row_weights, ahead = chunk
    rates, x0, margin, penalty, losses = rule
    count, n_classes, norm, joint = 0, len(bias), 0.0, len(rates) == 1
    for k in range(n_classes):
        norm = max(norm, refresh_copy(X, W[k], copy[k]))
    for visit in range(len(order)):
        i, first = order[visit], count
        own, scale = sides[i], before_score(penalty, X, i, W)
        error = dots_error(copy, estimate_dots(X, i, copy, dots, upcoming(X, sides, order, visit, ahead)), norm)
        if joint:
            rival, second = _best_rival(dots, scale, bias, own)
            mine, theirs = dots[own] * scale + bias[own], dots[rival] * scale + bias[rival]
            bound = 0.0 if error == 0.0 else 2.2 * error * scale + 2.0**-50 * (abs(mine) + abs(theirs))
            plain_mistake = losses is None and mine - theirs < margin - bound and theirs - second > bound
            if bound != 0.0 and not (mine - theirs > margin + bound or plain_mistake):
                for k in range(n_classes):
                    if k == own or not dots[k] * scale + bias[k] < theirs - bound:
                        dots[k] = reference_dot(X, i, W[k])
                rival = _best_rival(dots, scale, bias, own)[0]
                mine, theirs = dots[own] * scale + bias[own], dots[rival] * scale + bias[rival]
            lead = mine - theirs
            if not np.isfinite(lead):
                return first, visit
            if lead <= margin:
                _add_joint_loss(losses, margin - lead)
                step = step_size(rates[0], row_weights, i, 0)
                count = log_update(log, count, visit, own, step)
                count = log_update(log, count, visit, rival, -step)
        for k in range(0 if joint else n_classes):
            y = 1.0 if k == own else -1.0
            sign = filtered_sign(dots[k], error, scale, bias[k], y, margin)
            if sign == UNSURE:
                sign = reference_sign(X, i, W[k], dots[k], error, scale, bias[k], y, margin)
            if sign == NOT_FINITE:
                return first, visit
            if sign == WRONG:
                add_loss(losses, k, X, i, W[k], scale, bias[k], y, margin)
                count = log_update(log, count, visit, k, y * step_size(rates[k], row_weights, i, int(k != own)))
        scale = before_update(penalty, W)
        for place in range(first, count):
            vector, step = log[place]["vector"], log[place]["step"]
            add_row(X, i, step / scale, W[vector])
            after_add(penalty, X, i, step, W[vector], vector)
            bias[vector] += step * x0
            norm = max(norm, refresh_copy(X, W[vector], copy[vector]))
        after_update(penalty, X, i, W)
    return count, len(order)
