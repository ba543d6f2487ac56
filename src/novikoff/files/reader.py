"""Read a CSV file of numbers, with or without a header."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from novikoff.proof.errors import InputError
from novikoff.proof.labels import as_number, encode
from novikoff.proof.matrices import Cells
from novikoff.proof.table import MemoryTable


@dataclass(frozen=True)
class Sheet:
    text: pl.DataFrame
    lines: np.ndarray

    def column(self, wanted: str | None) -> str:
        names = self.text.columns
        if wanted is None or wanted in names:
            return wanted or names[-1]
        if wanted.isdigit() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise InputError(f"There is no column {wanted!r}. The columns are {', '.join(names)}.")

    def cells(self, names: list[str]) -> Cells:
        numbers = self.text.select(pl.col(self.column(name)).cast(pl.Float64, strict=False) for name in names)
        for row, column in np.argwhere(~np.isfinite(numbers.to_numpy()))[:1].tolist():
            found = self.text[row, names[column]] or ""
            raise InputError(f"Line {self.lines[row]}, column {names[column]}: {found!r} is not a finite number.")
        return Cells(numbers)

    def frame(self) -> pl.DataFrame:
        numbers = self.text.select(pl.all().cast(pl.Float64, strict=False))
        return pl.DataFrame(
            [numbers[c.name] if numbers[c.name].null_count() == c.null_count() else c for c in self.text]
        )

    def table(self, label: str | None) -> MemoryTable:
        label = self.column(label)
        if (missing := self.text[label].is_null()).any():
            raise InputError(f"Line {self.lines[missing.arg_max()]}: the label is missing.")
        cells = self.cells([name for name in self.text.columns if name != label])
        return MemoryTable(cells, *encode(self.text[label].to_numpy()))


def read_sheet(path: Path) -> Sheet:
    try:
        text = pl.read_csv(path.read_bytes(), has_header=False, infer_schema=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    first = text.row(0)
    header = all(as_number(cell or "") is None for cell in first)
    text.columns = [str(cell if header else place) for place, cell in enumerate(first, 1)]
    return Sheet(text[int(header) :], np.arange(1 + header, len(text) + 1))
