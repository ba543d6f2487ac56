"""Read a table that comes as many sheets. One scan counts its rows and collects its classes and categories."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.files import checks
from novikoff.files.coding import Column, as_number, cells_of, code, coded_names, column_of, require_few_levels
from novikoff.files.options import MOST_CATEGORIES, ReadOptions
from novikoff.files.partitions import CHANGED, Lines, PartitionedTable, Parts
from novikoff.files.reader import Dataset, class_places, feature_columns, label_column, skipped_note, typed_sheet
from novikoff.files.regression_data import regression_columns
from novikoff.files.sheet import Sheet, find_columns
from novikoff.proof.errors import InputError
from novikoff.proof.labels import encode
from novikoff.regression.design import Design, named_cells
from novikoff.regression.response import Response, response_of, without_weightless
from novikoff.separability.wording import counted, shown


class Census(NamedTuple):
    typed: Callable[[Sheet], Sheet]
    sizes: list[int]
    lines: Lines
    columns: dict[str, Column]
    values: dict[str, pl.Series]  # The distinct values of the columns that were asked for, and of categories.
    notes: list[str]
    options: ReadOptions
    marked: np.ndarray


def take_census(
    parts: Parts,
    first: Sheet,
    names: list[str],
    kinds: dict[str, str],
    options: ReadOptions,
    listed: Iterable[str],
    mark: Any = None,
) -> Census:
    """The first sheet settles each column's kind. `mark` picks out rows of a typed sheet, to be listed."""
    keep_totals = options.keep_totals
    head, options = typed_sheet(first, names, kinds, replace(options, keep_totals=True))
    kinds = {values.name: column_of(values).holds for values in head.frame}
    listed = {*listed, *(name for name, kind in kinds.items() if kind == "category")}

    def typed(sheet: Sheet) -> Sheet:
        if absent := [name for name in names if name not in sheet.frame]:
            raise InputError(f"From line {sheet.lines[:1].sum()} on, there is no column {shown(absent[0])}.")
        wanted = sheet.take(~np.isin(sheet.lines, options.skip_lines)) if options.skip_lines else sheet
        return typed_sheet(wanted, names, kinds, options)[0]

    def visit(raw: Sheet) -> tuple[Any, ...]:
        if not keep_totals:
            checks.require_no_totals_word(
                raw.take(~np.isin(raw.lines, options.skip_lines)) if options.skip_lines else raw
            )
        sheet = typed(raw)
        distinct = {name: sheet.frame[name].unique(maintain_order=True).head(MOST_CATEGORIES + 1) for name in listed}
        timed = {
            name for name, kind in kinds.items() if kind == "date" and column_of(sheet.frame[name]).kind == "seconds"
        }
        marked = np.flatnonzero(mark(sheet)) if mark and len(sheet.lines) else np.zeros(0, np.int64)
        return Lines.packed(sheet.lines), len(raw.lines), distinct, timed, marked

    lines, counts, distinct, timed, marked = zip(*parts.gather(visit), strict=True)
    parts.require_unchanged()
    sizes = list(map(len, lines))
    if sum(sizes) == 0:
        raise InputError("No rows are left once those with missing cells are dropped.")
    values = {
        name: pl.concat([own[name].to_frame() for own in distinct], how="vertical_relaxed")[name].unique(
            maintain_order=True
        )
        for name in listed
    }
    columns = {
        name: column_of(values[name])
        if kind == "category"
        else Column(name, kind if kind == "number" else "seconds" if any(name in own for own in timed) else "days")
        for name, kind in kinds.items()
    }
    gone = sum(counts) - sum(sizes)
    notes = [
        *first.notes,
        *[f"Left out {counted(gone, 'row')}, missing or skipped."] * bool(gone),
        *skipped_note(options),
    ]
    rows = np.concatenate([own + start for own, start in zip(marked, np.cumsum([0, *sizes]), strict=False)])
    return Census(typed, sizes, Lines(list(lines)), columns, values, notes, options, rows)


def _coding(census: Census, names: list[str], first: Sheet) -> tuple[Column, ...]:
    asked = find_columns(census.options.categorical, first.frame.columns)
    for name in names:
        require_few_levels(census.columns[name], len(census.lines), name in asked)
    return tuple(census.columns[name] for name in names)


def stream_dataset(parts: Parts, options: ReadOptions, from_file: bool = True) -> Dataset:
    """A file's labels come back as text, as they do when it is read whole. A frame's keep their type."""
    first = parts.first()
    label = label_column(options, first.frame.columns)
    features, notes = feature_columns(first, options, label)
    as_text = from_file or not (first.frame[label].dtype.is_numeric() or first.frame[label].dtype == pl.Boolean)
    census = take_census(parts, first, [*features, label], {label: "category"} if as_text else {}, options, [label])
    coding, values, typed, n_rows = (
        _coding(census, features, first),
        census.values[label],
        census.typed,
        len(census.lines),
    )
    if from_file:
        spellings, places = checks.classes_of(values.to_list(), n_rows, label, options)
        checks.require_distinct_labels(None, values, values.to_list(), options)
        classes = np.array(spellings, dtype=object)
    else:
        classes, positions = encode(values.cast(first.frame[label].dtype if not as_text else pl.String).to_numpy())
        places = dict(zip(values.to_list(), positions.tolist(), strict=True))

    def convert(raw: Sheet) -> Any:
        sheet = typed(raw)
        if not sheet.frame[label].is_in(list(places)).all():
            raise InputError(CHANGED)
        return (
            (cells_of(code(sheet, coding, n_rows), coding).rows(), class_places(sheet.frame[label], places))
            if len(sheet.lines)
            else None
        )

    names = coded_names(coding)
    table = PartitionedTable(parts, convert, census.sizes, classes, len(names), names)
    source = tuple(first.frame.columns)
    return Dataset(
        None, table, census.lines, label, coding, source, first.named, census.options, (*census.notes, *notes)
    )


def stream_design(
    parts: Parts, options: ReadOptions, formula: str | None, family: str, weights: str | None, intercept: bool
) -> tuple[Design, Census]:
    from novikoff.regression.formulas import Model, as_pandas

    first = parts.first()
    label, used, weights, notes = regression_columns(first, options, formula, weights)
    names = [*used, *filter(None, (label, weights))]
    as_levels = [
        name for name in used if formula and (f"C({name}" in formula.replace(" ", "") or f"`{name}`" in formula)
    ]
    head = typed_sheet(first, names, {}, replace(options, keep_totals=True))[0].frame
    model = Model(formula, as_pandas(head[used]), intercept)

    def response(sheet: Sheet) -> np.ndarray:
        return sheet.frame[label].to_numpy() if label else model.response(as_pandas(sheet.frame))

    def idle(sheet: Sheet) -> np.ndarray:
        y = response(sheet)
        return ((y == 0).all(axis=1) if y.ndim == 2 else False) | (
            sheet.frame[weights].to_numpy() == 0 if weights else np.zeros(len(y), bool)
        )

    own = (
        []
        if family == "poisson"
        else [label]
        if label
        else [name for name in names if len(model.left) == 1 and name in model.left[0].required_variables]
    )
    census = take_census(parts, first, names, {}, options, [*as_levels, *own], idle)
    coding, typed = _coding(census, [name for name in used if name not in own], first), census.typed
    # Rows that hold every level between them fix the design's columns for all sheets.
    rows = np.arange(max([len(head), *map(len, census.values.values())]))
    full = pl.DataFrame(
        [census.values.get(name, head[name]).gather(rows % len(census.values.get(name, head[name]))) for name in names]
    )

    def numeric(frame: pl.DataFrame) -> Any:
        return as_pandas(pl.DataFrame([as_number(frame[column.name], column) for column in coding]))

    column_names = model.fix_columns(numeric(full))
    known = response(replace(first, frame=full))
    whole = response_of(known, family, np.arange(len(known)))

    def convert(raw: Sheet) -> Any:
        sheet = typed(raw)
        if len(sheet.lines) == 0:
            return None
        y = response(sheet)
        found = response_of(np.concatenate([known, y]), family, np.append(np.zeros(len(known), int), sheet.lines))
        if not np.array_equal(found.classes, whole.classes):
            raise InputError(CHANGED)
        found = Response(found.classes, found.labels[len(known) :], found.sides, found.outcomes)
        found = without_weightless(found, sheet.frame[weights].to_numpy(), sheet.lines) if weights else found
        return named_cells(model.columns(numeric(sheet.frame))[0], None).rows(), found.labels

    table = PartitionedTable(parts, convert, census.sizes, whole.classes, len(column_names), column_names)
    table.left_out = census.marked
    if len(census.marked) == table.n_rows:
        raise InputError("No rows are left to fit: every row has a weight of zero, or no trials.")
    design = Design(
        table, family, whole.sides, whole.outcomes, label or model.response_name, np.zeros(0, np.int64), False
    )
    return design, census._replace(notes=[*census.notes, *notes])
