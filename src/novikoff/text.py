"""Pieces of the sentences that results print."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

type Numbers = Sequence[int] | np.ndarray


def shown(value: object) -> str:
    """A label or a name as plain text. Control characters are spelled out, so a terminal cannot obey them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(value))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 12) -> str:
    items = list(items)
    words = list(map(shown, items[:most]))
    if len(items) > most:
        words[-1] = f"{len(items) - most + 1:,} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named_rows(rows: Numbers, lines: Numbers | None, most: int = 12) -> str:
    """Rows by position, or by their line in a file."""
    noun = "row" if lines is None else "line"
    numbers = [row if lines is None else lines[row] for row in rows[:most]] + [0] * max(len(rows) - most, 0)
    return f"{noun}{'s' * (len(numbers) != 1)} {listed(numbers, most)}"


def columns_of(rows: list[list[str]]) -> str:
    """Cells as a table of aligned text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def large(number: float) -> str:
    """A bound on a count, to the nearest whole number while that is readable."""
    if math.isinf(number):
        return "more than 1e308"
    return f"{round(number):,}" if number < 1e13 else f"{number:.4e}"


def in_runs(noun: str, numbers: Iterable[int], most: int) -> str:
    """Ascending rows or lines, with those that follow on from each other as one range."""
    values = np.fromiter(numbers, np.int64)
    runs = np.split(values, np.flatnonzero(np.diff(values) != 1)[:most] + 1)
    words = [word for run in runs[:most] for word in (map(str, run) if len(run) < 4 else [f"{run[0]} to {run[-1]}"])]
    words += [f"{len(run):,} more" for run in runs[most:]]
    return f"{noun}{'s' * (len(values) != 1)} {listed(words, len(words))}"


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name gets a number: x, x (2)."""
    found: dict[str, None] = {}
    counts: dict[str, int] = {}
    for base in names:
        name = base
        while name in found:
            counts[base] = counts.get(base, 1) + 1
            name = f"{base} ({counts[base]})"
        found[name] = None
    return list(found)
