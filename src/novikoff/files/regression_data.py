"""A file, or a frame in partitions, as the arguments of a regression."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.files.coding import has_time_of_day, since_1970
from novikoff.files.labels import classes_of
from novikoff.files.options import MOST_CLASSES, ReadOptions
from novikoff.files.partitions import CHANGED, MemoryParts, PartitionedTable, Parts
from novikoff.files.schema import Orders, Schema, scan_schema
from novikoff.files.selection import Header, Selection, select_columns
from novikoff.files.sheet import Sheet
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import Cells, Matrix
from novikoff.regression.design import Design
from novikoff.regression.response import Response, response_of, without_weightless
from novikoff.separability.wording import counted, shown
lazy from novikoff.regression.formulas import Model, as_pandas


class RegressionData(NamedTuple):
    arguments: tuple[Any, Any, str | None, Any]  # X, y, formula and data. A streamed table's X is its Design.
    weights: pl.Series | None
    lines: Any  # An array, or `Lines` for a stream.
    summary: str
    label: str  # The response.
    options: ReadOptions  # With what was worked out from the file filled in.
    left_out_rows: dict[str, np.ndarray]  # The lines, by reason.
    left_out_columns: dict[str, str]  # The reason, by name.


@dataclass(frozen=True)
class Variables:
    """From a typed sheet to a regression's variables, which are numbers, text and categories in a declared order."""

    timed: set[str]  # The dates that count seconds, and not days.
    orders: Orders
    classes: dict[str, dict[str, str]]  # For a response, the spellings that stand for another.

    def __call__(self, sheet: Sheet) -> Sheet:
        return replace(sheet, frame=pl.DataFrame(map(self.of, sheet.frame)))

    def of(self, values: pl.Series) -> pl.Series:
        name = values.name
        if values.dtype == pl.Datetime:
            return since_1970(values, "seconds" if name in self.timed else "days")
        values = values.replace(self.classes[name]) if name in self.classes else values
        return values.cast(pl.Enum(self.orders[name])) if name in self.orders else values


class RegressionScan[Result](NamedTuple):
    schema: Schema[Any]
    variables: Variables  # Apply it to `schema.whole()`, or to `schema.conversion.complete(partition)`.
    visited: list[Result]  # From each partition that has rows.
    n_scans: int


def scan_regression[Result](
    parts: Parts,
    options: ReadOptions,
    select: Callable[[Header], Selection],
    family: str,
    response: str | None = None,
    visit: Callable[[Sheet, Selection], Result] | None = None,
) -> RegressionScan[Result]:
    """The schema scan, during which `visit` sees each partition's variables, without the rows that have gaps.

    `response` is the left side of a formula. If that or the label is a column of text, it holds classes.
    """

    def visit_alone(sheet: Sheet, selection: Selection, orders: Orders) -> tuple[Variables, list[Result]]:
        """As if this partition were the whole table, which nearly always comes to the same."""
        timed = {own.name for own in sheet.frame if own.dtype == pl.Datetime and has_time_of_day(own)}
        variables = Variables(timed, orders, {})
        return variables, [visit(variables(sheet), selection)] if visit else []

    schema = scan_schema(parts, options, select, family=family, visit=visit_alone)
    selection, classes = schema.selection, {}
    response = selection.label or response
    if response in schema.levels and schema.conversion.formats[response].kind == "category" and schema.header.in_file:
        spelled = classes_of(schema.levels[response], schema.n_rows, response, options)
        classes = {response: merged} if (merged := {own: to for own, to in spelled.items() if own != to}) else {}
    schema.coding([name for name in selection.features if name != response])  # This refuses a column like an ID.
    variables = Variables(schema.timed, schema.orders, classes)
    if visit is None or all(own == variables for own, _ in schema.visited):
        return RegressionScan(schema, variables, [one for _, own in schema.visited for one in own], schema.n_scans)
    conversion = schema.conversion

    def visit_again(raw: Sheet) -> list[Result]:
        sheet = conversion.complete(raw)
        return [visit(variables(sheet), selection)] if len(sheet.lines) else []

    visited = [one for own in schema.parts.gather(visit_again) for one in own]
    return RegressionScan(schema, variables, visited, schema.n_scans + 1)


def read_regression(
    parts: Parts,
    options: ReadOptions,
    formula: str | None,
    family: str,
    weights: str | None,
    intercept: bool,
    trust_last_column: bool = False,
) -> RegressionData:
    left_side = formula.split("~")[0].strip(" `") if formula else None

    def select(header: Header) -> Selection:
        used = _in_formula(formula, header) if formula else None
        selection = select_columns(header, options, trust_last_column, weights, used)
        spelled = (formula or "").replace(" ", "")
        levels = [name for name in selection.features if f"C({name}" in spelled or f"`{name}`" in spelled]
        response = [name for name in selection.names if name in (selection.label, left_side) and family != "poisson"]
        return replace(selection, listed=(*levels, *response))

    whole = isinstance(parts, MemoryParts)
    scan = scan_regression(parts, options, select, family, left_side, None if whole else partial(_survey, formula))
    schema, selection = scan.schema, scan.schema.selection
    response, weight_column = str(selection.label or left_side), None
    if (sheet := schema.whole()) is None:
        arguments: tuple[Any, ...] = (_partitioned_design(scan, formula, family, intercept), None, None, None)
    else:
        frame = scan.variables(sheet).frame
        X = frame[selection.features] if sheet.matrix is None else sheet.matrix
        arguments = (None, None, formula, X) if formula else (X, frame[response], None, None)
        weight_column = frame[selection.weights] if selection.weights else None
    width = len(selection.features) if sheet is None or sheet.matrix is None else sheet.matrix.shape[1]
    read = f"Read {counted(schema.n_rows, 'row')} and {counted(width, 'column')}. The response is {shown(response)}."
    return RegressionData(
        arguments,
        weight_column,
        schema.lines if sheet is None else sheet.lines,
        "\n".join([read, *schema.notes]),
        response,
        schema.options,
        schema.left_out_rows,
        dict(selection.left_out),
    )


def _in_formula(formula: str, header: Header) -> list[str]:
    dot = re.search(r"(^|[~+(\s])\.($|[-+)\s*])", formula)
    named = (name for name in header.names if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w])", formula))
    return [*named, *(name for name in header.names if dot and name not in header.on_request)]


def _response(model: Model, frame: pl.DataFrame, selection: Selection) -> np.ndarray:
    return frame[selection.label].to_numpy() if selection.label else model.response(as_pandas(frame))


def _survey(formula: str | None, sheet: Sheet, selection: Selection) -> tuple[pl.DataFrame, np.ndarray]:
    """Rows that hold each value of the response, and the rows that have no weight or no trials."""
    frame = sheet.frame
    y = _response(Model(formula, as_pandas(frame[selection.features])), frame, selection)
    idle = (y == 0).all(axis=1) if y.ndim == 2 else np.zeros(len(y), bool)
    idle |= frame[selection.weights].to_numpy() == 0 if selection.weights else False
    rows = pl.DataFrame(y).select(pl.struct(pl.all()).arg_unique().head(MOST_CLASSES)).to_series()
    return frame[rows], np.flatnonzero(idle)


def _partitioned_design(scan: RegressionScan, formula: str | None, family: str, intercept: bool) -> Design:
    schema, variables = scan.schema, scan.variables
    selection, conversion = schema.selection, schema.conversion
    samples, idle = zip(*scan.visited, strict=True)
    head = pl.concat(samples, how="vertical_relaxed")
    # Rows that hold every level between them fix the design's columns for all partitions.
    rows = np.arange(max([len(head), *map(len, schema.levels.values())]))
    levels = {name: variables.of(pl.Series(name, list(own), strict=False)) for name, own in schema.levels.items()}
    full = pl.DataFrame((own := levels.get(column.name, column)).gather(rows % len(own)) for column in head)
    model = Model(formula, as_pandas(full[selection.features]), intercept)
    # Plain numbers enter as an array's do, so that a certificate holds for both.
    plain = formula is None and all(full[name].dtype.is_numeric() for name in selection.features)
    names = tuple(selection.features) if plain else model.fix_columns(model.data)
    known = _response(model, full, selection)
    whole = response_of(known, family, np.arange(len(known)))

    def convert(raw: Sheet) -> tuple[Matrix, np.ndarray] | None:
        sheet = variables(conversion.complete(raw))
        if len(sheet.lines) == 0:
            return None
        y = _response(model, sheet.frame, selection)
        found = response_of(np.concatenate([known, y]), family, np.append(np.zeros(len(known), int), sheet.lines))
        if not np.array_equal(found.classes, whole.classes):
            raise InputError(CHANGED)
        found = Response(found.classes, found.labels[len(known) :], found.sides, found.outcomes)
        if selection.weights:
            found = without_weightless(found, sheet.frame[selection.weights].to_numpy(), sheet.lines)
        X = sheet.frame[selection.features]
        return Cells(X if plain else model.columns(as_pandas(X))[0]).rows(), found.labels

    label = selection.label or model.response_name
    table = PartitionedTable(schema.parts, convert, schema.sizes, whole.classes, len(names), names, label, scan.n_scans)
    starts = np.cumsum([0, *filter(None, schema.sizes)])
    table.left_out = np.concatenate([own + start for own, start in zip(idle, starts, strict=False)])
    if len(table.left_out) == table.n_rows:
        raise InputError("No rows are left to fit: every row has a weight of zero, or no trials.")
    return Design(table, family, whole.sides, whole.outcomes, label, np.zeros(0, np.int64), plain)
