"""Check a certificate against a table."""

import numpy as np

from novikoff.data.table import LEFT_OUT, Table
from novikoff.errors import InputError
from novikoff.proof.asked import Asked
from novikoff.proof.certificate import Certificate, read_numbers, version_for
from novikoff.proof.evidence import Evidence
from novikoff.proof.plane import Plane
from novikoff.proof.refutation import Damaged, Refuted, require
from novikoff.proof.separation import check_separation
from novikoff.proof.witness import WEIGHT_ACCURACY, witness_weights


def examine(certificate: Certificate, table: Table, asked: Asked) -> Evidence:
    """What the checker found, if the certificate holds. Otherwise it raises Refuted."""
    require(certificate["version"] == version_for(certificate), "its version is not that of its fields")
    try:
        _CHECKS[certificate["claim"]](evidence := Evidence(certificate, table, asked))
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise Damaged(f"{type(error).__name__}: {error}") from None
    return evidence


def _require_rows_on_every_side(evidence: Evidence) -> None:
    """Of a joint question, only a class without rows may be absent. Otherwise that is a choice of rows."""
    present = list(zip(evidence.question.sides, evidence.class_sizes > 0, strict=True))
    n_sides = evidence.question.n_sides
    require(all((side, True) in present for side in range(n_sides)), "one of its sides has no rows")
    require(n_sides == 2 or (LEFT_OUT, True) not in present, "it leaves out a class, and is not about a pair")


def _check_separator(evidence: Evidence) -> None:
    question = evidence.question
    weights = read_numbers(evidence.certificate["weights"], question.n_vectors, evidence.table.n_columns + 1)
    require(question.fit_intercept or not weights[:, -1].any(), "it uses a bias where none is allowed")
    plane = Plane(weights, question)
    evidence.scan(np.zeros(0, np.int64), lambda constraints: plane.signs(constraints) <= 0)
    _require_rows_on_every_side(evidence)


def _check_witness(evidence: Evidence) -> None:
    stored = evidence.certificate["witness"]
    ids = evidence.ids(stored)
    most = evidence.question.n_vectors * (evidence.table.n_columns + 1) + 1
    require(0 < len(ids) <= most, "a minimal witness cannot have that many rows")
    claimed = read_numbers(stored["weights"], len(ids)).astype(np.float64)
    found = witness_weights(evidence.scan(ids, None), evidence.question)
    _require_rows_on_every_side(evidence)
    if found is None or not found[1].all():
        raise Refuted("its rows are not a minimal witness")
    faithful = (claimed >= 0).all() and np.abs(claimed - found[0]).max() <= 2 * WEIGHT_ACCURACY
    require(faithful, "its weights are not those of its rows")


_CHECKS = {"separable": _check_separator, "inseparable": _check_witness, "separation": check_separation}
