"""Check a separator or a witness against any set of constraints."""

import numpy as np

from novikoff.data.constraint_set import ConstraintSet
from novikoff.data.constraints import Constraints
from novikoff.data.plane import Plane
from novikoff.proof.certificate import Certificate, read_ids, read_numbers
from novikoff.proof.refutation import Refuted, require
from novikoff.proof.witness import WEIGHT_ACCURACY, witness_weights


def read_plane(stored: object, constraints: ConstraintSet) -> Plane:
    question = constraints.question
    weights = read_numbers(stored, question.n_vectors, constraints.n_columns + 1)
    require(question.fit_intercept or not weights[:, -1].any(), "it uses a bias where none is allowed")
    return Plane(weights, question)


def named(ids: np.ndarray, constraints: ConstraintSet) -> Constraints:
    """In the order given."""
    found = constraints.fetch(ids)
    require(len(found.ids) == len(np.unique(ids)), "it names a row and a rival that do not go together")
    return found.take(np.searchsorted(found.ids, ids))


def require_none(failing: Constraints) -> None:
    require(len(failing.ids) == 0, f"it fails on row {failing.rows[:1].sum()} (counted from 0)")


def require_separating(plane: Plane, constraints: ConstraintSet) -> None:
    if (worst := constraints.worst(plane, 0.0, 1)).failed:
        require_none(worst.constraints)


def check_separator(certificate: Certificate, constraints: ConstraintSet) -> None:
    require_separating(read_plane(certificate["weights"], constraints), constraints)


def check_witness(certificate: Certificate, constraints: ConstraintSet) -> None:
    stored, question = certificate["witness"], constraints.question
    ids, most = read_ids(stored, question), question.n_vectors * (constraints.n_columns + 1) + 1
    require(0 < len(ids) <= most, "a minimal witness cannot have that many rows")
    claimed = read_numbers(stored["weights"], len(ids)).astype(np.float64)
    found = witness_weights(named(ids, constraints), question)
    if found is None or not found[1].all():
        raise Refuted("its rows are not a minimal witness")
    faithful = (claimed >= 0).all() and np.abs(claimed - found[0]).max() <= 2 * WEIGHT_ACCURACY
    require(faithful, "its weights are not those of its rows")
