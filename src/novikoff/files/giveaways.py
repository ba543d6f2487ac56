"""Point out columns that would make a proof of separability worthless."""

import numpy as np
import polars as pl

from novikoff.text import listed


def giveaways(frame: pl.DataFrame, sides: np.ndarray) -> list[str]:
    """A note on the columns that separate the sides all alone."""
    if len(frame) < 10:
        return []
    found, n_sides = [], sides.max() + 1
    order = np.argsort(sides[:: len(sides) // 2000 + 1], kind="stable") * (len(sides) // 2000 + 1)
    for column in frame:
        # A sample rules out nearly every column, and the rest are tried in full.
        if all(_splits(column.gather(rows), sides[rows], n_sides) for rows in (order, np.arange(len(sides)))):
            found.append(column.name)
    subject = f"column {listed(found)} separates" if len(found) == 1 else f"columns {listed(found)} each separate"
    return [f"Note: {subject} the classes all alone. Is that an ID, or a leak?"] * bool(found)


def _splits(column: pl.Series, sides: np.ndarray, n_sides: int) -> bool:
    if column.dtype == pl.String:
        return pl.DataFrame({"level": column, "side": sides}).n_unique() == column.n_unique()
    values = column.to_physical().cast(pl.Float64).to_numpy()
    low, high = np.full(n_sides, np.inf), np.full(n_sides, -np.inf)
    np.minimum.at(low, sides, values)
    np.maximum.at(high, sides, values)
    order = np.argsort(low)
    return bool((high[order][:-1] < low[order][1:]).all())
