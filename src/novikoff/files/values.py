"""Work out what a column holds: numbers, dates or categories. Nothing ambiguous is guessed."""

import math
from typing import Any

import polars as pl

from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Sheet
from novikoff.proof.matrices import EXACT_INTEGERS

NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null")
NO_NUMBER = (*NO_VALUE, "?", ".", "-", "--", "none")  # Among words, these may well be categories.
_NUMBER = r"^[-+]?(\d+|[1-9]\d{0,2}(GROUP\d{3})+)?(MARK\d*)?([eE][-+]?\d+)?$"
_GROUPS = {".": r"[,'’\s]", ",": r"[.'’\s]"}
_TIMES = (
    "",
    " %H:%M:%S%.f",
    " %H:%M",
    "T%H:%M:%S%.f",
    "T%H:%M",
    "T%H:%M:%S%.f%#z",
    " %H:%M:%S%.f%#z",
    " %I:%M:%S %p",
    " %I:%M %p",
)
_PLAIN_DAYS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
)
_DATE_LIKE = r"^(\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?, \d{4})([ T]|$)"
_SETTLE = "Mend it, or use --missing VALUE, --skip-lines, --categorical or --ignore."


def as_words(column: pl.Series, options: ReadOptions) -> pl.Series:
    """Text without surrounding spaces, and null where it is missing."""
    words = column.fill_nan(None) if column.dtype.is_float() else column
    words = words.cast(pl.String)
    distinct = words.unique().drop_nulls()
    tidy = distinct.str.normalize("NFC").str.strip_chars().str.strip_chars("\u200b\ufeff")
    gaps = tidy.is_in(["", *options.missing]) if options.missing else tidy.str.to_lowercase().is_in(NO_VALUE)
    changed = gaps | (tidy != distinct)
    return words.replace(distinct.filter(changed), tidy.set(gaps, None).filter(changed)) if changed.any() else words


def _parse(words: pl.Series, mark: str) -> pl.Series:
    """Null where the text is no number with this decimal mark."""
    if mark == "." and (quick := words.cast(pl.Float64, strict=False)).null_count() == words.null_count():
        return quick
    words = (
        words.str.replace("−", "-")
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(r"\s?[$€£¥]\s?", "")
        .str.replace(r"\s?%$", "e-2")
    )
    fits = words.str.contains(
        _NUMBER.replace("GROUP", _GROUPS[mark]).replace("MARK", f"[{mark}]")
    ) | words.str.contains("(?i)^[-+]?inf")
    plain = words.str.replace_all(_GROUPS[mark], "").str.replace(",", ".")
    return plain.set(~fits.fill_null(True), None).cast(pl.Float64, strict=False)


class Typist:
    """Types a sheet's columns. One that reads well with either decimal mark follows the others."""

    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self.sheet, self.options, self.day_first = sheet, options, options.day_first
        self.marks = (
            {"."} if any(dtype == pl.Float64 for dtype in sheet.frame.dtypes) and self._has_fractions() else set()
        )

    def _has_fractions(self) -> bool:
        return any(
            column.dtype == pl.Float64 and (column.head(200) * 100 % 10 != 0).any() for column in self.sheet.frame
        )

    def typed(self, names: list[str], kinds: dict[str, str]) -> list[pl.Series]:
        """`kinds` fixes some columns as "number", "date" or "category"."""
        found = {name: self._typed(self.sheet.frame[name], kinds.get(name)) for name in names}
        return [self._finite(self._chosen(name, own) if isinstance(own, dict) else own) for name, own in found.items()]

    def _typed(self, column: pl.Series, kind: str | None) -> Any:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
            raise self.sheet.error(column, [True], f"cells of the type {column.dtype} cannot be used. Use --ignore.")
        if kind == "category":
            return as_words(column, self.options)
        if column.dtype in (pl.Date, pl.Datetime):
            return column.cast(pl.Datetime("us"))
        if column.dtype in (pl.Duration, pl.Time, pl.Boolean):
            return column.to_physical().cast(pl.Int64)
        if column.dtype.is_float() or column.dtype.is_integer():
            return column
        words = as_words(column, self.options)
        values = words
        if not self.options.missing and words.cast(pl.Float64, strict=False).null_count() > words.null_count():
            values = words.set(words.str.to_lowercase().is_in(NO_NUMBER).fill_null(False), None)
        if kind is None and not values.head(1000).str.contains(r"\d").any() and values.head(1000).count():
            return words
        if kind == "date" or (kind is None and 2 * values.str.contains(_DATE_LIKE).sum() > values.count()):
            return self._dates(values)
        marks = [self.options.decimal] if self.options.decimal else [".", ","]
        readings = {
            mark: _parse(values, mark) for mark in marks if mark == marks[0] or values.str.contains("[.,]").any()
        }
        best = max(readings.values(), key=pl.Series.count)
        if best.count() < values.count():
            if kind is None and 5 * best.count() < values.count() and not self._has_units(values):
                return words
            raise self.sheet.error(
                values, best.is_null() & values.is_not_null(), f"{{}} is not a number like the others. {_SETTLE}"
            )
        if (best.abs() >= EXACT_INTEGERS).any() and not values.str.contains("[.,eEf]").any():
            whole = values.cast(pl.Int128, strict=False)
            if whole.count() < values.count():
                raise self.sheet.error(
                    values, whole.is_null() & values.is_not_null(), "{} is too long to hold exactly. Use --ignore."
                )
            return whole
        readings = {mark: found for mark, found in readings.items() if found.count() == values.count()}
        if len(readings) == 1 and values.str.contains(f"[{next(iter(readings))}]").any():
            self.marks.add(next(iter(readings)))
        return best if len(readings) == 1 or readings["."].equals(readings[","]) else readings

    def _has_units(self, values: pl.Series) -> bool:
        return values.n_unique() > 12 and bool(values.str.contains(r"^[-+]?\d[\d.,]*\s?[^\d\s]{1,8}$").all())

    def _chosen(self, name: str, readings: dict[str, pl.Series]) -> pl.Series:
        column = self.sheet.frame[name]
        if not (self.sheet.semicolons or column.str.contains(",").any() or self.marks == {","}):
            return readings["."]
        if len(self.marks) == 1:
            return readings[next(iter(self.marks))]
        differ = (readings["."] != readings[","]).fill_null(False)
        raise self.sheet.error(column, differ, "{} is ambiguous. Name the decimal mark with --decimal . or --decimal ,")

    def _finite(self, column: pl.Series) -> pl.Series:
        if not column.dtype.is_float() or math.isfinite(column.sum()):  # A sum is quicker than a test of each cell.
            return column
        if (infinite := column.is_infinite().fill_null(False)).any():
            raise self.sheet.error(self.sheet.frame[column.name], infinite, f"{{}} is infinite. {_SETTLE}")
        return column.fill_nan(None)

    def _dates(self, words: pl.Series) -> pl.Series:
        def read(days: Any) -> pl.Series:
            found = pl.Series(words.name, [None], pl.Datetime("us")).new_from_index(0, len(words))
            for pattern in (day + time for day in days for time in _TIMES):
                if found.count() < words.count():
                    parsed = words.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
                    found = found.zip_with(found.is_not_null() | (parsed.dt.year() < 1000).fill_null(True), parsed)
            return found

        if (plain := read(_PLAIN_DAYS)).count() == words.count():
            return plain
        orders = {True: "%d/%m/", False: "%m/%d/"}
        orders = orders if self.options.day_first is None else {self.options.day_first: orders[self.options.day_first]}
        readings = {
            first: read([order.replace("/", mark) + year for mark in "/.-" for year in ("%Y", "%y")])
            for first, order in orders.items()
        }
        whole = {first: found for first, found in readings.items() if found.count() == words.count()}
        if not whole:
            best = max([plain, *readings.values()], key=pl.Series.count)
            raise self.sheet.error(
                words, best.is_null() & words.is_not_null(), f"{{}} is not a date like the others. {_SETTLE}"
            )
        if len(whole) == 1:
            self.day_first = next(iter(whole))
        elif (differ := (whole[True] != whole[False]).fill_null(False)).any():
            raise self.sheet.error(words, differ, "{} is ambiguous. Use --day-first or --month-first.")
        return next(iter(whole.values()))
