"""Notice a last row of totals, which is no observation."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from novikoff.errors import InputError
from novikoff.files.columns import TEXT_TYPES
from novikoff.files.sheet import Cell, Sheet

_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\s*:?")
_BY_CHANCE = 3  # So few cells that are not zero may sum to the last by chance.


class Sum(NamedTuple):
    above: float
    n_above: int  # Cells that are not zero, counted until there are enough.
    last: float | None
    cell: Cell


class Ending(NamedTuple):
    """What one partition contributes."""

    words: list[list[Cell]]  # For each of its last two rows, the cells that say "total".
    sums: dict[str, Sum]


def ending_of(raw: Sheet, typed: Sheet) -> Ending:
    rows = range(len(raw.lines))[-2:]
    texts = [name for name, dtype in raw.frame.schema.items() if dtype in TEXT_TYPES]
    cells = ([raw.cell(name, row) for name in texts] for row in rows)
    sums = {}
    for column in typed.frame if rows else ():
        if column.dtype.is_numeric():
            above, last = column.head(rows[-1]).cast(pl.Float64), column[-1]
            n_above = int((above.head(100) != 0).sum())
            n_above = n_above if n_above > _BY_CHANCE else int((above != 0).sum())
            sums[column.name] = Sum(float(above.sum()), n_above, last, raw.cell(column.name, rows[-1]))
    return Ending([[cell for cell in own if _TOTAL.fullmatch(cell.text.strip())] for own in cells], sums)


def require_no_totals_word(endings: list[Ending], count: Callable[[Cell], int]) -> None:
    """A word that comes up again in its column is a category."""
    for cells in [cells for ending in endings for cells in ending.words][-2:]:
        for cell in cells:
            if count(cell) == 1:
                raise _totals(cell)


def require_no_totals_sum(endings: list[Ending]) -> None:
    *earlier, final = [ending.sums for ending in endings if ending.words]
    telling = []
    for name, own in final.items():
        above = own.above + sum(sums[name].above + (sums[name].last or 0) for sums in earlier)
        if own.last is None or not math.isclose(above, own.last, rel_tol=1e-6):
            return
        n_above = own.n_above + sum(sums[name].n_above + bool(sums[name].last) for sums in earlier)
        telling += [own.cell] * (n_above > _BY_CHANCE and own.last != 0)
    if telling:
        raise _totals(telling[0])


def _totals(cell: Cell) -> InputError:
    advice = f"Leave it out with --skip-lines {cell.line}, or keep it with --keep-totals."
    return cell.error(f"{{}} looks like a row of totals. {advice}")
