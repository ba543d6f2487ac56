"""Check a certificate of separation in a regression: its kind, and exactly which rows are separated."""

from functools import partial

import numpy as np

from novikoff.data.constraints import Constraints
from novikoff.data.exact import EPSILON
from novikoff.data.matrices import Matrix, floats
from novikoff.data.plane import Plane
from novikoff.proof.certificate import read_ids, read_numbers, read_positions
from novikoff.proof.evidence import Evidence
from novikoff.proof.overlap import Overlap, free_directions
from novikoff.proof.refutation import Refuted, require
from novikoff.proof.rounding import Precision, Snap, snapped, substituted
from novikoff.proof.verdicts import named, read_plane, require_none, require_separating


def check_separation(evidence: Evidence) -> None:
    certificate, question, n_columns = evidence.certificate, evidence.question, evidence.table.n_columns
    aliased, kind = read_positions(certificate["aliased"], n_columns), certificate["kind"]
    kept, snaps = np.setdiff1d(np.arange(n_columns), aliased), certificate.get("rounding", [])
    weights = read_plane(certificate["direction"], evidence).weights
    require(not weights[:, aliased].any(), "its direction uses a column that it sets aside")
    require(not snaps or kind == "quasi-complete", "only quasi-complete separation may move cells")
    recipes = aliased if kind != "complete" else aliased[:0]  # More columns cannot undo complete separation.
    borrows_x0 = question.fit_intercept and not evidence.asked.may_add_intercept
    if len(recipes) or snaps or borrows_x0:
        precision = evidence.measure(Precision.of, Precision.merged)
        constant = precision.constant & (precision.low != 0)
        require(not borrows_x0 or constant.any(), "it uses an intercept that the regression does not have")
        if len(recipes):
            _check_aliases(evidence, aliased, precision)
        if snaps:
            snaps = _checked_snaps(evidence, kept, precision)
            evidence.change = partial(snapped, snaps=snaps, tolerance=precision.tolerance)
            evidence.moved = {snap.column: float(precision.tolerance[snap.column]) for snap in snaps}
            weights = substituted(weights, snaps)
    plane = Plane(weights, question)
    if kind == "complete":
        require_separating(plane, evidence)
        require(certificate["separated"] == "all", "complete separation takes in every row")
    else:
        _check_overlap(evidence, plane, kept)


def _check_overlap(evidence: Evidence, plane: Plane, kept: np.ndarray) -> None:
    certificate, question = evidence.certificate, evidence.question
    separated = np.unique(read_ids(certificate["separated"], question))
    kind = "quasi-complete" if len(separated) else "overlap"
    require(certificate["kind"] == kind, "its kind does not fit its rows")
    basis, helpers = read_ids(certificate["basis"], question), read_ids(certificate["helpers"], question)
    duals = read_numbers(certificate["helpers"]["weights"], len(helpers))
    rows = named(np.concatenate([basis, helpers]), evidence)
    rows = rows._replace(X=rows.X[:, kept])
    overlap = Overlap(rows.take(np.s_[: len(basis)]), rows.take(np.s_[len(basis) :]), duals)
    if (directions := free_directions(overlap, question)) is None:
        raise Refuted("its rows do not prove the overlap")

    def failing(constraints: Constraints) -> np.ndarray:
        claimed = np.isin(constraints.ids, separated)
        wrong = directions.move(constraints._replace(X=constraints.X[:, kept])) != claimed
        return wrong | (plane.signs(constraints) != claimed)

    require_none(evidence.failing(failing))
    if len(separated):
        named(separated, evidence)
    require(len(separated) < evidence.n_constraints, "it calls complete separation quasi-complete")
    require(len(separated) or len(directions.support) == 0, "it keeps a column that is a combination of others")


def _read_recipe(stored: dict, limit: int, intercept: bool, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns below the limit, in which -1 is x0, and their weights."""
    columns = read_positions(stored["columns"], limit, -intercept)
    require(len(np.setdiff1d(columns, barred)) == len(columns), "a recipe uses a column that it may not")
    return columns, read_numbers(stored["weights"], len(columns)).astype(np.float64)


def _check_aliases(evidence: Evidence, aliased: np.ndarray, precision: Precision) -> None:
    """Setting a column aside could hide separation, so each must come with the recipe that makes it."""
    intercept, n_columns = evidence.question.fit_intercept, evidence.table.n_columns
    barred = np.union1d(aliased, np.flatnonzero(precision.constant & intercept))
    recipes = np.zeros((len(aliased), n_columns + 1))
    for column, recipe, stored in zip(aliased, recipes, evidence.certificate["recipes"], strict=True):
        columns, weights = _read_recipe(stored, column, intercept, barred)
        recipe[columns], recipe[column] = weights, -1.0

    def residuals(X: Matrix) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.abs(floats(X) @ recipes[:, :-1].T + recipes[:, -1]).max(axis=0, initial=0)

    found, (each, most) = evidence.measure(residuals, partial(np.max, axis=0)), precision.alias_limits()
    with np.errstate(all="ignore"):
        # Large weights could cancel a residual in floats, so the sum's own rounding counts against them.
        error = np.abs(recipes) @ np.append(precision.largest, 1.0) * (np.count_nonzero(recipes, axis=1) + 2) * EPSILON
        near = (found <= np.abs(recipes) @ each) & (found + error <= most[aliased])
    require(near.all(), "a column that it sets aside is not aliased")
    limits = np.where(precision.constant, 0.0, most)
    evidence.aliased = dict(zip(aliased.tolist(), limits[aliased].tolist(), strict=True))


def _checked_snaps(evidence: Evidence, kept: np.ndarray, precision: Precision) -> list[Snap]:
    stored, n_columns = evidence.certificate["rounding"], evidence.table.n_columns
    moved = read_positions([own["column"] for own in stored], n_columns)
    require(len(np.intersect1d(moved, kept)) == len(moved), "it moves a column twice, or one that it sets aside")
    barred = np.union1d(np.delete(np.arange(n_columns), kept), moved)
    steps = read_numbers([own["step"] for own in stored], len(stored)).astype(np.float64)
    snaps = [
        Snap(column, *_read_recipe(own, n_columns, evidence.question.fit_intercept, barred), step)
        for column, own, step in zip(moved.tolist(), stored, steps.tolist(), strict=True)
    ]
    require(all(snap.is_within(precision) for snap in snaps), "it moves cells by more than rounding")
    return snaps
