"""Novikoff's bound on the number of updates, from a margin that is proved."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from novikoff.data import exact
from novikoff.data.matrices import floats
from novikoff.data.table import LEFT_OUT, Block
from novikoff.loops import measures
from novikoff.results import Printable
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem, summarise
from novikoff.separability.solver import solve
from novikoff.separability.verdict import Verdict, frozen
from novikoff.text import large


@dataclass(frozen=True, repr=False, eq=False)
class MistakeBound(Printable):
    """The most updates that the rule can make, in any order of the rows.

    Rows that are not proved separable have a margin of 0, an infinite bound and no direction.

    Attributes
    ----------
    radius : float
        R, the length of the longest row with its x0.
    margin, margin_upper : float
        The theorem's γ, which counts the bias in the norm. The best γ is proved to lie between the two.
    bound : float
        (R / γ)².
    direction : array or None
        The unit vector w*, with the bias last if there is one.
    verdict : Verdict
        Whether the rows are separable.
    asked_margin : float
        If the rule demands a margin m, the bound is (R² + 2m) / γ².
    """

    radius: float
    margin: float
    margin_upper: float
    bound: float
    direction: np.ndarray | None
    verdict: Verdict
    asked_margin: float = 0.0

    @property
    def normalised_margin(self) -> float:
        """γ once every row is divided by R, so that the bound is 1 / γ²."""
        return self.margin / self.radius if self.margin else 0.0

    def headline(self) -> str:
        """The answer in one sentence."""
        if self.direction is None:
            return "The margin was not found within the work budget. Raise max_work (--max-work) to get it."
        formula = f"(R² + 2 × {self.asked_margin:g})/γ²" if self.asked_margin else "(R/γ)²"
        return (
            f"The theorem allows {formula} = {large(self.bound)} updates, with R = {self.radius:.7g}"
            f" and γ = {self.margin:.7g}."
        )

    def summary(self, lines: Sequence[int] | None = None) -> str:
        if not self.verdict.separable:
            return f"The theorem gives no bound.\n{self.verdict.summary(lines)}"
        if self.direction is None:
            return self.headline()
        return (
            f"{self.headline()}\nNormalised to R = 1, γ = {self.normalised_margin:.7g}."
            "\nNext: if that is too many, centre and scale the columns, which often widens γ."
        )


def bound_of(problem: Problem, verdict: Verdict, budget: Budget, asked: float = 0.0) -> MistakeBound:
    """`asked` is the margin that the rule demands, in units of its step. Each update may add twice that to w.w."""
    squared_radius = _squared_radius(problem)
    radius = exact.float_above(exact.root_bounds(squared_radius)[1])
    widest = widest_plane(problem, Goal.THEOREM_MARGIN, budget) if verdict.separable else None
    if widest is None:
        return MistakeBound(radius, 0.0, 0.0 if verdict.separable is False else radius, np.inf, None, verdict)
    margin = Fraction(widest.floor) / widest.norm
    direction = widest.plane.rounded / float(widest.norm)
    direction = direction if problem.question.fit_intercept else direction[:, :-1]
    return MistakeBound(
        radius=radius,
        margin=exact.float_below(margin),
        margin_upper=exact.float_above(widest.ceiling),
        bound=exact.float_above((squared_radius + 2 * Fraction(asked)) / margin**2) if margin else np.inf,
        direction=frozen(direction[0] if len(direction) == 1 else direction),
        verdict=verdict,
        asked_margin=asked,
    )


def widest_plane(problem: Problem, goal: Goal, budget: Budget) -> Separator | None:
    """The widest plane of rows that are known to be separable, or None if the budget runs out."""
    try:
        answer = solve(problem, goal, budget)
    except BudgetSpent:
        return None
    assert isinstance(answer, Separator)
    return answer


def _squared_radius(problem: Problem) -> Fraction:
    """Not less than R², the greatest squared length of a z."""
    question = problem.question
    scale = np.ldexp(1.0, min(-np.frexp(summarise(problem.table).largest)[1], 1000))

    def visit(block: Block) -> float:
        lengths = measures.squared_lengths(floats(block.X), scale)
        return float(lengths[question.sides_of(block.labels) != LEFT_OUT].max(initial=0.0))

    n_terms = problem.n_columns + 4
    longest = problem.scan(visit, lambda found: max(found)) * (1 + n_terms * exact.EPSILON) + n_terms * exact.TINY
    return (Fraction(longest) / Fraction(scale) ** 2 + question.fit_intercept) * min(2, question.n_vectors)
