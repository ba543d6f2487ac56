"""The one way in for a table in a file."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from novikoff.data.matrices import Matrix
from novikoff.data.table import MemoryTable, Table
from novikoff.errors import InputError, RowError
from novikoff.files.coding import Column, cells_of, code, coded_names
from novikoff.files.delimited import AsText
from novikoff.files.inference import Format
from novikoff.files.labels import class_places, classes_of
from novikoff.files.opening import open_parts
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import CHANGED, PartitionedTable, Parts
from novikoff.files.schema import Schema, scan_schema
from novikoff.files.selection import Header, Selection, select_columns
from novikoff.files.sheet import Sheet, find_columns
from novikoff.results import Printable
from novikoff.text import counted, listed, shown


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Printable):
    """`X` is a Polars frame of numbers or a sparse matrix, `y` holds the labels as typed, and `lines` gives each
    row's line in the file. Printing it says what was read and what was left out."""

    X: Any
    table: Any  # What the solver reads. It can stand for X and y in any function.
    lines: Any  # An array, or `Lines` for a stream.
    label: str
    coding: tuple[Column, ...]  # Empty for svmlight.
    source_columns: tuple[str, ...]
    named: bool
    options: ReadOptions  # With what was worked out from the file filled in.
    notes: tuple[str, ...]
    left_out_rows: dict[str, np.ndarray]  # The lines, by reason.
    left_out_columns: dict[str, str]  # The reason, by name.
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
    given = ReadOptions(**options)
    return read_dataset(*open_parts(Path(path), given, label_as_text(given), stream=False))


def label_as_text(options: ReadOptions) -> AsText:
    return lambda names: names[-1:] if options.label is None else find_columns([options.label], names)


def read_dataset(parts: Parts, options: ReadOptions, trust_last_column: bool = False) -> Dataset:
    """A file's labels are text, whatever its format."""

    def select(header: Header) -> Selection:
        selection = select_columns(header, options, trust_last_column)
        return replace(selection, wanted={**selection.wanted, str(selection.label): Format("category")})

    schema = scan_schema(parts, options, select)
    label = str(schema.selection.label)
    spelled = classes_of(schema.levels[label], schema.n_rows, label, options)
    order = {name: place for place, name in enumerate(dict.fromkeys(spelled.values()))}
    classes, places = np.array(list(order), dtype=object), {own: order[name] for own, name in spelled.items()}
    coding = schema.coding(schema.selection.features)
    if (sheet := schema.whole()) is None:
        X, table = None, partitioned_table(schema, classes, places, label)
    else:
        X = code(sheet, coding, schema.n_rows)
        table = MemoryTable(cells_of(X, coding), classes, class_places(sheet.frame[label], places))
        table.label = label
    return Dataset(
        X,
        table,
        schema.lines if sheet is None else sheet.lines,
        label,
        coding,
        tuple(schema.header.names),
        schema.header.named,
        schema.options,
        tuple(schema.notes),
        schema.left_out_rows,
        dict(schema.selection.left_out),
        None if sheet is None else sheet.frame.drop(label),
    )


def partitioned_table(schema: Schema, classes: np.ndarray, places: dict[Any, int], name: str | None) -> Table:
    """`places` gives the class of each value of the label, and `name` is what the user calls the label."""
    conversion, label, n_rows = schema.conversion, str(schema.selection.label), schema.n_rows
    coding = schema.coding(schema.selection.features)

    def convert(raw: Sheet) -> tuple[Matrix, np.ndarray] | None:
        sheet = conversion.complete(raw)
        if len(sheet.lines) == 0:
            return None
        if not all(value in places for value in sheet.frame[label].unique()):
            raise InputError(CHANGED)
        return cells_of(code(sheet, coding, n_rows), coding).rows(), class_places(sheet.frame[label], places)

    names = coded_names(coding)
    table = PartitionedTable(schema.parts, convert, schema.sizes, classes, len(names), names, name, schema.n_scans)
    table.coding = coding
    return table


@contextlib.contextmanager
def naming_lines(lines: Any, noun: str = "line") -> Iterator[None]:
    """Errors from the layers below name rows by position. People with a file want its lines."""
    try:
        yield
    except RowError as error:
        raise error.naming(f"{noun} {lines[error.row]}") from None
