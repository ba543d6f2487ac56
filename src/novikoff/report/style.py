"""What all figures share."""

import html
from collections.abc import Collection

import numpy as np
import plotly.graph_objects as go

from novikoff.text import shown

# Okabe and Ito's colours, which colour-blind readers can tell apart. Classes differ in shape as well.
BLUE, ORANGE, GREEN, RED, INK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#222222", "#888888"
SIDES = ((BLUE, "circle"), (ORANGE, "triangle-up"))


def text(value: object, most: int = 40) -> str:
    """A user's words, so that Plotly reads no tag, template or formula in them."""
    words = shown(value)
    words = words if len(words) <= most else words[: most - 1] + "…"
    return html.escape(words, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def figure(x_title: str, y_title: str, height: int = 440) -> go.Figure:
    axis = {"zeroline": False, "gridcolor": "#eeeeee", "linecolor": "#bbbbbb", "automargin": True}
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
            "margin": {"l": 55, "r": 15, "t": 10, "b": 45},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "xaxis": axis | {"title": {"text": x_title, "standoff": 6}},
            "yaxis": axis | {"title": y_title},
        }
    )


def line(
    points: Collection, name: str, colour: str, dash: str = "solid", width: float = 2, **more: object
) -> go.Scatter:
    x, y = zip(*points, strict=True) if len(points) else ((), ())
    style = {"color": colour, "dash": dash, "width": width}
    return go.Scatter(x=x, y=y, name=name, line=style, **{"mode": "lines", "hoverinfo": "skip"} | more)


def arrow(start: np.ndarray, end: np.ndarray, name: str, colour: str, **more: object) -> go.Scatter:
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 14], "color": colour, "opacity": 1}
    return line([start, end], name, colour, "solid", 3, mode="lines+markers", marker=head, **more)


def rings(points: np.ndarray, name: str, colour: str = INK, **more: object) -> go.Scatter:
    marker = {"symbol": "circle-open", "size": 15, "color": colour, "line": {"width": 1.5}}
    return go.Scatter(
        x=points[:, 0], y=points[:, 1], name=name, mode="markers", marker=marker, hoverinfo="skip", **more
    )
