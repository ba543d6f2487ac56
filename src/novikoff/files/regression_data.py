"""A file, or a frame in partitions, as the arguments of a regression."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.data.matrices import Matrix
from novikoff.errors import InputError
from novikoff.files.coding import has_time_of_day, since_1970
from novikoff.files.labels import classes_of
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import CHANGED, MemoryParts, PartitionedTable, Parts
from novikoff.files.reader import naming_lines
from novikoff.files.schema import MISSING, Orders, Schema, scan_schema
from novikoff.files.selection import Header, Selection, select_columns
from novikoff.files.sheet import Sheet, find_columns
from novikoff.regression.arguments import design_of_table
from novikoff.regression.design import Design, design_over
from novikoff.text import counted, shown
lazy from novikoff.regression.formulas import Formula
lazy from novikoff.regression.partitions import Coder, Regression, Survey

_NO_ROWS = np.zeros(0, np.int64)


class RegressionData(NamedTuple):
    design: Design
    lines: Any  # An array, or `Lines` for a stream.
    summary: str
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
    if formula and options.label is not None:
        raise InputError("A formula names its own response, so --label cannot go with it.")
    names = parts.first().frame.columns if formula else []
    response = Formula.given(formula, names, (), True).response_column if formula else None

    def select(header: Header) -> Selection:
        used = None
        if formula:
            reserved = {*header.on_request, *find_columns(filter(None, [weights]), header.names)}
            used = Formula.given(formula, header.names, reserved, intercept).used
        selection = select_columns(header, options, trust_last_column, weights, used)
        classes = [name for name in selection.names if name in (selection.label, response) and family != "poisson"]
        return replace(selection, listed=tuple(classes))

    def regression_of(selection: Selection) -> Regression:
        model = Formula.given(formula, selection.features, [selection.weights], intercept)
        model.require_row_by_row()
        return Regression(model, selection.label, selection.weights, family)

    def survey(sheet: Sheet, selection: Selection) -> Survey:
        with _naming_rows(sheet):
            return regression_of(selection).survey(sheet.frame)

    scan = scan_regression(parts, options, select, family, response, None if isinstance(parts, MemoryParts) else survey)
    schema, selection = scan.schema, scan.schema.selection
    if (sheet := schema.whole()) is None:
        design = _in_partitions(scan, regression_of(selection), intercept)
    else:
        frame = scan.variables(sheet).frame
        X = frame[selection.features] if sheet.matrix is None else sheet.matrix
        X, y = (frame, None) if formula else (X, frame[str(selection.label)])
        weighed = selection.weights if formula or not selection.weights else frame[selection.weights]
        with naming_lines(sheet.lines):
            design = design_of_table(X, y, formula, family, weighed, "raise", intercept)
    width = len(selection.features) if sheet is None or sheet.matrix is None else sheet.matrix.shape[1]
    size = f"{counted(schema.n_rows, 'row')} and {counted(width, 'column')}"
    summary = "\n".join([f"Read {size}. The response is {shown(design.response_name)}.", *schema.notes])
    lines = schema.lines if sheet is None else sheet.lines
    return RegressionData(design, lines, summary, schema.left_out_rows, dict(selection.left_out))


def _naming_rows(sheet: Sheet) -> AbstractContextManager[None]:
    return naming_lines(sheet.lines, "line" if sheet.in_file else "row")


def _in_partitions(scan: RegressionScan[Survey], regression: Regression, intercept: bool) -> Design:
    schema, variables, conversion = scan.schema, scan.variables, scan.schema.conversion
    coder = Coder.of(regression, scan.visited)

    def convert(raw: Sheet) -> tuple[Matrix, np.ndarray] | None:
        sheet = variables(conversion.complete(raw))
        if len(sheet.lines) == 0:
            return None
        with _naming_rows(sheet):
            if (coded := coder.code(sheet.frame)) is None:
                raise InputError(CHANGED)
        return coded

    name, classes = regression.label or regression.formula.response_name, coder.response.classes
    table = PartitionedTable(
        schema.parts, convert, schema.sizes, classes, len(coder.names), coder.names, name, scan.n_scans
    )
    starts = np.cumsum([0, *filter(None, schema.sizes)])
    table.left_out = np.concatenate([own.idle + start for own, start in zip(scan.visited, starts, strict=False)])
    # A file's rows are those that the reader hands on, while a frame's keep their own positions.
    dropped = schema.left_out_rows.get(MISSING, _NO_ROWS) if not schema.header.in_file else _NO_ROWS
    return design_over(table, coder.response, name, regression.family, dropped, coder.plain and intercept)
