"""Things in a table that would make a proof about it worthless."""

import unicodedata

import numpy as np
import polars as pl

from novikoff.files.options import MOST_CLASSES, ReadOptions
from novikoff.files.sheet import Sheet
from novikoff.proof.errors import InputError
from novikoff.proof.labels import as_number
from novikoff.separability.wording import listed, shown

_TOTAL = r"(?i)^(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\s*:?$"


def require_no_totals_word(sheet: Sheet) -> None:
    for column in sheet.frame:
        if column.dtype == pl.String and (marked := column.tail(2).str.strip_chars().str.contains(_TOTAL)).any():
            row = len(column) - len(marked) + int(marked.fill_null(False).arg_max() or 0)
            if (column == column[row]).sum() == 1:
                raise _totals(sheet, column, row)


def require_no_totals_sum(sheet: Sheet) -> None:
    """Short columns of small numbers sum to their last cell by chance, so those prove nothing."""
    numbers, rest = [column for column in sheet.frame if column.dtype.is_numeric()], len(sheet.frame) - 1
    for column in numbers:
        above = column.head(rest).cast(pl.Float64)
        if column[rest] is None or not np.isclose(float(above.sum()), float(column[rest]), rtol=1e-6, atol=0):
            return
    if telling := [column for column in numbers if (column.head(rest) != 0).sum() > 3 and column[rest]]:
        raise _totals(sheet, telling[0], rest)


def _totals(sheet: Sheet, column: pl.Series, row: int) -> InputError:
    advice = f"Leave it out with --skip-lines {sheet.lines[row]}, or keep it with --keep-totals."
    return sheet.error(column, np.arange(len(column)) == row, f"{{}} looks like a row of totals. {advice}")


def _folded(label: str) -> str:
    """Without case, spaces, width or a full stop at the end."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def classes_of(spellings: list[str], n_rows: int, name: str, options: ReadOptions) -> tuple[list[str], dict[str, int]]:
    """The classes as first typed, in numeric order if all are numbers, and the class of each spelling."""
    numbers = [as_number(spelling.replace(",", ".") if options.decimal == "," else spelling) for spelling in spellings]
    numeric = all(number is not None and abs(number) < 1e15 for number in numbers)
    folded = list(map(_folded, spellings))
    keys: list = numbers if numeric else folded if options.merge_labels else spellings
    first = dict(reversed(list(zip(keys, spellings, strict=True))))
    if not options.many_classes and (len(first) > MOST_CLASSES or (len(first) > 20 and 2 * len(first) > n_rows)):
        raise InputError(
            f"The label, column {shown(name)}, has {len(first):,} different values. Choose another with --label, or"
            " confirm it with --many-classes."
        )
    order = sorted(first, key=lambda key: key if numeric else first[key])
    places = {key: place for place, key in enumerate(order)}
    return [first[key] for key in order], {spelling: places[key] for spelling, key in zip(spellings, keys, strict=True)}


def require_distinct_labels(sheet: Sheet | None, labels: pl.Series, spellings: list[str], options: ReadOptions) -> None:
    seen: dict[str, str] = {}
    for spelling in spellings if options.merge_labels is None else ():
        if (twin := seen.setdefault(_folded(spelling), spelling)) != spelling:
            problem = (
                f"{{}} differs from '{shown(twin)}' only in case or spacing. Use --merge-labels or --no-merge-labels."
            )
            if sheet is None:
                raise InputError(f"Column {shown(labels.name)}: {problem.replace('{}', repr(spelling), 1)}")
            raise sheet.error(labels, (labels == spelling).fill_null(False), problem)


def giveaways(frame: pl.DataFrame, sides: np.ndarray) -> list[str]:
    """A note on the columns that separate the sides all alone."""
    if len(frame) < 10:
        return []
    found, n_sides = [], sides.max() + 1
    order = np.argsort(sides[:: len(sides) // 2000 + 1], kind="stable") * (len(sides) // 2000 + 1)
    for column in frame:
        # A sample rules out nearly every column, and the rest are tried in full.
        if all(_splits(column.gather(rows), sides[rows], n_sides) for rows in (order, np.arange(len(sides)))):
            found.append(column.name)
    subject = f"column {listed(found)} separates" if len(found) == 1 else f"columns {listed(found)} each separate"
    return [f"Note: {subject} the classes all alone. Is that an ID, or a leak?"] * bool(found)


def _splits(column: pl.Series, sides: np.ndarray, n_sides: int) -> bool:
    if column.dtype == pl.String:
        return pl.DataFrame({"level": column, "side": sides}).n_unique() == column.n_unique()
    values = column.to_physical().cast(pl.Float64).to_numpy()
    low, high = np.full(n_sides, np.inf), np.full(n_sides, -np.inf)
    np.minimum.at(low, sides, values)
    np.maximum.at(high, sides, values)
    order = np.argsort(low)
    return bool((high[order][:-1] < low[order][1:]).all())
