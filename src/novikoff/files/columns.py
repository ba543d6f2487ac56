"""One column of one partition: the evidence that it gives for type inference, and its cells in a settled format."""

import contextlib
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

import polars as pl

from novikoff.data.matrices import EXACT_INTEGERS
from novikoff.files.inference import FEW_QUANTITIES, NANOSECONDS, Evidence, Format
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Sheet
from novikoff.files.values import DATE_LIKE, DATE_ORDERS, NO_NUMBER, as_dates, as_numbers, as_words

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_FLOAT_DIGITS = 15  # Decimals this short are different floats, and print as they were.
_QUANTITY = r"^[-+]?\d[\d.,]*\s?[^\d\s]{1,8}$"


class ColumnReader(ABC):
    def __init__(self, sheet: Sheet, name: str, options: ReadOptions, wanted: Format | None) -> None:
        self._sheet, self._column, self._options = sheet, sheet.frame[name], options
        self._evidence, self._readings = Evidence(), dict[str, pl.Series]()
        self._is_category = wanted is not None and wanted.kind == "category"

    @cached_property
    def evidence(self) -> Evidence:
        dtype = self._column.dtype
        if self._column.count():
            parsed = self._options.parse_text
            self._evidence.orders.add(tuple(dtype.categories) if isinstance(dtype, pl.Enum) and not parsed else ())
            self._examine()
        return self._evidence

    def _note(self, trait: str, cells: pl.Series) -> None:
        if count := int(cells.sum()):
            self._evidence.counts[trait] = count
            self._evidence.first[trait] = self._sheet.cell(self._column.name, cells.arg_max() or 0)

    def _nothing(self, format: Format) -> pl.Series:
        dtype = {"category": pl.String(), "date": pl.Datetime("us")}.get(format.kind, pl.Int8())
        return pl.Series(self._column.name, dtype=dtype).clear(len(self._column))

    @abstractmethod
    def _examine(self) -> None: ...

    @abstractmethod
    def convert(self, format: Format) -> pl.Series:
        """Null where a cell is missing, or does not fit."""


def column_reader(sheet: Sheet, name: str, options: ReadOptions, wanted: Format | None) -> ColumnReader:
    unparsed = sheet.frame[name].dtype in TEXT_TYPES and (options.parse_text or not sheet.typed)
    return (TextReader if unparsed else TypedReader)(sheet, name, options, wanted)


def _without(values: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Typed cells, with null for each value that marks a gap."""
    if not missing:
        return values
    gaps = values.cast(pl.String).is_in(missing) if values.dtype in (pl.String, pl.Date, pl.Datetime) else None
    if values.dtype.is_numeric():
        marks = [mark for text in missing if (mark := _as_value(text, values.dtype)) is not None]
        gaps = values.is_in(pl.Series(marks, dtype=values.dtype).implode())
    return values if gaps is None else pl.select(pl.when(~gaps).then(values)).to_series()


def _as_value(text: str, dtype: pl.DataType) -> object:
    """The number that the text spells, if the type can hold it."""
    with contextlib.suppress(ArithmeticError, ValueError):
        number = Decimal(text)
        if dtype.is_float():
            return float(number)
        spelled = str(int(number)) if dtype.is_integer() and abs(number) < 2**128 else text
        if (value := pl.Series([spelled]).cast(dtype, strict=False)[0]) == number:
            return value
    return None


class TypedReader(ColumnReader):
    """Cells whose type the source declares."""

    @cached_property
    def _kind(self) -> str:
        dtype = self._column.dtype
        if dtype.is_numeric() or dtype in (pl.Boolean, pl.Time):
            return "number"
        if dtype in TEXT_TYPES:
            return "category"
        return "date" if dtype in (pl.Date, pl.Datetime) else "duration" if dtype == pl.Duration else "unusable"

    @cached_property
    def _is_finite(self) -> bool:
        """A sum is quicker than a test of each cell, and at worst overflows into a false alarm."""
        return not self._column.dtype.is_float() or math.isfinite(self._column.sum())

    @cached_property
    def _values(self) -> pl.Series:
        values = self._column.cast(pl.String) if self._kind == "category" else self._column
        return _without(values if self._is_finite else values.fill_nan(None), self._options.missing)

    def _examine(self) -> None:
        values, dtype, counts = self._values, self._column.dtype, self._evidence.counts
        counts["preparsed"] = int(not self._sheet.typed)
        if self._kind == "unusable":
            self._note("unusable", values.is_not_null())
            self._evidence.first["unusable"] = self._evidence.first["unusable"]._replace(text=str(dtype))
        if self._kind == "unusable" or self._is_category:
            return
        self._note(self._kind, values.is_not_null())
        if isinstance(dtype, pl.Duration):
            counts[dtype.time_unit] = values.count()
        elif isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
            self._note("nanoseconds", values.to_physical() % 1000 != 0)
        elif dtype.is_float():
            counts["fraction"] = values.count() * self._sheet.typed
            if not self._is_finite:
                self._note("infinite", values.is_infinite())
        elif isinstance(dtype, pl.Decimal) and dtype.scale:
            counts["fraction"], digits = values.count(), values.to_physical().abs()
            if (digits >= 10**_FLOAT_DIGITS).any():
                significant = digits.cast(pl.String).str.strip_chars_end("0").str.len_bytes()
                self._note("long decimal", significant > _FLOAT_DIGITS)
        elif dtype.is_numeric():
            self._note("long integer", values.cast(pl.Float64).abs() >= EXACT_INTEGERS)

    def convert(self, format: Format) -> pl.Series:
        values, dtype = self._values, self._column.dtype
        if format.kind == "category" and self._kind != "unusable":
            return values.dt.to_string() if dtype == pl.Duration else values.cast(pl.String)
        if format.kind != self._kind:
            return self._nothing(format)
        if format.kind == "date":
            return values.cast(pl.Datetime("us"))
        if isinstance(dtype, pl.Duration):
            return _in_unit(values.to_physical(), NANOSECONDS[dtype.time_unit], NANOSECONDS[format.reading])
        if isinstance(dtype, pl.Decimal):
            return values.cast(pl.Float64) if dtype.scale else _narrowed(values.to_physical())
        if dtype in (pl.Boolean, pl.Time):
            return values.to_physical().cast(pl.Int64)
        return values.cast(pl.Float32) if dtype == pl.Float16 else values


def _narrowed(integers: pl.Series) -> pl.Series:
    """128-bit integers are read as Python numbers, which is slow."""
    narrow = integers.cast(pl.Int64, strict=False)
    return narrow if narrow.count() == integers.count() else integers


def _in_unit(ticks: pl.Series, own: int, unit: int) -> pl.Series:
    if own >= unit:
        return ticks if own == unit else _narrowed(ticks * pl.Series([own // unit], dtype=pl.Int128))
    whole, rest = ticks // (unit // own), ticks % (unit // own)
    return whole + pl.Series(rest.to_numpy() / (unit // own), nan_to_null=True) if (rest != 0).any() else whole


class TextReader(ColumnReader):
    """Text that may spell numbers or dates. Each reading is made at most once."""

    @cached_property
    def _number_cells(self) -> pl.Series | None:
        cells = self._sheet.number_cells
        return None if cells is None or not cells[self._column.name].count() else cells[self._column.name]

    @cached_property
    def _words(self) -> pl.Series:
        words, cells = as_words(self._column.cast(pl.String), self._options.missing), self._number_cells
        if cells is None:
            return words
        return words.set(cells.is_not_null() & _without(cells, self._options.missing).is_null(), None)

    @cached_property
    def _values(self) -> pl.Series:
        """The words that are left to parse."""
        words, cells = self._words, self._number_cells
        words = words if cells is None else words.set(cells.is_not_null(), None)
        if self._options.missing or words.cast(pl.Float64, strict=False).count() == words.count():
            return words
        distinct = words.unique()
        gaps = distinct.filter(distinct.str.to_lowercase().is_in(NO_NUMBER))
        return words.replace(gaps, None) if len(gaps) else words

    @cached_property
    def _like_dates(self) -> pl.Series:
        return self._values.set(~self._values.str.contains(DATE_LIKE).fill_null(False), None)

    def _read(self, reading: str) -> pl.Series:
        """With a decimal mark, or with an order of day and month."""
        if reading not in self._readings:
            read, cells = (as_dates, self._like_dates) if reading in DATE_ORDERS else (as_numbers, self._values)
            self._readings[reading] = read(cells, reading)
        return self._readings[reading]

    def _examine(self) -> None:
        if self._is_category:
            return
        values, counts = self._values, self._evidence.counts
        present = values.is_not_null()
        if (cells := self._number_cells) is not None:
            self._note("number", cells.is_not_null() & self._words.is_not_null())
            counts["fraction"] = int((cells % 1 != 0).sum())
        self._note("unparsed", present)
        if values.head(100).str.contains(r"\d").any():
            counts["digits"] = 1
        elif values.unique().str.contains(r"(?i)\d|inf|nan").any():
            counts["digits"] = int(values.str.contains(r"\d").any())
        else:
            for reading in ".", ",", *DATE_ORDERS:
                self._note(f"not {reading}", present)
            counts["no quantity"] = values.count()
            return
        if values.head(100).str.contains(_QUANTITY).all() and values.str.contains(_QUANTITY).all():
            self._evidence.quantities = set(values.drop_nulls().unique().head(FEW_QUANTITIES + 1))
        else:
            counts["no quantity"] = 1
        self._examine_numbers(present)
        self._examine_dates(present)

    def _examine_numbers(self, present: pl.Series) -> None:
        values, counts = self._values, self._evidence.counts
        for mark in ".,":
            counts[mark] = int(values.str.contains(mark, literal=True).sum())
        marked = counts["."] + counts[","]
        if not marked:
            self._readings[","] = self._read(".")
        marks = self._options.decimal or ".,"
        for mark in marks:
            self._note(f"not {mark}", present & self._read(mark).is_null())
        if marked and len(marks) == 2:
            self._note("either mark", self._read(".") != self._read(","))
        best = max(map(self._read, marks), key=pl.Series.count)
        self._note("infinite", best.is_infinite())
        counts["fraction"] += marked or int(values.str.contains("[eEf]").any())
        if not counts["fraction"]:
            self._note("long text", best.abs() >= EXACT_INTEGERS)
            self._note("not integer", present & values.cast(pl.Int128, strict=False).is_null())

    def _examine_dates(self, present: pl.Series) -> None:
        n_dates = self._evidence.counts["like a date"] = self._like_dates.count()
        plain = self._read("plain").count() == n_dates
        for order in DATE_ORDERS:  # No cell is both plain and of another order.
            self._note(f"not {order}", present if plain and order != "plain" else present & self._read(order).is_null())
        if not plain:
            self._note("either order", self._read("day first") != self._read("month first"))
        self._note("nanoseconds", self._like_dates.str.contains(r":\d\d\.\d{6}\d*[1-9]"))

    def convert(self, format: Format) -> pl.Series:
        if format.kind == "category":
            return self._words
        if format.kind != "number":
            return self._read(format.reading) if format.kind == "date" else self._nothing(format)
        exact = format.reading == "integer"
        numbers = self._values.cast(pl.Int128, strict=False) if exact else self._read(format.reading).fill_nan(None)
        if (cells := self._number_cells) is None:
            return numbers
        return numbers.fill_null(_without(cells, self._options.missing).cast(numbers.dtype, strict=False))
