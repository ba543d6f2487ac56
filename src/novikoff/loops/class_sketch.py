"""A sketch whose weights are rounded afresh after each update. It suits any rule, and repays that on long rows."""

from typing import Any, NamedTuple

import numpy as np

from novikoff.loops.compiler import inlined
from novikoff.loops.shorts import chosen_dots
from novikoff.loops.sketching import FULL_SCALE, ROUNDING, SAFE, Rounded, largest_weight, round_row


class ClassSketch(NamedTuple):
    rows: Rounded
    weights: np.ndarray
    units: np.ndarray  # What 1 stands for in each class's dot products.


@inlined
def redraw(X: np.ndarray, w: np.ndarray, sketch: ClassSketch, k: int) -> float:
    """Round one class's weights again. Returns how far its estimates can be from the reference."""
    rows, top = sketch.rows, largest_weight(w, 1 / SAFE)
    length = round_row(w, 0, X.shape[1], FULL_SCALE / top, sketch.weights[k], None)[0]
    unit, dropped = top / FULL_SCALE * rows.unit, 1 << rows.shift
    sketch.units[k] = unit * dropped
    error = rows.blur * length + ROUNDING * rows.size + dropped * (sketch.weights.shape[1] // 2)
    return error * unit if top < SAFE and length < np.inf else np.inf


@inlined
def is_sketched(X: np.ndarray, i: int, sketch: ClassSketch) -> bool:
    """Bytes are read in place, and on into the next row, which the last ones lack. Other rows may not have fitted."""
    cells = sketch.rows.cells
    if sketch.rows.blur == 0.0:
        return np.intp(i) * cells.shape[1] + sketch.weights.shape[1] <= cells.size
    return cells[np.uintp(i), np.uintp(X.shape[1])] != 0


@inlined
def sketched_dots(i: int, sketch: ClassSketch, chosen: tuple[int, ...], soon: Any) -> Any:
    """In the chosen classes' units."""
    cells = sketch.rows.cells
    start, asked = np.intp(i) * cells.shape[1], np.intp(i if soon is None else soon) * cells.shape[1]
    return chosen_dots(sketch.weights, chosen, cells, start, asked, sketch.rows.shift)
