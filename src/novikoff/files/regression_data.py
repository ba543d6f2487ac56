"""A file as the arguments of a regression."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.files import checks
from novikoff.files.coding import as_number, column_of, require_few_levels
from novikoff.files.options import ReadOptions
from novikoff.files.reader import feature_columns, label_column, open_sheet, skipped_note, typed_sheet
from novikoff.files.sheet import Sheet, find_columns
from novikoff.proof.errors import InputError
from novikoff.separability.wording import counted, shown


class RegressionData(NamedTuple):
    arguments: tuple[Any, Any, str | None, Any]  # X, y, formula and data.
    weights: Any
    lines: Any
    summary: str


def regression_columns(
    raw: Sheet, options: ReadOptions, formula: str | None, weights: str | None
) -> tuple[Any, list[str], Any, list[str]]:
    """The label unless there is a formula, the other columns that are used, that of the weights, and notes."""
    weights = find_columns([weights], raw.frame.columns)[0] if weights else None
    label = None if formula else label_column(options, raw.frame.columns)
    used, notes = feature_columns(raw, options, label)
    if formula and not re.search(r"(^|[~+(\s])\.($|[-+)\s*])", formula):
        used = [name for name in used if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w])", formula)]
    if not used:
        raise InputError("The formula names none of the file's columns.")
    return label, [name for name in used if name != weights], weights, notes


def read_regression(path: Path, options: ReadOptions, formula: str | None, weights: str | None) -> RegressionData:
    raw, X, options = open_sheet(path, options, lambda _: [])
    names = raw.frame.columns
    if X is not None and (formula or weights):
        raise InputError("An svmlight file has no named columns for a formula or weights.")
    label, used, weights, notes = (
        regression_columns(raw, options, formula, weights) if X is None else (names[0], [], None, [])
    )
    wanted = [*used, *filter(None, (label, weights))]
    sheet, options = typed_sheet(raw, wanted, {weights: "number"} if weights else {}, options)
    if sheet.frame.is_empty():
        raise InputError("No rows are left once those with missing cells are dropped.")
    response = label or (formula or "").split("~")[0].strip(" `")
    asked, columns = find_columns(options.categorical, names), []
    for values in sheet.frame:
        column = column_of(values)
        if column.name == response and column.levels:
            checks.require_distinct_labels(sheet, values, list(column.levels), options)
            classes, places = checks.classes_of(list(column.levels), len(values), response, options)
            values = values.replace_strict({spelling: classes[place] for spelling, place in places.items()})
        else:
            require_few_levels(column, len(values), column.name in asked)
        columns.append(as_number(values, column))
    frame = pl.DataFrame(columns)
    features = frame[used] if X is None else X[np.isin(raw.lines, sheet.lines)]
    arguments = (None, None, formula, features) if label is None else (features, frame[label], None, None)
    size = f"{counted(len(frame), 'row')} and {counted(features.shape[1], 'column')}"
    read = f"Read {size}. The response is {shown(response)}."
    summary = "\n".join([read, *sheet.notes, *skipped_note(options), *notes])
    return RegressionData(arguments, frame[weights] if weights else None, sheet.lines, summary)
