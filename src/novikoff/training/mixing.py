"""Iterative parameter mixing (McDonald, Hall and Mann, 2010), for rows that live on several workers.

In each pass every block runs the rule from the same weights, and the results are averaged in proportion to
the blocks' updates. The theorem then bounds the number of passes by (R/γ)².
"""

from collections.abc import Iterator

import numpy as np

from novikoff.data.table import Block
from novikoff.training.batch import Batch
from novikoff.training.epochs import Epochs, StreamedEpochs, Tally
from novikoff.training.learner import Learner
from novikoff.training.linear import LinearModel, Model
from novikoff.training.settings import Settings


class MixedLearner(Learner):
    """It sees no single update, so its average is over the passes."""

    def __init__(self, start: np.ndarray, settings: Settings) -> None:
        super().__init__(start, settings)
        self.mixes: list[np.ndarray] = []

    def kept(self, keep: str) -> Model:
        return self.model if keep == "last" else LinearModel.of(np.mean(self.mixes, axis=0))


class MixedEpochs(StreamedEpochs):
    most_before_stalling = 8  # Here even a short pass is a round trip.
    learner: MixedLearner

    def run(self, first: int, count: int, left: int = 0) -> Iterator[Tally]:
        learner, question = self.learner, self.problem.question
        weights, settings = learner.last(), learner.settings

        def visit(block: Block) -> np.ndarray:
            """The block's weights times its updates, with the updates in one more column."""
            own = Learner(weights, settings)
            epochs = Epochs(Batch(block.X, question.sides_of(block.labels), start=block.start), own)
            counts = sum((done.by_group for done in epochs.run(first + (block.start << 20), 1)), np.zeros(len(weights)))
            return np.column_stack([own.last() * counts[:, None], counts])

        total = self.problem.table.scan(visit, lambda parts: np.sum(parts, axis=0))
        learner.mixes.append(np.where(total[:, -1:] > 0, total[:, :-1] / np.maximum(total[:, -1:], 1), weights))
        by_group = total[: learner.n_groups, -1].astype(np.int64)
        learner.model, learner.n_updates = LinearModel.of(learner.mixes[-1]), learner.n_updates + int(by_group.sum())
        yield Tally(self.n_rows, by_group.sum(keepdims=True), by_group)
