"""Where the passes get their rows: from memory, or block by block."""

from collections.abc import Iterator

import numpy as np

from novikoff.separability.scanning import Problem
from novikoff.training.batch import Batch
from novikoff.training.learner import Learner
from novikoff.training.orders import visit_order

_WORK_PER_CALL = 2**27  # Return to Python this often, for Ctrl-C and progress.
_VISITS_PER_CALL = 2**18
ROW_OVERHEAD = 16  # A visit costs about as much as this many cells.
Stretch = tuple[Batch, np.ndarray]  # Rows, and an order in which to visit some of them in one call.


def visits_per_call(batch: Batch, learner: Learner) -> int:
    work = (batch.cells_per_row + ROW_OVERHEAD) * learner.n_vectors
    return int(min(_VISITS_PER_CALL, _WORK_PER_CALL / work)) + 1


def stretches(batch: Batch, order: np.ndarray, learner: Learner) -> Iterator[Stretch]:
    step = visits_per_call(batch, learner)
    return ((batch, order[start : start + step]) for start in range(0, len(order), step))


class Course:
    """Rows in memory. Those without a side are not visited."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self._order = batch, np.zeros(0, np.uint32)
        self._visited = None if batch.sides.min() >= 0 else np.flatnonzero(batch.sides >= 0).astype(np.uint32)
        self.n_rows, self.n_columns = len(batch.sides if self._visited is None else self._visited), batch.X.shape[1]

    def passes_per_call(self, learner: Learner) -> int:
        return visits_per_call(self.batch, learner) // self.n_rows

    def plan(self, learner: Learner, count: int, left: int) -> None:
        """`count` passes come next, of at most `left`."""
        self.batch.screening = screening = self.batch.screening or learner.screening_for(self.batch)
        if screening:
            mistaken = learner.n_updates / learner.n_visits if learner.n_visits else 0.2
            screening.plan(learner.n_visits // self.n_rows + count, left, bool(learner.settings.shuffle), mistaken)

    def passes(self, learner: Learner, first: int, count: int) -> Iterator[Stretch]:
        if learner.settings.shuffle or len(self._order) != count * self.n_rows:
            order = visit_order(self.n_rows, learner.settings, first, count)
            self._order = order if self._visited is None else self._visited[order]
        return stretches(self.batch, self._order, learner)


class StreamedCourse(Course):
    """One scan for each pass. Shuffling can only reach as far as a block."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self.n_rows, self.n_columns = problem, problem.table.n_rows, problem.table.n_columns

    def passes_per_call(self, learner: Learner) -> int:
        return 1

    def plan(self, learner: Learner, count: int, left: int) -> None:
        pass

    def passes(self, learner: Learner, first: int, count: int) -> Iterator[Stretch]:
        table, question = self._problem.table, self._problem.question
        for block in table.blocks():
            batch = Batch(block.X, question.sides_of(block.labels), names=table.names, start=block.start)
            yield from Course(batch).passes(learner, first * self.n_rows + block.start, 1)
