"""From a path to bytes, text or a sheet, within the limits."""

import gzip
import io
import re
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from novikoff.files.layout import sheet_of
from novikoff.files.options import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES, ReadOptions, require_width
from novikoff.files.sheet import Sheet
from novikoff.proof.errors import InputError
from novikoff.separability.wording import listed, shown

_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_TOO_LARGE = f"The file unpacks to over {MOST_UNPACKED_BYTES / 2**30:g} GiB, which is the limit. Unpack it first."


def read_bytes(path: Path) -> bytes:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        if not data.startswith(b"\x1f\x8b"):
            return data
        with gzip.open(io.BytesIO(data)) as file:
            if len(start := file.read(2**27)) < 2**27:
                return start
            file.seek(MOST_UNPACKED_BYTES)  # Measure before holding it all.
            if file.read(1):
                raise InputError(_TOO_LARGE)
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {shown(path)}: {getattr(error, 'strerror', None) or error}.") from None


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    found = from_bytes(
        data, cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in str(found):
        raise InputError(
            f"The file is not text in {encoding or 'a usual encoding'}. Name its encoding with --encoding."
        )
    return str(found).encode()


def read_parquet(data: bytes) -> Sheet:
    try:
        lazy = pl.scan_parquet(io.BytesIO(data))
        require_width(width := len(lazy.collect_schema()))
        if 8 * width * lazy.select(pl.len()).collect().item() > max(MOST_UNPACKED_BYTES, 20 * len(data)):
            raise InputError(_TOO_LARGE.replace("Unpack it first", "Give its path, so that it can be streamed"))
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"The Parquet file is damaged: {shown(error)}") from None
    if frame.is_empty():
        raise InputError("The file has no rows.")
    return Sheet(frame, np.arange(1, len(frame) + 1))


def read_workbook(data: bytes, options: ReadOptions) -> Sheet:
    import fastexcel

    try:
        _require_modest_workbook(zipfile.ZipFile(io.BytesIO(data)))
        book = fastexcel.read_excel(data)
        names = book.sheet_names if options.sheet is None else [options.sheet]
        sheets = {name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names}
        filled = [name for name, sheet in sheets.items() if sheet.height]
        if len(filled) != 1:
            raise InputError(f"Choose a sheet with --sheet: {listed(filled)}." if filled else "The file has no rows.")
        text = pl.DataFrame(sheets[filled[0]])
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"The workbook cannot be read: {shown(str(error).splitlines()[0])}") from None
    rows = ((line, [(cell or "").strip() for cell in cells]) for line, cells in enumerate(text.iter_rows(), 1))
    sheet = sheet_of(rows, options)
    # As text, the library rounds numbers to nine decimals. So columns of numbers are read again, as numbers.
    numbers = pl.DataFrame(book.load_sheet(filled[0], header_row=None, skip_rows=0, dtypes="float"))[sheet.lines - 1]
    columns = [_in_full(words, values) for words, values in zip(sheet.frame, numbers, strict=True)]
    return Sheet(pl.DataFrame(columns), sheet.lines, sheet.named, sheet.notes)


def _in_full(words: pl.Series, values: pl.Series) -> pl.Series:
    rounded = words.cast(pl.Float64, strict=False)
    return values.cast(pl.String).zip_with((rounded != values).fill_null(False), words).rename(words.name)


def _require_modest_workbook(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full grid, so one far cell in a tiny file could ask for all the memory there is."""
    if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InputError(_TOO_LARGE)
    for entry in archive.namelist():
        cells = re.findall(rb"""\br=["']([A-Z]{1,3})(\d{1,9})""", archive.read(entry)) if "sheet" in entry else []
        letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        if width * max((int(row) for _, row in cells), default=0) > MOST_SHEET_CELLS:
            raise InputError(f"A sheet spans over {MOST_SHEET_CELLS:,} cells, which is the limit.")
