"""The label of a file: whether the last column is a likely one, and which classes its spellings stand for."""

import re
import unicodedata
from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from novikoff.data.labels import as_number
from novikoff.errors import InputError
from novikoff.files.columns import TEXT_TYPES
from novikoff.files.layout import is_value
from novikoff.files.options import MOST_CATEGORIES, MOST_CLASSES, ReadOptions
from novikoff.files.sheet import Cell
from novikoff.files.values import NO_NUMBER
from novikoff.text import listed, shown

_LABEL_NAMES = {"class", "label", "target", "kind", "species", "type", "outcome", "category", "response", "diagnosis"}
_FEW_WORDS = 20


def some_words(column: pl.Series) -> set[str]:
    """Enough of a partition's distinct values to tell whether the column holds a few words."""
    if column.dtype not in TEXT_TYPES:
        return set()
    head = [cell.strip() for cell in column.head(5).drop_nulls()]
    cells = head if any(map(is_value, head)) else column.unique().drop_nulls().head(10 * _FEW_WORDS)
    return {cell.strip() for cell in cells if cell.strip().lower() not in NO_NUMBER}


def _is_named_like_label(name: str, names: Collection[str]) -> bool:
    """Beside an x, a y is a coordinate."""
    name = name.casefold()
    return name in _LABEL_NAMES or name.removesuffix("s") in _LABEL_NAMES or (name == "y" and not {"x", "X"} & {*names})


def require_likely_label(
    label: str,
    values: Collection[object],
    rivals: Mapping[str, set[str]],
    names: list[str],
    n_rows: int,
    options: ReadOptions,
    family: str | None,
) -> None:
    """Stop if anything speaks against the last column. `rivals` has `some_words` of each column that could stand in."""
    worded = [
        name
        for name, words in rivals.items()
        if 2 <= len(words) <= min(_FEW_WORDS, n_rows - 1) and not any(map(is_value, words))
    ]
    named = [name for name in rivals if _is_named_like_label(name, names)]
    if family == "poisson":  # Words are no counts.
        named, worded = [name for name in named if name not in worded], []
    numbers = {_number(str(value), options.decimal or ",") for value in values}
    numbers = set() if None in numbers else numbers
    fractions = len(numbers) > 2 and any(number % 1 for number in numbers if number)
    proportions = family == "binomial" and all(0 <= number <= 1 for number in numbers if number)
    measured = (fractions or _too_many(len(numbers), n_rows)) and not (proportions or family == "poisson")
    plausible = any(_is_named_like_label(word, names) for word in [label, *re.split(r"[\W_]+", label)[-1:]])
    if measured and not options.many_classes:
        doubt = f"has {_how_many(len(numbers))} different values, like a measurement"
    elif named and not plausible:
        doubt = f"is not named like a label, and {shown(named[0])} is"
    elif worded and not plausible and not (numbers <= {0, 1} or numbers <= {-1, 1}):
        doubt = f"holds numbers other than 0 and 1, while {shown(worded[0])} holds a few words"
    else:
        return
    candidates = list(dict.fromkeys(named + worded))
    advice = f"Try --label {shown(candidates[0])}" if candidates else "Name the label with --label"
    others = f" (other candidates: {listed(candidates[1:], 6)})" * (len(candidates) > 1)
    many = " --many-classes" * (family is None and _too_many(len(numbers), n_rows))
    raise InputError(
        f"The last column, {shown(label)}, may not be the label: it {doubt}. {advice}{others}, or confirm it with"
        f" --label {shown(label)}{many}."
    )


def _number(spelling: str, mark: str | None) -> float | None:
    return as_number(spelling.replace(",", ".") if mark == "," else spelling)


def _too_many(n_classes: int, n_rows: int) -> bool:
    return n_classes > MOST_CLASSES or (n_classes > 20 and 2 * n_classes > n_rows)


def _how_many(count: int) -> str:
    """The schema scan stops counting at the limit."""
    return f"{count:,}" if count <= MOST_CATEGORIES else f"over {MOST_CATEGORIES:,}"


def _folded(label: str) -> str:
    """Without case, spaces, width or a full stop at the end."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def classes_of(first_lines: Mapping[str, int], n_rows: int, name: str, options: ReadOptions) -> dict[str, str]:
    """The class of each spelling, as first typed. The classes come in order: numeric, if all are numbers."""
    spellings = list(first_lines)
    numbers = [_number(spelling, options.decimal) for spelling in spellings]
    numeric = all(number is not None and abs(number) < 1e15 for number in numbers)
    folded = list(map(_folded, spellings))
    keys: list = numbers if numeric else folded if options.merge_labels else spellings
    first = dict(reversed(list(zip(keys, spellings, strict=True))))
    if not options.many_classes and _too_many(len(first), n_rows):
        raise InputError(
            f"The label, column {shown(name)}, has {_how_many(len(first))} different values. Choose another with"
            " --label, or confirm it with --many-classes."
        )
    seen: dict[str, str] = {}
    for spelling, key in zip(spellings, folded, strict=True) if options.merge_labels is None else ():
        if (twin := seen.setdefault(key, spelling)) != spelling:
            raise Cell(first_lines[spelling], name, spelling, "Line").error(
                f"{{}} differs from '{shown(twin)}' only in case or spacing. Use --merge-labels or --no-merge-labels."
            )
    pairs = sorted(zip(keys, spellings, strict=True), key=lambda pair: pair[0] if numeric else first[pair[0]])
    return {spelling: first[key] for key, spelling in pairs}


def class_places[Label](labels: pl.Series, places: dict[Label, int]) -> np.ndarray:
    if labels.dtype != pl.String:
        return labels.replace_strict(places, return_dtype=pl.Int32).to_numpy()
    spelled = labels.to_frame().select(pl.first().cast(pl.Enum(map(str, places))).to_physical())  # On every core.
    return np.array(list(places.values()), np.int32).take(spelled.to_series().to_numpy())
