"""Split delimited text into cells: which character parts them, and whether a quote means what it seems to."""

import contextlib
import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from novikoff.errors import InputError
from novikoff.files.layout import Row, is_value
from novikoff.files.options import ReadOptions, require_width

_AS_TEXT = "Mend it, or use --no-quotes to read quotes as ordinary characters"


class Dialect(NamedTuple):
    delimiter: str
    quotes: bool | None  # None trusts a quote, unless it seems to swallow rows.
    padded: bool = False  # Whether a space follows each delimiter, so that a space is no sign of prose.

    def is_full_row(self, line: str, width: int) -> bool:
        if self.delimiter == " ":
            return len(line.split()) >= width
        prose = 0 if self.padded else line.count(f"{self.delimiter} ")
        return line.count(self.delimiter) - prose >= width - 1


def rows_of(data: bytes, dialect: Dialect, first_line: int = 1, cut: bool = False, last: bool = True) -> Iterator[Row]:
    """Data that were `cut` may end inside a cell. A partition that is not the `last` should not."""
    record, ended = list[str](), False

    def lines() -> Iterator[str]:
        nonlocal ended
        for text in io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline=""):
            record.append(text)
            yield text.replace("\t", " ").strip() if dialect.delimiter == " " else text
        ended = True

    quoting: Literal[0, 3] = csv.QUOTE_NONE if dialect.quotes is False else csv.QUOTE_MINIMAL
    line = first_line
    try:
        for cells in csv.reader(lines(), delimiter=dialect.delimiter, skipinitialspace=True, quoting=quoting):
            if ended and cut:
                return
            if ended:  # The reader only looks past a row's last line from inside a quote.
                longer = "" if last else ", or --no-stream if it closes after the end of this partition"
                raise InputError(f"Line {line} opens a quote that is never closed. {_AS_TEXT}{longer}.")
            if len(record) > 1 and dialect.quotes is None and _swallows_rows(record, len(cells), dialect):
                raise InputError(
                    f"Line {line} opens a quote that closes on line {line + len(record) - 1}, though each of these"
                    f" lines looks like a row. {_AS_TEXT}, or --quotes if it is one cell."
                )
            yield line, [cell.strip() for cell in cells]
            line += len(record)
            record.clear()
    except csv.Error as error:
        if len(record) > 1:
            raise InputError(f"Line {line} opens a quote that is not closed in time: {error}. {_AS_TEXT}.") from None
        raise InputError(f"Line {line} cannot be read as CSV: {error}.") from None


def _swallows_rows(record: list[str], width: int, dialect: Dialect) -> bool:
    return all(dialect.is_full_row(line, max(width, 2)) for line in record if line.strip())


def find_dialect(head: bytes, options: ReadOptions) -> Dialect:
    delimiter = options.delimiter or _find_delimiter(head, options.quotes is not False)
    mark = delimiter.encode()
    padded = [line.count(mark) == line.count(mark + b" ") for line in head.splitlines()[:40] if mark in line]
    return Dialect(delimiter, options.quotes, 2 * sum(padded) > len(padded))


def _find_delimiter(head: bytes, quotes: bool) -> str:
    """The one that gives rows of one width, with the most numbers in them."""

    def merit(delimiter: str) -> float:
        rows = list[list[str]]()
        with contextlib.suppress(InputError):
            rows += (cells for _, cells in islice(rows_of(head, Dialect(delimiter, quotes)), 40) if any(cells))
        width, count = Counter(map(len, rows[::-1])).most_common(1)[0] if rows else (0, 0)
        if width < 2:
            return 0
        cells = [cell for own in rows if len(own) == width for cell in own[:100]]
        return (count / len(rows) + sum(map(is_value, cells)) / len(cells) / 2) * (0.8 if delimiter == " " else 1)

    require_width(max(head.split(b"\n", 1)[0].split(b"\r", 1)[0].count(mark) for mark in (b",", b";", b"\t")))
    best = max("\t;|, ", key=merit)
    if merit(best) > 0.5:
        return best
    return _find_delimiter(head, False) if quotes and head.count(b'"') % 2 else ","
