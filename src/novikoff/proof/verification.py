"""Check a certificate against a table."""

import numpy as np

from novikoff.proof.certificate import FORMAT, VERSION, Certificate, read_numbers, require_format
from novikoff.proof.errors import InputError
from novikoff.proof.evidence import Evidence, Refuted, require
from novikoff.proof.plane import Plane
from novikoff.proof.separation import check_separation
from novikoff.proof.table import Table
from novikoff.proof.witness import WEIGHT_ACCURACY, witness_weights


def objection(certificate: Certificate, table: Table) -> str | None:
    """Why the certificate fails, or None if it holds."""
    try:
        require_format(certificate, FORMAT, VERSION)
    except InputError as error:
        return str(error)
    try:
        _CHECKS[certificate["claim"]](Evidence(certificate, table))
    except Refuted as reason:
        return f"The certificate does not hold: {reason}."
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        return f"The certificate is damaged ({type(error).__name__}: {error})."
    return None


def _check_separator(evidence: Evidence) -> None:
    question = evidence.question
    weights = read_numbers(evidence.certificate["weights"], question.n_vectors, evidence.table.n_columns + 1)
    require(question.fit_intercept or not weights[:, -1].any(), "it uses a bias where none is allowed")
    plane = Plane(weights, question)
    evidence.scan(np.zeros(0, np.int64), lambda constraints: plane.signs(constraints) <= 0)


def _check_witness(evidence: Evidence) -> None:
    stored = evidence.certificate["witness"]
    ids = evidence.ids(stored)
    most = evidence.question.n_vectors * (evidence.table.n_columns + 1) + 1
    require(0 < len(ids) <= most, "a minimal witness cannot have that many rows")
    claimed = read_numbers(stored["weights"], len(ids)).astype(np.float64)
    found = witness_weights(evidence.scan(ids, None), evidence.question)
    if found is None or not found[1].all():
        raise Refuted("its rows are not a minimal witness")
    faithful = (claimed >= 0).all() and np.abs(claimed - found[0]).max() <= 2 * WEIGHT_ACCURACY
    require(faithful, "its weights are not those of its rows")


_CHECKS = {"separable": _check_separator, "inseparable": _check_witness, "separation": check_separation}
