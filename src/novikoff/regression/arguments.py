"""The design of a table in memory: arrays, or a frame with or without a formula."""

from typing import Any

import numpy as np
lazy import narwhals as nw

from novikoff.data.labels import as_column, as_weights, is_missing, name_of, require_same_order
from novikoff.data.matrices import FeatureMatrix, floats, stored_cells
from novikoff.data.table import slices
from novikoff.errors import InputError, MissingCells
from novikoff.regression.design import Design, design_in_memory, named_cells
from novikoff.regression.response import declared_order
lazy from novikoff.regression.formulas import Formula
lazy from novikoff.regression.frames import columns_by_name, frame_of, model_frame


def design_of_table(
    given: Any, y: Any, text: str | None, family: str, weights: Any, missing: str, fit_intercept: bool
) -> Design:
    formula, name, order = None, name_of(y) or "y", declared_order(y)
    if text is not None or isinstance(weights, str) or isinstance(y, str) or needs_coding(given):
        columns = columns_by_name(given)
        roles = [own for own in (y, weights) if isinstance(own, str)]
        if absent := [own for own in roles if own not in columns]:
            raise InputError(f"There is no column {absent[0]!r} to take the response or the weights from.")
        formula = Formula.given(text, list(columns), roles, fit_intercept)
        name, order = (y, declared_order(columns[y].to_native())) if isinstance(y, str) else (name, order)
        y, weights = (columns[own].to_native() if isinstance(own, str) else own for own in (y, weights))
        frame = frame_of(columns, formula.used)
        n_rows, gaps = len(frame), frame.isna().any(axis=1).to_numpy(copy=True)
    else:
        cells = FeatureMatrix(given)
        n_rows, gaps = cells.shape[0], _gaps_in_cells(cells)
    if text is None:
        require_same_order(y, given)
        y = (
            np.asarray(y)
            if np.ndim(y) == 2 and np.shape(y)[0] == n_rows and np.shape(y)[1] > 1
            else as_column(y, n_rows)
        )
        gaps |= _gaps_in(y)
    if weights is not None:
        gaps |= _gaps_in(weights := as_weights(weights, n_rows, given))
    dropped = np.flatnonzero(gaps)
    if len(dropped) and missing == "raise":
        rows = ", ".join(map(str, dropped[:12])) + f" and {len(dropped) - 12:,} more" * (len(dropped) > 12)
        advice = 'Fill them in, or pass missing="drop".'
        raise MissingCells(f"Cells are missing (NaN) in row{'s' * (len(dropped) > 1)} {rows}. {advice}")
    if len(dropped) == n_rows:
        raise InputError("No rows are left to fit.")
    kept = np.flatnonzero(~gaps) if len(dropped) else np.s_[:]
    if formula is not None:
        frame = model_frame(frame.iloc[kept].reset_index(drop=True))
        cells = named_cells(*formula.columns(frame))
    elif len(dropped):
        cells = named_cells(cells.rows()[kept], cells.names)
    if formula is not None and text is not None:
        y, name = formula.response(frame), formula.response_name
        y, order = np.asarray(y), declared_order(y)
    else:
        y = y[kept]
    return design_in_memory(
        cells,
        y,
        None if weights is None else weights[kept],
        name=name,
        family=family,
        order=order,
        dropped=dropped,
        may_add_intercept=formula is None and bool(fit_intercept),
    )


def needs_coding(X: Any) -> bool:
    if not hasattr(X, "columns"):
        return False
    dtypes = (column.dtype for column in columns_by_name(X).values())
    return not all(dtype.is_numeric() or dtype == nw.Boolean for dtype in dtypes)


def _gaps_in(values: np.ndarray) -> np.ndarray:
    gaps = np.vectorize(is_missing, [bool])(values) if values.dtype == object else values != values
    return gaps.reshape(len(values), -1).any(axis=1)


def _gaps_in_cells(cells: FeatureMatrix) -> np.ndarray:
    gaps = np.zeros(cells.shape[0], bool)
    for start, X in slices(cells):
        stored = stored_cells(floats(X))
        if stored.size and np.isnan(stored.min()):
            gaps[start : start + X.shape[0]] = (floats(X) != floats(X)).sum(axis=1) > 0
    return gaps
