"""How to read a table, and the limits on what is read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from novikoff.errors import InputError
from novikoff.options import option

MOST_COLUMNS = 100_000
MOST_CATEGORIES = 20_000  # In one column.
MOST_CLASSES = 100  # Unless `many_classes` is set.
HIGHEST_INDEX = 2**24  # In svmlight.
MOST_UNPACKED_BYTES = 2**30  # Of gzip and xlsx.
MOST_SHEET_CELLS = 30_000_000
_COLUMNS = "Names, positions or ranges, with commas."


@dataclass(frozen=True)
class ReadOptions:
    """Columns go by name, or by position from 1. None means "work it out, and stop if it is ambiguous"."""

    label: str | None = option(None, "The label's name, or position from 1. By default the last.", metavar="COLUMN")
    features: Sequence[str] = option((), f"Use only these columns. {_COLUMNS}", metavar="COLUMNS")
    ignore: Sequence[str] = option((), f"Leave these columns out. {_COLUMNS}", metavar="COLUMNS")
    categorical: Sequence[str] = option((), f"Code these columns as categories. {_COLUMNS}", metavar="COLUMNS")
    drop_missing: bool = option(False, "Leave out rows with missing cells.")
    missing: Sequence[str] = option((), "What marks a gap, in place of NA and the like.", metavar="VALUE")
    parse_text: bool = option(False, "Read Parquet's text as in CSV: as numbers, dates and gaps.")
    skip_lines: Sequence[int] = option((), "Leave out each of these lines.", metavar="LINE")
    keep_totals: bool = option(False, "Keep a last row that looks like totals.")
    merge_labels: bool | None = option(None, "Whether labels that differ in case or spacing are one.")
    many_classes: bool = option(False, "Accept a label with very many values.")
    header: bool | None = option(None, "Whether the first row names the columns.")
    delimiter: str | None = option(None, "What parts the cells.", metavar="CHAR")
    quotes: bool | None = option(None, "Whether quotes enclose cells, or are ordinary characters.")
    decimal: str | None = option(None, "The decimal mark: . or ,", metavar="MARK")
    day_first: bool | None = option(None, "Whether 03/04/2025 is in April.", "--day-first/--month-first")
    encoding: str | None = option(None, "The text's encoding.", metavar="NAME")
    sheet: str | None = option(None, "The sheet of a workbook.", metavar="NAME")
    zero_based: bool | None = option(None, "Whether svmlight indices start at 0.", "--zero-based/--one-based")

    def __post_init__(self) -> None:
        for name in "features", "ignore", "categorical", "missing":
            given = getattr(self, name)
            object.__setattr__(self, name, (str(given),) if isinstance(given, str | int) else tuple(map(str, given)))
        for name in "label", "encoding", "sheet":
            object.__setattr__(self, name, None if getattr(self, name) is None else str(getattr(self, name)))
        object.__setattr__(self, "skip_lines", tuple(map(int, self.skip_lines)))
        if self.delimiter in ("\\t", "tab"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one plain character, not {self.delimiter!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be . or , and not {self.decimal!r}.")

    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {own.name: value for own in fields(self) if (value := getattr(self, own.name)) != own.default}


def require_width(n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise InputError(f"The table has over {MOST_COLUMNS:,} columns, which is the limit. Use svmlight for more.")
