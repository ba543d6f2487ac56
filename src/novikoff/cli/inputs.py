"""Reading, as the commands do it: whole if the table is small, and else in parts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from novikoff.files.checks import giveaways
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import PartitionedTable, Parts
from novikoff.files.pieces import file_parts, is_large
from novikoff.files.reader import Dataset, label_as_text, read_dataset
from novikoff.files.regression_data import RegressionData, read_regression
from novikoff.files.streams import stream_dataset, stream_design
from novikoff.proof.errors import InputError
from novikoff.separability.check import problem_of
from novikoff.separability.wording import counted, shown

WHERE = ("stream", "scheduler")  # These say where the work is done, and nothing about the table.


def how_to_read(reading: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in reading.items() if name not in WHERE}


def parts_of(path: Path, reading: dict[str, Any], options: ReadOptions, as_text: Any) -> Parts | None:
    asked = reading.get("stream", reading.get("scheduler") and True)
    parts = file_parts(path, options, as_text) if asked or (asked is None and is_large(path)) else None
    if parts is None and asked:
        raise InputError(f"{shown(path)} cannot be streamed. That takes Parquet, or CSV in UTF-8 that is not packed.")
    if parts is None or not reading.get("scheduler"):
        return parts
    from novikoff.distributed.parts import on_workers

    return on_workers(parts)


def read_labelled(path: Path, reading: dict[str, Any], positive: str | None = None) -> Dataset:
    options = ReadOptions(**how_to_read(reading))
    parts = parts_of(path, reading, options, label_as_text(options))
    data = read_dataset(path, options) if parts is None else stream_dataset(parts, options)
    question = problem_of(data.table, True, positive).question
    if data.typed is None:
        return data
    return replace(data, notes=(*data.notes, *giveaways(data.typed, question.sides_of(data.table.labels))))


def read_design(
    path: Path, reading: dict[str, Any], formula: Any, family: str, weights: Any, intercept: bool
) -> RegressionData:
    options = ReadOptions(**how_to_read(reading))
    if (parts := parts_of(path, reading, options, lambda _: [])) is None:
        return read_regression(path, options, formula, weights)
    design, census = stream_design(parts, options, formula, family, weights, intercept)
    read = f"Read {counted(design.table.n_rows, 'row')}. The response is {shown(design.response_name)}."
    return RegressionData((design, None, None, None), None, census.lines, "\n".join([read, *census.notes]))


def scans_note(table: Any) -> list[str]:
    return [f"This took {counted(table.n_scans, 'scan')} of the data."] if isinstance(table, PartitionedTable) else []
