"""Check a certificate of separation in a regression: its kind, and exactly which rows are separated."""

import numpy as np

from novikoff.proof.certificate import read_numbers, read_positions
from novikoff.proof.constraints import Constraints
from novikoff.proof.evidence import Evidence, Refuted, require
from novikoff.proof.matrices import dense, floats
from novikoff.proof.overlap import Overlap, free_directions
from novikoff.proof.plane import Plane

ALIASED = 2.0**-46  # A column is aliased if its recipe leaves no more than this share of the terms' size.


def check_separation(evidence: Evidence) -> None:
    certificate, question, n_columns = evidence.certificate, evidence.question, evidence.table.n_columns
    aliased = read_positions(certificate["aliased"], n_columns)
    kept = np.setdiff1d(np.arange(n_columns), aliased)
    weights = read_numbers(certificate["direction"], question.n_vectors, n_columns + 1)
    require(question.fit_intercept or not weights[:, -1].any(), "it uses a bias where none is allowed")
    require(not weights[:, aliased].any(), "its direction uses a column that it sets aside")
    plane, kind = Plane(weights, question), certificate["kind"]
    if kind == "complete":
        evidence.scan(np.zeros(0, np.int64), lambda constraints: plane.signs(constraints) <= 0)
        require(certificate["separated"] == "all", "complete separation takes in every row")
        return
    separated = np.unique(evidence.ids(certificate["separated"]))
    require(kind == ("quasi-complete" if len(separated) else "overlap"), "its kind does not fit its rows")
    basis, helpers = evidence.ids(certificate["basis"]), evidence.ids(certificate["helpers"])
    mix = read_numbers(certificate["helpers"]["weights"], len(helpers))
    named = evidence.scan(np.concatenate([basis, helpers]), None)
    named = named._replace(X=named.X[:, kept])
    directions = free_directions(
        Overlap(named.take(np.s_[: len(basis)]), named.take(np.s_[len(basis) :]), mix), question
    )
    if directions is None:
        raise Refuted("its rows do not prove the overlap")

    def failing(constraints: Constraints) -> np.ndarray:
        claimed = np.isin(constraints.ids, separated)
        wrong = directions.move(constraints._replace(X=constraints.X[:, kept])) != claimed
        return wrong | (plane.signs(constraints) != claimed)

    evidence.scan(separated, failing)
    require(len(separated) < evidence.n_constraints, "it calls complete separation quasi-complete")
    if len(aliased):
        _check_aliases(evidence, aliased)


def _check_aliases(evidence: Evidence, aliased: np.ndarray) -> None:
    """Setting a column aside could hide separation, so each must come with the recipe that makes it."""
    n_columns = evidence.table.n_columns
    recipes = np.zeros((len(aliased), n_columns + 1))
    for column, recipe, stored in zip(aliased, recipes, evidence.certificate["recipes"], strict=True):
        columns = read_positions(stored["columns"], column, -evidence.question.fit_intercept)
        recipe[columns], recipe[column] = read_numbers(stored["weights"], len(columns)), -1.0

    def measure(constraints: Constraints) -> np.ndarray:
        cells = np.column_stack([dense(floats(constraints.X)), np.ones(len(constraints.ids))])
        with np.errstate(all="ignore"):
            return np.append(np.abs(cells @ recipes.T).max(axis=0), np.abs(cells).max(axis=0))

    sizes = evidence.greatest(measure)
    residuals, largest = sizes[: len(aliased)], sizes[len(aliased) :]
    with np.errstate(all="ignore"):
        allowed = 4 * ALIASED * (np.abs(recipes) @ largest)
    require((residuals <= allowed).all() and np.isfinite(allowed).all(), "a column that it sets aside is not aliased")
