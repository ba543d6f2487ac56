"""Diagnose separation in a regression."""

import contextlib
from functools import partial

import numpy as np

from novikoff.data.constraints import BOTH, Question, rows_of
from novikoff.data.labels import plain
from novikoff.data.matrices import some_columns
from novikoff.data.plane import Plane
from novikoff.data.table import View
from novikoff.proof.certificate import Certificate, certify, store_ids, store_numbers
from novikoff.proof.rounding import Snap
from novikoff.regression.aliasing import Aliases, constant_column, find_aliases
from novikoff.regression.causes import causes_of
from novikoff.regression.cone import Cone
from novikoff.regression.design import Design
from novikoff.regression.near_ties import cone_within_rounding
from novikoff.regression.result import Separation
from novikoff.regression.terms import Terms, minimal_columns, signs_of
from novikoff.separability.budget import Budget, BudgetSpent
from novikoff.separability.geometry import Goal
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem, summarise
from novikoff.separability.solver import solve, working_set_size
from novikoff.separability.verdict import frozen


def diagnose_design(design: Design, budget: Budget) -> Separation:
    table = design.table
    problem = Problem(table, Question(design.sides, True))
    working = problem.sample(working_set_size(problem))
    constant = constant_column(problem, working)
    problem = Problem(table, Question(design.sides, constant is not None or design.may_add_intercept))
    terms = Terms(table, problem.question, constant)
    try:
        aliases, working, precision = find_aliases(problem, working, budget)
        kept, narrow = np.delete(np.arange(table.n_columns), aliases.columns), problem
        if len(aliases.columns):
            narrow = Problem(View(table, partial(some_columns, columns=kept), len(kept)), problem.question)
            working, precision = working._replace(X=some_columns(working.X, kept)), precision.take(kept)
        cone = cone_within_rounding(narrow, working, precision, budget)
    except BudgetSpent:
        return _without_coefficients(design, problem, terms, budget)
    separated, signs = cone.separated, signs_of(cone)
    columns, weights = minimal_columns(cone, signs)
    direction = np.zeros((problem.question.n_vectors, table.n_columns + 1), dtype=object)
    direction[:, np.append(kept, -1)] = cone.plane(weights).weights
    evidence = {"separated": "all"} if cone.kind == "complete" else _overlap_evidence(cone, aliases, kept)
    return _answering(design, problem)(
        cone.kind,
        separated_rows=frozen(design.user_rows(np.unique(rows_of(separated)))),
        coefficients=terms.statuses(signs, kept),
        direction=terms.direction(Plane(direction, problem.question)) if len(separated) else None,
        columns=tuple(terms.columns[column] for column in kept[columns]),
        causes=tuple(causes_of(design, problem, separated, kept[columns], terms.columns) if len(separated) else ()),
        certificate=_certify(design, problem, cone.kind, direction, aliased=aliases.columns.tolist(), **evidence),
        within_rounding=bool(cone.snaps),
    )


def _answering(design: Design, problem: Problem) -> partial[Separation]:
    """A diagnosis that so far holds only its question."""
    return partial(
        Separation,
        family=design.family,
        n_rows=problem.n_rows,
        dropped_rows=frozen(design.dropped_rows),
        response=design.response_name,
        classes=plain(design.table.classes) if BOTH not in design.sides else (),
        contrast=design.contrast(),
        caveat=design.caveat,
        _problem=problem,
        _design=design,
    )


def _without_coefficients(design: Design, problem: Problem, terms: Terms, budget: Budget) -> Separation:
    """Complete separation can be proved even where there are too many columns to sort out."""
    answer = partial(_answering(design, problem), coefficients=dict.fromkeys(terms.names, "undecided"))
    with contextlib.suppress(BudgetSpent):
        found = None if BOTH in design.sides else solve(problem, Goal.ANY_PLANE, budget)
        if isinstance(found, Separator):
            rows = frozen(design.user_rows(np.delete(np.arange(design.table.n_rows), design.table.left_out)))
            proof = _certify(design, problem, "complete", found.plane.weights, aliased=[], separated="all")
            return answer("complete", separated_rows=rows, direction=terms.direction(found.plane), certificate=proof)
    return answer("undecided", separated_rows=np.zeros(0, np.int64))


def _certify(design: Design, problem: Problem, kind: str, direction: np.ndarray, **evidence: object) -> Certificate:
    table, weights = design.table, store_numbers(direction)
    facts = {"kind": kind, "family": design.family, "dropped": design.dropped.tolist(), "direction": weights}
    return certify("separation", table, summarise(table).fingerprint, problem.question, **facts, **evidence)


def _overlap_evidence(cone: Cone, aliases: Aliases, kept: np.ndarray) -> dict[str, object]:
    def recipe(column: int, weights: np.ndarray) -> dict[str, object]:
        columns = np.arange(-1, column)
        columns = columns[weights[columns] != 0]
        return {"columns": columns.tolist(), "weights": weights[columns].tolist()}

    def stored(snap: Snap) -> dict[str, object]:
        column, *columns = np.append(kept, -1)[[snap.column, *snap.columns]].tolist()
        return {"column": column, "columns": columns, "weights": snap.weights.tolist(), "step": float(snap.step)}

    basis, helpers, weights = cone.overlap
    return {
        "separated": store_ids(cone.separated),
        "basis": store_ids(basis.ids),
        "helpers": store_ids(helpers.ids) | {"weights": store_numbers(weights)},
        "recipes": list(map(recipe, aliases.columns, aliases.recipes, strict=True)),
    } | ({"rounding": list(map(stored, cone.snaps))} if cone.snaps else {})
