"""A table as it stands in a file: named columns of text or typed cells, and the line of each row."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from novikoff.proof.errors import InputError
from novikoff.separability.wording import listed, shown


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    lines: np.ndarray
    named: bool = True  # Without a header, the columns are called 1, 2, ...
    notes: list[str] = field(default_factory=list)
    semicolons: bool = False  # Where they part the cells, 1.234 may well be a thousand.

    def take(self, wanted: np.ndarray) -> Sheet:
        return replace(self, frame=self.frame.filter(wanted), lines=self.lines[wanted])

    def error(self, column: pl.Series, rows: Any, problem: str) -> InputError:
        """About the first of the marked rows. "{}" stands for its cell."""
        row = int(np.argmax(rows))
        cell = f"'{shown(str(column[row])[:60])}'"
        return InputError(f"Line {self.lines[row]}, column {shown(column.name)}: {problem.replace('{}', cell)}")


def find_columns(wanted: Any, names: list[str]) -> list[str]:
    """Each entry is a name, a position from 1, a range of positions such as 3-6, or several with commas."""
    found, known = [], set(names)
    for entry in wanted:
        first, _, last = entry.partition("-")
        if f"{entry} (2)" in known and entry in known:
            raise InputError(f"Several columns are called {shown(entry)}. Give its position instead.")
        if entry in known:
            found.append(entry)
        elif "," in entry:
            found += find_columns([part.strip() for part in entry.split(",")], names)
        elif (
            (first + last).isdecimal()
            and first
            and len(entry) < 20
            and 1 <= int(first) <= int(last or first) <= len(names)
        ):
            found += names[int(first) - 1 : int(last or first)]
        else:
            raise InputError(f"There is no column {shown(entry)}. The columns are {listed(names, 30)}.")
    return found


def distinct_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    counts: dict[str, int] = {}
    for place, cell in enumerate(header, 1):
        name = base = unicodedata.normalize("NFC", cell) or str(place)
        while name in names:
            counts[base] = counts.get(base, 1) + 1
            name = f"{base} ({counts[base]})"
        names[name] = None
    return list(names)
