"""Apply updates that a sweep noted, to other weights than its own."""

import numpy as np

from novikoff.loops.compiler import compiled
from novikoff.loops.rows import add_row
from novikoff.loops.storage import Rows


@compiled
def add_rows(X: Rows, rows: np.ndarray, steps: np.ndarray, w: np.ndarray) -> None:
    for place in range(len(rows)):
        add_row(X, rows[place], steps[place], w)
