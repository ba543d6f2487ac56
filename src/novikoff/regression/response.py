"""Of a response, separation depends only on which way each row pulls the linear predictor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novikoff.data.constraints import BOTH
from novikoff.data.labels import Label, encode
from novikoff.data.matrices import EXACT_INTEGERS
from novikoff.data.table import LEFT_OUT
from novikoff.errors import FamilyError, FamilyRowError, InputError, RowError
from novikoff.separability.check import require_two_classes

FAMILIES = ("binomial", "multinomial", "poisson")


class Response(NamedTuple):
    classes: np.ndarray
    labels: np.ndarray
    sides: tuple[int, ...]
    outcomes: tuple[str, ...]  # What a separated row on each side has. "{}" stands for the response's name.


def declared_order(y: object) -> list[Label] | None:
    """The levels of a pandas category or a Polars Enum."""
    dtype = getattr(y, "dtype", None)
    levels = getattr(dtype, "categories", None)
    return levels.to_list() if hasattr(levels, "to_list") else None  # type: ignore[union-attr]


def whole_where_possible(values: np.ndarray) -> np.ndarray:
    """So that a level or a class has one name, whatever type it came in."""
    whole = values.dtype.kind == "f" and (np.abs(values) <= EXACT_INTEGERS).all() and (values % 1 == 0).all()
    return values.astype(np.int64) if whole else values


def response_of(y: np.ndarray, family: str, positions: np.ndarray, order: Sequence[Label] | None = None) -> Response:
    """`positions` gives each row's place in the user's table, for messages. Classes are sorted, or in this `order`."""
    if family == "poisson":
        _require_counts(y, "A Poisson response", positions)
        if y.ndim != 1:
            raise FamilyError("A Poisson response is one column of counts.")
        return Response(np.array(["zero", "positive"]), (y > 0).astype(np.int32), (0, BOTH), ("{} = 0", ""))
    if y.ndim == 2:
        if family != "binomial" or y.shape[1] != 2:
            raise FamilyError(
                f"y must be one column or, if binomial, successes and failures; not {y.shape[1]} columns."
            )
        _require_counts(y, "Successes and failures", positions)
        return _grouped(y[:, 0] > 0, y[:, 1] > 0)
    classes, labels = encode(y)
    if order and (np.diff(ranks := np.argsort([order.index(label) for label in classes.tolist()])) < 0).any():
        classes, labels = classes[ranks], np.argsort(ranks).astype(np.int32)[labels]
    elif family == "binomial" and y.dtype.kind in "biuf" and 0 <= classes[0] <= classes[-1] <= 1:
        if (classes % 1).any():
            return _grouped(y > 0, y < 1)
        classes, labels = np.array([0, 1]).astype(bool if y.dtype == bool else int), (y > 0).astype(np.int32)
    require_two_classes(classes := whole_where_possible(classes))
    if family == "binomial" and len(classes) > 2:
        raise FamilyError(
            f'A binomial response has two values, not {len(classes):,}. Try the family "multinomial" or "poisson".'
        )
    return Response(classes, labels, tuple(range(len(classes))), tuple("{} = " + str(label) for label in classes))


def _grouped(successes: np.ndarray, failures: np.ndarray) -> Response:
    labels = np.array([LEFT_OUT, 0, 1, 2], np.int32)[2 * successes + failures]
    return Response(np.array(["failures", "successes", "both"]), labels, (0, 1, BOTH), ("no successes", "no failures"))


def _require_counts(values: np.ndarray, what: str, positions: np.ndarray, of_response: bool = True) -> None:
    if values.dtype.kind not in "biuf":
        raise (FamilyError if of_response else InputError)(f"{what} must be numbers, not {values.dtype}.")
    if (bad := ~((values >= 0) & np.isfinite(values))).any():
        message = f"{what} must be finite and not negative, but {{row}} has {values[bad][0]}."
        raise (FamilyRowError if of_response else RowError)(message, positions[np.nonzero(bad)[0][0]])


def weightless(weights: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Which rows weigh nothing. How much the others weigh changes no verdict."""
    _require_counts(weights, "Weights", positions, of_response=False)
    return weights == 0
