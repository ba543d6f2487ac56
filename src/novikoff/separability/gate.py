"""Small whole-number weights, as threshold logic wants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from novikoff.data import exact
from novikoff.data.matrices import FeatureMatrix, dense, stored_cells
from novikoff.data.plane import Plane
from novikoff.data.table import Block, slices
from novikoff.errors import InputError
from novikoff.proof.certificate import Certificate
from novikoff.results import Printable
from novikoff.separability.budget import Budget
from novikoff.separability.margin import widest_geometric
from novikoff.separability.scanning import Problem, summarise
from novikoff.separability.verdict import verdict_of
from novikoff.text import shown


@dataclass(frozen=True, repr=False, eq=False)
class ThresholdGate(Printable):
    """A row is positive exactly when weights . x >= threshold.

    Attributes
    ----------
    weights, threshold
        Whole numbers.
    feature_names : tuple of str or None
        The columns' names, if they came with any.
    certificate : dict
        The proof that this gate gets every row right.
    """

    weights: tuple[int, ...]
    threshold: int
    feature_names: tuple[str, ...] | None
    certificate: Certificate | None

    def summary(self, lines: Sequence[int] | None = None) -> str:
        names = self.feature_names or [f"x[{column}]" for column in range(len(self.weights))]
        terms = [f"{weight:+} {shown(name)}" for weight, name in zip(self.weights, names, strict=True) if weight]
        return f"A row is positive exactly when {' '.join(terms).removeprefix('+')} >= {self.threshold}."


def gate_of(problem: Problem, max_work: float) -> ThresholdGate:
    summarise(problem.table)
    problem.scan(_require_whole, lambda _: None)
    widest = widest_geometric(problem, Budget(max_work))
    direction = exact.over_one_denominator(widest.plane.weights[0, :-1])[0]
    largest, size = np.abs(direction).max(), 1
    while True:
        weights = exact.lowest_terms((2 * size * direction + largest) // (2 * largest))
        if (threshold := _threshold(problem, weights)) is not None:
            break
        size += 1 + size // 32
    plane = Plane(np.append(2 * weights, 1 - 2 * threshold)[None], problem.question)
    certificate = verdict_of(problem, widest._replace(plane=plane)).certificate
    return ThresholdGate(tuple(weights.tolist()), threshold, problem.table.names, certificate)


def _require_whole(block: Block) -> None:
    cells = stored_cells(block.X)
    if cells.dtype.kind not in "iu" and (parts := cells % 1 != 0).any():
        raise InputError(f"Whole weights need whole-number columns, but X holds {cells[parts][0]}.")


def _threshold(problem: Problem, weights: np.ndarray) -> int | None:
    """The lowest score of a positive row, if every negative row scores less."""
    columns, question = np.flatnonzero(weights), problem.question

    def visit(block: Block) -> np.ndarray:
        parts = (dense(X[:, columns]) for _, X in slices(FeatureMatrix(block.X), small=True))
        scores = np.concatenate([exact.product(cells, weights[columns, None])[0][:, 0] for cells in parts])
        negative, positive = (scores[question.sides_of(block.labels) == side].tolist() for side in (0, 1))
        return np.array([max(negative, default=-np.inf), -min(positive, default=np.inf)], dtype=object)

    highest, lowest = problem.scan(visit, partial(np.max, axis=0)) * [1, -1]
    return lowest if highest < lowest else None
