"""Parquet: one file, or a folder or pattern of them with Hive's key=value folders."""

import contextlib
import glob
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from novikoff.errors import InputError
from novikoff.files.decoding import TOO_LARGE
from novikoff.files.options import MOST_UNPACKED_BYTES, ReadOptions, require_width
from novikoff.files.partitions import rows_in_partition
from novikoff.files.sheet import Sheet
from novikoff.text import shown

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and data.endswith(b"PAR1")


def _has_magic(path: Path) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(4) == b"PAR1"
    return False


def parquet_files(path: Path) -> dict[Path, tuple[str, ...]]:
    """The files that a path names, each with its folders below the path. Empty if it is not Parquet."""
    if path.exists() and not path.is_dir():
        return {path: ()} if path.is_file() and _has_magic(path) else {}
    root = path if path.is_dir() else Path(*takewhile(lambda part: glob.escape(part) == part, path.parts))
    found = set()
    for match in [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True)):
        inside = (own for own in match.rglob("*") if own.is_file() and (own.suffix == ".parquet" or _has_magic(own)))
        found |= set(inside) if match.is_dir() else {match}
    # Shorter names come first, so that part.10 follows part.9. Writers keep unfinished work under _ and . names.
    below = {own: own.relative_to(root).parts for own in sorted(found, key=lambda f: (f.parent, len(f.name), f.name))}
    return {own: names[:-1] for own, names in below.items() if not any(name[0] in "_." for name in names)}


def _hive_keys(folders: list[tuple[str, ...]]) -> pl.DataFrame:
    """A row for each file, and a column for each key."""
    split = ([name.split("=", 1) for name in own if "=" in name] for own in folders)
    pairs = [{unquote(key): unquote(value) for key, value in own} for own in split]
    columns = []
    for key in dict.fromkeys(key for own in pairs for key in own):
        values = pl.Series(key, [own.get(key) for own in pairs], pl.String).replace(_NULL_KEY, None)
        whole = all(re.fullmatch(r"-?[0-9]{1,18}", value) for value in values.drop_nulls())
        columns.append(values.cast(pl.Int64) if whole else values)
    return pl.DataFrame(columns)


@contextlib.contextmanager
def _scanning(source: Path | bytes) -> Iterator[pl.LazyFrame]:
    try:
        yield pl.scan_parquet(source, glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        name = shown(source) if isinstance(source, Path) else "The file"
        raise InputError(f"{name} is damaged, or cannot be read as Parquet: {shown(error)}") from None


def shape_of(source: Path | bytes) -> tuple[int, int]:
    with _scanning(source) as lazy:
        require_width(width := len(lazy.collect_schema()))
        return lazy.select(pl.len()).collect().item(), width


def _index_of(source: Path | bytes) -> tuple[str, ...]:
    """pandas stores an index as columns, and names them in the file's metadata."""
    with _scanning(source), open(source, "rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        metadata = pl.read_parquet_metadata(file)
    try:
        return tuple(name for name in json.loads(metadata["pandas"])["index_columns"] if isinstance(name, str))
    except KeyError, TypeError, ValueError:
        return ()


def _read_rows(
    source: Path | bytes, rows: range, first: int, keys: pl.DataFrame, index: tuple[str, ...], options: ReadOptions
) -> Sheet:
    with _scanning(source) as lazy:
        frame = lazy.slice(rows.start, len(rows)).collect()
    frame = frame.with_columns(key.new_from_index(0, len(frame)) for key in keys if key.name not in frame)
    lines = np.arange(len(frame)) + first + rows.start
    return Sheet(frame, lines, typed=True, index=index).skipping(options.skip_lines)


def read_parquet(data: bytes, options: ReadOptions) -> Sheet:
    n_rows, width = shape_of(data)
    require_room(n_rows * width, len(data))
    return _read_rows(data, range(n_rows), 1, pl.DataFrame(), _index_of(data), options)


def require_room(n_cells: int, n_bytes: int) -> None:
    if 8 * n_cells > max(MOST_UNPACKED_BYTES, 20 * n_bytes):
        raise InputError(TOO_LARGE.replace("Unpack it first", "Give its path, and let it be streamed"))


def parquet_partitions(files: dict[Path, tuple[str, ...]], options: ReadOptions) -> Iterator[Callable[[], Sheet]]:
    """Partitions that any process can read for itself."""
    keys, first = _hive_keys(list(files.values())), 1
    for place, path in enumerate(map(Path.resolve, files)):
        (n_rows, width), index = shape_of(path), _index_of(path)
        for start in range(0, n_rows, step := rows_in_partition(width)):
            yield partial(_read_rows, path, range(start, start + step), first, keys.slice(place, 1), index, options)
        first += n_rows
