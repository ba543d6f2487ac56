"""Separation in a regression. Every way of giving one becomes one design, or is refused."""

from typing import Any

from novikoff.data.table import Table
from novikoff.errors import InputError
from novikoff.regression.arguments import design_of_table
from novikoff.regression.design import Design
from novikoff.regression.detect import diagnose_design
from novikoff.regression.fitted_models import design_of_model, is_model
from novikoff.regression.response import FAMILIES
from novikoff.regression.result import Separation
from novikoff.separability.budget import MAX_WORK, Budget
from novikoff.sources import source_of
from novikoff.text import listed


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

    Parameters
    ----------
    X : array, sparse matrix, data frame, or statsmodels model or results
        The columns. Text and categories are treatment-coded. Leave it out if you give a formula.
    y : array-like or str
        The response, or its column's name. A binomial one holds two labels, proportions, or two columns of successes
        and failures.
    family : "binomial", "multinomial", "poisson" or None
        None means a model's own, and otherwise "binomial".
    formula : str or None
        Such as "y ~ a * C(b)". It is Python code, so use only formulas that you trust.
    data : data frame or dict
        The columns that the formula names.
    weights : array-like, str or None
        Frequency weights, or their column's name. Rows with a weight of zero take no part.
    fit_intercept : bool
        Whether to add an intercept to X. A formula or a model says for itself.
    missing : "raise" or "drop"
        What to do with rows that have a missing cell.

    Examples
    --------
    >>> found = detect_separation([[0], [0], [0], [1], [1]], [0, 1, 0, 1, 1])
    >>> found.kind, found.separated_rows, found.coefficients
    ('quasi-complete', array([3, 4]), {'Intercept': 'finite', 'x0': '+inf'})
    """
    design = design_of(X, y, formula, data, family, weights, missing, fit_intercept)
    return diagnose_design(design, Budget(max_work))


def require_known_family(family: str | None) -> None:
    if family not in (*FAMILIES, None):
        raise InputError(f"family must be one of {listed(FAMILIES)}, not {family!r}.")


def design_of(
    X: Any, y: Any, formula: str | None, data: Any, family: str | None, weights: Any, missing: str, fit_intercept: bool
) -> Design:
    require_known_family(family)
    if missing not in ("raise", "drop"):
        raise InputError(f'missing must be "raise" or "drop", not {missing!r}.')
    if isinstance(X, Design):
        return X
    if isinstance(X, str) and formula is None and (y is None or data is None):
        formula, data, X, y = X, y if data is None else data, None, None
    if (formula is None) != (data is None) or (formula is None) == (X is None) or isinstance(X, str):
        raise InputError("Give X and y, or a formula and data, or a statsmodels model.")
    if y is not None and (formula is not None or is_model(X)):
        raise InputError("y cannot be given beside a formula or a model, which has a response of its own.")
    if isinstance(X, Table):
        raise InputError("A regression needs the data themselves. Of what read_table returns, give .X and .y.")
    if is_model(X):
        return design_of_model(X, family, weights, fit_intercept)
    if source := source_of(X if data is None else data):
        return source.design(y, formula, family or "binomial", weights, missing == "drop", fit_intercept)
    return design_of_table(
        X if data is None else data, y, formula, family or "binomial", weights, missing, fit_intercept
    )
