"""Estimate every class's score, from a copy of the weights: themselves, float32s, or a sketch in 16 bits."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from novikoff.loops.compiler import chosen_by_type
from novikoff.loops.estimates import dots_error, estimate_dots, refresh_copy
from novikoff.loops.shorts import five_dots
from novikoff.loops.sketching import FULL_SCALE, ROUNDING, SAFE, Rounded, largest_weight, round_row
from novikoff.loops.storage import Rows


class ClassSketch(NamedTuple):
    rows: Rounded
    weights: np.ndarray
    units: np.ndarray  # What 1 stands for in each class's dot products.


@chosen_by_type
def refresh_class(X: Rows, W: Any, copy: Any, k: Any) -> Any:
    """Bring one class's copy up to date. Returns a reach for `estimate_classes`."""

    def sketch(X: np.ndarray, W: np.ndarray, copy: ClassSketch, k: int) -> float:
        rows, top = copy.rows, largest_weight(W[k], 1 / SAFE)
        length = round_row(W[k], 0, X.shape[1], FULL_SCALE / top, copy.weights[k], None)[0]
        unit, dropped = top / FULL_SCALE * rows.unit, 1 << rows.shift
        copy.units[k] = unit * dropped
        error = rows.blur * length + ROUNDING * rows.size + dropped * (copy.weights.shape[1] // 2)
        return error * unit if top < SAFE and length < np.inf else np.inf

    return (lambda X, W, copy, k: refresh_copy(X, W[k], copy[k])) if isinstance(copy, types.Array) else sketch


@chosen_by_type
def estimate_classes(X: Rows, i: Any, copy: Any, reach: Any, dots: Any, soon: Any) -> Any:
    """Write x.w for every class, and return how far any can be from the reference."""

    def floats(X: Rows, i: int, copy: np.ndarray, reach: float, dots: np.ndarray, soon: Any) -> float:
        return dots_error(copy, estimate_dots(X, i, copy, dots, soon), reach)

    def sketch(X: np.ndarray, i: int, copy: ClassSketch, reach: float, dots: np.ndarray, soon: Any) -> float:
        cells, top = copy.rows.cells, len(copy.weights) - 1
        start, asked = np.intp(i) * cells.shape[1], np.intp(i if soon is None else soon) * cells.shape[1]
        # Bytes are read in place, and on into the next row, which the last ones lack.
        if start + copy.weights.shape[1] > cells.size or (copy.rows.blur != 0.0 and cells[i, X.shape[1]] == 0):
            return np.inf
        for k in range(0, top + 1, 5):
            chosen = k, min(k + 1, top), min(k + 2, top), min(k + 3, top), min(k + 4, top)
            found = five_dots(copy.weights, chosen, cells, start, asked, copy.rows.shift)
            for place in range(5):
                dots[k + place] = found[place] * copy.units[chosen[place]]
        return reach

    return floats if isinstance(copy, types.Array) else sketch
