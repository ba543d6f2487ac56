"""Pieces of the sentences that results print."""

import math
from collections.abc import Iterable
from typing import Any


def shown(value: Any) -> str:
    """A label or a name as plain text. Control characters are spelled out, so a terminal cannot obey them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(value))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[Any], most: int = 12) -> str:
    items = list(items)
    words = list(map(shown, items[:most]))
    if len(items) > most:
        words[-1] = f"{len(items) - most + 1:,} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named_rows(rows: Any, lines: Any, most: int = 12) -> str:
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
