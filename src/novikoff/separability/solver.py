"""The one solver: solve for a working set of rows, scan all rows for the worst mistakes, add them, and repeat.

A witness found in the working set is a witness for the table. A plane stands once a scan proves it on every row.
The working set only grows, so the search ends.
"""

import math

import numpy as np

from novikoff.data.constraint_set import ConstraintSet
from novikoff.data.constraints import Constraints, Question
from novikoff.data.plane import Plane
from novikoff.separability.budget import Budget
from novikoff.separability.exact_proposals import propose_exactly
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import MOST_HINTED_UNKNOWNS, Separator, Stuck, Witness, propose

_ROUND_OVERHEAD = 2e6


def working_set_size(problem: ConstraintSet) -> int:
    """A plane that fits m random rows of n errs on about n d / m others, so sqrt(n d) balances the two."""
    n_unknowns = problem.question.n_unknowns(problem.n_columns)
    size = int(math.sqrt(problem.n_constraints * n_unknowns)) + 2 * n_unknowns + 64
    return 2 * problem.n_constraints if 3 * size > problem.n_constraints else size


def _hinted_size(problem: ConstraintSet) -> int:
    """Hints make later rounds cheap, so it pays to start small. A round reads its working set some forty times."""
    size, n_constraints = working_set_size(problem), problem.n_constraints
    n_unknowns = problem.question.n_unknowns(problem.n_columns)
    if n_unknowns > MOST_HINTED_UNKNOWNS or n_constraints * n_unknowns < 2**18 or n_constraints < 5 * n_unknowns:
        return size
    return min(size, n_constraints // 40 + n_unknowns // 2 + 64)


def solve(
    problem: ConstraintSet, goal: Goal, budget: Budget, working: Constraints | None = None
) -> Witness | Separator:
    question, size = problem.question, (_hinted_size if goal is Goal.ANY_PLANE else working_set_size)(problem)
    if question.n_sides > 2:  # Most rivals never matter, and each would hold a copy of its row.
        size = min(size, max(problem.n_constraints // (question.n_sides - 1), 2**20 // problem.n_columns))
    working = problem.sample(size) if working is None or len(working.ids) == 0 else working
    if len(working.ids) == 0:  # No row takes part.
        return Separator(Plane.zero(question, problem.n_columns), working)
    hint = None
    while True:
        budget.spend(_ROUND_OVERHEAD + 10 * problem.n_constraints)
        answer = propose(working, question, goal, budget, hint)
        if isinstance(answer, Stuck):
            answer = settle(working, answer, question, goal, budget)
        while isinstance(answer, Separator):
            worst = problem.worst(answer.plane, answer.level, size)
            if not worst.failed:
                return answer._replace(floor=max(worst.floor, answer.level))
            if worst.constraints.ids[worst.margins.argmin()] not in working.ids:
                working, hint = working.plus(worst.constraints), answer.plane
                break
            answer = settle(working, answer, question, goal, budget)
        if isinstance(answer, Witness):
            return answer


def settle(
    working: Constraints, answer: Separator | Stuck, question: Question, goal: Goal, budget: Budget
) -> Witness | Separator:
    """Carry on from a floating-point answer, in exact arithmetic, until one is proved for the whole working set."""
    few = answer.support if len(answer.support.ids) else working.take([0])
    while True:
        if isinstance(answer, Separator):
            mistakes = working.take(answer.plane.signs(working, answer.level) <= 0)
            if len(mistakes.ids) == 0:
                return answer
            order = np.argsort(answer.plane.enclose(mistakes)[0])
            few = few.plus(mistakes.take(order[: 8 + 2 * len(answer.support.ids)]))
        start = np.flatnonzero(np.isin(few.ids, answer.support.ids)).tolist()
        found = propose_exactly(few, question, goal, start, budget)
        if isinstance(found, Witness):
            return found
        answer = found
