"""Diagnose separation in a regression."""

import contextlib
from typing import Any

import numpy as np

from novikoff.proof.certificate import Certificate, certify, store_numbers
from novikoff.proof.constraints import BOTH, Question
from novikoff.proof.matrices import some_columns
from novikoff.proof.plane import Plane
from novikoff.proof.table import SomeColumns
from novikoff.regression.aliasing import Aliases, constant_column, find_aliases
from novikoff.regression.causes import causes_of
from novikoff.regression.cone import Cone
from novikoff.regression.design import Design, design_of
from novikoff.regression.result import Separation
from novikoff.regression.terms import Terms, minimal_columns, signs_of
from novikoff.separability.budget import MAX_WORK, Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem, survey
from novikoff.separability.solver import pool_size, solve
from novikoff.separability.verdict import frozen


def detect_separation(
    X: Any = None,
    y: Any = None,
    *,
    family: str | None = None,
    formula: str | None = None,
    data: Any = None,
    weights: Any = None,
    fit_intercept: bool = True,
    missing: str = "raise",
    max_work: float = MAX_WORK,
) -> Separation:
    """Prove whether a regression's maximum likelihood estimate exists, and name the rows and columns at fault.

    Give `X` and `y`, or `formula` and `data`, or a statsmodels model or its results as `X`. `family` is
    "binomial" (the default), "multinomial" or "poisson". A binomial `y` holds two labels, proportions, or two
    columns of successes and failures. Rows with `weights` of zero take no part. `missing="drop"` drops rows
    with missing cells.

    >>> found = detect_separation([[0], [0], [0], [1], [1]], [0, 1, 0, 1, 1])
    >>> found.kind, found.separated_rows, found.coefficients
    ('quasi-complete', array([3, 4]), {'Intercept': 'finite', 'x0': '+inf'})
    """
    design = design_of(X, y, formula, data, family, weights, missing, fit_intercept=fit_intercept)
    return diagnose(design, fit_intercept, Budget(max_work))


def diagnose(design: Design, fit_intercept: bool, budget: Budget) -> Separation:
    table = design.table
    problem = Problem(table, Question(design.sides, True))
    pool = problem.sample(pool_size(problem))
    pool = pool if len(pool.ids) else problem.first_rivals()
    constant = constant_column(problem, pool)
    problem = Problem(
        table, Question(design.sides, constant is not None or (design.may_add_intercept and bool(fit_intercept)))
    )
    terms = Terms(table, problem.question, constant)
    common: dict[str, Any] = {"family": design.family, "n_rows": problem.n_rows, "dropped_rows": frozen(design.dropped)}
    common["_problem"] = problem
    try:
        aliases, pool = find_aliases(problem, pool, budget)
        kept = np.delete(np.arange(table.n_columns), aliases.columns)
        narrow = Problem(SomeColumns(table, kept), problem.question) if len(aliases.columns) else problem
        cone = Cone(narrow, pool._replace(X=some_columns(pool.X, kept)), budget)
    except BudgetSpent:
        return _without_coefficients(design, problem, terms, budget, common)
    n_sides, separated = problem.question.n_sides, cone.separated
    complete = len(separated) == problem.n_constraints and not problem.n_rows_on_both_sides
    kind = "complete" if complete else "quasi-complete" if len(separated) else "overlap"
    signs = signs_of(cone)
    columns, weights = minimal_columns(cone, signs)
    direction = np.zeros((problem.question.n_vectors, table.n_columns + 1), dtype=object)
    direction[:, np.append(kept, -1)] = cone.plane(weights).weights
    evidence = {"separated": "all"} if complete else _overlap_evidence(cone, aliases)
    return Separation(
        kind=kind,
        separated_rows=frozen(design.user_rows(np.unique(separated // n_sides))),
        coefficients=terms.statuses(signs, kept),
        direction=terms.direction(Plane(direction, problem.question)) if len(separated) else None,
        columns=tuple(terms.columns[column] for column in kept[columns]),
        causes=tuple(causes_of(design, problem, separated, kept[columns], terms.columns) if len(separated) else ()),
        certificate=_certificate(design, problem, kind, direction, aliases.columns.tolist(), evidence),
        **common,
    )


def _without_coefficients(
    design: Design, problem: Problem, terms: Terms, budget: Budget, common: dict[str, Any]
) -> Separation:
    """Complete separation can be proved even where there are too many columns to sort out."""
    common["coefficients"] = dict.fromkeys(terms.names, "undecided")
    with contextlib.suppress(BudgetSpent):
        found = None if BOTH in design.sides else solve(problem, Goal.ANY_PLANE, budget)
        if isinstance(found, Separator):
            rows = np.delete(np.arange(design.table.n_rows), design.table.left_out)
            certificate = _certificate(design, problem, "complete", found.plane.weights, [], {"separated": "all"})
            found_parts: dict[str, Any] = {"direction": terms.direction(found.plane), "certificate": certificate}
            return Separation("complete", separated_rows=frozen(design.user_rows(rows)), **found_parts, **common)
    return Separation("undecided", separated_rows=np.zeros(0, np.int64), **common)


def _certificate(
    design: Design, problem: Problem, kind: str, direction: np.ndarray, aliased: list[int], evidence: dict[str, Any]
) -> Certificate:
    facts = {"kind": kind, "family": design.family, "dropped": design.dropped.tolist(), "aliased": aliased}
    fingerprint = survey(design.table).fingerprint
    return certify(
        "separation",
        design.table,
        fingerprint,
        problem.question,
        **facts,
        direction=store_numbers(direction),
        **evidence,
    )


def _overlap_evidence(cone: Cone, aliases: Aliases) -> dict[str, Any]:
    def named(ids: np.ndarray) -> dict[str, Any]:
        rows, rivals = np.divmod(ids, cone.question.n_sides)
        return {"rows": rows.tolist(), "rivals": rivals.tolist()}

    def recipe(column: int, weights: np.ndarray) -> dict[str, Any]:
        columns = np.arange(-1, column)
        columns = columns[weights[columns] != 0]
        return {"columns": columns.tolist(), "weights": weights[columns].tolist()}

    basis, helpers, weights = cone.overlap
    return {
        "separated": named(cone.separated),
        "basis": named(basis.ids),
        "helpers": named(helpers.ids) | {"weights": store_numbers(weights)},
        "recipes": list(map(recipe, aliases.columns, aliases.recipes, strict=True)),
    }
