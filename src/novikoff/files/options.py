"""How to read a table, and the limits on what is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from novikoff.errors import InputError

MOST_COLUMNS = 100_000
MOST_CATEGORIES = 20_000  # In one column.
MOST_CLASSES = 100  # Unless `many_classes` is set.
HIGHEST_INDEX = 2**24  # In svmlight.
MOST_UNPACKED_BYTES = 2**30  # Of gzip and xlsx.
MOST_SHEET_CELLS = 30_000_000


@dataclass(frozen=True)
class ReadOptions:
    """Columns go by name, or by position from 1. None means "work it out, and stop if it is ambiguous"."""

    label: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    drop_missing: bool = False
    missing: Sequence[str] = ()
    parse_text: bool = False
    skip_lines: Sequence[int] = ()
    keep_totals: bool = False
    merge_labels: bool | None = None
    many_classes: bool = False
    header: bool | None = None
    delimiter: str | None = None
    quotes: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    zero_based: bool | None = None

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


def require_width(n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise InputError(f"The table has over {MOST_COLUMNS:,} columns, which is the limit. Use svmlight for more.")
