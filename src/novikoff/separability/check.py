"""Decide whether labelled rows are linearly separable."""

from typing import Any

from novikoff.proof.constraints import Question
from novikoff.proof.errors import InputError
from novikoff.proof.labels import find_class, plain
from novikoff.proof.table import Table, as_table
from novikoff.separability.budget import MAX_WORK, Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve
from novikoff.separability.verdict import Verdict, verdict_of
from novikoff.separability.wording import listed, shown


def check_separability(
    X: Any, y: Any = None, *, fit_intercept: bool = True, positive: Any = None, max_work: float = MAX_WORK
) -> Verdict:
    """Prove that a plane separates the classes, or that none does.

    `positive` sets one class against the rest. Without it, more than two classes are taken jointly.
    `max_work` limits the search, in multiplications.

    >>> check_separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).witness_rows
    array([0, 1, 2, 3])
    """
    return decide(problem_of(as_table(X, y), fit_intercept, positive), Budget(max_work))


def decide(problem: Problem, budget: Budget) -> Verdict:
    try:
        return verdict_of(problem, solve(problem, Goal.ANY_PLANE, budget))
    except BudgetSpent:
        return verdict_of(problem, None)


def require_two_classes(classes: Any) -> None:
    if len(classes) < 2:
        raise InputError(f"Every row has the label {shown(classes[0])}: one class, and two are needed.")


def class_position(label: Any, classes: Any) -> int:
    position = find_class(label, list(plain(classes)))
    if position is None:
        raise InputError(f"No row has the label {shown(label)}. The classes are {listed(classes)}.")
    return position


def problem_of(table: Table, fit_intercept: bool, positive: Any = None) -> Problem:
    require_two_classes(table.classes)
    sides = tuple(range(len(table.classes)))
    if positive is not None:
        chosen = class_position(positive, table.classes)
        sides = tuple(int(side == chosen) for side in sides)
    return Problem(table, Question(sides, bool(fit_intercept)))
