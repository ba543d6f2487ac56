"""Check a certificate against a table."""

from novikoff.data.table import LEFT_OUT, Table
from novikoff.errors import InputError
from novikoff.proof.asked import Asked
from novikoff.proof.certificate import Certificate, version_for
from novikoff.proof.evidence import Evidence
from novikoff.proof.refutation import Damaged, require
from novikoff.proof.separation import check_separation
from novikoff.proof.verdicts import check_separator, check_witness

_VERDICTS = {"separable": check_separator, "inseparable": check_witness}


def examine(certificate: Certificate, table: Table, asked: Asked) -> Evidence:
    """What the checker found, if the certificate holds. Otherwise it raises Refuted."""
    require(certificate["version"] == version_for(certificate), "its version is not that of its fields")
    try:
        evidence = Evidence(certificate, table, asked)
        if asked.regression:
            check_separation(evidence)
        else:
            _require_rows_on_every_side(evidence)
            _VERDICTS[certificate["claim"]](certificate, evidence)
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
