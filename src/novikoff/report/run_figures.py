"""Figures of a run: the replay, the squeeze, and the mistakes in each pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from novikoff.data.matrices import Matrix, dense, floats
from novikoff.report import style
from novikoff.report.row_figures import Lines, boundary
from novikoff.report.scene import Scene
from novikoff.text import large, named_rows
from novikoff.training.audit_result import Audit

REPLAYED = 100


def mistakes_figure(mistakes: np.ndarray) -> go.Figure:
    width = len(mistakes) // 500 + 1
    starts = np.arange(0, len(mistakes), width)
    means = np.add.reduceat(mistakes, starts) / np.diff(starts, append=len(mistakes))
    figure = style.figure("pass", "mistakes" if width == 1 else "mean mistakes", 280)
    mode = "lines+markers" if len(starts) < 60 else "lines"
    figure.add_trace(go.Scatter(x=starts + 1, y=means, mode=mode, line={"color": style.BLUE}))
    return figure.update_yaxes(rangemode="tozero").update_xaxes(dtick=1 if len(starts) < 15 else None)


def squeeze_figure(audit: Audit) -> go.Figure:
    figure, trace = style.figure("updates, M", "length, with the longest row as 1"), audit.trace
    crossing = min(audit.bound, 1e300)
    logarithmic = crossing > 20 * audit.n_updates or audit.n_updates > 500
    M = np.geomspace(1, 4 * crossing, 200) if logarithmic else np.linspace(0, 1.15 * crossing**0.5, 200) ** 2
    for x, y, name, colour, dash in (
        (M, np.sqrt(M), "√M", style.RED, "dash"),
        (trace["update"], trace["w_dot_w"].sqrt(), "|w|", style.ORANGE, "solid"),
        (trace["update"], trace["w_dot_w_star"], "w·w*", style.BLUE, "solid"),
        (M, M * audit.margin, "Mγ", style.GREEN, "dash"),
    ):
        figure.add_trace(style.line(np.column_stack([x, y]), name, colour, dash, hoverinfo="x+y"))
    label = {"text": [f"1/γ² = {large(audit.bound)}  "], "textposition": "top left", "showlegend": False}
    figure.add_trace(
        go.Scatter(
            x=[crossing], y=[crossing**0.5], mode="markers+text", marker={"size": 10, "color": style.INK}, **label
        )
    )
    scale = (
        {"type": "log", "exponentformat": "power", "dtick": 1 + int(np.log10(crossing) / 9)}
        if logarithmic
        else {"rangemode": "tozero"}
    )
    return figure.update_layout(xaxis=scale, yaxis=scale)


def replay_figure(audit: Audit, X: Matrix, scene: Scene | None, names: Sequence[str], lines: Lines) -> go.Figure:
    """Above, the rows. Below, the plane that holds the old w and the row, in which every angle is true."""
    figure, steps = style.figure("", "", 720 if scene else 460), audit.trace.head(REPLAYED).to_dicts()
    hidden = {"visible": False, "constrain": "domain"}
    figure.update_layout(
        xaxis2=hidden | {"anchor": "y2", "range": [-1.1, 1.1]},
        yaxis2=hidden | {"scaleanchor": "x2", "range": [-0.1, 1.1], "domain": [0, 0.36 if scene else 1]},
    )
    if scene:
        x_range, y_range = scene.ranges()
        figure.update_layout(
            xaxis={"range": x_range, "title_text": scene.titles[0]},
            yaxis={"range": y_range, "title": scene.titles[1], "domain": [0.52, 1]},
        )
        figure.add_traces(scene.dots(names, lines))
    frames, old, weights, fixed = [], 0.0, np.zeros(3), len(figure.data)
    for place, step in enumerate(steps):
        traces = _triangle(old, step)
        old = step["w_dot_w"] ** 0.5
        if scene:
            traces.append(
                style.rings(scene.of([step["row"]]), "mistaken row", style.RED).update(
                    marker={"size": 20, "line": {"width": 3}}
                )
            )
        if scene and scene.plain:
            traces.append(_plane_line(scene, weights, style.GREY, "dot"))
            row = np.append(dense(floats(X[[step["row"]]])), audit.best.verdict.fit_intercept)
            weights = weights + audit._first_updates.steps[place] * row
            traces.append(_plane_line(scene, weights, style.GREEN, "solid"))
        note = {
            "text": _note(step, lines),
            "xref": "paper",
            "yref": "y2 domain",
            "x": 0.5,
            "y": 1,
            "yanchor": "bottom",
            "showarrow": False,
        }
        places = list(range(fixed, fixed + len(traces)))
        frames.append(go.Frame(data=traces, traces=places, name=str(step["update"]), layout={"annotations": [note]}))
    figure.add_traces(frames[0].data).update_layout(frames[0].layout)
    figure.frames = frames
    return figure.update_layout(
        _controls([frame.name for frame in frames]), margin={"b": 110, "t": 10 if scene else 90}
    )


def _plane_line(scene: Scene, weights: np.ndarray, colour: str, dash: str) -> go.Scatter:
    ends = []
    if weights[:2].any():
        foot, _, along = boundary(scene, weights[:2], weights[2])
        ends = [foot - 3 * along, foot + 3 * along]
    return style.line(ends, "", colour, dash, showlegend=False)


def _triangle(old: float, step: dict[str, float]) -> list[go.Scatter]:
    """Scaled to fit fixed axes: Plotly does not keep two axes to one scale when a frame moves their ranges."""
    angle = np.radians(step["angle_before"] or 90.0)
    w, z = np.array([old, 0.0]), step["row_length"] * np.array([np.cos(angle), np.sin(angle)])
    left, right = min(0.0, z[0]), old + max(0.0, z[0])
    size = max((right - left) / 2, z[1]) or 1.0
    start, w, z = np.array([-(left + right) / 2 / size, 0.0]), w / size, z / size
    turn = np.linspace(0, angle, 24)[: 24 * (old > 0)]
    arc = 0.3 * min(old, step["row_length"]) / size * np.column_stack([np.cos(turn), np.sin(turn)])
    traces = [
        style.line(start + arc, "", style.INK, width=1, showlegend=False),
        style.line([start + w, start + w + z], "", style.RED, "dot", 1.5, showlegend=False),
        style.arrow(start, start + w, "old w", style.GREY, opacity=float(old > 0)),
        style.arrow(start, start + z, "added row, z", style.RED),
        style.arrow(start, start + w + z, "new w", style.GREEN),
    ]
    return [trace.update(xaxis="x2", yaxis="y2") for trace in traces]


def _note(step: dict[str, Any], lines: Lines) -> str:
    before, after = step["angle_before"], step["angle_after"]
    turn = "w was 0" if before is None else "w is now 0" if after is None else f"angle {before:.1f}° → {after:.1f}°"
    return f"Update {step['update']}, {named_rows([step['row']], lines)}: {turn}"


def _controls(names: list[str]) -> dict[str, object]:
    def timing(milliseconds: float) -> dict[str, object]:
        return {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}, "mode": "immediate"}

    def button(label: str, frames: list[str | None] | None, milliseconds: float) -> dict[str, object]:
        return {"label": label, "method": "animate", "args": [frames, timing(milliseconds) | {"fromcurrent": True}]}

    buttons = [button("Play", None, 700), button("Pause", [None], 0)]
    stops = [{"label": name, "method": "animate", "args": [[name], timing(0)]} for name in names]
    menu = {
        "type": "buttons",
        "direction": "left",
        "x": 0,
        "pad": {"t": 65},
        "y": 0,
        "xanchor": "left",
        "yanchor": "top",
        "showactive": False,
    }
    slider = {"steps": stops, "y": 0, "pad": {"t": 10}, "currentvalue": {"visible": False}, "minorticklen": 0}
    return {"updatemenus": [menu | {"buttons": buttons}], "sliders": [slider]}
