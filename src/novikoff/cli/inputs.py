"""Reading, as the commands do it: whole if the table is small, and else in parts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from novikoff.data.table import Table
from novikoff.files.delimited import AsText
from novikoff.files.giveaways import giveaways
from novikoff.files.opening import open_parts
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import PartitionedTable, Parts
from novikoff.files.reader import Dataset, label_as_text, read_dataset
from novikoff.separability.check import problem_of
from novikoff.text import counted
lazy from novikoff.distributed.parts import on_workers
lazy from novikoff.files.regression_data import RegressionData, read_regression

# These say where the work is done or who is asking, and nothing about the table.
_NOT_ABOUT_THE_TABLE = ("stream", "scheduler", "trust_last_column")


def how_to_read(reading: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in reading.items() if name not in _NOT_ABOUT_THE_TABLE}


def _open(path: Path, reading: dict[str, Any], options: ReadOptions, as_text: AsText) -> tuple[Parts, ReadOptions]:
    scheduler = reading.get("scheduler")
    parts, options = open_parts(path, options, as_text, reading.get("stream", True if scheduler else None))
    return on_workers(parts) if scheduler else parts, options


def read_labelled(path: Path, reading: dict[str, Any], positive: str | None = None) -> Dataset:
    options = ReadOptions(**how_to_read(reading))
    parts, options = _open(path, reading, options, label_as_text(options))
    data = read_dataset(parts, options, reading.get("trust_last_column", False))
    question = problem_of(data.table, True, positive).question
    if data.typed is None:
        return data
    return replace(data, notes=(*data.notes, *giveaways(data.typed, question.sides_of(data.table.labels))))


def read_design(
    path: Path, reading: dict[str, Any], formula: str | None, family: str, weights: str | None, intercept: bool
) -> RegressionData:
    parts, options = _open(path, reading, ReadOptions(**how_to_read(reading)), lambda _: [])
    return read_regression(parts, options, formula, family, weights, intercept, reading.get("trust_last_column", False))


def scans_note(table: Table | None) -> list[str]:
    return [f"This took {counted(table.n_scans, 'scan')} of the data."] if isinstance(table, PartitionedTable) else []
