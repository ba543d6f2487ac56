"""Figures of the rows: with their plane, with their witness, or along a regression's direction."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from novikoff.data.matrices import floats
from novikoff.report import style
from novikoff.report.scene import MOST_ROWS, Scene, dots, rows_to_draw
from novikoff.separability.margin import MaxMargin
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict
from novikoff.text import listed

Lines = Sequence[int] | None


def side_names(verdict: Verdict) -> list[str]:
    return [listed(side, 3) for side in verdict.sides]


def _canvas(scene: Scene) -> go.Figure:
    figure, (x_range, y_range) = style.figure(scene.titles[0], scene.titles[1]), scene.ranges()
    figure.update_layout(
        xaxis={"range": x_range, "constrain": "domain"}, yaxis={"range": y_range, "constrain": "domain"}
    )
    return figure.update_yaxes(scaleanchor="x") if scene.plain else figure


def boundary(scene: Scene, coef: np.ndarray, intercept: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A point of the plane near the middle of the picture, its unit normal, and a long stretch along it."""
    if not scene.plain:
        coef, intercept = np.array([1.0, 0.0]), 0.0
    length, middle = np.hypot(*coef), scene.ranges().mean(axis=1)
    normal = coef / length
    reach = np.ptp(scene.ranges(), axis=1) @ (np.ones(2) if scene.plain else [0, 1])
    return middle - normal * (middle @ normal + intercept / length), normal, normal[::-1] * [-reach, reach]


def plane_figure(scene: Scene, widest: MaxMargin, lines: Lines) -> go.Figure:
    figure, (foot, normal, along) = _canvas(scene), boundary(scene, widest.coef, widest.intercept)
    band = [foot + out * widest.margin * normal + way * along for out, way in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    figure.add_trace(style.line(band, "margin", style.GREEN, width=0, fill="toself", fillcolor="rgba(0,158,115,0.16)"))
    figure.add_trace(style.line([foot - along, foot + along], "boundary", style.INK, width=1.5))
    figure.add_traces(scene.dots(side_names(widest.verdict), lines))
    figure.add_trace(style.rings(scene.of(widest.support_rows), "support rows"))
    length = 0.2 * (np.ptp(scene.ranges(), axis=1).min() if scene.plain else np.ptp(scene.ranges()[0]))
    start = foot if scene.plain else np.array([0.0, scene.ranges()[1] @ [0.05, 0.95]])
    return figure.add_trace(style.arrow(start, start + length * normal, "w", style.RED))


def witness_figure(scene: Scene, verdict: Verdict, lines: Lines) -> go.Figure:
    figure, ends = _canvas(scene), scene.of(np.asarray(verdict.witness_rows))
    figure.add_traces(scene.dots(side_names(verdict), lines))
    figure.add_trace(style.rings(ends, "witness rows"))
    if verdict.shared_point is not None:
        point = scene.place(verdict.shared_point)
        spokes = [stop for end in ends[:40] for stop in (end, point, (None, None))]
        figure.add_trace(style.line(spokes, "", style.GREY, "dot", 1, showlegend=False))
        star = {"symbol": "star", "size": 17, "color": style.RED, "line": {"width": 1, "color": "white"}}
        figure.add_trace(go.Scatter(x=point[:1], y=point[1:], name="shared point", mode="markers", marker=star))
    return figure


def direction_figure(
    problem: Problem, weights: np.ndarray, separated: np.ndarray, user_rows: np.ndarray, lines: Lines
) -> go.Figure:
    """`separated` counts within the problem's table, and `user_rows` maps from there."""
    drawn = rows_to_draw(problem, separated[:: len(separated) // MOST_ROWS + 1])
    rows, ringed = drawn.rows, np.isin(drawn.rows, separated)
    along = (floats(drawn.X) @ weights[:-1] + weights[-1]) * ringed
    points = np.column_stack([along, drawn.own + 0.5 * (rows * 0.618034 % 1 - 0.5)])
    figure = style.figure("score along the direction", "response", 380)
    names = [style.text(label, 16) for label in problem.table.classes[:2]]
    figure.update_yaxes(tickvals=[0, 1], ticktext=names, range=[-0.5, 1.5])
    figure.add_trace(style.line([(0, -1), (0, 2)], "", style.GREY, "dot", 1, showlegend=False))
    for side, label in enumerate(problem.table.classes[:2]):
        figure.add_trace(
            dots(points[drawn.own == side], user_rows[rows[drawn.own == side]], side, label, lines).update(
                showlegend=False
            )
        )
    return figure.add_trace(style.rings(points[ringed], "separated rows")).update_layout(showlegend=True)
