"""Check a certificate against the question that the caller's own arguments put."""

from typing import Any

import numpy as np

from novikoff.api.claims import NAMED, WEIGHTLESS, Claim, claim_of
from novikoff.api.regression import design_of, require_known_family
from novikoff.data.labels import as_weights, find_class, plain
from novikoff.errors import FamilyError, InputError, MissingCells
from novikoff.proof.asked import Asked
from novikoff.proof.certificate import FORMAT, VERSION, Certificate, require_format
from novikoff.proof.refutation import Refuted, require
from novikoff.proof.verification import examine
from novikoff.regression.design import Design, with_intercept_column
from novikoff.regression.fitted_models import is_model
from novikoff.regression.response import FAMILIES, weightless
from novikoff.separability.check import problem_of
from novikoff.sources import as_table

_NO_ROWS = np.zeros(0, np.int64)
_OTHER_INTERCEPT = "it differs in whether there is an intercept"
_OTHER_ROWS = "it drops other rows than those with missing cells"


def verify(
    certificate: Certificate,
    X: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    family: str | None = None,
    positive: Any = None,
    weights: Any = None,
    left_out: Any = None,
    fit_intercept: bool | None = None,
) -> bool:
    """Whether the certificate proves its claim about exactly these rows and labels. No solver is used.

    `proved_claim` also says what the claim is, or why it fails.

    Parameters
    ----------
    certificate : dict
        From a result's `certificate`, or from `load_certificate`.
    formula, data
        For a regression, as `detect_separation` got them. A formula is never read from a certificate.
    family, positive, fit_intercept
        If one is given, the certificate must agree with it.
    weights : array-like, str or None
        The rows whose weight is zero take no part.
    left_out : sequence of int or None
        Other rows that take no part. The certificate must leave out just these and the weightless ones.

    Examples
    --------
    >>> import novikoff as nk
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> certificate = nk.check_separability(X, y).certificate
    >>> nk.verify(certificate, X, y), nk.verify(certificate, X, [0, 0, 0, 1])
    (True, False)
    """
    asked = {"family": family, "positive": positive, "weights": weights, "left_out": left_out}
    return proved_claim(certificate, X, y, formula=formula, data=data, fit_intercept=fit_intercept, **asked).holds


def proved_claim(
    certificate: Certificate,
    X: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    family: str | None = None,
    positive: Any = None,
    weights: Any = None,
    left_out: Any = None,
    fit_intercept: bool | None = None,
) -> Claim:
    """Check a certificate, and say in full what it proves: of which rows, columns and classes.

    Parameters
    ----------
    certificate : dict
        From a result's `certificate`, or from `load_certificate`.
    formula, data
        For a regression, as `detect_separation` got them. A formula is never read from a certificate.
    family, positive, fit_intercept
        If one is given, the certificate must agree with it.
    weights : array-like, str or None
        The rows whose weight is zero take no part.
    left_out : sequence of int or None
        Other rows that take no part. The certificate must leave out just these and the weightless ones.

    Examples
    --------
    >>> import novikoff as nk
    >>> X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    >>> nk.proved_claim(nk.rows_to_remove(X, y).rest.certificate, X, y)
    The certificate does not hold: it leaves out rows for no reason that the checker was given; name them, or give the weights.
    >>> nk.proved_claim(nk.check_separability(X, y, positive=1).certificate, X, y)
    The certificate holds. It proves these inseparable: 0 | 1.
    Rows: all 4.
    Columns: x[0], with an intercept.
    """  # noqa: E501
    require_known_family(family)
    try:
        require_format(certificate, FORMAT, VERSION)
    except InputError as error:
        return Claim(False, str(error))
    claim, stored, has_intercept = (certificate.get(field) for field in ("claim", "family", "fit_intercept"))
    has_terms = formula is not None or isinstance(X, str) or is_model(X)  # These say whether there is an intercept.
    try:
        if claim != "separation":
            require(not has_terms and family is None and data is None, "it is not about a regression")
            require(fit_intercept in (None, has_intercept), _OTHER_INTERCEPT)
            return _verdict_claim(certificate, X, y, positive, weights, left_out)
        require(positive is None, "it is about a regression, which has no positive class to choose")
        require(stored in FAMILIES, "it names no family that Novikoff knows")
        require(family in (None, stored), f"it is for the {stored} family, not the {family}")
        wanted = has_terms or has_intercept is not False if fit_intercept is None else fit_intercept
        missing = "drop" if certificate.get("dropped") else "raise"
        design = design_of(X, y, formula, data, stored, weights, missing, wanted)
        require(has_intercept or not (design.may_add_intercept and fit_intercept), _OTHER_INTERCEPT)
        return _regression_claim(certificate, design, left_out)
    except MissingCells:
        refuted = Refuted(_OTHER_ROWS)
    except FamilyError as error:
        refuted = Refuted(f"it is for the {stored} family. {str(error).removesuffix('.')}")
    except Refuted as error:
        refuted = error
    return Claim(False, refuted.sentence(), claim if isinstance(claim, str) else None)


def _verdict_claim(certificate: Certificate, X: Any, y: Any, positive: Any, weights: Any, left_out: Any) -> Claim:
    table, sides = as_table(X, y), None
    excused = {NAMED: _named_rows(left_out, np.arange(table.n_rows) if left_out is not None else _NO_ROWS)}
    if weights is not None:
        excused[WEIGHTLESS] = np.flatnonzero(weightless(as_weights(weights, table.n_rows, X), np.arange(table.n_rows)))
    if positive is not None:
        require(find_class(positive, plain(table.classes)) is not None, "the positive class is not in the table")
        sides = problem_of(table, True, positive).question.sides
    return claim_of(examine(certificate, table, Asked(_all_of(excused), sides)), excused)


def _regression_claim(certificate: Certificate, design: Design, left_out: Any) -> Claim:
    require(certificate.get("dropped") == design.dropped.tolist(), _OTHER_ROWS)
    if certificate.get("n_columns") == design.table.n_columns + 1 and design.may_add_intercept and design.table.names:
        design = with_intercept_column(design)  # As 0.1 had it, for a table in partitions.
    rows = design.user_rows(np.arange(design.table.n_rows)) if left_out is not None else _NO_ROWS
    idle = WEIGHTLESS + ", or no trials" * (design.family == "binomial" and len(design.sides) > 2)
    excused = {NAMED: _named_rows(left_out, rows, design.dropped_rows), idle: design.table.left_out}
    asked = Asked(_all_of(excused), design.sides, design.may_add_intercept, regression=True)
    return claim_of(examine(certificate, design.table, asked), excused, design)


def _named_rows(left_out: Any, rows: np.ndarray, absent: np.ndarray = _NO_ROWS) -> np.ndarray:
    """Where the rows that the caller names stand among `rows`."""
    named = np.asarray([] if left_out is None else left_out if hasattr(left_out, "shape") else list(left_out))
    if named.ndim != 1 or (named.size and named.dtype.kind not in "iu"):
        raise InputError("left_out must list rows by their positions, which are whole numbers from 0.")
    if len(unknown := np.setdiff1d(named, np.append(rows, absent))):
        raise InputError(f"left_out names row {unknown[0]}, which is not in the table.")
    return np.flatnonzero(np.isin(rows, named))


def _all_of(excused: dict[str, np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate(list(excused.values())))
