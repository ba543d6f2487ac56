"""The one way in for a table in a file."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from novikoff.files import checks, sources
from novikoff.files.coding import Column, cells_of, code, column_of, require_few_levels
from novikoff.files.delimited import WORTH_POLARS, plan_file, read_delimited, read_whole
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Sheet, find_columns
from novikoff.files.svmlight import is_svmlight, read_svmlight
from novikoff.files.values import Typist
from novikoff.proof.errors import InputError
from novikoff.proof.table import MemoryTable
from novikoff.separability.printable import Printable
from novikoff.separability.wording import counted, listed, named_rows, shown


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Printable):
    """`X` is a Polars frame of numbers or a sparse matrix, `y` holds the labels as typed, and `lines` gives each
    row's line in the file. Printing it says what was read and what was left out."""

    X: Any
    table: Any  # What the solver reads. It can stand for X and y in any function.
    lines: Any
    label: str
    coding: tuple[Column, ...]  # Empty for svmlight.
    source_columns: tuple[str, ...]
    named: bool
    options: ReadOptions  # With what was worked out from the file filled in.
    notes: tuple[str, ...]
    typed: pl.DataFrame | None = None

    @property
    def y(self) -> np.ndarray:
        return self.table.classes[self.table.labels]

    def summary(self, lines: Sequence[int] | None = None) -> str:
        table = self.table
        size = f"{counted(table.n_rows, 'row')} and {counted(len(self.coding) or table.n_columns, 'column')}"
        size += f" ({table.n_columns:,} once coded)" * (0 < len(self.coding) != table.n_columns)
        label = f"The label is {'column ' * (not self.named)}{shown(self.label)}: {listed(table.classes, 8)}."
        return "\n".join([f"Read {size}. {label}", *self.notes])


def read_table(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read CSV, TSV, svmlight, Parquet or xlsx, gzipped or not; "-" is standard input.

    The options are those of the command line: see docs/files.md.
    """
    return read_dataset(Path(path), ReadOptions(**options))


def open_sheet(path: Path, options: ReadOptions, as_text: Any) -> tuple[Sheet, Any, ReadOptions]:
    """The sheet and, for svmlight, the cells that go with its labels."""
    large = path.is_file() and os.access(path, os.R_OK) and path.stat().st_size > WORTH_POLARS
    if large and (sheet := read_whole(path, plan_file(path, options, as_text), options)):
        return without_filler(sheet), None, options
    data = sources.read_bytes(path)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        sheet = sources.read_parquet(data)
        return sheet.take(~np.isin(sheet.lines, options.skip_lines)), None, options
    if data.startswith(b"PK\x03\x04"):
        return sources.read_workbook(data, options), None, options
    data = sources.as_utf8(data, options.encoding)
    if options.delimiter is None and is_svmlight(data):
        if options.label or options.features or options.ignore or options.categorical:
            raise InputError("An svmlight file has its label first and no named columns to choose from.")
        sheet, X, zero_based = read_svmlight(data, options)
        return sheet, X, replace(options, zero_based=zero_based)
    return without_filler(read_delimited(data, options, as_text)), None, options


def without_filler(sheet: Sheet) -> Sheet:
    """Drop what spreadsheets and data frames add: empty last columns, and a first one of row numbers."""
    frame, notes = sheet.frame, list(sheet.notes)
    while frame.width > 1 and frame.columns[-1] == str(frame.width) and not (frame[:, -1].cast(pl.String) != "").any():
        frame = frame[:, :-1]
    if sheet.named and frame.width > 2 and frame.columns[0] == "1" and frame.columns[1] != "2":
        numbers = frame[:, 0].cast(pl.Float64, strict=False)
        if not numbers.has_nulls() and numbers.n_unique() == len(frame) and (numbers % 1 == 0).all():
            notes.append(ROW_NUMBERS)
    return replace(sheet, frame=frame, notes=notes)


ROW_NUMBERS = "Left out the unnamed first column, which numbers the rows."


def label_as_text(options: ReadOptions) -> Any:
    return lambda names: [options.label or str(len(names))]


def label_column(options: ReadOptions, names: list[str]) -> str:
    found = find_columns([options.label], names) if options.label is not None else names[-1:]
    if len(found) != 1:
        raise InputError(f"--label takes one column, not {listed(found)}.")
    return found[0]


def feature_columns(sheet: Sheet, options: ReadOptions, label: str | None) -> tuple[list[str], list[str]]:
    """The columns to use, and notes on the others."""
    names = sheet.frame.columns
    unwanted = {label, *find_columns(options.ignore, names), *names[: ROW_NUMBERS in sheet.notes]}
    chosen = find_columns(options.features, names)
    if label in chosen:
        raise InputError(f"Column {shown(label)} is the label, so it cannot be a feature too. See --label.")
    used = [name for name in dict.fromkeys(chosen or names) if name not in unwanted]
    if not used:
        raise InputError("The table has no columns besides the label. If it should have, see --delimiter.")
    rest = set(names[ROW_NUMBERS in sheet.notes :]) - {label, *used}
    return used, [f"Left out {counted(len(rest), 'column')}: {listed(n for n in names if n in rest)}."] * bool(rest)


def complete_rows(sheet: Sheet, options: ReadOptions) -> np.ndarray:
    """Which rows of a typed sheet have no gaps. Any that has is an error, unless they are to be dropped."""
    whole = np.ones(len(sheet.lines), bool)
    holed = [column for column in sheet.frame if column.has_nulls()]
    for column in holed:
        whole &= column.is_not_null().to_numpy()
    if holed and not options.drop_missing:
        column = next(column for column in holed if column[int(whole.argmin())] is None)
        advice = "Use --drop-missing, --ignore, or --missing to say what marks a gap."
        raise sheet.error(
            column, ~whole, f"the cell is missing, as on {counted(int((~whole).sum()), 'line')} in all. {advice}"
        )
    return whole


def typed_sheet(
    sheet: Sheet, names: list[str], kinds: dict[str, str], options: ReadOptions
) -> tuple[Sheet, ReadOptions]:
    """These columns with their types and without gaps, and the options as the file settles them."""
    if not options.keep_totals:
        checks.require_no_totals_word(sheet)
    typist = Typist(sheet, options)
    kinds = dict.fromkeys(find_columns(options.categorical, sheet.frame.columns), "category") | kinds
    sheet = replace(sheet, frame=pl.DataFrame(typist.typed(names, kinds)))
    if not options.keep_totals:
        checks.require_no_totals_sum(sheet)
    if not (whole := complete_rows(sheet, options)).all():
        gaps = np.flatnonzero(~whole)
        dropped = f"Left out {counted(len(gaps), 'row')} with missing cells: {named_rows(gaps, sheet.lines)}."
        sheet = replace(sheet.take(whole), notes=[*sheet.notes, dropped])
    return sheet, replace(options, day_first=typist.day_first)


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    raw, X, options = open_sheet(path, options, label_as_text(options))
    label = label_column(options, raw.frame.columns)
    features, notes = ([], []) if X is not None else feature_columns(raw, options, label)
    sheet, options = typed_sheet(raw, [*features, label], {label: "category"}, options)
    if sheet.frame.is_empty():
        raise InputError("No rows are left once those with missing cells are dropped.")
    labels = sheet.frame[label]
    spellings = labels.unique(maintain_order=True).to_list()
    classes, places = checks.classes_of(spellings, len(labels), label, options)
    checks.require_distinct_labels(sheet, labels, spellings, options)
    coding, asked = (
        tuple(column_of(sheet.frame[name]) for name in features),
        find_columns(options.categorical, raw.frame.columns),
    )
    for column in coding:
        require_few_levels(column, len(labels), column.name in asked)
    if X is None:
        X = code(sheet, coding, len(labels))
    elif len(labels) < X.shape[0]:
        X = X[np.isin(raw.lines, sheet.lines)]
    table = MemoryTable(cells_of(X, coding), np.array(classes, dtype=object), class_places(labels, places))
    notes = [*sheet.notes, *skipped_note(options), *notes]
    return Dataset(
        X,
        table,
        sheet.lines,
        label,
        coding,
        tuple(raw.frame.columns),
        raw.named,
        options,
        tuple(notes),
        sheet.frame.drop(label),
    )


def skipped_note(options: ReadOptions) -> list[str]:
    return [f"Left out {named_rows(range(len(options.skip_lines)), options.skip_lines)}, as asked."] * bool(
        options.skip_lines
    )


def class_places(labels: pl.Series, places: dict[str, int]) -> np.ndarray:
    if labels.dtype != pl.String:
        return labels.replace_strict(places, return_dtype=pl.Int32).to_numpy()
    spelled = labels.to_frame().select(pl.first().cast(pl.Enum(list(places))).to_physical())  # On every core.
    return np.array(list(places.values()), np.int32).take(spelled.to_series().to_numpy())


@contextlib.contextmanager
def naming_lines(lines: Any) -> Iterator[None]:
    """Errors from the layers below name rows by position. People with a file want its lines."""
    try:
        yield
    except InputError as error:
        message = re.sub(
            r"\b(of|at|but) row (\d+)\b",
            lambda found: f"{found[1]} line {lines[min(int(found[2]), len(lines) - 1)]}",
            str(error),
            count=1,
        )
        raise InputError(message) from None
