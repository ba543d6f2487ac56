"""Say what causes the separation, in a statistician's words."""

from functools import partial
from itertools import combinations

import numpy as np

from novikoff.data.constraints import BOTH, rivals_of, rows_of, within
from novikoff.data.matrices import dense, floats
from novikoff.data.table import Block
from novikoff.regression.design import Design
from novikoff.separability.scanning import Problem, summarise
from novikoff.text import counted, listed, shown

_MOST_COLUMNS = 40


def causes_of(
    design: Design, problem: Problem, separated: np.ndarray, columns: np.ndarray, names: list[str]
) -> list[str]:
    """`separated` holds constraints, and `columns` a minimal set that separates them."""
    n_rows = counted(len(np.unique(rows_of(separated))), "row")
    response, together = shown(design.response_name), listed(names[column] for column in columns)
    if problem.question.n_sides > 2:
        splits = _class_splits(design, problem, separated)
        return [*splits, f"{together or 'the intercept'} can rule out at least one class on {n_rows}"]
    if len(columns) == 0:
        return [f"every row has {shown(design.outcome(1 - rivals_of(separated)[0]))}"]
    found = _single_columns(design, problem, columns[:_MOST_COLUMNS], names)
    causes = [cause for own in found.values() for cause in own]
    if len(found) < len(columns):
        causes.append(f"a combination of {together} predicts {response} perfectly on {n_rows}")
    return causes


def _ranges_by_side(problem: Problem, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of two sides and each column, the least and the greatest value."""
    question = problem.question

    def visit(block: Block) -> np.ndarray:
        cells, sides = dense(floats(block.X[:, columns])), question.sides_of(block.labels)
        parts = [cells[(sides == side) | (sides == BOTH)].astype(np.float64, copy=False) for side in (0, 1)]
        return np.array([[-part.min(axis=0, initial=np.inf), part.max(axis=0, initial=-np.inf)] for part in parts])

    ends = problem.scan(visit, partial(np.max, axis=0))
    return -ends[:, 0], ends[:, 1]


def _single_columns(design: Design, problem: Problem, columns: np.ndarray, names: list[str]) -> dict[int, list[str]]:
    """A column separates on its own if the two sides' ranges at most touch."""
    low, high = _ranges_by_side(problem, columns)
    tails = []  # A column, a side, +1 or -1, and the value beyond which every row is on that side.
    for place, column in enumerate(columns.tolist()):
        for upper in 0, 1:
            below, above = high[1 - upper, place], low[upper, place]
            if below <= above and (problem.question.fit_intercept or below <= 0 <= above):
                tails += [(column, upper, 1, below), (column, 1 - upper, -1, above)]

    def visit(block: Block) -> np.ndarray:
        found = np.zeros((len(tails), 3))
        for own, (column, _, sign, edge) in zip(found, tails, strict=True):
            values = dense(floats(block.X[:, [column]]))[block.labels >= 0, 0].astype(np.float64) * sign
            values = values[values > edge * sign]
            own[:] = len(values), values.min(initial=np.inf), values.max(initial=-np.inf)
        return found

    def combine(parts: list[np.ndarray]) -> np.ndarray:
        counts, least, most = np.moveaxis(np.array(parts), 2, 0)
        return np.column_stack([counts.sum(axis=0), least.min(axis=0), most.max(axis=0)])

    causes: dict[int, list[str]] = {}
    for (column, side, sign, _), (count, least, most) in zip(tails, problem.scan(visit, combine), strict=True):
        if count:
            relation = "=" if least == most else ">=" if sign > 0 else "<="
            where = f"{shown(names[column])} {relation} {repr(float(least * sign) + 0.0).removesuffix('.0')}"
            rows = f"the only row with {where} has" if count == 1 else f"all {int(count):,} rows with {where} have"
            causes.setdefault(column, []).append(f"{rows} {shown(design.outcome(side))}")
    return causes


def _class_splits(design: Design, problem: Problem, separated: np.ndarray) -> list[str]:
    n_sides, classes = problem.question.n_sides, design.table.classes

    def visit(block: Block) -> np.ndarray:
        ids, counts = within(block, separated), np.zeros((n_sides, n_sides), np.int64)
        np.add.at(counts, (block.labels[rows_of(ids) - block.start], rivals_of(ids)), 1)
        return counts

    ruled_out = problem.scan(visit, lambda parts: np.sum(parts, axis=0))
    whole = ruled_out == summarise(design.table).counts[:, None]
    apart = whole & whole.T
    alone = apart.sum(axis=1) == n_sides - 1
    splits = [f"class {shown(label)} splits from the others" for label in classes[alone]]
    pairs = (pair for pair in combinations(np.flatnonzero(~alone), 2) if apart[pair])
    return splits + [
        f"class {shown(classes[first])} splits from class {shown(classes[second])}" for first, second in pairs
    ]
