"""The hard-margin support vector machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from novikoff.data import exact
from novikoff.errors import InputError, NotSeparableError
from novikoff.results import Printable
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem
from novikoff.separability.solver import solve
from novikoff.separability.verdict import Verdict, frozen, user_weights, verdict_of
from novikoff.text import named_rows


@dataclass(frozen=True, repr=False, eq=False)
class MaxMargin(Printable):
    """The plane that is farthest from its nearest row.

    Attributes
    ----------
    coef, intercept
        The plane, scaled so that the support rows score +1 or -1.
    margin, margin_upper : float
        That distance, proved from below, and what no plane exceeds. It leaves the bias out of the norm, so it is not
        the theorem's γ.
    support_rows : array
        The rows on which the plane rests.
    verdict : Verdict
        The proof that this plane separates.
    """

    coef: np.ndarray
    intercept: float
    margin: float
    margin_upper: float
    support_rows: np.ndarray
    verdict: Verdict

    def summary(self, lines: Sequence[int] | None = None) -> str:
        widest = f"The widest plane keeps every row {self.margin:.7g} away (its geometric margin)."
        return "\n".join([f"{widest} It rests on {named_rows(self.support_rows, lines)}.", *self.verdict.cautions()])


def margin_of(problem: Problem, budget: Budget) -> MaxMargin:
    widest = widest_geometric(problem, budget)
    scale = widest.floor or float(widest.ceiling * widest.norm)
    with np.errstate(all="ignore"):
        coef, intercept = user_weights(widest.plane.rounded / scale)
    if not np.isfinite(coef).all():
        raise InputError("The margin is so small that weights which score 1 would overflow. Scale the columns up.")
    return MaxMargin(
        coef=coef,
        intercept=intercept,
        margin=exact.float_below(Fraction(widest.floor) / widest.norm),
        margin_upper=exact.float_above(widest.ceiling),
        support_rows=frozen(np.sort(widest.support.rows)),
        verdict=verdict_of(problem, widest),
    )


def widest_geometric(problem: Problem, budget: Budget) -> Separator:
    if problem.question.n_sides > 2:
        raise InputError(f"This needs two classes, not {problem.question.n_sides}. Choose one with positive=.")
    try:
        answer = solve(problem, Goal.GEOMETRIC_MARGIN, budget)
    except BudgetSpent:
        answer = None
    if not isinstance(answer, Separator):
        raise NotSeparableError(verdict_of(problem, answer))
    return answer
