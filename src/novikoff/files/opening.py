"""From a path to partitions, whatever the format. A table that is read whole is held in memory, typically as one."""

import math
import os
from dataclasses import replace
from pathlib import Path

from novikoff.errors import InputError
from novikoff.files.delimited import WORTH_POLARS, AsText, csv_partitions, plan_file, read_delimited, read_regular
from novikoff.files.options import ReadOptions
from novikoff.files.parquet import parquet_files, parquet_partitions, read_parquet, require_room, shape_of
from novikoff.files.partitions import FileParts, MemoryParts, Parts, stamps_of
from novikoff.files.sources import as_utf8, read_bytes
from novikoff.files.svmlight import is_svmlight, read_svmlight
from novikoff.files.workbook import read_workbook
from novikoff.text import shown

LARGE_BYTES = 2**28  # A file that takes more than this in memory is streamed.


def open_parts(path: Path, options: ReadOptions, as_text: AsText, stream: bool | None) -> tuple[Parts, ReadOptions]:
    """With `stream` None, the size decides. The options come back with what the file settles."""
    files = parquet_files(path)
    streamed = stream or (stream is None and _is_large(path, list(files)))
    readable = path.is_file() and os.access(path, os.R_OK)
    if files and (streamed or path not in files):
        stamps = stamps_of(list(files))
        parts: Parts = FileParts(list(parquet_partitions(files, options)), stamps)
        if not streamed:
            require_room(sum(math.prod(shape_of(own)) for own in files), sum(own.stat().st_size for own in files))
        return parts if streamed else MemoryParts(*parts), options
    if (
        readable
        and (streamed or path.stat().st_size > WORTH_POLARS)
        and (own := _open_csv(path, options, as_text, streamed))
    ):
        return own, options
    if stream and readable:
        raise InputError(f"{shown(path)} cannot be streamed. That takes Parquet, or CSV in UTF-8 that is not packed.")
    if stream and (str(path) == "-" or path.is_fifo() or path.is_char_device()):
        raise InputError("A pipe cannot be streamed, since that reads it several times. Write it to a file first.")
    return _open_bytes(read_bytes(path), options, as_text)


def _is_large(path: Path, files: list[Path]) -> bool:
    if files:
        return files != [path] or 8 * math.prod(shape_of(path)) > LARGE_BYTES
    return path.is_file() and path.stat().st_size > LARGE_BYTES


def _open_csv(path: Path, options: ReadOptions, as_text: AsText, streamed: bool) -> Parts | None:
    """None for a file that is packed, svmlight or not UTF-8 and, unless it is streamed, for an irregular one."""
    stamps, plan = stamps_of([path]), plan_file(path, options, as_text)
    if plan and streamed:
        parts: Parts = FileParts(list(csv_partitions(path, plan, options)), stamps)
    elif sheet := read_regular(path, plan, options):
        parts = MemoryParts(sheet)
    else:
        return None
    parts.as_text = lambda: open_parts(path, options, list, streamed)[0]
    return parts


def _open_bytes(data: bytes, options: ReadOptions, as_text: AsText) -> tuple[Parts, ReadOptions]:
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return MemoryParts(read_parquet(data, options)), options
    if data.startswith(b"PK\x03\x04"):
        return MemoryParts(read_workbook(data, options)), options
    data = as_utf8(data, options.encoding)
    if options.delimiter is None and is_svmlight(data):
        if options.label or options.features or options.ignore or options.categorical:
            raise InputError("An svmlight file has its label first and no named columns to choose from.")
        sheet, zero_based = read_svmlight(data, options)
        return MemoryParts(sheet), replace(options, zero_based=zero_based)
    parts = MemoryParts(read_delimited(data, options, as_text))
    parts.as_text = lambda: MemoryParts(read_delimited(data, options, list))
    return parts, options
