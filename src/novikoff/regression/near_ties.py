"""Rounding breaks the ties on which quasi-complete separation rests. Find a nearby table that has them again."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.linalg import qr

from novikoff.data.constraints import Constraints
from novikoff.data.matrices import dense, floats
from novikoff.data.table import Block, View
from novikoff.proof.rounding import SINGLE, Precision, Snap, snapped
from novikoff.regression.cone import Cone, NearTies
from novikoff.separability.budget import Budget
from novikoff.separability.scanning import Problem

_NEAR, _FARTHEST = 0.25, 16  # In tolerances: what is on a plane, and how far from it the peeling may have tied a row.


def precision_of(problem: Problem) -> Precision:
    def visit(block: Block) -> Precision:
        return Precision.of(block.X if block.labels.min() >= 0 else block.X[block.labels >= 0])

    return problem.scan(visit, Precision.merged)


def precision_in_hand(problem: Problem, working: Constraints) -> Precision:
    """One that allows no more than the table's own. The working set's will do, unless it only seems float32."""
    found = Precision.of(working.X)
    return precision_of(problem) if working.X.dtype != np.float32 and SINGLE in found.grades else found


def cone_within_rounding(problem: Problem, working: Constraints, precision: Precision, budget: Budget) -> Cone:
    """The cone of a nearby table if that is quasi-completely separated by ties that this one misses; else its own."""
    while True:
        try:
            return Cone(problem, working, budget, precision.tolerance)
        except NearTies as ties:
            working, tied, met = ties.working, ties.tied, ties.working
        precision, unsettled = precision_of(problem), []
        for snaps in _candidates(working, tied, problem, precision):
            nearby = partial(_nearby_cone, problem, working, snaps, precision, budget)
            try:
                if (cone := nearby(careful=True)).kind == "quasi-complete":
                    return cone
            except NearTies as ties:
                met = met.plus(problem.fetch(ties.working.ids))
                unsettled.append(nearby)
        if len(met.ids) == len(working.ids):  # What is still nearly tied lies just beyond the tolerance.
            cones = (nearby(careful=False) for nearby in reversed(unsettled))
            return next((cone for cone in cones if cone.kind == "quasi-complete"), None) or Cone(
                problem, working, budget
            )
        working = met


def _nearby_cone(
    problem: Problem, working: Constraints, snaps: list[Snap], precision: Precision, budget: Budget, careful: bool
) -> Cone:
    change, tolerance = partial(snapped, snaps=snaps, tolerance=precision.tolerance), precision.tolerance
    for snap in snaps:
        tolerance[snap.column] /= snap.step
    nearby = Problem(View(problem.table, change, problem.n_columns), problem.question)
    return Cone(nearby, working._replace(X=change(working.X)), budget, tolerance * careful, snaps)


def _candidates(
    working: Constraints, tied: Constraints, problem: Problem, precision: Precision
) -> Iterator[list[Snap]]:
    """A grid restores every tie at once, among any classes. Rows that lie on no grid can still lie on a plane."""
    intercept, pairs = problem.question.fit_intercept, np.sort([tied.own, tied.rival], axis=0).T
    groups = (tied.X[(pairs == pair).all(axis=1)] for pair in np.unique(pairs, axis=0))
    for rows, find in [(working.X, _grids), *((rows, _planes) for rows in groups)]:
        found = find(dense(floats(rows)).astype(np.float64), precision, intercept)
        if snaps := [snap for snap in found if snap.is_within(precision)]:
            yield snaps


def _grids(X: np.ndarray, precision: Precision, intercept: bool) -> Iterator[Snap]:
    """Columns whose values are evenly spaced, as whole numbers and short decimals are after any change of units."""
    tolerance = precision.tolerance
    for column in np.flatnonzero(tolerance).tolist():
        origin = precision.low[column] * intercept
        with contextlib.suppress(FloatingPointError), np.errstate(over="raise"):
            span = max(precision.high[column] - origin, origin - precision.low[column])
            if n_steps := _steps_across((np.unique(X[:, column]) - origin) / span, tolerance[column] / span / 4):
                yield Snap(column, np.full(int(intercept), -1), np.full(int(intercept), origin), span / n_steps)


def _steps_across(shares: np.ndarray, slack: float) -> int | None:
    """A common denominator, unless it is so large that any numbers would have had one."""
    count, most = 1, slack**-0.5
    while len(off := shares[np.abs(shares * count - np.rint(shares * count)) > slack * count]):
        share, limit = Fraction(off[0] * count), 2
        while abs(share.limit_denominator(limit) - share) > slack * count:
            limit *= 2
        if (count := count * max(share.limit_denominator(limit).denominator, 2)) > most:
            return None
    return count


def _planes(X: np.ndarray, precision: Precision, intercept: bool) -> Iterator[Snap]:
    """Columns that, on these rows, are combinations of the others. Each column is measured in its own tolerance."""
    tolerance, names = precision.tolerance, np.r_[: X.shape[1], [-1] * intercept].astype(np.int64)
    units = np.append(np.maximum(tolerance, 2.0**-46 * precision.largest), 2.0**-46)[names]
    cells = np.column_stack([X, np.ones(len(X))])[:, names] / units
    R, order = qr(cells, mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(np.diag(R)) > _FARTHEST * len(X) ** 0.5)
    sizes, basis = np.abs(cells).max(axis=0), np.sort(order[:rank])
    for column in order[rank:].tolist():
        if names[column] >= 0 and tolerance[column]:
            used = basis[np.abs(_trimmed_fit(cells[:, basis] / sizes[basis], cells[:, column])) > _NEAR]
            weights = _trimmed_fit(cells[:, used] / sizes[used], cells[:, column]) / sizes[used]
            yield Snap(column, names[used], weights * (units[column] / units[used]), float(precision.largest[column]))


def _trimmed_fit(columns: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Least squares, without the rows that only come close to the plane. They would tilt it off the others."""
    while True:
        weights = np.linalg.lstsq(columns, target)[0]
        misses = np.abs(columns @ weights - target)
        if (near := misses <= max(_NEAR, misses.max() / 2)).all() or not near.any():
            return weights
        columns, target = columns[near], target[near]
