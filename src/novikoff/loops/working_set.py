"""Loops over the solver's working set: measure its columns, and write out its vectors z."""

import numpy as np

from novikoff.loops.compiler import compiled, inlined
from novikoff.loops.estimates import estimate_dot
from novikoff.loops.rows import add_row, cell, extent
from novikoff.loops.simd import WIDTH, fused, load_first, spread, total
from novikoff.loops.storage import Rows


@compiled
def measure_columns(X: Rows, n_rows: int, largest: np.ndarray, means: np.ndarray, counts: np.ndarray) -> None:
    """Each column's largest magnitude, its mean, and how many of its cells are not zero."""
    share = 1.0 / n_rows
    for i in range(n_rows):
        start, stop = extent(X, i)
        for place in range(start, stop):
            column, value = cell(X, i, start, place)
            largest[column] = np.fmax(largest[column], abs(value))  # `max` compiles to a slow masked store.
            means[column] += value * share
            counts[column] += value != 0.0


@compiled
def measure_spread(X: Rows, n_rows: int, unit: np.ndarray, centre: np.ndarray, squares: np.ndarray) -> None:
    """Each column's sum of squares about its centre. Only a column without zeros may have a centre."""
    for i in range(n_rows):
        start, stop = extent(X, i)
        for place in range(start, stop):
            column, value = cell(X, i, start, place)
            squares[column] += (value * unit[column] - centre[column]) ** 2


@inlined
def _seen(axes: np.ndarray, column: int, value: float) -> float:
    return (value * axes[0, column] - axes[1, column]) * axes[2, column]


@compiled
def write_vectors(
    X: Rows,
    blocks: np.ndarray,
    axes: np.ndarray,
    slots: np.ndarray,
    bias: float,
    level: float,
    keep_zeros: bool,
    hints: np.ndarray,
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Write each (z, level) as a CSR row of length 1, and note the length that it had.

    `blocks[i]` says where +x and -x start in row i, or -1. `axes` holds a unit, a centre and a stretch for
    each column, and `slots` its place in a block; the last two slots are those of the bias and the level.
    A negative level stands for that multiple of |z|. Any hints get the slot before the level.
    """
    at = np.uintp(0)
    for i in range(len(blocks)):
        first, (start, stop) = at, extent(X, i)
        for side in range(2):
            offset, sign = blocks[i, side], 1.0 - 2.0 * side
            if offset < 0:
                continue
            if keep_zeros:  # Every cell's place is known, so this loop is vectorised.
                line = data[at:]
                for place in range(start, stop):
                    column, value = cell(X, i, start, place)
                    line[column] = sign * _seen(axes, column, value)
                at += np.uintp(stop - start)
            else:
                listed = at
                for place in range(start, stop):  # Listing the cells first spares a branch that is hard to predict.
                    indices[listed] = place - start
                    listed += np.uintp(cell(X, i, start, place)[1] != 0.0)
                for entry in range(at, listed):
                    column, value = cell(X, i, start, start + indices[entry])
                    data[entry], indices[entry] = sign * _seen(axes, column, value), offset + slots[column]
                at = listed
            data[at], indices[at] = sign * bias, offset + slots[-2]
            at += np.uintp(1)
        if len(hints):
            data[at], indices[at] = hints[i], slots[-1] - 1
            at += np.uintp(1)
        sums = spread(0.0)
        for place in range(np.intp(first), np.intp(at), WIDTH):
            part = load_first(data, place, np.intp(at) - place)
            sums = fused(part, part, sums)
        squares = total(sums)
        last = level if level >= 0.0 else -level * np.sqrt(squares) if squares > 0.0 else 1.0
        data[at], indices[at] = last, slots[-1]
        at += np.uintp(1)
        lengths[i] = np.sqrt(squares + last * last) if squares + last > 0.0 else 1.0
        shrink = 1.0 / lengths[i]
        for place in range(first, at):
            data[place] *= shrink
        indptr[i + 1] = at


@compiled
def hildreth_pass(
    A: Rows, order: np.ndarray, levels: np.ndarray, cap: float, duals: np.ndarray, w: np.ndarray
) -> float:
    """One pass of Hildreth's method: give each row in turn the dual weight that brings w.z to its level.

    Rows are (z, level) of length 1, and w ends in a zero. Returns the worst shortfall, relative to the level.
    A finite cap on the weights makes the margin soft.
    """
    worst, last = 0.0, len(w) - 1
    for i in order:
        shortfall = levels[i] - estimate_dot(A, i, w)
        if shortfall > 0.0 or duals[i] > 0.0:
            worst = max(worst, abs(shortfall) / levels[i])
            step = min(max(shortfall / max(1.0 - levels[i] ** 2, 1e-12), -duals[i]), cap - duals[i])
            duals[i] += step
            add_row(A, i, step, w)
            w[last] = 0.0
    return worst
