"""From a path to partitions, whatever the format. A table that is read whole is held in memory, typically as one."""

import math
import os
from pathlib import Path

from novikoff.errors import InputError
from novikoff.files.decoding import as_utf8, read_bytes
from novikoff.files.delimited import WORTH_POLARS, AsText, csv_partitions, plan_file, read_delimited, read_regular
from novikoff.files.options import ReadOptions
from novikoff.files.parquet import is_parquet, parquet_files, parquet_partitions, read_parquet, require_room, shape_of
from novikoff.files.partitions import FilePartitions, MemoryPartitions, Partitions, stamps_of
from novikoff.files.svmlight import is_svmlight, read_svmlight
from novikoff.files.workbook import is_workbook, read_workbook
from novikoff.text import shown

# A format is a test that knows it by a file's start, and a reader from bytes to a sheet. Any other file is CSV.
BINARY_FORMATS = {is_parquet: read_parquet, is_workbook: read_workbook}
TEXT_FORMATS = {is_svmlight: read_svmlight}  # These get UTF-8.
LARGE_BYTES = 2**28  # A file that takes more than this in memory is streamed.


def open_partitions(path: Path, options: ReadOptions, as_text: AsText, stream: bool | None) -> Partitions:
    """With `stream` None, the size decides."""
    files = parquet_files(path)
    streamed = stream or (stream is None and _is_large(path, list(files)))
    readable = path.is_file() and os.access(path, os.R_OK)
    if files and (streamed or path not in files):
        stamps = stamps_of(list(files))
        partitions: Partitions = FilePartitions(list(parquet_partitions(files, options)), stamps)
        if not streamed:
            require_room(sum(math.prod(shape_of(own)) for own in files), sum(own.stat().st_size for own in files))
        return partitions if streamed else MemoryPartitions(*partitions)
    direct = readable and (streamed or path.stat().st_size > WORTH_POLARS)
    if direct and (csv := _open_csv(path, options, as_text, streamed)):
        return csv
    if stream and readable:
        raise InputError(f"{shown(path)} cannot be streamed. That takes Parquet, or CSV in UTF-8 that is not packed.")
    if stream and (str(path) == "-" or path.is_fifo() or path.is_char_device()):
        raise InputError("A pipe cannot be streamed, since that reads it several times. Write it to a file first.")
    return _open_bytes(read_bytes(path), options, as_text)


def _is_large(path: Path, files: list[Path]) -> bool:
    if files:
        return files != [path] or 8 * math.prod(shape_of(path)) > LARGE_BYTES
    return path.is_file() and path.stat().st_size > LARGE_BYTES


def _is_other(head: bytes) -> bool:
    return any(recognises(head) for recognises in (*BINARY_FORMATS, *TEXT_FORMATS))


def _open_csv(path: Path, options: ReadOptions, as_text: AsText, streamed: bool) -> Partitions | None:
    """None unless it is CSV in UTF-8, not packed, and either regular or streamed."""
    stamps, plan = stamps_of([path]), plan_file(path, options, as_text, _is_other)
    if plan and streamed:
        partitions: Partitions = FilePartitions(list(csv_partitions(path, plan, options)), stamps)
    elif sheet := read_regular(path, plan, options):
        partitions = MemoryPartitions(sheet)
    else:
        return None
    partitions.as_text = lambda: open_partitions(path, options, list, streamed)
    return partitions


def _open_bytes(data: bytes, options: ReadOptions, as_text: AsText) -> Partitions:
    for recognises, read in BINARY_FORMATS.items():
        if recognises(data):
            return MemoryPartitions(read(data, options))
    data = as_utf8(data, options.encoding)
    for recognises, read in TEXT_FORMATS.items():
        if options.delimiter is None and recognises(data):
            return MemoryPartitions(read(data, options))
    partitions = MemoryPartitions(read_delimited(data, options, as_text))
    partitions.as_text = lambda: MemoryPartitions(read_delimited(data, options, list))
    return partitions
