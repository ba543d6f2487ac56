"""Cut large files into pieces that any process can read for itself."""

import glob
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from novikoff.files.delimited import Plan, plan_file, read_piece
from novikoff.files.options import ReadOptions, require_width
from novikoff.files.partitions import CHANGED, Parts
from novikoff.files.reader import without_filler
from novikoff.files.sheet import Sheet
from novikoff.proof.errors import InputError
from novikoff.separability.wording import shown

PIECE_BYTES = 2**25
LARGE_BYTES = 2**28  # A file that takes more than this in memory is streamed.


def parquet_files(path: Path) -> list[Path]:
    """Those that a path names: one file, a folder's, or a pattern's. Empty if it is not Parquet."""
    if path.is_file():
        with open(path, "rb") as file:
            return [path] * (file.read(4) == b"PAR1")
    found = path.rglob("*.parquet") if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))
    # Shorter names come first, so that part.10 follows part.9.
    return sorted(filter(Path.is_file, found), key=lambda own: (own.parent, len(own.name), own.name))


def _shape(path: Path) -> tuple[int, int]:
    try:
        lazy = pl.scan_parquet(path, glob=False)
        require_width(width := len(lazy.collect_schema()))
        return lazy.select(pl.len()).collect().item(), width
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{shown(path)} cannot be read as Parquet: {shown(error)}") from None


def is_large(path: Path) -> bool:
    try:
        files = parquet_files(path)
    except OSError:
        return False
    if files:
        return files != [path] or 8 * int(np.prod(_shape(path), dtype=float)) > LARGE_BYTES
    return path.is_file() and path.stat().st_size > LARGE_BYTES


def _parquet_piece(path: Path, root: Path, offset: int, length: int, first: int) -> Sheet:
    try:
        frame = pl.scan_parquet(path, glob=False, hive_partitioning=False).slice(offset, length).collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{shown(path)} cannot be read as Parquet: {shown(error)}") from None
    keys = dict(folder.split("=", 1) for folder in path.relative_to(root).parent.parts if "=" in folder)
    frame = frame.with_columns(pl.lit(value).alias(key) for key, value in keys.items() if key not in frame)
    return Sheet(frame, np.arange(first, first + len(frame)))


def _csv_piece(path: Path, offset: int, length: int, first: int, plan: Plan, options: ReadOptions) -> Sheet:
    with open(path, "rb") as file:
        file.seek(offset)
        return without_filler(read_piece(file.read(length), first, plan, options))


class FileParts(Parts):
    def __init__(self, loaders: list[Callable[[], Sheet]], stamps: dict[Path, Any]) -> None:
        self.loaders, self._stamps = loaders, stamps

    def __iter__(self) -> Iterator[Sheet]:
        for load in self.loaders:
            yield load()

    def require_unchanged(self) -> None:
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            raise InputError(CHANGED)


def _stamp(path: Path) -> Any:
    return path.exists() and ((status := path.stat()).st_size, status.st_mtime_ns, status.st_ino)


def file_parts(path: Path, options: ReadOptions, as_text: Any) -> FileParts | None:
    """None for a file that can only be read whole: one that is packed, svmlight, or not UTF-8."""
    files, loaders, first = [own.resolve() for own in parquet_files(path)], list[Callable[[], Sheet]](), 1
    stamps = {own: _stamp(own) for own in files or [path]}
    for own in files:
        (n_rows, width), root = (
            _shape(own),
            path.resolve() if path.is_dir() and own.is_relative_to(path.resolve()) else own.parent,
        )
        step = PIECE_BYTES // (8 * width) + 1
        loaders += (
            partial(_parquet_piece, own, root, offset, step, first + offset) for offset in range(0, n_rows, step)
        )
        first += n_rows
    if not files:
        if (plan := plan_file(path, options, as_text)) is None:
            return None
        with open(path, "rb") as file:
            for _ in range(plan.first_line - 1):
                file.readline()
            first, offset = plan.first_line, file.tell()
            while piece := file.read(PIECE_BYTES) + file.readline():
                quotes, more = piece.count(b'"'), list[bytes]()
                while quotes % 2 and len(more) < 1000:  # Do not cut inside a quoted cell.
                    more.append(file.readline())
                    quotes += more[-1].count(b'"')
                piece += b"".join(more)
                loaders.append(partial(_csv_piece, path.resolve(), offset, len(piece), first, plan, options))
                first, offset = first + piece.count(b"\n"), offset + len(piece)
    if not loaders:
        raise InputError("The file has no rows.")
    return FileParts(loaders, stamps)


class LazyParts(Parts):
    def __init__(self, lazy: pl.LazyFrame) -> None:
        self._lazy = lazy

    def __iter__(self) -> Iterator[Sheet]:
        first, size = 0, PIECE_BYTES // (8 * len(self._lazy.collect_schema())) + 1
        try:
            for frame in self._lazy.collect_batches(chunk_size=size):
                yield Sheet(frame, np.arange(first, first + len(frame)))
                first += len(frame)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"The frame cannot be read, or its source changed between two scans: {error}") from None
