"""Where the passes get their rows, and how they are cut into the chunks that a sweep takes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novikoff.separability.scanning import Problem
from novikoff.training.batch import Batch
from novikoff.training.learner import Learner
from novikoff.training.orders import visit_order

_WORK_PER_CHUNK = 2**27  # Return to Python this often, for Ctrl-C and progress.
_VISITS_PER_CHUNK = 2**18
ROW_OVERHEAD = 16  # A visit costs about as much as this many cells.


class Tally(NamedTuple):
    """What a chunk did. It holds whole passes, or else a part of one."""

    n_visits: int
    by_pass: np.ndarray  # Updates.
    by_group: np.ndarray  # Those of its last pass, for each group of vectors.


class Epochs:
    """Passes over rows in memory. Those without a side are not visited."""

    most_before_stalling = 2**62

    def __init__(self, batch: Batch, learner: Learner) -> None:
        self.batch, self.learner, self._order = batch, learner, np.zeros(0, np.uint32)
        self._visited = None if batch.sides.min() >= 0 else np.flatnonzero(batch.sides >= 0).astype(np.uint32)
        self.n_rows = len(batch.sides if self._visited is None else self._visited)
        work = (batch.X.size / len(batch.sides) + ROW_OVERHEAD) * learner.n_vectors
        self._chunk_size = int(min(_VISITS_PER_CHUNK, _WORK_PER_CHUNK / work)) + 1
        self.passes_per_chunk = self._chunk_size // max(self.n_rows, 1)
        self.n_columns, self._screening = batch.X.shape[1], learner.screening_for(batch)

    def run(self, first: int, count: int, left: int = 0) -> Iterator[Tally]:
        """Make `count` passes, of at most `left` if more may follow. The number of the first chooses its shuffle."""
        learner, shuffled = self.learner, bool(self.learner.settings.shuffle)
        if self._screening and left:
            mistaken = learner.n_updates / learner.n_visits if learner.n_visits else None
            self._screening.plan(learner.n_visits // self.n_rows + count, left, mistaken)
        if shuffled or len(self._order) != count * self.n_rows:
            order = visit_order(self.n_rows, learner.settings, first, count)
            self._order = order if self._visited is None else self._visited[order]
        for start in range(0, len(self._order), self._chunk_size):
            order = self._order[start : start + self._chunk_size]
            log = learner.learn(self.batch, order, self._screening)
            edges = np.array([0, len(log)])
            if count > 1:
                edges = log["visit"].searchsorted(np.arange(0, len(order) + 1, self.n_rows, dtype=np.int32))
            by_pass = (edges[1:] - edges[:-1]) >> learner.joint
            if learner.n_groups == 1:
                yield Tally(len(order), by_pass, by_pass[-1:])
            else:
                yield Tally(len(order), by_pass, np.bincount(log["vector"][edges[-2] :], minlength=learner.n_groups))


class StreamedEpochs(Epochs):
    """One scan for each pass. Shuffling can only reach as far as a block."""

    def __init__(self, problem: Problem, learner: Learner) -> None:
        self.problem, self.learner, self.passes_per_chunk = problem, learner, 1
        self.n_rows, self.n_columns = problem.table.n_rows, problem.table.n_columns

    def run(self, first: int, count: int, left: int = 0) -> Iterator[Tally]:
        table, question = self.problem.table, self.problem.question
        for block in table.blocks():
            batch = Batch(block.X, question.sides_of(block.labels), names=table.names, start=block.start)
            yield from Epochs(batch, self.learner).run(first * self.n_rows + block.start, 1)
