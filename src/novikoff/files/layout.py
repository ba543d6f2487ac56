"""Find the table among rows of text: its width, any title above it, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from novikoff.errors import InputError
from novikoff.files.options import ReadOptions, require_width
from novikoff.files.sheet import Sheet, distinct_names
from novikoff.files.values import NO_NUMBER
from novikoff.text import counted

Row = tuple[int, list[str]]  # A line number, and cells without their surrounding spaces.
SAMPLE = 200
_VALUE = re.compile(
    r"[-+−(]?[$€£]?\s?[.,]?\d[\d.,'’\s:/TZ+-]*([eE][-+]?\d+)?\s?[%€)]?|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}"
)


class AmbiguousHeader(InputError):
    """The first row could be a header or a row of data."""


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return len(cell) < 400 and _VALUE.fullmatch(cell) is not None


class Layout(NamedTuple):
    start: int  # The first row of data, within the sample.
    header: list[str] | None
    width: int
    above: tuple[int, ...]  # The lines of any title.

    @property
    def names(self) -> list[str]:
        return distinct_names(self.header or [""] * self.width)


def find_layout(sample: list[Row], options: ReadOptions) -> Layout:
    if not sample:
        raise InputError("The file has no rows.")
    widths = Counter(len(cells) for _, cells in sample)
    width = max(widths, key=lambda width: (widths[width], width))
    require_width(width)
    rows = [cells for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in rows]
    typical = sorted(filled)[len(filled) // 2]
    top = next((at for at, cells in enumerate(rows) if len(cells) >= width - 1 and 2 * filled[at] > typical), 0)
    header, body = rows[top], [cells for cells in rows[top + 1 :] if len(cells) == width]
    # Rows may end in a delimiter, or begin with a name.
    if len(header) == width - 1 and not any(map(is_value, header)):
        if body and len(rows[top + 1]) == width and _is_header(rows[top + 1], body[1:], options, None):
            top, header, body = top + 1, rows[top + 1], body[1:]
        else:
            header = ["", *header] if any(cells[-1] for cells in body) else [*header, ""]
    if len(header) > width and not any(header[width:]):
        header = header[:width]
    if (named := options.header) is None:
        named = len(header) == width and _is_header(header, body, options, sample[top][0])
    if not named and any(is_value(cell) for cells in rows[:top] for cell in cells):
        top = 0  # Those are broken rows of data, to be reported, and no title.
    if named and len(header) != width:
        raise InputError(f"Line {sample[top][0]}: the header has {len(header)} cells, but the rows have {width}.")
    above = tuple(line for line, _ in sample[:top])
    return Layout(top + bool(named), header if named else None, width, above)


def _is_header(first: list[str], body: list[list[str]], options: ReadOptions, line: int | None) -> bool:
    words = numbers = recurs = alone = 0
    for place, cell in enumerate(first[:2000]):
        below = [cells[place] for cells in body if cells[place].lower() not in NO_NUMBER]
        if cell.lower() in NO_NUMBER:
            continue
        if not below or 2 * sum(map(is_value, below)) > len(below):
            numbers, words = numbers + is_value(cell), words + (not is_value(cell))
        elif cell in below:
            recurs += 1
        else:
            alone += 5 * len(set(below)) <= len(below) > 10  # Its column has a few values, and this is none of them.
    whole = len(first) > 3 and all(cell.isdecimal() and len(cell) < 9 for cell in first[:-1])
    counting = whole and set(np.diff(list(map(int, first[:-1])))) == {1} and any("." in "".join(own) for own in body)
    if numbers == 0:
        return bool(words) or recurs <= alone
    if not (words or counting or (alone and not recurs)):
        return False
    if line is None or (options.label in first and not is_value(options.label or "")):
        return line is not None
    raise AmbiguousHeader(f"Line {line} could be a header or a row of data. Say which with --header or --no-header.")


def wanted_rows(rows: Iterable[Row], options: ReadOptions) -> Iterable[Row]:
    skipped = set(options.skip_lines)
    return (row for row in rows if any(row[1]) and row[0] not in skipped)


def sheet_of(rows: Iterable[Row], options: ReadOptions, semicolons: bool = False) -> Sheet:
    rows = iter(wanted_rows(rows, options))
    sample = list(islice(rows, SAMPLE))
    layout = find_layout(sample, options)
    frame, lines = text_frame(chain(sample[layout.start :], rows), layout)
    if frame.is_empty():
        raise InputError("The file has a header but no rows.")
    return Sheet(frame, lines, layout.header is not None, layout.above, semicolons)


def text_frame(rest: Iterator[Row], layout: Layout) -> tuple[pl.DataFrame, np.ndarray]:
    names, lines = layout.names, list[int]()
    frames = [pl.DataFrame(schema=dict.fromkeys(names, pl.String))]
    while batch := list(islice(rest, 2**20 // layout.width + 1)):
        for line, cells in batch:
            if len(cells) < layout.width or any(cells[layout.width :]):
                problem = f"has {counted(len(cells), 'cell')}, but the table has {layout.width} columns"
                if any("\n" in cell for cell in cells):  # Skipping it would also skip the lines that it swallowed.
                    raise InputError(f"Line {line} {problem}. A quote there spans lines. Mend it, or use --no-quotes.")
                raise InputError(f"Line {line} {problem}. Mend it, or leave it out with --skip-lines {line}.")
        lines += (line for line, _ in batch)
        columns = zip(names, zip(*(cells for _, cells in batch), strict=False), strict=False)
        frames.append(pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns]))
    return pl.concat(frames), np.array(lines, np.int64)
