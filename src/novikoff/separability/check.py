"""Decide whether labelled rows are linearly separable."""

import numpy as np
from scipy import sparse

from novikoff.data.constraints import Question
from novikoff.data.labels import find_class, plain
from novikoff.data.matrices import dense, floats
from novikoff.data.table import LEFT_OUT, Table
from novikoff.errors import InputError
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Witness
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve
from novikoff.separability.verdict import Verdict, verdict_of
from novikoff.text import listed, shown


def decide(problem: Problem, budget: Budget) -> Verdict:
    try:
        return verdict_of(problem, _overlapping_pair(problem, budget) or solve(problem, Goal.ANY_PLANE, budget))
    except BudgetSpent:
        return verdict_of(problem, None)


def _overlapping_pair(problem: Problem, budget: Budget) -> Witness | None:
    """Two classes that overlap settle a joint question far more cheaply. Try those with the nearest means."""
    question, n_sides = problem.question, problem.question.n_sides
    if n_sides == 2 or question.n_unknowns(problem.n_columns) < 200:
        return None
    sample = problem.sample(100 * n_sides)
    members = sparse.csr_array((np.ones(len(sample.own)), (sample.own, np.arange(len(sample.own)))))
    means = sparse.diags_array(1 / np.maximum(members.sum(axis=1), 1)) @ members @ floats(sample.X)
    means = means / (abs(means).max() or 1.0)
    products = dense(means @ means.T)
    firsts, seconds = np.triu_indices(len(products), 1)
    distances = products[firsts, firsts] + products[seconds, seconds] - 2 * products[firsts, seconds]
    for place in np.argsort(distances, kind="stable")[:n_sides]:
        pair = np.array([firsts[place], seconds[place]])
        sides = tuple({pair[0]: 0, pair[1]: 1}.get(side, LEFT_OUT) for side in question.sides)
        found = solve(Problem(problem.table, Question(sides, question.fit_intercept)), Goal.ANY_PLANE, budget)
        if isinstance(found, Witness):
            rows = found.constraints
            return Witness(rows.between(pair[rows.own], pair[rows.rival]), found.weights)
    return None


def require_two_classes(classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise InputError(f"Every row has the label {shown(classes[0])}: one class, and two are needed.")


def class_position(label: object, classes: np.ndarray) -> int:
    position = find_class(label, list(plain(classes)))
    if position is None:
        raise InputError(f"No row has the label {shown(label)}. The classes are {listed(classes)}.")
    return position


def problem_of(table: Table, fit_intercept: bool, positive: object = None) -> Problem:
    require_two_classes(table.classes)
    sides = tuple(range(len(table.classes)))
    if positive is not None:
        chosen = class_position(positive, table.classes)
        sides = tuple(int(side == chosen) for side in sides)
    return Problem(table, Question(sides, bool(fit_intercept)))
