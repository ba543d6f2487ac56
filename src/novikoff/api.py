"""Public functions that draw on more than one layer."""

from collections.abc import Mapping
from typing import Any

from novikoff.proof.certificate import Certificate, read_positions
from novikoff.proof.table import as_table
from novikoff.proof.verification import objection


def verify(
    certificate: Certificate, X: Any = None, y: Any = None, *, formula: str | None = None, data: Any = None
) -> bool:
    """Whether the certificate proves its claim about exactly these rows and labels. No solver is used.

    For a regression, give the data as `detect_separation` got them. A formula is never read from a certificate.

    >>> import novikoff as nk
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> certificate = nk.check_separability(X, y).certificate
    >>> nk.verify(certificate, X, y), nk.verify(certificate, X, [0, 0, 0, 1])
    (True, False)
    """
    return objection_to(certificate, X, y, formula, data) is None


def objection_to(certificate: Certificate, X: Any, y: Any, formula: str | None, data: Any) -> str | None:
    """Why the certificate fails, or None if it holds."""
    if not isinstance(certificate, Mapping) or certificate.get("claim") != "separation":
        return objection(certificate, as_table(X, y))
    from novikoff.regression.design import design_of
    from novikoff.regression.response import FAMILIES

    try:
        family = FAMILIES[FAMILIES.index(certificate["family"])]
        dropped = read_positions(certificate["dropped"], 2**62)
    except KeyError, ValueError:
        return "The certificate is damaged: it lacks a valid family or list of dropped rows."
    design = design_of(X, y, formula, data, family, None, "drop" if len(dropped) else "raise", dropped)
    if list(design.sides) != certificate.get("sides") or design.dropped.tolist() != dropped.tolist():
        return "The certificate does not hold: it was made for other data."
    return objection(certificate, design.table)
