"""A table as it stands in a file: named columns of text or typed cells, and the line of each row."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.errors import InputError
from novikoff.text import distinct, listed, shown


class Cell(NamedTuple):
    """What a message needs to point at a cell, once its partition is gone."""

    line: int
    column: str
    text: str
    noun: str

    def shifted(self, offset: int) -> Self:
        return self._replace(line=self.line + offset)

    def error(self, problem: str) -> InputError:
        """In the problem, {} stands for the cell."""
        problem = problem.replace("{}", f"'{shown(self.text[:60])}'", 1)
        return InputError(f"{self.noun} {self.line}, column {shown(self.column)}: {problem}")


class Lines:
    """Each row's line, held as runs of lines that follow on from each other. A regular partition is one run."""

    def __init__(self, firsts: np.ndarray, lengths: np.ndarray) -> None:
        self.firsts, self.lengths, self._starts = firsts, lengths, np.append(0, np.cumsum(lengths))

    @classmethod
    def of(cls, ascending: np.ndarray) -> Self:
        regular = len(ascending) and ascending[-1] - ascending[0] == len(ascending) - 1
        starts = np.zeros(1, int) if regular else np.flatnonzero(np.diff(ascending, prepend=ascending[:1]) != 1)
        return cls(ascending[starts], np.diff(starts, append=len(ascending)))

    @classmethod
    def joined(cls, several: list[Self]) -> Self:
        return cls(np.concatenate([own.firsts for own in several]), np.concatenate([own.lengths for own in several]))

    def shifted(self, offset: int) -> Lines:
        return Lines(self.firsts + offset, self.lengths)

    def all_differ(self) -> bool:
        order = np.argsort(self.firsts)
        return bool((np.diff(self.firsts[order]) >= self.lengths[order][:-1]).all())

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, row: int) -> int:
        run = np.searchsorted(self._starts, row, side="right") - 1
        return int(self.firsts[run] + row - self._starts[run])

    def __array__(self, *_: object, **__: object) -> np.ndarray:
        return np.arange(len(self)) + np.repeat(self.firsts - self._starts[:-1], self.lengths)


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    lines: np.ndarray
    named: bool = True  # Without a header, the columns are called 1, 2, ...
    above: tuple[int, ...] = ()  # The lines of any title.
    semicolons: bool = False  # Where they part the cells, 1.234 may well be a thousand.
    typed: bool = False  # Whether the source declares its types, so that its text is just text.
    in_file: bool = True  # A data frame has rows from 0 instead of lines, and no reading options.
    index: tuple[str, ...] = ()  # The columns that hold a data frame's index.
    number_cells: pl.DataFrame | None = None  # Of a workbook, where one column can hold both numbers and text.
    matrix: sparse.csr_array | None = None  # Of svmlight, whose frame holds only the label.
    zero_based: bool | None = None  # Whether its indices were read as counting from 0.

    def take(self, wanted: np.ndarray) -> Self:
        if wanted.all():
            return self
        return replace(
            self,
            frame=self.frame.filter(wanted),
            lines=self.lines[wanted],
            number_cells=None if self.number_cells is None else self.number_cells.filter(wanted),
            matrix=None if self.matrix is None else self.matrix[wanted],
        )

    def skipping(self, lines: Iterable[int]) -> Self:
        return self.take(~np.isin(self.lines, list(lines)))

    def complete_rows(self) -> np.ndarray:
        complete = np.ones(len(self.lines), bool)
        for column in self.frame:
            if column.has_nulls():
                complete &= column.is_not_null().to_numpy()
        return complete

    def without_gaps(self) -> Self:
        return self.take(self.complete_rows())

    def cell(self, name: str, row: int) -> Cell:
        return Cell(int(self.lines[row]), name, str(self.frame[name][row]), "Line" if self.in_file else "Row")


def find_columns(wanted: Iterable[str], names: list[str]) -> list[str]:
    """Each entry is a name, a position from 1, a range of positions such as 3-6, or several with commas."""
    found, known = [], set(names)
    for entry in wanted:
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{0,9}))?", entry)
        if f"{entry} (2)" in known and entry in known:
            raise InputError(f"Several columns are called {shown(entry)}. Give its position instead.")
        if entry in known:
            found.append(entry)
        elif "," in entry:
            found += find_columns([part.strip() for part in entry.split(",")], names)
        elif span and 1 <= (first := int(span[1])) <= (last := int(span[2] or first)) <= len(names):
            found += names[first - 1 : last]
        else:
            raise InputError(f"There is no column {shown(entry)}. The columns are {listed(names, 30)}.")
    return found


def distinct_names(header: list[str]) -> list[str]:
    return distinct(unicodedata.normalize("NFC", cell) or str(place) for place, cell in enumerate(header, 1))
