"""Flatten a table to two dimensions without lying about separation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.sparse.linalg import LinearOperator, lsqr

from novikoff.data.constraints import Constraints, join
from novikoff.data.matrices import Matrix, dense, floats
from novikoff.data.table import Block
from novikoff.report import style
from novikoff.separability.scanning import Problem

MOST_ROWS = 3000


def rows_to_draw(problem: Problem, always: np.ndarray) -> Constraints:
    question = problem.question

    def visit(block: Block) -> Constraints:
        places = np.unique(always) - block.start
        return question.gather(block, question.ids(block, places[(places >= 0) & (places < len(block.labels))]))

    return problem.scan(visit, join).plus(problem.sample(MOST_ROWS))


class Scene:
    """Two sides' rows. Two columns of like spread appear as they are. Otherwise the first axis is the distance
    from the plane, so every row keeps its true side and distance, and the second is the main direction across."""

    def __init__(self, problem: Problem, always: np.ndarray, coef: Any = None, intercept: float = 0.0) -> None:
        drawn = rows_to_draw(problem, always)
        self.rows, self.sides, self.n_rows = drawn.rows, drawn.own, problem.n_rows
        X, self.has_plane = floats(drawn.X).astype(np.float64), coef is not None
        spreads = np.ptp(dense(X), axis=0) if X.shape[1] == 2 else np.array([0, 1])
        self.plain = bool(spreads.max() < 8 * spreads.min())
        names = problem.table.names or ("x[0]", "x[1]")
        if self.plain:
            self._axes, self._shift, self.titles = np.eye(2), np.zeros(2), [style.text(name) for name in names]
        else:
            scale = abs(X).max() or 1.0
            mean = np.asarray((X / scale).mean(axis=0)).ravel()
            normal = coef if self.has_plane else _discriminant(X / scale, mean, self.sides)
            length = np.abs(normal).max() * np.linalg.norm(normal / np.abs(normal).max()) if normal.any() else 1.0
            self._axes = np.column_stack([normal / length, _across(X / scale, mean, normal / length)])
            self._shift = -(mean * scale) @ self._axes
            self._shift[0] = intercept / length if self.has_plane else self._shift[0]
            first = "signed distance from the plane" if self.has_plane else "best linear guess at the class"
            self.titles = [first, "main direction across it"]
        self.points = self.place(X)

    def place(self, X: Matrix) -> np.ndarray:
        return X @ self._axes + self._shift

    def of(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        order = np.argsort(self.rows)
        return self.points[order[np.searchsorted(self.rows, rows, sorter=order)]]

    def ranges(self) -> np.ndarray:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        room = np.where(high > low, 0.12 * (high - low), 1.0)
        return np.column_stack([low - room, high + room])

    def dots(self, names: Sequence[str], lines: Sequence[int] | None) -> list[go.Scatter]:
        return [
            dots(self.points[own], self.rows[own], side, names[side], lines)
            for side in (0, 1)
            for own in [self.sides == side]
        ]

    def caption(self) -> str:
        text = ""
        if not self.plain and self.has_plane:
            text = (
                "The rows are projected on the plane's normal and on the main direction across it, so each keeps"
                " its true side and distance. The two axes have scales of their own. "
            )
        elif not self.plain:
            text = "The rows are projected on two directions. A projection alone cannot show that no plane exists. "
        return text + f"{len(self.rows):,} of the {self.n_rows:,} rows are drawn. " * (len(self.rows) < self.n_rows)


def dots(points: np.ndarray, rows: np.ndarray, side: int, name: str, lines: Sequence[int] | None) -> go.Scatter:
    colour, symbol = style.SIDES[side]
    size = 12 if len(rows) < 20 else 7 if len(rows) < 400 else 4
    labels = [f"row {row}" if lines is None else f"line {lines[row]}" for row in rows.tolist()]
    marker = {"color": colour, "symbol": symbol, "size": size, "opacity": 0.85}
    x, y = points.T
    return go.Scatter(x=x, y=y, name=style.text(name), mode="markers", marker=marker, text=labels, hoverinfo="text")


def _discriminant(X: Matrix, mean: np.ndarray, sides: np.ndarray) -> np.ndarray:
    centred = LinearOperator(X.shape, lambda v: X @ v - mean @ v, lambda u: u @ X - mean * u.sum())
    found = lsqr(centred, sides - sides.mean(), iter_lim=200)[0]
    return found if found.any() else np.eye(1, X.shape[1])[0]


def _across(X: Matrix, mean: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """The first principal direction at right angles to the normal, by power iteration."""
    v = np.random.default_rng(0).standard_normal(len(normal))
    for _ in range(30):
        v -= normal * (normal @ v)
        v = (X @ v - mean @ v) @ X
        v -= normal * (normal @ v)
        v /= np.linalg.norm(v) or 1.0
    return v * (len(normal) > 1)
