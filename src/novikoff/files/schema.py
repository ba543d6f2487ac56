"""The schema scan, which every table goes through: whole or in partitions, from a file or a frame.

Each partition is typed by a guess, made from the first, and gives evidence. Only if all the evidence together
overrules the guess is there another scan. Refusals wait for the end, so that they do not depend on the cuts either.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.errors import InputError
from novikoff.files.coding import Column, has_time_of_day, require_few_levels
from novikoff.files.columns import ColumnReader, column_reader
from novikoff.files.inference import Evidence, Format, Inference
from novikoff.files.labels import require_likely_label, some_words
from novikoff.files.options import MOST_CATEGORIES, ReadOptions
from novikoff.files.partitions import CHANGED, Lines, MemoryParts, Parts
from novikoff.files.selection import Filler, Header, Selection, filler_of, header_of
from novikoff.files.sheet import Cell, Sheet
from novikoff.files.totals import Ending, ending_of, require_no_totals_sum, require_no_totals_word
from novikoff.text import counted, named_rows, shown

ABOVE, SKIPPED, MISSING = "above the table", "skipped as asked", "a missing cell"
_SPELLED_OBJECT = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(E[-+]\d+)?|\d{4}-\d\d-\d\d")
type Readers = dict[str, ColumnReader]
type Orders = dict[str, tuple[str, ...]]  # The declared order of categories, for the columns that have one.
type Visit[Result] = Callable[[Sheet, Selection, Orders], Result]


@dataclass(frozen=True)
class Conversion:
    """From a partition to its selected columns, typed. It is small, since it travels to every worker."""

    selection: Selection
    formats: Mapping[str, Format]
    options: ReadOptions

    def readers(self, sheet: Sheet) -> Readers:
        names, present = self.selection.names, set(sheet.frame.columns)
        if absent := [name for name in names if name not in present]:
            raise InputError(f"From line {sheet.lines[:1].sum()} on, there is no column {shown(absent[0])}.")
        return {name: column_reader(sheet, name, self.options, self.selection.wanted.get(name)) for name in names}

    def typed(self, sheet: Sheet, readers: Readers | None = None) -> Sheet:
        readers = readers or self.readers(sheet)
        frame = pl.DataFrame([reader.convert(self.formats[name]) for name, reader in readers.items()])
        return replace(sheet, frame=frame, number_cells=None)

    def complete(self, sheet: Sheet) -> Sheet:
        """For the scans that follow, where a gap that was not there before means that the data changed."""
        typed = self.typed(sheet).without_gaps()
        if len(typed.lines) < len(sheet.lines) and not self.options.drop_missing:
            raise InputError(CHANGED)
        return typed


class _Findings[Result](NamedTuple):
    """Of one partition. From `lines` on, they hold only if it was typed as the evidence finally says."""

    filler: Filler
    evidence: dict[str, Evidence]
    rivals: dict[str, set[str]]
    lines: range | np.ndarray
    gaps: np.ndarray
    first_gap: Cell | None
    levels: dict[str, dict[Any, int]]
    timed: set[str]
    ending: Ending | None
    visited: list[Result]
    typed: Sheet | None


@dataclass(frozen=True)
class Schema[Result = None]:
    """What the scan settled. Levels, lines and sizes are those of the rows without gaps."""

    parts: Parts
    header: Header
    conversion: Conversion
    options: ReadOptions  # With what was worked out from the table filled in.
    lines: Lines
    sizes: list[int]
    levels: dict[str, dict[Any, int]]  # The first line of each value, for categories and listed columns.
    orders: Orders
    timed: set[str]  # The dates that have a time of day.
    left_out_rows: dict[str, np.ndarray]
    n_scans: int
    visited: list[Result]  # From each partition that has rows.
    cached: list[Sheet]  # The typed partitions of a table that was read whole.

    @property
    def selection(self) -> Selection:
        return self.conversion.selection

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def notes(self) -> list[str]:
        endings = {ABOVE: ", above the table", SKIPPED: ", as asked", MISSING: ""}
        notes = []
        for reason, lines in self.left_out_rows.items():
            gaps = f"{counted(len(lines), 'row')} with missing cells: " * (reason == MISSING)
            notes.append(f"Left out {gaps}{named_rows(range(len(lines)), lines)}{endings[reason]}.")
        return notes + self.selection.notes

    def coding(self, names: list[str]) -> tuple[Column, ...]:
        coding = tuple(map(self._column, names))
        for column in coding:
            require_few_levels(column, self.n_rows, column.name in self.selection.wanted)
        return coding

    def _column(self, name: str) -> Column:
        kind, reading = self.conversion.formats[name]
        if kind == "category":
            return Column(name, kind, tuple(sorted(self.levels[name])))
        if kind == "date":
            return Column(name, "seconds" if name in self.timed else "days")
        return Column(name, "number", unit=reading if kind == "duration" else None)

    def typed_parts(self) -> Iterator[Sheet]:
        """With their gaps."""
        yield from self.cached or map(self.conversion.typed, self.parts)
        self.parts.require_unchanged()

    def whole(self) -> Sheet | None:
        """The typed rows without gaps, unless the table is streamed."""
        if len(self.cached) < 2:
            return self.cached[0].without_gaps() if self.cached else None
        frame = pl.concat([sheet.frame for sheet in self.cached], how="vertical_relaxed")
        return replace(self.cached[0], frame=frame.drop_nulls(), lines=np.asarray(self.lines))


def scan_schema[Result = None](
    parts: Parts,
    options: ReadOptions,
    select: Callable[[Header], Selection],
    *,
    family: str | None = None,
    predicting: bool = False,
    visit: Visit[Result] | None = None,
) -> Schema[Result]:
    """`visit` gets each typed partition without its gaps, wherever it lives, and its results come back in order.

    Rows to be predicted prove nothing, so they may be rounded, be totals, or all have gaps.
    """
    options = replace(options, keep_totals=True) if predicting else options
    first, n_scans = parts.first(), 0
    infer = partial(Inference, options=options, semicolons=first.semicolons, may_round=predicting)
    try:
        selection = select(header := header_of(first, [filler_of(first)]))
    except InputError:  # Columns that look like filler so far may yet turn out to hold data.
        selection = select(header := header_of(first, [Filler()]))
    formats: Mapping[str, Format] | None = None
    while True:
        conversion = Conversion(selection, formats or {}, options)
        readers = conversion.readers(first)
        if formats is None:
            guess = infer({name: reader.evidence for name, reader in readers.items()}, selection.wanted)
            conversion = replace(conversion, formats=guess.formats)
        found = _scan(parts, conversion, visit, readers)
        n_scans += 1
        offsets = np.cumsum([0, *(len(own.lines) + len(own.gaps) for own in found)]).tolist()
        n_read, offsets = offsets[-1], offsets[:-1] if parts.counts_anew else [0] * len(found)
        evidence = defaultdict[str, Evidence](Evidence)
        for own, offset in zip(found, offsets, strict=True):
            for name, seen in own.evidence.items():
                evidence[name].add(seen, offset)
        inference = infer(evidence, selection.wanted)
        if (settled := header_of(first, [own.filler for own in found])) != header:
            selection, formats = select(header := settled), None
        elif inference.needs_text and parts.as_text:
            first, formats = (parts := parts.as_text()).first(), None
            header = header._replace(types=first.frame.schema)
        elif inference.formats == conversion.formats:
            break
        elif formats is not None:  # The same rows would have given the same evidence.
            raise InputError(CHANGED)
        else:
            formats = inference.formats
    if n_read == 0:
        raise InputError("The file has no rows." if first.in_file else "X has no rows.")

    levels = {name: _merged_levels(name, found, offsets) for name in found[0].levels}
    if selection.rivals is not None and selection.label is not None:
        rivals = {name: set[str]().union(*(own.rivals[name] for own in found)) for name in selection.rivals}
        values = levels.get(selection.label, {})
        require_likely_label(selection.label, values, rivals, header.names, n_read, options, family)
    if endings := [own.ending for own in found if own.ending]:
        require_no_totals_word(endings, lambda cell: sum(parts.gather(partial(_count, cell))))
    if inference.problems:
        raise inference.problems[0]
    for name in selection.features if parts.spells_objects and not predicting else ():
        if header.types[name] == pl.String and name not in selection.listed:
            _require_real_text(name, levels.get(name, {}))
    if endings:
        require_no_totals_sum(endings)
    gaps = np.concatenate([own.gaps + offset for own, offset in zip(found, offsets, strict=True)])
    if len(gaps) and not options.drop_missing:
        cell = next(own.first_gap for own in found if own.first_gap)
        raise _missing(cell._replace(line=int(gaps[0])), len(gaps), first.in_file)
    if len(gaps) == n_read and not predicting:
        raise InputError("No rows are left once those with missing cells are dropped.")

    left_out = {ABOVE: np.array(first.above, np.int64), MISSING: gaps, SKIPPED: np.unique(options.skip_lines)}
    return Schema(
        parts,
        header,
        conversion,
        replace(options, day_first=inference.day_first),
        Lines([Lines.shifted(own.lines, offset) for own, offset in zip(found, offsets, strict=True)]),
        [len(own.lines) for own in found],
        levels,
        _orders(evidence, conversion),
        set[str]().union(*(own.timed for own in found)),
        {reason: lines for reason, lines in left_out.items() if len(lines)},
        n_scans,
        [result for own in found for result in own.visited],
        [own.typed for own in found if own.typed],
    )


def _scan[Result](
    parts: Parts, conversion: Conversion, visit: Visit[Result] | None, readers: Readers
) -> list[_Findings[Result]]:
    """`readers` are those of the first partition, so a table in memory need not be parsed again."""
    if isinstance(parts, MemoryParts):
        first, *rest = parts
        examine = partial(_examine, conversion, visit, True)
        return [examine(first, readers), *map(examine, rest)]
    readers.clear()
    found = parts.gather(partial(_examine, conversion, visit, False))
    parts.require_unchanged()
    return found


def _examine[Result](
    conversion: Conversion,
    visit: Visit[Result] | None,
    keep: bool,
    raw: Sheet,
    readers: Readers | None = None,
) -> _Findings[Result]:
    selection, options, readers = conversion.selection, conversion.options, readers or conversion.readers(raw)
    evidence = {name: reader.evidence for name, reader in readers.items()}
    typed = conversion.typed(raw, readers)
    sheet, first_gap = typed.take(complete := typed.complete_rows()), None
    if not complete.all():
        row = int(complete.argmin())
        first_gap = typed.cell(next(column.name for column in typed.frame if column[row] is None), row)
    levels = {}
    for column in sheet.frame:
        if column.dtype == pl.String or column.name in selection.listed:
            rows = column.arg_unique()
            rows = rows if options.many_classes and column.name == selection.label else rows.head(MOST_CATEGORIES + 1)
            levels[column.name] = dict(zip(column.gather(rows), sheet.lines[rows.to_numpy()].tolist(), strict=True))
    return _Findings(
        filler_of(raw),
        evidence,
        {name: some_words(raw.frame[name]) if name in raw.frame else set() for name in selection.rivals or ()},
        Lines.packed(sheet.lines),
        raw.lines[~complete],
        first_gap,
        levels,
        {column.name for column in sheet.frame if column.dtype == pl.Datetime and has_time_of_day(column)},
        None if options.keep_totals else ending_of(raw, typed),
        [visit(sheet, selection, _orders(evidence, conversion))] if visit and len(sheet.lines) else [],
        typed if keep else None,
    )


def _orders(evidence: Mapping[str, Evidence], conversion: Conversion) -> Orders:
    """Partitions that disagree declare no order."""
    agreed = {name: next(iter(own.orders)) for name, own in evidence.items() if len(own.orders) == 1}
    return {name: order for name, order in agreed.items() if order and conversion.formats[name].kind == "category"}


def _merged_levels(name: str, found: list[_Findings], offsets: list[int]) -> dict[Any, int]:
    levels: dict[Any, int] = {}
    for own, offset in zip(found, offsets, strict=True):
        for value, line in own.levels[name].items():
            levels.setdefault(value, line + offset)
    return levels


def _require_real_text(name: str, levels: Collection[str]) -> None:
    if levels and all(map(_SPELLED_OBJECT.fullmatch, levels)):
        raise InputError(
            f"Column {shown(name)} holds numbers or dates as text, which Dask also makes of Decimal and date objects."
            ' Say what it is, with astype: "float64", "datetime64[us]" or "category".'
        )


def _count(cell: Cell, sheet: Sheet) -> int:
    column = sheet.frame.get_column(cell.column, default=pl.Series(dtype=pl.String))
    return int((column.cast(pl.String) == cell.text).sum())


def _missing(cell: Cell, count: int, in_file: bool) -> InputError:
    advice = "Use --drop-missing, --ignore, or --missing to say what marks a gap."
    advice = advice if in_file else "Fill them in, or drop those rows."
    return cell.error(f"the cell is missing, as on {counted(count, cell.noun.lower())} in all. {advice}")
