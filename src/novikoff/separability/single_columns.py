"""What single columns do on their own."""

from typing import NamedTuple

import numpy as np

from novikoff.data.constraints import BOTH
from novikoff.data.matrices import dense, floats
from novikoff.data.table import Block
from novikoff.separability.scanning import Problem


class Ranges(NamedTuple):
    """For each of two sides and each column, the least and the greatest value."""

    low: np.ndarray
    high: np.ndarray


def ranges_by_side(problem: Problem, columns: np.ndarray) -> Ranges:
    question = problem.question

    def visit(block: Block) -> Ranges:
        cells, sides = dense(floats(block.X[:, columns])), question.sides_of(block.labels)
        parts = [cells[(sides == side) | (sides == BOTH)].astype(np.float64, copy=False) for side in (0, 1)]
        low = [part.min(axis=0, initial=np.inf) for part in parts]
        return Ranges(np.array(low), np.array([part.max(axis=0, initial=-np.inf) for part in parts]))

    def combine(found: list[Ranges]) -> Ranges:
        return Ranges(np.min([part.low for part in found], axis=0), np.max([part.high for part in found], axis=0))

    return problem.scan(visit, combine)
