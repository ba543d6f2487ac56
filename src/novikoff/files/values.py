"""Read text as words, numbers or dates. Each cell is read on its own, and is null where it does not fit."""

from collections.abc import Sequence

import polars as pl

NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null")
NO_NUMBER = (*NO_VALUE, "?", ".", "-", "--", "none")  # Among words, these may well be categories.
_NUMBER = r"^[-+]?(\d+|[1-9]\d{0,2}(GROUP\d{3})+)?(MARK\d*)?([eE][-+]?\d+)?$"
_GROUPS = {".": r"[,'’\s]", ",": r"[.'’\s]"}
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z")
_TIMES = ("", *(mark + clock for clock in _CLOCKS for mark in " T"), " %I:%M:%S %p", " %I:%M %p")
_NAMED_MONTHS = ("%d %B %Y", "%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y")
DATE_LIKE = r"^(\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d\d?, \d{4})([ T]|$)"
DATE_ORDERS = {
    "plain": (*(f"%Y{mark}%m{mark}%d" for mark in "-/."), *_NAMED_MONTHS),
    "day first": tuple(f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")),
    "month first": tuple(f"%m{mark}%d{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")),
}


def as_words(text: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Without surrounding spaces, and null where it is missing."""
    distinct = text.unique().drop_nulls()
    tidy = distinct.str.normalize("NFC").str.strip_chars().str.strip_chars("\u200b\ufeff")
    gaps = tidy.is_in(["", *missing]) if missing else tidy.str.to_lowercase().is_in(NO_VALUE)
    changed = gaps | (tidy != distinct)
    return text.replace(distinct.filter(changed), tidy.set(gaps, None).filter(changed)) if changed.any() else text


def as_numbers(words: pl.Series, mark: str) -> pl.Series:
    if mark == "." and (quick := words.cast(pl.Float64, strict=False)).null_count() == words.null_count():
        return quick
    words = (
        words.str.replace("−", "-")
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(r"\s?[$€£¥]\s?", "")
        .str.replace(r"\s?%$", "e-2")
    )
    pattern = _NUMBER.replace("GROUP", _GROUPS[mark]).replace("MARK", f"[{mark}]")
    fits = words.str.contains(f"{pattern}|^[-+]?(?i:inf|nan)")
    plain = words.str.replace_all(_GROUPS[mark], "").str.replace(",", ".")
    return plain.set(~fits.fill_null(True), None).cast(pl.Float64, strict=False)


def as_dates(words: pl.Series, order: str) -> pl.Series:
    found = pl.Series(words.name, dtype=pl.Datetime("us")).clear(len(words))
    for pattern in (day + time for day in DATE_ORDERS[order] for time in _TIMES):
        if found.count() < words.count():
            parsed = words.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
            found = found.zip_with(found.is_not_null() | (parsed.dt.year() < 1000).fill_null(True), parsed)
    return found
