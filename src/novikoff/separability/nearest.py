"""Drive the floating-point loops that find the combination of rows nearest to a target."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novikoff.loops import active_set
from novikoff.loops.storage import padded_zeros
from novikoff.loops.working_set import hildreth_pass
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Vectors

_WORK_PER_CALL = 2e8  # Return to Python this often, for Ctrl-C and progress.
_MOST_FACTOR_CELLS = 2**28


class Nearest(NamedTuple):
    kept: np.ndarray
    duals: np.ndarray
    residual: np.ndarray


def nearest_combination(
    vectors: Vectors, target: np.ndarray, enough: float, budget: Budget, slack: float = 0.0
) -> Nearest:
    """The non-negative combination nearest to a target of length 1. `active_set.correct` explains the rest."""
    n_rows, width = len(vectors.lengths), vectors.width
    most = min(n_rows, width) + 1
    factors = _factors(min(most, max(64, 2**20 // width)), width)
    factors.residual[:width] = target
    listed = min(max(math.isqrt(vectors.n_stored) // 12, 8), 128)
    rows, gains = np.empty(listed, np.int64), np.empty(listed)
    total_steps = 0
    while True:
        step_cost = len(factors.kept) * width + 8 * vectors.n_stored / listed + 500
        max_steps = int(_WORK_PER_CALL / step_cost) + 1
        status, steps = active_set.correct(vectors.rows, n_rows, factors, enough, slack, max_steps, rows, gains)
        budget.spend(steps * step_cost)
        total_steps += steps
        if status == active_set.FULL and len(factors.kept) < most:
            factors = _grown(factors, min(most, 2 * len(factors.kept)), width)
        elif status != active_set.PAUSED or total_steps > 100 * most + 1000:  # Rounding can make it cycle.
            size = factors.size[0]
            return Nearest(factors.kept[:size], factors.duals[:size], factors.residual[:width])


def _factors(capacity: int, width: int) -> active_set.Factors:
    if capacity * width > _MOST_FACTOR_CELLS:
        raise BudgetSpent
    duals, trial, projection = np.zeros((3, capacity))
    kept, size = np.zeros(capacity, np.int64), np.zeros(1, np.int64)
    Q, R = padded_zeros(capacity, width), padded_zeros(capacity, capacity + 17)
    return active_set.Factors(size, kept, duals, trial, Q, R, projection, padded_zeros(width))


def _grown(old: active_set.Factors, capacity: int, width: int) -> active_set.Factors:
    new = _factors(capacity, width)
    for source, into in zip(old, new, strict=True):
        into[tuple(map(slice, source.shape))] = source
    return new


def hildreth_passes(
    vectors: Vectors, budget: Budget, cap: float = np.inf
) -> Iterator[tuple[np.ndarray, np.ndarray, float, float]]:
    """Hildreth's passes, which need no factors. Yields the combination, the plane, its worst shortfall and the work."""
    n_rows, random = len(vectors.lengths), np.random.default_rng(0)
    duals, w, work = np.zeros(n_rows), padded_zeros(vectors.width)[: vectors.width], 0.0
    while True:
        shortfall = hildreth_pass(vectors.rows, random.permutation(n_rows), vectors.levels, cap, duals, w)
        yield duals, w, shortfall, work
        busy = np.flatnonzero(duals)  # The other rows are seldom mistakes, so they are visited less often.
        for _ in range(4):
            hildreth_pass(vectors.rows, random.permutation(busy), vectors.levels, cap, duals, w)
        cost = 8 * vectors.n_stored * (1 + 4 * len(busy) / n_rows)
        budget.spend(cost)
        work += cost
