"""Write predictions as CSV or Parquet."""

import re
from collections.abc import Iterable
from typing import BinaryIO

import polars as pl
lazy from polars.io.plugins import register_io_source

from novikoff.data.labels import as_number
from novikoff.text import shown


def as_cell(label: str, terminal: bool) -> str:
    """A spreadsheet would run text that begins like a formula. An apostrophe keeps it text."""
    label = shown(label) if terminal else label
    return f"'{label}" if label.startswith(("=", "+", "-", "@", "\t", "\r")) and as_number(label) is None else label


def write_csv(frames: Iterable[pl.DataFrame], classes: tuple[str, ...], file: BinaryIO) -> None:
    cells = {label: as_cell(label, file.isatty()) for label in classes}
    for place, frame in enumerate(frames):
        frame = frame.with_columns(frame["prediction"].replace(cells))
        frame = frame.rename(shown) if file.isatty() else frame
        # A lone empty cell is quoted, since readers skip an empty line and would lose the row.
        file.write(frame.write_csv(include_header=place == 0, null_value='""' if frame.width == 1 else "").encode())
    file.flush()


def write_parquet(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    frames = iter(frames)
    first = next(frames)
    errors: list[BaseException] = []

    def batches(*_: object) -> Iterable[pl.DataFrame]:
        yield first
        try:
            yield from frames
        except Exception as error:  # Polars would bury it in an error of its own.
            errors.append(error)

    try:
        register_io_source(batches, schema=first.schema).sink_parquet(file)  # type: ignore[arg-type]
    except (pl.exceptions.PolarsError, OSError) as error:  # Polars keeps the system's error only as text.
        cause = re.search(r"([^:]+) \(os error (\d+)\)", str(error))
        raise (OSError(int(cause[2]), cause[1].strip()) if cause else OSError(error)) from None
    if errors:
        raise errors[0]
