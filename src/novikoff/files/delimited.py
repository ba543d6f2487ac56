"""CSV and its relatives. Polars reads a regular file quickly, and the csv module any other, line by line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.files.layout import SAMPLE, Layout, Row, find_layout, is_value, sheet_of, text_frame, wanted_rows
from novikoff.files.options import ReadOptions, require_width
from novikoff.files.sheet import Sheet, find_columns
from novikoff.files.sources import as_utf8
from novikoff.files.svmlight import is_svmlight
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import EXACT_INTEGERS

_PLAIN = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?", re.ASCII)
WORTH_POLARS = 2**16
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


class Plan(NamedTuple):
    delimiter: str
    layout: Layout
    first_line: int
    types: dict[str, Any]  # What Polars may read each column as.

    def sheet(self, frame: pl.DataFrame, lines: np.ndarray) -> Sheet:
        return Sheet(frame, lines, self.layout.header is not None, self.layout.notes, self.delimiter == ";")


def _plan(head: bytes, options: ReadOptions, as_text: Any) -> Plan | None:
    """`as_text` picks, from the column names, those whose spelling matters."""
    delimiter = options.delimiter or find_delimiter(head)
    sample = list(islice(wanted_rows(rows_of(head, delimiter, strict=False), options), SAMPLE))
    layout = find_layout(sample, options)
    body, names = [cells for _, cells in sample[layout.start :] if len(cells) == layout.width], layout.names
    text = {*find_columns([*options.categorical, *as_text(names)], names)}
    dots = not options.missing and (options.decimal == "." or (options.decimal is None and delimiter != ";"))
    plain = (dots and all(_PLAIN.fullmatch(cells[place]) for cells in body) for place in range(layout.width))
    types = {
        name: pl.Float64 if own and name not in text else pl.String for name, own in zip(names, plain, strict=True)
    }
    return Plan(delimiter, layout, sample[layout.start][0], types) if body else None


def _head(data: bytes) -> bytes:
    """Whole lines: many if they are short, and several if they are long."""
    size = min(max(2**16, 12 * data.find(b"\n")), HEAD_BYTES)
    return data if len(data) <= size else data[: data.rfind(b"\n", 0, size) + 1 or size]


def plan_file(path: Path, options: ReadOptions, as_text: Any) -> Plan | None:
    """For a file that Polars can read straight from the disk."""
    if not path.is_file():
        return None
    with open(path, "rb") as file:
        head = _head(file.read(HEAD_BYTES + 1))
    if head.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PAR1")) or b"\0" in head or b"\r" in head.replace(b"\r\n", b""):
        return None
    text = as_utf8(head, options.encoding)
    return _plan(text, options, as_text) if head.endswith(text) and not is_svmlight(text) else None


def read_whole(source: Path | bytes, plan: Plan | None, options: ReadOptions) -> Sheet | None:
    frame = (
        read_regular(source, plan.delimiter, plan.first_line - 1, plan.types)
        if plan and not options.skip_lines
        else None
    )
    return (
        None
        if plan is None or frame is None
        else plan.sheet(frame, np.arange(plan.first_line, plan.first_line + len(frame)))
    )


def read_delimited(data: bytes, options: ReadOptions, as_text: Any) -> Sheet:
    if len(data) > WORTH_POLARS and (sheet := read_whole(data, _plan(_head(data), options, as_text), options)):
        return sheet
    delimiter = options.delimiter or find_delimiter(_head(data))
    return sheet_of(rows_of(data, delimiter), options, delimiter == ";")


def read_piece(data: bytes, first_line: int, plan: Plan, options: ReadOptions) -> Sheet:
    """Whole lines from the middle of a file."""
    if sheet := read_whole(data, plan._replace(first_line=1), options):
        return plan.sheet(sheet.frame, sheet.lines + (first_line - 1))
    rows = ((line + first_line - 1, cells) for line, cells in rows_of(as_utf8(data, "utf_8"), plan.delimiter))
    return plan.sheet(*text_frame(iter(wanted_rows(rows, options)), plan.layout))


def read_regular(data: Path | bytes, delimiter: str, skipped: int, types: dict[str, Any]) -> pl.DataFrame | None:
    """None unless every line is one full row, and every number is what its text says."""
    try:
        frame = pl.read_csv(data, has_header=False, separator=delimiter, skip_lines=skipped, schema=types, glob=False)
    except pl.exceptions.PolarsError:
        return None
    if frame.is_empty() or frame[:, -1].has_nulls():  # A short row looks like an empty last cell.
        return None
    numbers, words = pl.col(pl.Float64), pl.col(pl.String)
    odd = (numbers.abs().max() >= EXACT_INTEGERS), words.str.contains_any(["\n", "\r", '"']).any()
    if any(frame.select(*odd).row(0)):
        return None
    return frame
