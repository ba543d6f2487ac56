"""CSV and its relatives. Polars reads a regular file quickly, and the csv module any other, line by line."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from novikoff.data.matrices import EXACT_INTEGERS
from novikoff.files import partitions
from novikoff.files.decoding import GZIP, as_utf8
from novikoff.files.dialect import Dialect, find_dialect, rows_of
from novikoff.files.layout import SAMPLE, Layout, find_layout, sheet_of, text_frame, wanted_rows
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Sheet, find_columns

# Picks, from the column names, those whose spelling matters. Polars may parse the others as numbers.
type AsText = Callable[[list[str]], list[str]]

_PLAIN = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?", re.ASCII)
_LONGEST_CELL = 1000  # In lines, for a cell at the end of a partition.
WORTH_POLARS = 2**16
HEAD_BYTES = 2**22


class Plan(NamedTuple):
    dialect: Dialect
    layout: Layout
    first_line: int
    types: dict[str, type[pl.DataType]]  # What Polars may read each column as.

    def sheet(self, frame: pl.DataFrame, lines: np.ndarray) -> Sheet:
        return Sheet(frame, lines, self.layout.header is not None, self.layout.above, self.dialect.delimiter == ";")


def _plan(head: bytes, cut: bool, options: ReadOptions, as_text: AsText) -> Plan | None:
    dialect = find_dialect(head, options)
    sample = list(islice(wanted_rows(rows_of(head, dialect, cut=cut), options), SAMPLE))
    if not sample:
        return None
    layout = find_layout(sample, options)
    body, names = [cells for _, cells in sample[layout.start :] if len(cells) == layout.width], layout.names
    text = {*find_columns(options.categorical, names), *as_text(names)}
    dots = not options.missing and (options.decimal == "." or (options.decimal is None and dialect.delimiter != ";"))
    plain = (dots and all(_PLAIN.fullmatch(cells[place]) for cells in body) for place in range(layout.width))
    types: dict[str, type[pl.DataType]] = {
        name: pl.Float64 if own and name not in text else pl.String for name, own in zip(names, plain, strict=True)
    }
    return Plan(dialect, layout, sample[layout.start][0], types) if layout.start < len(sample) else None


def _head(data: bytes) -> bytes:
    """Whole lines: many if they are short, and several if they are long."""
    size = min(max(2**16, 12 * data.find(b"\n")), HEAD_BYTES)
    return data if len(data) <= size else data[: data.rfind(b"\n", 0, size) + 1 or size]


def plan_file(path: Path, options: ReadOptions, as_text: AsText, is_other: Callable[[bytes], bool]) -> Plan | None:
    """For a file that Polars can read straight from the disk, unless its start `is_other` than CSV."""
    with open(path, "rb") as file:
        head = _head(start := file.read(HEAD_BYTES + 1))
    if head.startswith(GZIP) or is_other(head) or b"\0" in head or b"\r" in head.replace(b"\r\n", b""):
        return None
    text = as_utf8(head, options.encoding)
    return _plan(text, head != start, options, as_text) if head.endswith(text) and not is_other(text) else None


def read_regular(source: Path | bytes, plan: Plan | None, options: ReadOptions, first_line: int = 1) -> Sheet | None:
    """None unless every line is one full row, and every number is what its text says."""
    if plan is None:
        return None
    start, quote = max(plan.first_line, first_line), None if plan.dialect.quotes is False else '"'
    read = partial(pl.read_csv, has_header=False, separator=plan.dialect.delimiter, quote_char=quote, glob=False)
    try:
        frame = read(source, skip_lines=start - first_line, schema=plan.types)
    except pl.exceptions.PolarsError:
        return None
    if frame.is_empty() or frame[:, -1].has_nulls():  # A short row looks like an empty last cell.
        return None
    numbers, words = pl.col(pl.Float64), pl.col(pl.String)
    odd = (numbers.abs().max() >= EXACT_INTEGERS), words.str.contains_any(["\n", "\r", quote or "\n"]).any()
    if any(frame.select(*odd).row(0)):
        return None
    return plan.sheet(frame, np.arange(start, start + len(frame))).skipping(options.skip_lines)


def read_delimited(data: bytes, options: ReadOptions, as_text: AsText) -> Sheet:
    head = _head(data)
    if len(data) > WORTH_POLARS and (sheet := read_regular(data, _plan(head, True, options, as_text), options)):
        return sheet
    dialect = find_dialect(head, options)
    return sheet_of(rows_of(data, dialect), options, dialect.delimiter == ";")


def csv_partitions(path: Path, plan: Plan, options: ReadOptions) -> Iterator[Callable[[], Sheet]]:
    """Cut a file at the ends of rows, into partitions that any process can read for itself."""
    with open(path, "rb") as file:
        for _ in range(plan.first_line - 1):
            file.readline()
        first, offset = plan.first_line, file.tell()
        while data := file.read(partitions.PARTITION_BYTES) + file.readline():
            quotes, more = 0 if plan.dialect.quotes is False else data.count(b'"'), list[bytes]()
            while quotes % 2 and len(more) < _LONGEST_CELL:
                more.append(file.readline())
                quotes += more[-1].count(b'"')
            data += b"".join(more)
            yield partial(_read_partition, path.resolve(), offset, len(data), first, plan, options)
            first, offset = first + data.count(b"\n"), offset + len(data)


def _read_partition(path: Path, offset: int, length: int, first: int, plan: Plan, options: ReadOptions) -> Sheet:
    with open(path, "rb") as file:
        file.seek(offset)
        data = file.read(length)
        last = not file.read(1)
    if sheet := read_regular(data, plan, options, first):
        return sheet
    rows = rows_of(as_utf8(data, "utf_8"), plan.dialect, first, last=last)
    return plan.sheet(*text_frame(iter(wanted_rows(rows, options)), plan.layout))
