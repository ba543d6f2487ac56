"""Which columns a table has, once what spreadsheets and data frames add is set aside, and which of them to use."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from novikoff.errors import InputError
from novikoff.files.coding import Column
from novikoff.files.inference import Format
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Lines, Sheet, find_columns
from novikoff.text import counted, listed, shown

_ROW_NUMBERS, _INDEX = "it numbers the rows", "a data frame's index"
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


class Filler(NamedTuple):
    """What one partition shows of columns that may hold no data."""

    n_empty: int = 0  # Unnamed columns at the end.
    row_numbers: Lines | None = None  # An unnamed first column, sorted, if it holds whole numbers.


def filler_of(sheet: Sheet) -> Filler:
    if sheet.typed:
        return Filler()
    frame, names, width = sheet.frame, sheet.frame.columns, sheet.frame.width
    while width > 1 and names[width - 1] == str(width) and not _has_cells(frame[:, width - 1]):
        width -= 1
    if sheet.named and frame.width > 2 and names[0] == "1" and names[1] != "2":
        column = frame[:, 0].str.strip_chars() if frame.dtypes[0] == pl.String else frame[:, 0]
        numbers = column.cast(pl.Float64, strict=False)
        whole = numbers.cast(pl.Int64, strict=False)
        if whole.drop_nulls().n_unique() == len(frame) and (whole == numbers).all():
            return Filler(frame.width - width, Lines.of(whole.sort().to_numpy()))
    return Filler(frame.width - width)


def _has_cells(column: pl.Series) -> bool:
    return (column != "").any() if column.dtype == pl.String else column.count() > 0


class Header(NamedTuple):
    names: list[str]
    named: bool
    empty: list[str]  # The columns after `names`.
    on_request: dict[str, str]  # Those of `names` that are only used if they are named, and why.
    types: Mapping[str, pl.DataType]  # In the first partition.
    in_file: bool
    svmlight: bool  # Whether the features come as a matrix, beside the one column of labels.


def header_of(first: Sheet, fillers: list[Filler]) -> Header:
    names = first.frame.columns
    width = len(names) - min(filler.n_empty for filler in fillers)
    index = {name: _INDEX for name in names if name in first.index or _UNNAMED_INDEX.fullmatch(name)}
    numbers = [filler.row_numbers for filler in fillers if filler.row_numbers is not None]
    if width > 2 and len(numbers) == len(fillers) and Lines.joined(numbers).all_differ():
        index[names[0]] = _ROW_NUMBERS
    svmlight = first.matrix is not None
    return Header(names[:width], first.named, names[width:], index, first.frame.schema, first.in_file, svmlight)


@dataclass(frozen=True)
class Selection:
    features: list[str]
    label: str | None = None
    weights: str | None = None
    wanted: Mapping[str, Format] = field(default_factory=dict)  # What some columns must hold.
    left_out: Mapping[str, str] = field(default_factory=dict)  # Every other column, with the reason.
    rivals: list[str] | None = None  # Where the label is only a default, the columns that might have been meant.
    listed: tuple[str, ...] = ()  # Columns whose distinct values are needed, even if they are numbers.

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.features, *(name for name in (self.label, self.weights) if name is not None)]))

    @property
    def notes(self) -> list[str]:
        index = [name for name, reason in self.left_out.items() if reason == _INDEX]
        rest = [name for name, reason in self.left_out.items() if reason not in (_INDEX, _ROW_NUMBERS, "empty")]
        return [
            *["Left out the unnamed first column, which numbers the rows."] * (_ROW_NUMBERS in self.left_out.values()),
            *[f"Left out {listed(index)}, which is a data frame's index. See --features."] * bool(index),
            *[f"Left out {counted(len(rest), 'column')}: {listed(rest)}."] * bool(rest),
        ]


def select_columns(
    header: Header,
    options: ReadOptions,
    trust_last_column: bool = False,
    weights: str | None = None,
    in_formula: Collection[str] | None = None,
) -> Selection:
    """With a formula there is no label, and the columns that it uses are the features."""
    names, index = header.names, header.on_request
    if header.svmlight and (weights or in_formula is not None):
        raise InputError("An svmlight file has no named columns for a formula or weights.")
    if header.svmlight:
        return Selection([], names[0])
    chosen, ignored, categories = (
        find_columns(own, names + header.empty) for own in (options.features, options.ignore, options.categorical)
    )
    weights = _one_column(weights, names, "--weights") if weights else None
    label, rivals = _one_column(options.label, names, "--label") if options.label is not None else None, None
    if in_formula is not None:
        label = None
    elif label is None:
        label = next((name for name in reversed(names) if name not in index), names[-1])
        if not trust_last_column:
            if label in (*ignored, weights):
                role = "holds the weights" if label == weights else "is to be left out"
                raise InputError(f"The last column, {shown(label)}, {role}, so name the label with --label.")
            spoken_for = {label, weights, *index, *chosen, *ignored, *categories}
            rivals = [name for name in names if name not in spoken_for]
    if label in chosen:
        raise InputError(f"Column {shown(label)} is the label, so it cannot be a feature too. See --label.")
    reasons = dict.fromkeys(header.empty, "empty")
    if in_formula is not None:
        reasons |= dict.fromkeys(set(names) - {*in_formula}, "not in the formula")
    if chosen:
        reasons |= dict.fromkeys(set(names) - {*chosen}, "not among the features")
    asked_for = {*chosen, *categories, *(in_formula or ())}
    reasons |= {name: reason for name, reason in index.items() if name not in asked_for}
    reasons |= dict.fromkeys(ignored, "ignored as asked")
    if weights is not None and weights not in (in_formula or ()):
        reasons[weights] = "it holds the weights"
    features = [name for name in dict.fromkeys(chosen or names) if name != label and name not in reasons]
    if not features and in_formula is not None:
        raise InputError("The formula names none of the file's columns.")
    if not features:
        raise InputError("The table has no columns besides the label. If it should have, see --delimiter.")
    wanted = dict.fromkeys(categories, Format("category")) | ({weights: Format("number")} if weights else {})
    left_out = {name: reasons[name] for name in names + header.empty if name in reasons and name != label}
    return Selection(features, label, weights, wanted, left_out, rivals)


def select_coded(header: Header, coding: tuple[Column, ...]) -> Selection:
    """The columns that a model was trained on, which must hold what they did then."""
    wanted = {column.name: column.format for column in coding}
    if absent := sorted(wanted.keys() - header.names):
        raise InputError(f"The table lacks columns that the model needs: {listed(absent)}.")
    return Selection(list(wanted), wanted=wanted)


def _one_column(entry: str, names: list[str], option: str) -> str:
    if len(found := find_columns([entry], names)) != 1:
        raise InputError(f"{option} takes one column, not {listed(found)}.")
    return found[0]
