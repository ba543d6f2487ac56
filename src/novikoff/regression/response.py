"""Of a response, separation depends only on which way each row pulls the linear predictor."""

from typing import NamedTuple

import numpy as np

from novikoff.proof.constraints import BOTH
from novikoff.proof.errors import InputError
from novikoff.proof.labels import encode
from novikoff.proof.table import LEFT_OUT
from novikoff.separability.check import require_two_classes

FAMILIES = ("binomial", "multinomial", "poisson")


class Response(NamedTuple):
    classes: np.ndarray
    labels: np.ndarray
    sides: tuple[int, ...]
    outcomes: tuple[str, ...]  # What a separated row on each side has. "{}" stands for the response's name.


def response_of(y: np.ndarray, family: str, positions: np.ndarray) -> Response:
    """`positions` gives each row's place in the user's table, for messages."""
    if family == "poisson":
        _require_counts(y, "A Poisson response", positions)
        if y.ndim != 1:
            raise InputError("A Poisson response is one column of counts.")
        return Response(np.array(["zero", "positive"]), (y > 0).astype(np.int32), (0, BOTH), ("{} = 0", ""))
    if y.ndim == 2:
        if family != "binomial" or y.shape[1] != 2:
            raise InputError(f"y must be one column or, if binomial, successes and failures; not {y.shape[1]} columns.")
        _require_counts(y, "Successes and failures", positions)
        return _grouped(y[:, 0] > 0, y[:, 1] > 0)
    classes, labels = encode(y)
    if family == "binomial" and y.dtype.kind in "biuf" and 0 <= classes[0] <= classes[-1] <= 1:
        if not np.isin(classes, [0, 1]).all():
            return _grouped(y > 0, y < 1)
        classes, labels = np.array([0, 1]).astype(bool if y.dtype == bool else int), (y > 0).astype(np.int32)
    require_two_classes(classes)
    if family == "binomial" and len(classes) > 2:
        raise InputError(
            f'A binomial response has two values, not {len(classes):,}. Try the family "multinomial" or "poisson".'
        )
    return Response(classes, labels, tuple(range(len(classes))), tuple("{} = " + str(label) for label in classes))


def _grouped(successes: np.ndarray, failures: np.ndarray) -> Response:
    labels = np.array([LEFT_OUT, 0, 1, 2], np.int32)[2 * successes + failures]
    return Response(np.array(["failures", "successes", "both"]), labels, (0, 1, BOTH), ("no successes", "no failures"))


def _require_counts(values: np.ndarray, what: str, positions: np.ndarray) -> None:
    if values.dtype.kind not in "biuf":
        raise InputError(f"{what} must be numbers, not {values.dtype}.")
    if (bad := ~((values >= 0) & np.isfinite(values))).any():
        raise InputError(
            f"{what} must be finite and not negative, but row {positions[np.nonzero(bad)[0][0]]} has {values[bad][0]}."
        )


def without_weightless(response: Response, weights: np.ndarray, positions: np.ndarray) -> Response:
    """How much a row weighs changes nothing, unless it is nothing."""
    _require_counts(weights, "Weights", positions)
    return response._replace(labels=np.where(weights > 0, response.labels, np.int32(LEFT_OUT)))
