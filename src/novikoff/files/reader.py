"""The one way in for a table in a file."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.data.table import MemoryTable, Table
from novikoff.errors import InputError, RowError
from novikoff.files.coding import Column, cells_of, code, coded_names
from novikoff.files.delimited import AsText
from novikoff.files.inference import Format
from novikoff.files.labels import class_places, classes_of
from novikoff.files.opening import open_partitions
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import CHANGED, Coded, Partitions
from novikoff.files.schema import Schema, scan_schema
from novikoff.files.selection import Header, Selection, select_columns
from novikoff.files.sheet import Lines, Sheet, find_columns
from novikoff.results import Printable
from novikoff.text import counted, listed, shown


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Printable):
    """A table as it was read from a file. Printing it says what was read and what was left out.

    Attributes
    ----------
    X : polars.DataFrame or sparse matrix
        The features, coded as numbers.
    table : Table
        The same rows with their labels. It can stand for `X` and `y` in any function but a regression.
    lines : ndarray
        Each row's line in the file.
    label : str
        The name of the label's column.
    coding : tuple
        How each of the file's features became numbers: its name, kind, categories and unit. Empty for svmlight.
    source_columns : tuple of str
        All the file's columns.
    named : bool
        Whether the file has a header. Without one, the columns are called 1, 2 and so on.
    options : ReadOptions
        The reading options, with what was worked out from the file filled in.
    notes : tuple of str
        What was left out, in sentences.
    left_out_rows : dict
        The lines that were left out, by reason.
    left_out_columns : dict
        The reason for each column that was left out.
    typed : polars.DataFrame
        The features before coding, as numbers, text and dates.
    """

    X: pl.DataFrame | sparse.csr_array | None  # This and `typed` are None where a command streams its file.
    table: Table
    lines: Any  # An array, or `Lines` for a stream.
    label: str
    coding: tuple[Column, ...]
    source_columns: tuple[str, ...]
    named: bool
    options: ReadOptions
    notes: tuple[str, ...]
    left_out_rows: dict[str, np.ndarray]
    left_out_columns: dict[str, str]
    typed: pl.DataFrame | None = None

    @property
    def y(self) -> np.ndarray:
        """Each row's label, as it was typed."""
        return self.table.classes[in_memory(self).labels]

    def summary(self, lines: Sequence[int] | None = None) -> str:
        table = self.table
        size = f"{counted(table.n_rows, 'row')} and {counted(len(self.coding) or table.n_columns, 'column')}"
        size += f" ({table.n_columns:,} once coded)" * (0 < len(self.coding) != table.n_columns)
        label = f"The label is {'column ' * (not self.named)}{shown(self.label)}: {listed(table.classes, 8)}."
        return "\n".join([f"Read {size}. {label}", *self.notes])


def in_memory(data: Dataset) -> MemoryTable:
    assert isinstance(data.table, MemoryTable), "the file was streamed"
    return data.table


def read_table(
    path: str | os.PathLike[str],
    *,
    label: str | int | None = None,
    features: Sequence[str | int] = (),
    ignore: Sequence[str | int] = (),
    categorical: Sequence[str | int] = (),
    drop_missing: bool = False,
    missing: Sequence[str] = (),
    parse_text: bool = False,
    skip_lines: Sequence[int] = (),
    keep_totals: bool = False,
    merge_labels: bool | None = None,
    many_classes: bool = False,
    header: bool | None = None,
    delimiter: str | None = None,
    quotes: bool | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    zero_based: bool | None = None,
) -> Dataset:
    """Read CSV, TSV, svmlight, Parquet or xlsx, gzipped or not; "-" is standard input.

    The options are those of the command line. None means "work it out, and stop if it is ambiguous".
    """
    options = ReadOptions(**{name: value for name, value in locals().items() if name != "path"})
    return read_dataset(open_partitions(Path(path), options, label_as_text(options), stream=False), options)


def label_as_text(options: ReadOptions) -> AsText:
    return lambda names: names[-1:] if options.label is None else find_columns([options.label], names)


def read_dataset(partitions: Partitions, options: ReadOptions, trust_last_column: bool = False) -> Dataset:
    """A file's labels are text, whatever its format."""

    def select(header: Header) -> Selection:
        selection = select_columns(header, options, trust_last_column)
        return replace(selection, wanted={**selection.wanted, str(selection.label): Format("category")})

    schema = scan_schema(partitions, options, select)
    label = str(schema.selection.label)
    spelled = classes_of(schema.found.levels[label], schema.n_rows, label, options)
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
        schema.lines,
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
    label, n_rows, coding = str(schema.selection.label), schema.n_rows, schema.coding(schema.selection.features)

    def convert(sheet: Sheet) -> Coded:
        if not all(value in places for value in sheet.frame[label].unique()):
            raise InputError(CHANGED)
        return cells_of(code(sheet, coding, n_rows), coding).rows(), class_places(sheet.frame[label], places)

    table = schema.table(convert, classes, coded_names(coding), name)
    table.coding = coding
    return table


@contextlib.contextmanager
def naming_lines(lines: np.ndarray | Lines, in_file: bool = True) -> Iterator[None]:
    """Errors from the layers below name rows by position. People with a file want its lines."""
    try:
        yield
    except RowError as error:
        raise error.naming(f"{'line' if in_file else 'row'} {lines[error.row]}") from None
