"""Iterative parameter mixing (McDonald, Hall and Mann, 2010), for rows that live on several workers.

In each pass every block runs the rule from the same weights, and the results are averaged in proportion to
the blocks' updates. The theorem then bounds the number of passes by (R/γ)².
"""

import numpy as np

from novikoff.data.table import Block
from novikoff.separability.scanning import Problem
from novikoff.training.batch import Batch, Updates
from novikoff.training.courses import Course
from novikoff.training.keepers import Keeper
from novikoff.training.learner import Learner
from novikoff.training.linear import LinearModel
from novikoff.training.passes import pass_limit, stalled
from novikoff.training.settings import Settings


class _PassAverage(Keeper):
    def __init__(self, mixes: list[np.ndarray]) -> None:
        self._mean = np.mean(mixes, axis=0)

    def model(self, last: np.ndarray, n_visits: int) -> LinearModel:
        return LinearModel.of(self._mean)

    def see(self, batch: Batch, updates: Updates) -> None:
        raise TypeError("a mixed run is over once it is averaged")

    def mix_vectors(self, mixing: np.ndarray, joint: bool) -> None:
        self._mean = mixing @ self._mean


def mix_passes(problem: Problem, settings: Settings, start: np.ndarray) -> tuple[Learner, np.ndarray, list[str]]:
    table, question, learner = problem.table, problem.question, Learner(start, settings)
    mixes, mistakes, limit = [start], list[int](), min(pass_limit(settings, table.n_rows, table.n_columns), 10**9)
    limit = min(limit, 8) if settings.automatic else limit  # Here even a short pass is a round trip.
    counts = np.ones(learner.n_groups)
    while counts.any() and (len(mistakes) < limit or (settings.automatic and not stalled(mistakes, table.n_columns))):

        def visit(block: Block, weights: np.ndarray = mixes[-1], done: int = len(mistakes)) -> np.ndarray:
            """The block's weights times its updates, with the updates in one more column."""
            own, counts = Learner(weights, settings), np.zeros(len(weights))
            course = Course(Batch(block.X, question.sides_of(block.labels), start=block.start))
            for batch, order in course.passes(own, done + (block.start << 20), 1):
                vectors = own.learn(batch, order)["vector"]
                counts += len(vectors) // 2 if own.joint else np.bincount(vectors, minlength=len(weights))
            return np.column_stack([own.last() * counts[:, None], counts])

        total = table.scan(visit, lambda parts: np.sum(parts, axis=0))
        mixes.append(np.where(total[:, -1:] > 0, total[:, :-1] / np.maximum(total[:, -1:], 1), mixes[-1]))
        counts = total[: learner.n_groups, -1]
        mistakes.append(int(counts.sum()))
    learner = Learner(mixes[-1], settings)
    learner.n_visits, learner.n_updates = len(mistakes) * table.n_rows, sum(mistakes)
    learner.keepers["averaged"] = _PassAverage(mixes[1:])
    unfinished = "stalled" if settings.automatic else "max_iter"
    return learner, np.array(mistakes), [unfinished if count else "converged" for count in counts]
