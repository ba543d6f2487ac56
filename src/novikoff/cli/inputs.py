"""Reading, as the commands do it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from novikoff.files.checks import giveaways
from novikoff.files.options import ReadOptions
from novikoff.files.reader import Dataset, read_dataset
from novikoff.separability.check import problem_of


def read_labelled(path: Path, reading: dict[str, Any], positive: str | None) -> Dataset:
    data = read_dataset(path, ReadOptions(**reading))
    question = problem_of(data.table, True, positive).question
    if data.typed is None:
        return data
    return replace(data, notes=(*data.notes, *giveaways(data.typed, question.sides_of(data.table.labels))))
