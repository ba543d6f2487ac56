"""The schema scan, which every table goes through: whole or in partitions, from a file or a frame.

Each partition is typed by a guess, made from the first, and gives evidence. Only if all the evidence together
overrules the guess is there another scan. Refusals wait for the end, so that they do not depend on the cuts either.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
import polars as pl

from novikoff.errors import InputError
from novikoff.files.coding import Column, has_time_of_day, require_few_levels
from novikoff.files.columns import ColumnReader, column_reader
from novikoff.files.inference import Evidence, Format, Inference
from novikoff.files.labels import require_likely_label, some_words
from novikoff.files.options import MOST_CATEGORIES, ReadOptions
from novikoff.files.partitions import CHANGED, Coded, MemoryPartitions, PartitionedTable, Partitions
from novikoff.files.selection import Filler, Header, Selection, filler_of, header_of
from novikoff.files.sheet import Cell, Lines, Sheet
from novikoff.files.totals import Ending, ending_of, require_no_totals_sum, require_no_totals_word
from novikoff.text import counted, named_rows, shown

ABOVE, SKIPPED, MISSING = "above the table", "skipped as asked", "a missing cell"
_SPELLED_OBJECT = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(E[-+]\d+)?|\d{4}-\d\d-\d\d")
type Readers = dict[str, ColumnReader]
type Visit[Result] = Callable[[Sheet, Selection, Findings[Result]], Result]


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

    def visit[Result](self, function: Callable[[Sheet], Result], sheet: Sheet) -> Result | None:
        """For later scans: the function of the typed rows without gaps, or None if there are none."""
        typed = self.typed(sheet).without_gaps()
        if len(typed.lines) < len(sheet.lines) and not self.options.drop_missing:
            raise InputError(CHANGED)
        return function(typed) if len(typed.lines) else None


@dataclass
class Findings[Result]:
    """What partitions showed. From `lines` on, it holds only if they were typed as the evidence finally says."""

    n_read: int
    fillers: list[Filler]
    evidence: dict[str, Evidence]
    rivals: dict[str, set[str]]
    lines: list[Lines]  # For each partition, those of the rows without gaps.
    gaps: list[np.ndarray]
    first_gap: Cell | None
    levels: dict[str, dict[Any, int]]  # The first line of each value, for categories and listed columns.
    timed: frozenset[str]  # The dates that have a time of day.
    endings: list[Ending]
    typed: list[Sheet]  # Kept only for a table that was read whole.
    visited: list[Result]

    def add(self, later: Self, offset: int) -> None:
        for name, evidence in later.evidence.items():
            self.evidence[name].add(evidence, offset)
        for name, levels in later.levels.items():
            for value, line in levels.items():
                self.levels[name].setdefault(value, line + offset)
        for name, words in later.rivals.items():
            self.rivals[name] |= words
        self.first_gap = self.first_gap or (later.first_gap and later.first_gap.shifted(offset))
        self.lines += [lines.shifted(offset) for lines in later.lines]
        self.gaps += [gaps + offset for gaps in later.gaps]
        self.n_read += later.n_read
        self.fillers += later.fillers
        self.timed |= later.timed
        self.endings += later.endings
        self.typed += later.typed
        self.visited += later.visited

    @property
    def orders(self) -> dict[str, tuple[str, ...]]:
        """The declared order of each column's categories. Partitions that disagree declare none."""
        agreed = {name: own.orders for name, own in self.evidence.items() if len(own.orders) == 1}
        return {name: order for name, (order,) in agreed.items() if order}


@dataclass
class Schema[Result = None]:
    """What the scan settled. `lines` and `n_rows` are of the rows without gaps."""

    partitions: Partitions
    header: Header
    conversion: Conversion  # Its options have what was worked out from the table filled in.
    found: Findings[Result]
    above: tuple[int, ...]  # The lines of any title.
    n_scans: int

    def __post_init__(self) -> None:
        conversion, found = self.conversion, self.found
        self.selection, self.options = conversion.selection, conversion.options
        lines, skipped = Lines.joined(found.lines), np.unique(self.options.skip_lines)
        self.lines, self.n_rows = np.asarray(lines) if found.typed else lines, len(lines)
        left_out = {ABOVE: np.array(self.above, np.int64), MISSING: np.concatenate(found.gaps), SKIPPED: skipped}
        self.left_out_rows = {reason: lines for reason, lines in left_out.items() if len(lines)}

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
            return Column(name, kind, tuple(sorted(self.found.levels[name])))
        if kind == "date":
            return Column(name, "seconds" if name in self.found.timed else "days")
        return Column(name, "number", unit=reading if kind == "duration" else None)

    def typed_partitions(self) -> Iterator[Sheet]:
        """With their gaps."""
        yield from self.found.typed or map(self.conversion.typed, self.partitions)
        self.partitions.require_unchanged()

    def whole(self) -> Sheet | None:
        """The typed rows without gaps, unless the table is streamed."""
        if len(typed := self.found.typed) < 2:
            return typed[0].without_gaps() if typed else None
        frame = pl.concat([sheet.frame for sheet in typed], how="vertical_relaxed")
        return replace(typed[0], frame=frame.drop_nulls(), lines=np.asarray(self.lines))

    def table(
        self, code: Callable[[Sheet], Coded], classes: np.ndarray, names: tuple[str, ...], label: str | None
    ) -> PartitionedTable[Sheet]:
        """A table that types and codes each partition again for every scan."""
        convert, sizes = partial(self.conversion.visit, code), list(map(len, self.found.lines))
        return PartitionedTable(self.partitions, convert, sizes, classes, len(names), names, label, self.n_scans)


def scan_schema[Result = None](
    partitions: Partitions,
    options: ReadOptions,
    select: Callable[[Header], Selection],
    *,
    family: str | None = None,
    predicting: bool = False,
    visit: Visit[Result] | None = None,
) -> Schema[Result]:
    """`visit` gets each typed partition without its gaps, and its findings, wherever it lives.

    Rows to be predicted prove nothing, so they may be rounded, be totals, or all have gaps.
    """
    options = replace(options, keep_totals=True) if predicting else options
    first, n_scans = partitions.first(), 0
    options = options if first.matrix is None else replace(options, zero_based=first.zero_based)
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
        found = _scan(partitions, conversion, visit, readers)
        n_scans += 1
        inference = infer(found.evidence, selection.wanted)
        if (settled := header_of(first, found.fillers)) != header:
            selection, formats = select(header := settled), None
        elif inference.needs_text and partitions.as_text:
            first, formats = (partitions := partitions.as_text()).first(), None
            header = header._replace(types=first.frame.schema)
        elif inference.formats == conversion.formats:
            break
        elif formats is not None:  # The same rows would have given the same evidence.
            raise InputError(CHANGED)
        else:
            formats = inference.formats
    conversion = replace(conversion, options=replace(options, day_first=inference.day_first))
    schema = Schema(partitions, header, conversion, found, first.above, n_scans)
    _require_usable(schema, inference.problems, family, predicting)
    return schema


def _require_usable(schema: Schema[Any], problems: list[InputError], family: str | None, predicting: bool) -> None:
    """A refusal that may explain another comes first."""
    partitions, header, found, selection = schema.partitions, schema.header, schema.found, schema.selection
    if found.n_read == 0:
        raise InputError("The file has no rows." if header.in_file else "X has no rows.")
    if selection.rivals is not None and (label := selection.label) is not None:
        values = found.levels.get(label, {})
        require_likely_label(label, values, found.rivals, header.names, found.n_read, schema.options, family)
    require_no_totals_word(found.endings, lambda cell: sum(partitions.gather(partial(_count, cell))))
    if problems:
        raise problems[0]
    for name in selection.features if partitions.spells_objects and not predicting else ():
        if header.types[name] == pl.String and name not in selection.listed:
            _require_real_text(name, found.levels.get(name, {}))
    if found.endings:
        require_no_totals_sum(found.endings)
    if found.first_gap and not schema.options.drop_missing:
        raise _missing(found.first_gap, found.n_read - schema.n_rows, header.in_file)
    if schema.n_rows == 0 and not predicting:
        raise InputError("No rows are left once those with missing cells are dropped.")


def _scan[Result](
    partitions: Partitions, conversion: Conversion, visit: Visit[Result] | None, readers: Readers
) -> Findings[Result]:
    """`readers` are those of the first partition, so a table in memory need not be parsed again."""
    examine = partial(_examine, conversion, visit, whole := isinstance(partitions, MemoryPartitions))
    if whole:
        found, *rest = [examine(partitions.first(), readers), *map(examine, islice(partitions, 1, None))]
    else:
        readers.clear()
        found, *rest = partitions.gather(examine)
    partitions.require_unchanged()
    for later in rest:
        found.add(later, found.n_read * partitions.counts_anew)
    return found


def _examine[Result](
    conversion: Conversion, visit: Visit[Result] | None, keep: bool, raw: Sheet, readers: Readers | None = None
) -> Findings[Result]:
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
    found: Findings[Result] = Findings(
        len(raw.lines),
        [filler_of(raw)],
        evidence,
        {name: some_words(raw.frame[name]) if name in raw.frame else set() for name in selection.rivals or ()},
        [Lines.of(sheet.lines)],
        [raw.lines[~complete]],
        first_gap,
        levels,
        frozenset(own.name for own in sheet.frame if own.dtype == pl.Datetime and has_time_of_day(own)),
        [] if options.keep_totals else [ending_of(raw, typed)],
        [typed] * keep,
        [],
    )
    found.visited = [visit(sheet, selection, found)] if visit and len(sheet.lines) else []
    return found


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
