"""Reading, as the commands do it: whole if the table is small, and else in partitions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import typer

from novikoff.cli.options import ScanOptions
from novikoff.data.table import Table
from novikoff.files.delimited import AsText
from novikoff.files.giveaways import giveaways
from novikoff.files.opening import open_partitions
from novikoff.files.options import ReadOptions
from novikoff.files.partitions import PartitionedTable, Partitions
from novikoff.files.reader import Dataset, in_memory, label_as_text, read_dataset
from novikoff.separability.check import problem_of
from novikoff.text import counted
lazy from novikoff.distributed.partitions import on_workers
lazy from novikoff.files.regression_data import RegressionData, read_regression


@dataclass(frozen=True)
class Input:
    """A command's file, and how to read it."""

    path: Path
    options: ReadOptions
    stream: bool | None = None
    remote: bool = False
    trust_last_column: bool = False

    @classmethod
    def of(cls, context: typer.Context, path: Path) -> Self:
        stream, remote = context.obj[ScanOptions].stream, context.obj[ScanOptions].scheduler is not None
        return cls(path, context.obj[ReadOptions], True if remote and stream is None else stream, remote)

    def _open(self, as_text: AsText) -> Partitions:
        partitions = open_partitions(self.path, self.options, as_text, self.stream)
        return on_workers(partitions) if self.remote else partitions

    def labelled(self, positive: str | None = None) -> Dataset:
        data = read_dataset(self._open(label_as_text(self.options)), self.options, self.trust_last_column)
        question = problem_of(data.table, True, positive).question
        if data.typed is None:
            return data
        return replace(data, notes=(*data.notes, *giveaways(data.typed, question.sides_of(in_memory(data).labels))))

    def regression(self, formula: str | None, family: str, weights: str | None, intercept: bool) -> RegressionData:
        partitions = self._open(lambda _: [])
        return read_regression(partitions, self.options, formula, family, weights, intercept, self.trust_last_column)


def scans_note(table: Table | None) -> list[str]:
    return [f"This took {counted(table.n_scans, 'scan')} of the data."] if isinstance(table, PartitionedTable) else []
