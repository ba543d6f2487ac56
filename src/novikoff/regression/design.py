"""Every way of giving a regression, reduced to one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from novikoff.proof.errors import InputError, MissingCells
from novikoff.proof.labels import as_column, is_missing
from novikoff.proof.matrices import Cells, floats
from novikoff.proof.table import LEFT_OUT, MemoryTable, Table, slices, source_of
from novikoff.regression.response import FAMILIES, response_of, without_weightless
from novikoff.separability.wording import listed

_STATSMODELS = {
    "Logit": "binomial",
    "Probit": "binomial",
    "Binomial": "binomial",
    "MNLogit": "multinomial",
    "Poisson": "poisson",
    "NegativeBinomial": "poisson",
    "NegativeBinomialP": "poisson",
}
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Design:
    table: Table
    family: str
    sides: tuple[int, ...]
    outcomes: tuple[str, ...]
    response_name: str
    dropped: np.ndarray  # Rows of the user's table that are not in `table`.
    may_add_intercept: bool

    def user_rows(self, rows: np.ndarray) -> np.ndarray:
        return rows + np.searchsorted(self.dropped - np.arange(len(self.dropped)), rows, side="right")


def design_of(
    X: Any,
    y: Any,
    formula: str | None,
    data: Any,
    family: str | None,
    weights: Any,
    missing: str,
    dropped: np.ndarray = _NONE,
    fit_intercept: bool = True,
) -> Design:
    """`dropped` rows go whether or not they have a missing cell."""
    if family not in (*FAMILIES, None):
        raise InputError(f"family must be one of {listed(FAMILIES)}, not {family!r}.")
    if missing not in ("raise", "drop"):
        raise InputError(f'missing must be "raise" or "drop", not {missing!r}.')
    if isinstance(X, str) and formula is None:
        formula, data, X, y = X, y if data is None else data, None, None
    if isinstance(X, Design):
        return X
    if source := source_of(X if data is None else data):
        return source.design(y, formula, family or "binomial", weights, missing == "drop", fit_intercept)
    if (formula is None) != (data is None) or (formula is None) == (X is None):
        raise InputError("Give X and y, or a formula and data, or a statsmodels model.")
    if hasattr(getattr(X, "model", X), "exog") and not hasattr(X, "columns"):
        return _from_statsmodels(getattr(X, "model", X), family)
    name, model = getattr(y, "name", None) or "y", None
    if formula is not None or _has_categories(X):
        from novikoff.regression.formulas import Model, as_pandas

        model = Model(formula, as_pandas(X if data is None else data), fit_intercept)
        weights = _named_column(model.data, weights) if isinstance(weights, str) else weights
        frame = model.used()
        n_rows, gaps = len(frame), frame.isna().any(axis=1).to_numpy(copy=True)
    else:
        cells = Cells(X)
        n_rows, gaps = cells.shape[0], _gaps_in_cells(cells)
    if formula is None:
        y = (
            np.asarray(y)
            if np.ndim(y) == 2 and np.shape(y)[0] == n_rows and np.shape(y)[1] > 1
            else as_column(y, n_rows)
        )
        gaps |= _gaps_in(y)
    if weights is not None:
        gaps |= _gaps_in(weights := as_column(weights, n_rows, "weights"))
    if gaps.any() and missing == "raise":
        raise MissingCells(np.flatnonzero(gaps))
    gaps[dropped[dropped < n_rows]] = True
    kept = np.flatnonzero(~gaps)
    if len(kept) == 0:
        raise InputError("No rows are left to fit.")
    some = kept if len(kept) < n_rows else np.s_[:]
    if model is not None:
        rows = frame.iloc[some].reset_index(drop=True)
        cells = named_cells(*model.columns(rows))
    elif len(kept) < n_rows:
        cells = named_cells(cells.rows()[kept], cells.names)
    y, name = (y[some], name) if model is None or formula is None else (model.response(rows), model.response_name)
    weights = None if weights is None else weights[some]
    return _design(cells, y, str(name), family or "binomial", weights, np.flatnonzero(gaps), model is None)


def _design(
    cells: Cells, y: np.ndarray, name: str, family: str, weights: Any, dropped: np.ndarray, add: bool
) -> Design:
    positions = np.delete(np.arange(len(y) + len(dropped)), dropped)
    response = response_of(_tidied(y), family, positions)
    if weights is not None:
        response = without_weightless(response, _tidied(weights), positions)
    if (response.labels == LEFT_OUT).all():
        raise InputError("No rows are left to fit: every row has a weight of zero, or no trials.")
    table = MemoryTable(cells, response.classes, response.labels)
    return Design(table, family, response.sides, response.outcomes, name, dropped, add)


def _from_statsmodels(model: Any, family: str | None) -> Design:
    own = getattr(model, "family", model)
    found = next((_STATSMODELS[kind.__name__] for kind in type(own).__mro__ if kind.__name__ in _STATSMODELS), None)
    if found is None or family not in (None, found):
        raise InputError(f"A statsmodels {type(own).__name__} model is not a {family or listed(FAMILIES)} regression.")
    link = type(getattr(model, "family", None) and own.link).__name__.lower()
    usable = ("logit", "probit", "cloglog", "loglog", "cauchy") if found == "binomial" else ("log",)
    if link != "nonetype" and link not in usable:
        raise InputError(f"Separation is not defined this way for a {found} model with the {link} link.")
    y, weights = np.asarray(model.endog), np.ones(len(model.endog))
    for attribute in "freq_weights", "var_weights", "n_trials":
        weights = weights * getattr(model, attribute, 1.0)
    y = np.where(weights > 0, y, 0)
    if found == "multinomial":
        y = np.array(list(model._ynames_map.values()), dtype=object)[y]
    name = model.endog_names if isinstance(model.endog_names, str) else "y"
    dropped = np.unique(np.asarray(getattr(model.data, "missing_row_idx", []), np.int64))
    cells = named_cells(model.exog, tuple(map(str, model.exog_names[: model.exog.shape[1]])))
    return _design(cells, y, name, found, weights, dropped, False)


def named_cells(X: Any, names: tuple[str, ...] | None) -> Cells:
    cells = Cells(X)
    cells.names = names
    return cells


def _named_column(frame: Any, name: str) -> Any:
    if name not in frame:
        raise InputError(f"There is no column {name!r} to take the weights from.")
    return frame[name]


def _has_categories(X: Any) -> bool:
    if not hasattr(X, "columns"):
        return False
    import narwhals as nw

    return not all(dtype.is_numeric() or dtype == nw.Boolean for dtype in nw.from_native(X).collect_schema().values())


def _tidied(values: np.ndarray) -> np.ndarray:
    """Numbers that a missing cell had forced into an array of objects."""
    return np.array(values.tolist()) if values.dtype == object and not isinstance(values.flat[0], str) else values


def _gaps_in(values: np.ndarray) -> np.ndarray:
    gaps = np.frompyfunc(is_missing, 1, 1)(values).astype(bool) if values.dtype == object else values != values
    return gaps.reshape(len(values), -1).any(axis=1)


def _gaps_in_cells(cells: Cells) -> np.ndarray:
    gaps = np.zeros(cells.shape[0], bool)
    for start, X in slices(cells):
        stored = floats(X).data if sparse.issparse(X) else floats(X)
        if stored.size and np.isnan(stored.min()):
            gaps[start : start + X.shape[0]] = (floats(X) != floats(X)).sum(axis=1) > 0
    return gaps
