"""Decide whether labelled rows are linearly separable."""

import numpy as np
from scipy import sparse

from novikoff.data.constraints import Question
from novikoff.data.labels import find_class, plain
from novikoff.data.matrices import dense, floats
from novikoff.data.table import Table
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
        found = solve(Problem(problem.table, question.pair(*pair)), Goal.ANY_PLANE, budget)
        if isinstance(found, Witness):
            rows = found.constraints
            return Witness(rows.between(pair[rows.own], pair[rows.rival]), found.weights)
    return None


def require_two_classes(classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise InputError(f"Every row has the label {shown(classes[0])}: one class, and two are needed.")


def problem_of(table: Table, fit_intercept: bool, positive: object = None) -> Problem:
    require_two_classes(table.classes)
    question = Question(tuple(range(len(table.classes))), bool(fit_intercept))
    if positive is None:
        return Problem(table, question)
    if (chosen := find_class(positive, plain(table.classes))) is None:
        raise InputError(f"No row has the label {shown(positive)}. The classes are {listed(table.classes)}.")
    return Problem(table, question.against_the_rest(chosen))
