"""Check every step of the convergence proof at every update, allowing for rounding by a bound."""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import EPSILON, TINY, estimate_dot, padded_dot
from novikoff.loops.rows import add_row
from novikoff.loops.storage import Rows

PROGRESS, GROWTH, SQUEEZE, ANGLE, BOUND = range(5)
COLUMNS = ("score", "w_dot_w_star", "w_dot_w", "cos_before", "cos_after")


class Ledger(NamedTuple):
    """Weights have one row per vector, with the bias in the last place of each. Nothing is normalised here."""

    w: np.ndarray
    star: np.ndarray
    saved: np.ndarray  # Brent's checkpoint, for finding a cycle.
    sums: np.ndarray  # w.w*, w.w, the rounding that each has gathered, and the checkpoint's w.w.
    marks: np.ndarray  # Updates; the checkpoint's update, row and visit; the cycle's updates and visits.
    failures: np.ndarray  # The first update at which each step failed, or 0.


@inlined
def _equal(w: np.ndarray, saved: np.ndarray, copy: bool) -> bool:
    same = True
    for k in range(w.shape[0]):
        for j in range(w.shape[1]):
            same &= w[k, j] == saved[k, j]
            saved[k, j] = w[k, j] if copy else saved[k, j]
    return same


@compiled
def check_updates(
    X: Rows,
    lengths: np.ndarray,
    updates: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    x0: float,
    gamma: float,
    radius: float,
    bound: float,
    ledger: Ledger,
    trace: np.ndarray,
) -> None:
    """Redo the logged updates on the ledger's own weights. A gamma of 0 skips the steps that need w*."""
    (visits, rows, vectors, steps), (w, star, saved, sums, marks, failures) = updates, ledger
    parts, rounding = min(2, len(w)), (w.size + 8) * EPSILON  # Bounds any product here, relative to its lengths.
    for update in range(len(trace)):
        i, before, after = rows[update * parts], 0.0, 0.0
        for place in range(update * parts, (update + 1) * parts):
            own, sign = w[vectors[place]], np.sign(steps[place])
            before += sign * (estimate_dot(X, i, own) + own[-1] * x0)
            add_row(X, i, steps[place], own)
            own[-1] += steps[place] * x0
            after += sign * (estimate_dot(X, i, own) + own[-1] * x0)
        along, square = padded_dot(w, star), padded_dot(w, w)
        old, new, length = np.sqrt(sums[1]), np.sqrt(square), np.sqrt(parts * (lengths[i] + x0))
        count = marks[0] = marks[0] + 1
        slip, square_slip = rounding * (old + new + radius) + TINY, 2 * rounding * (old + radius) ** 2 + TINY
        sums[2], sums[3] = sums[2] + slip, sums[3] + square_slip
        cos_before, cos_after = before / (old * length), after / (new * length)
        squeezed = count * gamma <= along + sums[2] and along <= new + slip and square <= count * radius**2 + sums[3]
        for step, holds in enumerate(
            (
                gamma == 0.0 or along - sums[0] >= gamma - slip,
                square - sums[1] <= radius**2 + square_slip,
                gamma == 0.0 or squeezed,
                not cos_after < cos_before - 4 * rounding,  # NaN, where w is zero, is the exception.
                count <= bound,
            )
        ):
            if not holds and failures[step] == 0:
                failures[step] = count
        sums[0], sums[1] = along, square
        line = trace[update]
        line[0], line[1], line[2], line[3], line[4] = before, along, square, cos_before, cos_after
        if marks[4] == 0 and i == marks[2] and square == sums[4] and _equal(w, saved, False):
            marks[4], marks[5] = count - marks[1], visits[update * parts] - marks[3]
        if count & (count - 1) == 0:
            _equal(w, saved, True)
            marks[1], marks[2], marks[3], sums[4] = count, i, visits[update * parts], square
