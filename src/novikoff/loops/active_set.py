"""Lawson and Hanson's active set: the non-negative combination of rows that comes nearest to a target.

This is the fully corrective perceptron. The residual plays the part of the weights, a row with a positive
product against it is a mistake, and after adding a mistake all kept rows are re-weighted at once.
The kept rows are held as Q and R, which are updated and never recomputed.
"""

from typing import NamedTuple

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import EPSILON, estimate_dot, padded_dot
from novikoff.loops.rows import add_row
from novikoff.loops.simd import WIDTH, fused, load, load_first, spread, store, total
from novikoff.loops.storage import Rows

OPTIMAL, GOOD_ENOUGH, FULL, PAUSED = range(4)


class Factors(NamedTuple):
    """The first `size[0]` entries of each array describe the kept rows."""

    size: np.ndarray
    kept: np.ndarray
    duals: np.ndarray
    trial: np.ndarray  # The least-squares weights, which may be negative.
    Q: np.ndarray  # One orthonormal vector per row.
    R: np.ndarray  # Upper triangular, with a spare vector of zeros after each row.
    projection: np.ndarray  # Q times the target.
    residual: np.ndarray


@inlined
def _add(source: np.ndarray, factor: float, into: np.ndarray) -> None:
    for j in range(0, len(source), WIDTH):
        store(into, j, fused(spread(factor), load(source, j), load(into, j)))


@inlined
def _take_out_three(
    first: np.ndarray, second: np.ndarray, third: np.ndarray, q: np.ndarray
) -> tuple[float, float, float]:
    """Subtract q's parts along three orthonormal vectors, which share each load of it."""
    sa = sb = sc = spread(0.0)
    for j in range(0, len(q), WIDTH):
        part = load(q, j)
        sa, sb, sc = fused(load(first, j), part, sa), fused(load(second, j), part, sb), fused(load(third, j), part, sc)
    a, b, c = total(sa), total(sb), total(sc)
    for j in range(0, len(q), WIDTH):
        part = fused(spread(-a), load(first, j), load(q, j))
        store(q, j, fused(spread(-c), load(third, j), fused(spread(-b), load(second, j), part)))
    return a, b, c


@inlined
def _take_out(f: Factors, q: np.ndarray, R: np.ndarray | None) -> None:
    """Subtract q's parts along Q, and add them to the next column of R if that is given."""
    k = f.size[0]
    for j in range(0, k - 2, 3):
        a, b, c = _take_out_three(f.Q[j], f.Q[j + 1], f.Q[j + 2], q)
        if R is not None:
            R[j, k], R[j + 1, k], R[j + 2, k] = R[j, k] + a, R[j + 1, k] + b, R[j + 2, k] + c
    for j in range(k - k % 3, k):
        along = padded_dot(f.Q[j], q)
        _add(f.Q[j], -along, q)
        if R is not None:
            R[j, k] += along


@inlined
def _rotate(upper: np.ndarray, lower: np.ndarray, start: int, stop: int, cos: float, sin: float) -> None:
    for j in range(start & -WIDTH, stop, WIDTH):
        a, b = load(upper, j), load(lower, j)
        store(upper, j, fused(spread(cos), a, spread(sin) * b))
        store(lower, j, fused(spread(cos), b, spread(-sin) * a))


@inlined
def _append(A: Rows, row: int, f: Factors) -> bool:
    """Keep one more row, unless it is numerically a combination of the kept ones."""
    k = f.size[0]
    q, residual = f.Q[k], f.residual
    for j in range(len(q)):
        q[j] = 0.0
    add_row(A, row, 1.0, q)
    for j in range(k):
        f.R[j, k] = 0.0
    length = original = np.sqrt(padded_dot(q, q))
    for _ in range(3):  # Gram-Schmidt, repeated while cancellation spoils it.
        before = length
        _take_out(f, q, f.R)
        length = np.sqrt(padded_dot(q, q))
        if length > 0.01 * before:
            break
    if not length > 16 * EPSILON * original:
        return False
    for j in range(len(q)):
        q[j] *= 1.0 / length
    along = padded_dot(q, residual)
    if not along > 0.0:
        return False
    _add(q, -along, residual)
    f.R[k, k], f.projection[k], f.kept[k], f.duals[k], f.size[0] = length, along, row, 0.0, k + 1
    return True


@inlined
def _remove(place: int, f: Factors) -> None:
    k = f.size[0] - 1
    for i in range(k + 1):
        line = f.R[i]
        for j in range(max(place, i - 1), k, WIDTH):
            store(line, j, load(line, j + 1))
    for i in range(place, k):
        f.kept[i], f.duals[i] = f.kept[i + 1], f.duals[i + 1]
        length = np.sqrt(f.R[i, i] ** 2 + f.R[i + 1, i] ** 2)
        cos, sin = f.R[i, i] / length, f.R[i + 1, i] / length
        _rotate(f.R[i], f.R[i + 1], i, k, cos, sin)
        f.R[i + 1, i] = 0.0
        _rotate(f.Q[i], f.Q[i + 1], 0, f.Q.shape[1], cos, sin)
        a, b = f.projection[i], f.projection[i + 1]
        f.projection[i], f.projection[i + 1] = cos * a + sin * b, cos * b - sin * a
    _add(f.Q[k], f.projection[k], f.residual)
    f.size[0] = k


@inlined
def _reweigh(f: Factors) -> int:
    """Move towards the least-squares weights, dropping each row whose weight reaches zero. Count the solves."""
    solves = 0
    while True:
        k, solves = f.size[0], solves + 1
        share, blocking = 1.0, -1
        for i in range(k - 1, -1, -1):
            line, sums = f.R[i], spread(0.0)
            for j in range(i + 2, k, WIDTH):
                sums = fused(load(line, j), load_first(f.trial, j, k - j), sums)
            nearest = line[i + 1] * f.trial[i + 1] if i + 1 < k else 0.0
            f.trial[i] = trial = (f.projection[i] - total(sums) - nearest) / line[i]
            if trial <= 0.0 and f.duals[i] <= share * (f.duals[i] - trial):
                share, blocking = f.duals[i] / (f.duals[i] - trial) if f.duals[i] > 0.0 else 0.0, i
        for i in range(k):
            f.duals[i] = max(f.duals[i] + share * (f.trial[i] - f.duals[i]), 0.0)
        if blocking < 0:
            return solves
        _remove(blocking, f)


@inlined
def _shortlist(A: Rows, n_rows: int, f: Factors, floor: float, rows: np.ndarray, gains: np.ndarray) -> int:
    """Put the worst mistakes in `rows`, worst first. Return how many there are."""
    count, room = 0, len(rows)
    for row in range(n_rows):
        gain = estimate_dot(A, row, f.residual)
        if gain > floor:
            count = min(count + 1, room)
            place = count - 1
            while place > 0 and gains[place - 1] < gain:
                rows[place], gains[place] = rows[place - 1], gains[place - 1]
                place -= 1
            rows[place], gains[place] = row, gain
            if count == room:
                floor = gains[room - 1]
    return count


@compiled
def correct(
    A: Rows, n_rows: int, f: Factors, enough: float, slack: float, max_steps: int, rows: np.ndarray, gains: np.ndarray
) -> tuple[int, int]:
    """Add mistakes among rows no longer than 1 until none gains `enough` times the squared residual.

    A row that gains under `slack` times the residual's length is no mistake. `rows` and `gains` are scratch space
    for a shortlist. Returns why it stopped and the steps it took.
    """
    steps = 0
    while steps < max_steps:
        _take_out(f, f.residual, None)  # The residual may be tiny, so rounding left along Q would swamp it.
        squared = padded_dot(f.residual, f.residual)
        if squared < 1e-27:
            return OPTIMAL, steps
        count = _shortlist(A, n_rows, f, max(16 * EPSILON, slack) * np.sqrt(squared), rows, gains)
        if count == 0:
            return OPTIMAL, steps
        if gains[0] < enough * squared:
            return GOOD_ENOUGH, steps
        added, floor = 0, 0.0
        while count > 0:
            squared = padded_dot(f.residual, f.residual)
            best, most = -1, max(floor, slack * np.sqrt(squared))
            for place in range(count):
                gain = estimate_dot(A, rows[place], f.residual)
                if gain > most:
                    best, most = place, gain
            if best < 0 or squared < 1e-27:
                break
            if f.size[0] == len(f.kept):
                return FULL, steps
            row, count = rows[best], count - 1
            rows[best] = rows[count]
            if _append(A, row, f):
                steps += _reweigh(f)
                added, floor = added + 1, 0.2 * gains[0]
        if added == 0:
            return OPTIMAL, steps
    return PAUSED, steps
