"""Solve for the rows in hand, in floating point. A witness is proved here, a plane is not yet."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import sparse

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question
from novikoff.data.exact import EPSILON, TINY
from novikoff.data.matrices import floats
from novikoff.data.plane import Plane
from novikoff.proof.witness import witness_weights
from novikoff.separability.budget import Budget
from novikoff.separability.geometry import Geometry, Goal, Vectors
from novikoff.separability.nearest import hildreth_passes, nearest_combination

BRACKET = 2e-7  # The relative width to which a widest margin is proved.
LARGE_FACTOR = 2**22  # Past this many cells of Q, passes without factors are tried first.
MOST_HINTED_UNKNOWNS = 1024


class Witness(NamedTuple):
    constraints: Constraints
    weights: np.ndarray


class Separator(NamedTuple):
    plane: Plane
    support: Constraints
    ceiling: Fraction = Fraction(0)  # For a widest margin: no plane has a wider one.
    norm: Fraction = Fraction(0)  # For a widest margin: not less than the norm of the rounded weights.
    floor: float = 0.0  # Once proved: no margin of the rounded weights is lower.

    @property
    def level(self) -> float:
        """What every margin must exceed."""
        return exact.float_below(self.ceiling * self.norm) * (1 - BRACKET) if self.ceiling else 0.0


class Stuck(NamedTuple):
    """Floating point could not settle it. These constraints are the likely cause."""

    support: Constraints


def propose(
    working: Constraints, question: Question, goal: Goal, budget: Budget, hint: Plane | None = None
) -> Witness | Separator | Stuck:
    """`hint` is a plane that got most of the working set right."""
    geometry = Geometry(working, question, goal)
    small = (question.n_sides - 1) * len(geometry.columns) <= MOST_HINTED_UNKNOWNS
    if hint is not None and goal is Goal.ANY_PLANE and small and geometry.take_hint(hint):
        answer, _ = _by_active_set(geometry, geometry.vectors(), budget)
        if not isinstance(answer, Stuck):
            return answer
        geometry.drop_hint()
    vectors = geometry.vectors()
    large = min(len(working.ids), vectors.width) * vectors.width > LARGE_FACTOR
    if large and (found := _by_hildreth(geometry, vectors, budget)):
        return found
    answer, kept = _by_active_set(geometry, vectors, budget)
    if isinstance(answer, Stuck) and goal is Goal.ANY_PLANE:
        geometry.zoom(kept)
        answer, _ = _by_active_set(geometry, geometry.vectors(), budget)
    return answer


def _by_active_set(
    geometry: Geometry, vectors: Vectors, budget: Budget
) -> tuple[Witness | Separator | Stuck, np.ndarray]:
    target = np.zeros(vectors.width)
    target[-1] = 1.0
    enough = 0.2 if geometry.goal is Goal.ANY_PLANE else 0.0
    kept, duals, residual = nearest_combination(vectors, target, enough, budget)
    support = geometry.working.take(kept)
    if geometry.hinted and 1e-26 < residual @ residual < 1e-12:  # Such a margin may come from the hints' rounding.
        return Stuck(support), kept
    if residual @ residual > 1e-26:
        return _separator(geometry, -residual, support, duals / vectors.lengths[kept]), kept
    needed = np.sort(kept[duals > 1e-12])
    budget.spend(4 * len(needed) ** 3)
    return _proved_witness(geometry.working.take(needed), geometry.question) or Stuck(support), kept


def _proved_witness(constraints: Constraints, question: Question) -> Witness | None:
    found = witness_weights(constraints, question) if len(constraints.ids) else None
    return None if found is None else Witness(constraints.take(found[1]), found[0][found[1]])


def _by_hildreth(geometry: Geometry, vectors: Vectors, budget: Budget) -> Witness | Separator | Stuck | None:
    """Wide rows are mostly easy to separate. If these are not, a witness's rows gather the most weight."""
    working, goal, suspects = geometry.working, geometry.goal, 64
    if goal is Goal.GEOMETRIC_MARGIN:  # A long x0 would slow these passes down.
        geometry = Geometry(working, geometry.question, goal, free_bias=0.25)
        vectors = geometry.vectors()
    bias_column = (working.own - working.rival) * geometry.bias / vectors.lengths
    for duals, w, shortfall, work in hildreth_passes(vectors, budget):
        if shortfall < (0.5 if goal is Goal.ANY_PLANE else BRACKET / 20):
            busy = np.flatnonzero(duals)
            answer = _separator(geometry, w, working.take(busy), (duals / vectors.lengths)[busy])
            if isinstance(answer, Separator) and (answer.plane.signs(working, answer.level) > 0).all():
                return answer
            if shortfall < 1e-12:
                return Stuck(answer.support)
        if goal is Goal.GEOMETRIC_MARGIN:  # Instead, the method of multipliers frees the bias.
            w[-2] += duals @ bias_column
        if work > 2 * min(len(working.ids), vectors.width) ** 2 * vectors.width:
            break
        if goal is Goal.ANY_PLANE and work > 100 * suspects**3 + 100 * vectors.n_stored:
            few = Geometry(working.take(np.sort(np.argsort(-duals)[:suspects])), geometry.question, goal)
            found, _ = _by_active_set(few, few.vectors(), budget)
            if isinstance(found, Witness):
                return found
            suspects *= 2
    return None


def _separator(geometry: Geometry, w: np.ndarray, support: Constraints, duals: np.ndarray) -> Separator | Stuck:
    plane = Plane(geometry.weights(w), geometry.question)
    if geometry.goal is Goal.ANY_PLANE:
        return Separator(plane, support)
    ceiling = _ceiling(support, duals, geometry.question, geometry.goal)
    counted = plane.rounded if geometry.goal is Goal.THEOREM_MARGIN else plane.rounded[:, :-1]
    norm = _norm_above(counted)
    if not (0 < ceiling < math.inf and 0 < norm < math.inf and 1e-290 < ceiling * norm < math.inf):
        return Stuck(support)
    return Separator(plane, support, Fraction(ceiling), Fraction(norm))


def _norm_above(vector: np.ndarray) -> float:
    largest = float(np.abs(vector).max()) or 1.0
    return float(np.linalg.norm(vector / largest)) * largest * (1 + (vector.size + 6) * EPSILON) + TINY


def _ceiling(support: Constraints, duals: np.ndarray, question: Question, goal: Goal) -> float:
    """No margin exceeds the length of an average of the z. With a free bias, each class makes up half of it."""
    free_bias = goal is Goal.GEOMETRIC_MARGIN and question.fit_intercept
    totals = 2 * np.bincount(support.own, duals, 2)[support.own] if free_bias else duals.sum()
    if not (duals > 0).all() or (free_bias and len(np.unique(support.own)) < 2):
        return math.inf
    shares = question.vectors(support, (duals / totals)[:, None]).T
    X = floats(support.X).astype(np.float64)
    if question.fit_intercept and not free_bias:
        ones = np.ones((X.shape[0], 1))
        X = np.hstack([X, ones]) if isinstance(X, np.ndarray) else sparse.hstack([X, ones], format="csr")
    with np.errstate(all="ignore"):
        errors = np.abs(shares) @ abs(X) * ((len(duals) + 6) * EPSILON) + TINY * len(duals)
        return _norm_above(np.abs(shares @ X) + errors)
