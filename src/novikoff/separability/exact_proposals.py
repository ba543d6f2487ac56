"""Solve for a few rows in exact arithmetic."""

import math
from fractions import Fraction

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question
from novikoff.data.plane import Plane
from novikoff.separability.budget import Budget
from novikoff.separability.exact_nearest import nearest_combination_exactly
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator, Witness


def whole_vectors(
    working: Constraints, question: Question, goal: Goal, budget: Budget
) -> tuple[np.ndarray, np.ndarray, list[int], np.ndarray, np.ndarray]:
    """The z as Python integers, in which a cell appears as (x * denominator - centre) * stretch."""
    cells, columns = question.cells(working)
    budget.spend(1e3 * cells.size * question.n_vectors, "Exact arithmetic")
    whole, denominators = exact.integers(cells)
    whole = whole.astype(object)
    centre = whole[0] * (question.fit_intercept and goal is not Goal.THEOREM_MARGIN)
    centre[-1:] = 0
    whole = whole - centre
    if goal is Goal.ANY_PLANE:
        bits = [int(size).bit_length() for size in np.abs(whole).max(axis=0)]
        stretch = np.array([1 << max(bits) - own for own in bits], dtype=object)
    else:
        stretch = math.lcm(*denominators) // np.array(denominators, dtype=object)
    if goal is Goal.GEOMETRIC_MARGIN and question.fit_intercept:
        stretch[-1] = max(1, np.abs(whole * stretch)[:, :-1].max(initial=0)) << 40
    return question.vectors(working, whole * stretch), columns, denominators, centre, stretch


def propose_exactly(
    working: Constraints, question: Question, goal: Goal, start: list[int], budget: Budget
) -> Witness | Separator:
    z, columns, denominators, centre, stretch = whole_vectors(working, question, goal, budget)
    free_bias = goal is Goal.GEOMETRIC_MARGIN and question.fit_intercept
    level = np.full((len(z), 1), max(1, np.abs(z).max(initial=0)), dtype=object)
    target = np.array([0] * z.shape[1] + [1], dtype=object)
    found, residual = nearest_combination_exactly(np.hstack([z, level]), target, start, budget)
    kept = sorted(found)
    support, duals = working.take(kept), np.array([found[row] for row in kept], dtype=object)
    if not residual.any():
        return Witness(support, (duals / duals.sum()).astype(np.float64))
    slopes = -residual[:-1].reshape(question.n_vectors, -1) * stretch
    weights = np.zeros((question.n_vectors, working.X.shape[1] + 1), dtype=object)
    weights[:, columns] = slopes * np.array(denominators, dtype=object)
    weights[:, -1] -= slopes @ centre
    plane = Plane(exact.lowest_terms(weights), question)
    if goal is Goal.ANY_PLANE:
        return Separator(plane, support)
    if free_bias:
        duals = duals / np.array([duals[support.own == side].sum() for side in support.own], dtype=object)
    point = exact.over_one_denominator(duals)[0]
    ceiling = Fraction(((point @ z[kept]) ** 2).sum(), (point.sum() * math.lcm(*denominators)) ** 2)
    counted = plane.weights if goal is Goal.THEOREM_MARGIN else plane.weights[:, :-1]
    norm = Fraction((counted**2).sum(), plane.unit**2)
    return Separator(plane, support, exact.root_bounds(ceiling)[1], exact.root_bounds(norm)[1])
