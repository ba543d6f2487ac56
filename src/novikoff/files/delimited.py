"""CSV and its relatives. Polars reads a regular file quickly, and the csv module any other, line by line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from novikoff.files.layout import SAMPLE, Layout, Row, find_layout, is_value, sheet_of, wanted_rows
from novikoff.files.options import ReadOptions, require_width
from novikoff.files.sheet import Sheet, find_columns
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import EXACT_INTEGERS

_PLAIN = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?", re.ASCII)
_WORTH_POLARS = 2**16
HEAD_BYTES = 2**22


def rows_of(data: bytes, delimiter: str, strict: bool = True) -> Iterator[Row]:
    lines: Any = io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if (
                strict
                and reader.line_num > line
                and any(cell.count(delimiter) > 2 * cell.count("\n") > 4 for cell in cells)
            ):
                raise csv.Error("a quote is never closed")
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"Line {line} cannot be read as CSV: {error}.") from None


def find_delimiter(head: bytes) -> str:
    """The one that gives rows of one width, with the most numbers in them."""

    def merit(delimiter: str) -> float:
        rows = [cells for _, cells in islice(rows_of(head, delimiter, strict=False), 40) if any(cells)]
        width, count = Counter(map(len, rows[::-1])).most_common(1)[0] if rows else (0, 0)
        cells = [cell for own in rows if len(own) == width for cell in own[:100]]
        return (
            (count / len(rows) + sum(map(is_value, cells)) / len(cells) / 2) * (0.8 if delimiter == " " else 1)
            if width > 1
            else 0
        )

    require_width(max(head.split(b"\n", 1)[0].split(b"\r", 1)[0].count(mark) for mark in (b",", b";", b"\t")))
    best = max("\t;|, ", key=merit)
    return best if merit(best) > 0.5 else ","


def plan(head: bytes, options: ReadOptions, as_text: Any) -> tuple[str, Layout, int, dict[str, Any]]:
    """The delimiter, the layout, the first line of data, and the types that Polars may read the columns as."""
    delimiter = options.delimiter or find_delimiter(head)
    sample = list(islice(wanted_rows(rows_of(head, delimiter, strict=False), options), SAMPLE))
    layout = find_layout(sample, options)
    body, names = [cells for _, cells in sample[layout.start :] if len(cells) == layout.width], layout.names
    text = {*find_columns([*options.categorical, *as_text(names)], names)}
    dots = options.decimal == "." or (options.decimal is None and delimiter != ";")
    plain = [
        dots and not options.missing and all(_PLAIN.fullmatch(cells[place]) for cells in body)
        for place in range(layout.width)
    ]
    types = {
        name: pl.Float64 if numeric and name not in text else pl.String
        for name, numeric in zip(names, plain, strict=True)
    }
    return delimiter, layout, sample[layout.start][0] if body else 0, types


def read_delimited(data: bytes, options: ReadOptions, as_text: Any) -> Sheet:
    """`as_text` picks, from the column names, those whose spelling matters."""
    head = data if len(data) <= HEAD_BYTES else data[: data.rfind(b"\n", 0, HEAD_BYTES) + 1 or HEAD_BYTES]
    if len(data) > _WORTH_POLARS and not options.skip_lines:
        delimiter, layout, first, types = plan(head, options, as_text)
        if first and (frame := read_regular(data, delimiter, first - 1, types)) is not None:
            return Sheet(
                frame, np.arange(first, first + len(frame)), layout.header is not None, layout.notes, delimiter == ";"
            )
    delimiter = options.delimiter or find_delimiter(head)
    return sheet_of(rows_of(data, delimiter), options, delimiter == ";")


def read_regular(data: bytes, delimiter: str, skipped: int, types: dict[str, Any]) -> pl.DataFrame | None:
    """None unless every line is one full row, and every number is what its text says."""
    try:
        frame = pl.read_csv(data, has_header=False, separator=delimiter, skip_lines=skipped, schema=types)
    except pl.exceptions.PolarsError:
        return None
    if frame.is_empty() or frame[:, -1].has_nulls():  # A short row looks like an empty last cell.
        return None
    for column in frame:
        if column.dtype == pl.String:
            if column.str.contains_any(["\n", "\r", '"']).any():
                return None
        elif not -EXACT_INTEGERS < column.min() <= column.max() < EXACT_INTEGERS:  # type: ignore[operator]
            return None
    return frame
