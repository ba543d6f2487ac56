"""xlsx workbooks, in which each cell has its own type."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

import polars as pl
lazy import fastexcel

from novikoff.errors import InputError
from novikoff.files.decoding import TOO_LARGE
from novikoff.files.layout import sheet_of
from novikoff.files.options import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES, ReadOptions
from novikoff.files.sheet import Sheet
from novikoff.text import listed, shown


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_workbook(data: bytes, options: ReadOptions) -> Sheet:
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
    # Read as floats, text such as 1.125 passes for a number too. Read as Booleans, only numbers and Booleans pass.
    floats, truths = (
        pl.DataFrame(book.load_sheet(filled[0], header_row=None, skip_rows=0, dtypes=dtype))[sheet.lines - 1]
        for dtype in ("float", "boolean")
    )
    numbers = pl.DataFrame(
        values.set(truth.is_null() | words.is_in(["true", "false"]), None).rename(words.name)
        for words, values, truth in zip(sheet.frame, floats, truths, strict=True)
    )
    return replace(sheet, frame=pl.DataFrame(map(_in_full, sheet.frame, numbers, strict=True)), number_cells=numbers)


def _in_full(words: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, the library rounds numbers to nine decimals, which could make two categories one."""
    rounded = words.cast(pl.Float64, strict=False)
    return numbers.cast(pl.String).zip_with((rounded != numbers).fill_null(False), words)


def _require_modest_workbook(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full grid, so one far cell in a tiny file could ask for all the memory there is."""
    if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InputError(TOO_LARGE)
    for entry in archive.namelist():
        cells = re.findall(rb"""\br=["']([A-Z]{1,3})(\d{1,9})""", archive.read(entry)) if "sheet" in entry else []
        letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        if width * max((int(row) for _, row in cells), default=0) > MOST_SHEET_CELLS:
            raise InputError(f"A sheet spans over {MOST_SHEET_CELLS:,} cells, which is the limit.")
