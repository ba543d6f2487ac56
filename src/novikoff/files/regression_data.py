"""A file, or a frame in partitions, as the arguments of a regression."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from novikoff.errors import InputError
from novikoff.files.coding import since_1970
from novikoff.files.labels import classes_of
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import CHANGED, Coded, MemoryPartitions, Partitions
from novikoff.files.reader import naming_lines
from novikoff.files.schema import MISSING, Findings, Schema, scan_schema
from novikoff.files.selection import Header, Selection, select_columns
from novikoff.files.sheet import Sheet, find_columns
from novikoff.regression.arguments import design_of_table
from novikoff.regression.design import Design, design_over
from novikoff.text import counted, shown
lazy from novikoff.regression.formulas import Formula
lazy from novikoff.regression.partitions import Coder, LevelsSeen, Regression

_NO_ROWS = np.zeros(0, np.int64)


class RegressionData(NamedTuple):
    design: Design
    lines: Any  # An array, or `Lines` for a stream.
    summary: str
    left_out_rows: dict[str, np.ndarray]  # The lines, by reason.
    left_out_columns: dict[str, str]  # The reason, by name.


class Variables(NamedTuple):
    """From typed columns to a regression's variables, which are numbers, text and categories in a declared order."""

    timed: frozenset[str]  # The dates that count seconds, and not days.
    orders: dict[str, tuple[str, ...]]
    classes: dict[str, dict[str, str]]  # For a response, the spellings that stand for another.

    def of(self, sheet: Sheet) -> pl.DataFrame:
        return pl.DataFrame(map(self._variable, sheet.frame))

    def _variable(self, values: pl.Series) -> pl.Series:
        name = values.name
        if values.dtype == pl.Datetime:
            return since_1970(values, "seconds" if name in self.timed else "days")
        values = values.replace(self.classes[name]) if name in self.classes else values
        return values.cast(pl.Enum(self.orders[name])) if name in self.orders else values


type Scanned = tuple[Variables, LevelsSeen]


def read_regression(
    partitions: Partitions,
    options: ReadOptions,
    formula: str | None,
    family: str,
    weights: str | None,
    intercept: bool,
    trust_last_column: bool = False,
) -> RegressionData:
    if formula and options.label is not None:
        raise InputError("A formula names its own response, so --label cannot go with it.")
    names = partitions.first().frame.columns if formula else []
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

    def scan_alone(sheet: Sheet, selection: Selection, found: Findings[Scanned]) -> Scanned:
        """As if this partition were the whole table, which nearly always comes to the same and saves a scan."""
        variables = Variables(found.timed, found.orders, {})
        return variables, _scan_levels(regression_of(selection), variables, sheet)

    visit = None if isinstance(partitions, MemoryPartitions) else scan_alone
    schema = scan_schema(partitions, options, select, family=family, visit=visit)
    selection, variables = schema.selection, _variables_of(schema, schema.selection.label or response)
    if (sheet := schema.whole()) is None:
        design = _in_partitions(schema, variables, regression_of(selection), intercept)
    else:
        frame = variables.of(sheet)
        X = frame[selection.features] if sheet.matrix is None else sheet.matrix
        X, y = (frame, None) if formula else (X, frame[str(selection.label)])
        weighed = selection.weights if formula or not selection.weights else frame[selection.weights]
        with naming_lines(sheet.lines):
            design = design_of_table(X, y, formula, family, weighed, "raise", intercept)
    width = len(selection.features) if sheet is None or sheet.matrix is None else sheet.matrix.shape[1]
    size = f"{counted(schema.n_rows, 'row')} and {counted(width, 'column')}"
    summary = "\n".join([f"Read {size}. The response is {shown(design.response_name)}.", *schema.notes])
    return RegressionData(design, schema.lines, summary, schema.left_out_rows, dict(selection.left_out))


def _variables_of(schema: Schema[Scanned], response: str | None) -> Variables:
    """A file's response holds classes if it is a column of text."""
    found, merged = schema.found, {}
    if response in found.levels and schema.conversion.formats[response].kind == "category" and schema.header.in_file:
        spelled = classes_of(found.levels[response], schema.n_rows, response, schema.options)
        merged = {own: to for own, to in spelled.items() if own != to}
    schema.coding([name for name in schema.selection.features if name != response])  # This refuses a column like an ID.
    return Variables(found.timed, found.orders, {str(response): merged} if merged else {})


def _scan_levels(regression: Regression, variables: Variables, sheet: Sheet) -> LevelsSeen:
    with naming_lines(sheet.lines, sheet.in_file):
        return regression.scan_levels(variables.of(sheet))


def _in_partitions(schema: Schema[Scanned], variables: Variables, regression: Regression, intercept: bool) -> Design:
    seen = [own for _, own in schema.found.visited]
    if any(own != variables for own, _ in schema.found.visited):
        again = partial(schema.conversion.visit, partial(_scan_levels, regression, variables))
        seen = list(filter(None, schema.partitions.gather(again)))
        schema.n_scans += 1
    coder = Coder.of(regression, seen)

    def convert(sheet: Sheet) -> Coded:
        with naming_lines(sheet.lines, sheet.in_file):
            if (coded := coder.code(variables.of(sheet))) is None:
                raise InputError(CHANGED)
        return coded

    name = regression.label or regression.formula.response_name
    table = schema.table(convert, coder.response.classes, coder.names, name)
    starts = np.cumsum([0, *filter(None, table.sizes)])
    table.left_out = np.concatenate([own.idle + start for own, start in zip(seen, starts, strict=False)])
    # A file's rows are those that the reader hands on, while a frame's keep their own positions.
    dropped = schema.left_out_rows.get(MISSING, _NO_ROWS) if not schema.header.in_file else _NO_ROWS
    return design_over(table, coder.response, name, regression.family, dropped, coder.plain and intercept)
