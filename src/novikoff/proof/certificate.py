"""Certificates and their stored form, which docs/certificates.md describes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from flint import fmpz  # Python refuses to print an integer of more than 4,300 digits.

from novikoff.data.constraints import MOST_ROWS, Question, ids_of, rivals_of, rows_of
from novikoff.data.labels import plain
from novikoff.data.table import Table
from novikoff.errors import InputError

FORMAT, VERSION = "novikoff-certificate", 2
Certificate = dict[str, Any]  # Plain JSON data: it can be stored, sent and read without Novikoff.


def version_for(fields: Mapping[str, object]) -> int:
    """The earliest that can hold the claim, so that earlier releases read all that they can check."""
    return 2 if "rounding" in fields else 1


def certify(claim: str, table: Table, fingerprint: str, question: Question, **evidence: object) -> Certificate:
    return {
        "format": FORMAT,
        "version": version_for(evidence),
        "claim": claim,
        "n_rows": table.n_rows,
        "n_columns": table.n_columns,
        "fingerprint": fingerprint,
        "classes": list(plain(table.classes)),
        "sides": list(question.sides),
        "fit_intercept": question.fit_intercept,
        "left_out": table.left_out.tolist(),
        **evidence,
    }


def require_format(document: object, name: str, version: int) -> None:
    """Refuse what is foreign, or newer than this release."""
    what = name.removeprefix("novikoff-")
    if not isinstance(document, Mapping) or document.get("format") != name:
        raise InputError(f"This is not a Novikoff {what}.")
    found = document.get("version")
    if type(found) is not int or found < 1:
        raise InputError(f"The {what} is damaged: it has no valid version.")
    if found > version:
        raise InputError(f"The {what} has format version {found}, from a newer Novikoff. Upgrade to read it.")


def store_numbers(numbers: np.ndarray) -> list[float | str | list]:
    """Floats stay numbers. Integers become text, which no JSON reader will round."""
    if numbers.dtype != object:
        return numbers.tolist()
    return np.frompyfunc(lambda number: str(fmpz(int(number))), 1, 1)(numbers).tolist()


def read_numbers(stored: object, *shape: int) -> np.ndarray:
    """The inverse of `store_numbers`. Raises ValueError unless they are finite and of this shape."""
    numbers = np.array(stored, dtype=object)
    if numbers.shape != shape and (numbers.size or math.prod(shape)):
        raise ValueError(f"expected numbers of shape {shape}")
    kinds = set(map(type, numbers.flat))
    if kinds == {str}:
        return np.frompyfunc(lambda text: int(fmpz(text)), 1, 1)(numbers)
    if not kinds <= {int, float} or not np.isfinite(numbers := numbers.astype(np.float64)).all():
        raise ValueError("expected finite numbers")
    return numbers.reshape(shape)


def store_ids(ids: np.ndarray) -> dict[str, list[int]]:
    return {"rows": rows_of(ids).tolist(), "rivals": rivals_of(ids).tolist()}


def read_ids(stored: Mapping[str, object], question: Question) -> np.ndarray:
    rows, rivals = read_positions(stored["rows"], MOST_ROWS), read_positions(stored["rivals"], question.n_sides)
    if len(rows) != len(rivals):
        raise ValueError("expected one rival for each row")
    return ids_of(rows, rivals)


def read_positions(stored: object, limit: int, lowest: int = 0) -> np.ndarray:
    if not isinstance(stored, list) or not all(type(at) is int and lowest <= at < limit for at in stored):
        raise ValueError(f"expected a list of whole numbers below {limit}")
    return np.array(stored, dtype=np.int64)
