"""The design of a statsmodels model, fitted or not."""

from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.data.labels import as_weights
from novikoff.errors import FamilyError, InputError
from novikoff.regression.design import Design, design_in_memory, named_cells
from novikoff.regression.response import weightless
from novikoff.text import listed

_DISPERSION = "This says nothing of the dispersion, whose estimate can still run to 0 or to infinity."
_CORRELATION = "That is with independent rows. It says nothing of the working correlation."
_MODELS = {
    "Logit": "binomial",
    "Probit": "binomial",
    "MNLogit": "multinomial",
    "Poisson": "poisson",
    "NegativeBinomial": "poisson",
    "NegativeBinomialP": "poisson",
    "GLM": None,
    "GEE": None,
}
_FAMILIES = {"Binomial": "binomial", "Poisson": "poisson", "NegativeBinomial": "poisson"}
_LINKS = {"binomial": ("logit", "probit", "cloglog", "loglog", "cauchy"), "poisson": ("log",)}


def is_model(X: Any) -> bool:
    return hasattr(model := getattr(X, "model", X), "exog") and hasattr(model, "fit")


def design_of_model(given: Any, family: str | None, weights: Any, fit_intercept: bool) -> Design:
    model = getattr(given, "model", given)
    found = _family_of(model)
    if family not in (None, found):
        raise FamilyError(f"This statsmodels model is a {found} regression, not a {family} one.")
    _require_free_coefficients(given, model)
    if model.exog is None:
        raise InputError("This statsmodels model no longer holds its data.")
    if not fit_intercept and model.k_constant:
        raise InputError("fit_intercept=False cannot take the constant out of a model. Build the model without it.")
    dropped, numbers = _rows_of(model)
    y, weights = np.asarray(model.endog), _weights_of(model, weights, dropped)
    name, order = model.endog_names if isinstance(model.endog_names, str) else " + ".join(model.endog_names), None
    if found == "multinomial":
        order = list(model._ynames_map.values())
        y = np.array(order, dtype=object)[y]
    elif not (trials := np.broadcast_to(getattr(model, "n_trials", 1), y.shape) > 0).all():
        y = np.where(trials, y, 0)
    cells = named_cells(model.exog, list(map(str, model.exog_names[: model.exog.shape[1]])))
    design = design_in_memory(
        cells, y, weights, name=name, family=found, order=order, dropped=dropped, may_add_intercept=False
    )
    return _with_named_levels(replace(design, caveat=_caveat(model), numbers=numbers), model.endog_names)


def _own_class(value: Any) -> str:
    """statsmodels' own subclasses are other models, such as ordinal ones. A user's is taken as its base."""
    kinds = (kind for kind in type(value).__mro__ if kind.__module__.startswith("statsmodels."))
    return next(kinds, type(value)).__name__


def _family_of(model: Any) -> str:
    if (kind := _own_class(model)) not in _MODELS:
        raise InputError(f"A statsmodels {kind} model cannot be diagnosed. These can: {listed(_MODELS)}.")
    if found := _MODELS[kind]:
        return found
    if (found := _FAMILIES.get(_own_class(model.family))) is None:
        raise InputError(f"The {_own_class(model.family)} family cannot be diagnosed. These can: {listed(_FAMILIES)}.")
    if (link := type(model.family.link).__name__.lower()) not in _LINKS[found]:
        raise InputError(f"Separation is not defined this way for a {found} model with the {link} link.")
    return found


def _require_free_coefficients(given: Any, model: Any) -> None:
    if getattr(given, "constraints", None) is not None or getattr(model, "constraint", None) is not None:
        raise InputError("Constraints on the coefficients cannot be diagnosed. Write them into the columns instead.")
    if type(given).__name__.startswith(("Regularized", "L1")) or hasattr(model, "penal"):
        raise InputError("A penalised fit is no maximum likelihood estimate. Give its .model to ask about that one.")
    for offset in getattr(model, "offset", None), getattr(model, "exposure", None):
        if offset is not None and not np.isfinite(offset).all():
            raise InputError("The model's offset, or the log of its exposure, is not finite on every row.")


def _caveat(model: Any) -> str | None:
    if _own_class(model).startswith("NegativeBinomial") and getattr(model, "loglike_method", "") != "geometric":
        return _DISPERSION
    return _CORRELATION if _own_class(model) == "GEE" and _own_class(model.cov_struct) != "Independence" else None


def _rows_of(model: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The positions that it dropped for missing cells, and the rows' numbers if those are not their positions."""
    dropped = np.unique(np.asarray(getattr(model.data, "missing_row_idx", None) or [], np.int64))
    if (index := getattr(getattr(model.data, "frame", None), "index", None)) is None or callable(index):
        return dropped, None
    if len(index) != len(model.endog) + len(dropped):  # GEE forgets which rows it dropped.
        dropped = np.flatnonzero(~index.isin(model.data.row_labels))
        if len(index) != len(model.endog) + len(dropped):
            raise InputError("The rows that this model dropped cannot be told from its index. Give each its own label.")
    # statsmodels keeps only what subset= left, so an index that still numbers the rows is all that points to them.
    numbered = index.dtype.kind in "iu" and index.is_monotonic_increasing and index.is_unique and index[0] >= 0
    return dropped, index.to_numpy(np.int64) if numbered else None


def _weights_of(model: Any, given: Any, dropped: np.ndarray) -> np.ndarray:
    """Whether each of the model's rows has some weight."""
    n_rows, frame = len(model.endog), getattr(model.data, "frame", None)
    factors = [getattr(model, name, None) for name in ("freq_weights", "var_weights", "n_trials", "weights")]
    if isinstance(given, str):
        if frame is None or given not in frame:
            raise InputError(f"The model has no column {given!r} to take the weights from.")
        given = frame[given]
    if given is not None and len(dropped) and np.shape(given)[:1] == (n_rows + len(dropped),):
        factors.append(np.delete(as_weights(given, len(given), frame), dropped))
    elif given is not None:
        factors.append(as_weights(given, n_rows, model.data.orig_endog))
    positions = np.delete(np.arange(n_rows + len(dropped)), dropped)
    zeros = (weightless(np.broadcast_to(factor, n_rows), positions) for factor in factors if factor is not None)
    return ~np.any([np.zeros(n_rows, bool), *zeros], axis=0)


def _with_named_levels(design: Design, names: Any) -> Design:
    """A formula codes text or Booleans as one column for each level, and the binomial's success is the first."""
    if isinstance(names, str) or len(design.sides) != 2 or design.family != "binomial":
        return design
    bases, _, levels = zip(*(name.removesuffix("]").partition("[") for name in names), strict=True)
    if len(set(bases)) > 1 or not all(levels):
        return replace(design, outcomes=("no successes", "no failures"))
    failure = f"{{}} = {levels[1]}" if len(levels) == 2 else f"{{}} ≠ {levels[0]}"
    design.table.label = bases[0]
    return replace(design, response_name=bases[0], outcomes=(failure, f"{{}} = {levels[0]}"))
