"""svmlight files, which stay sparse."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from novikoff.errors import InputError
from novikoff.files.options import HIGHEST_INDEX, ReadOptions
from novikoff.files.sheet import Sheet
from novikoff.text import shown

_FIRST_ROW = re.compile(
    rb"(?m)^[ \t]*([-+.\w]+|\d+(,\d+)+)[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\deE]+([ \t]+\d+:|[ \t]*(#|\r|$))"
)
# Each pattern is only searched for if its mark is there.
_TIDYING = (b"\r", rb"\r\n?", b"\n"), (b"#", rb"#.*", b""), (b"q", rb"qid:\S*", b""), (b"\t", rb"\t", b" ")
_ONE_TOKEN_A_LINE = bytes.maketrans(b" ", b"\n")


def is_svmlight(data: bytes) -> bool:
    found = _FIRST_ROW.search(data[: 2**16])
    above = data[: found.start()].splitlines() if found else []
    return found is not None and all(len(line.split(b"#")[0].split()) < 2 for line in above)


def read_svmlight(data: bytes, options: ReadOptions) -> Sheet:
    if options.label or options.features or options.ignore or options.categorical:
        raise InputError("An svmlight file has its label first and no named columns to choose from.")
    for mark, pattern, replacement in _TIDYING:
        data = re.sub(pattern, replacement, data) if mark in data else data
    codes = np.frombuffer(data, np.uint8)
    if data.startswith(b" ") or (codes[np.flatnonzero(codes[:-1] == 10) + 1] == 32).any():  # Quicker than a search.
        data = re.sub(rb"(?m)^ +", b"", data)
    # With one token to a line, the file is CSV with colons. Each label is moved to a third column.
    tokens = (b"::=" + data.replace(b"\n", b"\n::=")).translate(_ONE_TOKEN_A_LINE)
    types = {"index": pl.Int64, "value": pl.Float64, "label": pl.String}
    try:
        frame = pl.read_csv(tokens, schema=types, has_header=False, separator=":", quote_char=None)
    except pl.exceptions.PolarsError:
        raise _broken(data) from None
    starts, cells = frame["label"].is_not_null(), frame["index"].is_not_null()
    labels = frame["label"].drop_nulls()
    if not labels.str.starts_with("=").all() or (cells != frame["value"].is_not_null()).any() or (starts & cells).any():
        raise _broken(data)
    indices, values = frame["index"].drop_nulls().to_numpy(), frame["value"].drop_nulls().to_numpy()
    indptr = np.append(cells.cum_sum().filter(starts).to_numpy(), len(indices))
    if len(indices) == 0 or not (0 <= indices.min() <= indices.max() <= HIGHEST_INDEX and np.isfinite(values).all()):
        raise _broken(data)
    zero_based = bool(indices.min() == 0 if options.zero_based is None else options.zero_based)
    if indices.min() == 0 and not zero_based:
        line = np.searchsorted(indptr, indices.argmin(), side="right")
        raise InputError(f"Line {line} has the index 0, but these indices count from 1. See --zero-based.")
    indices = indices.astype(np.int32) - (not zero_based)
    indptr = indptr.astype(np.int32 if len(indices) < 2**31 else np.int64)
    X = sparse.csr_array((values.copy(), indices, indptr.copy()), shape=(len(labels), indices.max() + 1))
    if not X.has_canonical_format:
        X.sum_duplicates()
        if X.nnz < len(indices):
            raise InputError(f"Line {np.argmax(X.indptr != indptr)} gives one index twice.")
    wanted = (labels != "=").to_numpy() & ~np.isin(np.arange(1, len(labels) + 1), options.skip_lines)
    sheet = Sheet(labels.str.slice(1).rename("first").to_frame(), np.arange(1, len(labels) + 1)).take(wanted)
    if (several := sheet.frame["first"].str.contains(",", literal=True).arg_true()).len():
        cell = sheet.cell("first", several[0])
        raise InputError(
            f"Line {cell.line} has several labels, {shown(cell.text[:60])}, so the file is multilabel. Give each row"
            " one class, with a file for each label."
        )
    if (np.diff(indptr)[~wanted] == 0).all():  # Only empty lines go, so no cell has to move.
        X = sparse.csr_array((X.data, X.indices, X.indptr[np.append(wanted, True)]), (len(sheet.lines), X.shape[1]))
    return replace(sheet, matrix=X if X.shape[0] == len(sheet.lines) else X[wanted], zero_based=zero_based)


def _broken(data: bytes) -> InputError:
    """Find the first bad token, now that one is known to be there."""
    for line, text in enumerate(data.split(b"\n"), 1):
        for place, token in enumerate(text.split()):
            index, colon, value = token.partition(b":")
            try:
                sound = not colon if place == 0 else np.isfinite(float(value)) and int(index) >= 0
                if sound and place and int(index) > HIGHEST_INDEX:
                    return InputError(f"Line {line}: the index {int(index):,} is over the limit of {HIGHEST_INDEX:,}.")
            except ValueError:
                sound = False
            if not sound:
                wanted = "index:value with a finite number" if place else "a label"
                return InputError(f"Line {line}: expected {wanted}, but found {token[:40].decode(errors='replace')!r}.")
    return InputError("The file cannot be read as svmlight.")
