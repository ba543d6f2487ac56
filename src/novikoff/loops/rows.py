"""What a loop can do with one row. Dense, sparse and kernel rows differ here and nowhere else.

The *reference* score adds a row's products in column order, without fusing. An *estimate* adds them in any
order, and `dots_error` bounds its distance from the reference. Weights come from `storage.as_weights`.
"""

from typing import Any

import numpy as np
from numba import types

from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.lanes import WIDTH, fused, like, load, load_first, magnitude, prefetch, spread, store, total
from novikoff.loops.storage import Gram, Rows

EPSILON = 2.0**-52
TINY = 2.0**-1000
_PREFETCHED_LINES = 128


def is_dense(rows_type: Any) -> bool:
    return isinstance(rows_type, types.Array)


@chosen_by_type
def extent(X: Rows, i: Any) -> Any:
    """Where the row's stored cells start and stop."""
    if is_dense(X):
        return lambda X, i: (np.intp(i) * X.shape[1], (np.intp(i) + 1) * X.shape[1])
    return lambda X, i: (np.intp(X.indptr[i]), np.intp(X.indptr[np.uintp(i) + np.uintp(1)]))


@chosen_by_type
def cell(X: Rows, i: Any, start: Any, position: Any) -> Any:
    """The column and value of the stored cell at `position`, in the row that begins at `start`."""

    def dense(X: Rows, i: int, start: int, position: int) -> Any:
        column = np.uintp(position - start)
        return column, np.float64(X[np.uintp(i), column])

    def sparse(X: Rows, i: int, start: int, position: int) -> Any:
        return X.indices[np.uintp(position)], np.float64(X.data[np.uintp(position)])

    return dense if is_dense(X) else sparse


def _is_gram(rows_type: Any) -> bool:
    return getattr(rows_type, "instance_class", None) is Gram


@chosen_by_type
def reference_dot(X: Rows, i: Any, w: Any) -> Any:
    def stored(X: Rows, i: int, w: np.ndarray) -> float:
        start, stop = extent(X, i)
        dot = 0.0
        for position in range(start, stop):
            column, value = cell(X, i, start, position)
            dot += value * w[column]
        return dot

    return (lambda X, i, w: w[i]) if _is_gram(X) else stored


@chosen_by_type
def _prefetch_lanes(X: Rows, row: Any, column: Any) -> Any:
    two_lines = X.dtype.bitwidth == 64

    def ask(X: Rows, row: int, column: int) -> None:
        prefetch(X, np.intp(row) * X.shape[1] + column)
        if two_lines:
            prefetch(X, np.intp(row) * X.shape[1] + column + 8)

    return (lambda X, row, column: None) if isinstance(row, types.NoneType) else ask


@chosen_by_type
def _prefetch_end(X: Rows, row: Any, last: Any) -> Any:
    """The lines from column `last` on, and none past the row: in a shuffled pass those would be wasted."""

    def ask(X: Rows, row: int, last: int) -> None:
        start, stop = extent(X, row)
        prefetch(X, start + last)
        prefetch(X, min(start + last + 8, stop - 1))
        prefetch(X, stop - 1)

    return (lambda X, row, last: None) if isinstance(row, types.NoneType) else ask


@chosen_by_type
def estimate_dot(X: Rows, i: Any, w: Any, soon: Any) -> Any:
    """x.w. Unless it is None, the dense row `soon` is prefetched line by line, so that arithmetic hides the wait."""

    def dense(X: Rows, i: int, w: np.ndarray, soon: Any) -> float:
        n_columns = X.shape[1]
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        sums = like(w, load_first(X, start + last, n_columns - last)) * _at(w, last)
        _prefetch_end(X, soon, last)
        for column in range(0, last, WIDTH):
            _prefetch_lanes(X, soon, column)
            sums = fused(like(w, load(X, start + column)), _at(w, column), sums)
        return total(sums)

    # Gathering sparse cells into vectors measured no faster than the reference.
    return dense if is_dense(X) else lambda X, i, w, soon: reference_dot(X, i, w)


@chosen_by_type
def row_size(X: Rows, i: Any, w: Any) -> Any:
    """No less than the row's length, and as tight as estimates against w need; or 0 if they are exact."""

    def measured(X: Rows, i: int, w: np.ndarray) -> float:
        n_columns = X.shape[1]
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        sums = _gauged(like(w, load_first(X, start + last, n_columns - last)), like(w, spread(0.0)))
        for column in range(0, last, WIDTH):
            sums = _gauged(like(w, load(X, start + column)), sums)
        return _norm(sums)

    return measured if is_dense(X) else lambda X, i, w: 0.0


@inlined
def _at(W: np.ndarray, position: int) -> Any:
    return like(W, load(W, position))


@chosen_by_type
def _gauged(lanes: Any, sums: Any) -> Any:
    """Add towards a norm. Magnitudes cannot underflow, but float32 needs the tighter bound that squares give."""
    if lanes.bitwidth == 64:
        return lambda lanes, sums: sums + magnitude(lanes)
    return lambda lanes, sums: fused(lanes, lanes, sums)


@chosen_by_type
def _norm(sums: Any) -> Any:
    """In float32 a floor covers all that underflow can lose, from the norm and from the products alike."""
    return (lambda sums: total(sums)) if sums.bitwidth == 64 else lambda sums: np.sqrt(total(sums)) + 2.0**-45


@chosen_by_type
def estimate_dots(X: Rows, i: Any, W: Any, dots: Any, soon: Any) -> Any:
    """Write x.w for every class. Return a size of x that `dots_error` turns into a bound."""

    def dense(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        n_columns, (n_classes, stride) = X.shape[1], W.shape
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        tail = like(W, load_first(X, start + last, n_columns - last))
        # The prefetches are spread over all the groups of classes, so that memory is never idle.
        sizes, asked, pace = tail, 0, WIDTH // ((n_classes + 4) // 5)
        _prefetch_end(X, soon, last)
        for k in range(0, n_classes, 5):  # Five classes share each load of the row.
            a, top = k * stride, (n_classes - 1) * stride
            b, c = min(a + stride, top), min(a + 2 * stride, top)
            d, e = min(a + 3 * stride, top), min(a + 4 * stride, top)
            sa, sb, sc = tail * _at(W, a + last), tail * _at(W, b + last), tail * _at(W, c + last)
            sd, se, sizes = tail * _at(W, d + last), tail * _at(W, e + last), _gauged(tail, like(W, spread(0.0)))
            for j in range(0, last, WIDTH):
                _prefetch_lanes(X, soon, asked)
                x, asked = like(W, load(X, start + j)), asked + pace
                sa, sb = fused(x, _at(W, a + j), sa), fused(x, _at(W, b + j), sb)
                sc, sd = fused(x, _at(W, c + j), sc), fused(x, _at(W, d + j), sd)
                se, sizes = fused(x, _at(W, e + j), se), _gauged(x, sizes)
            dots[k], dots[k + 1], dots[k + 2] = total(sa), total(sb), total(sc)
            dots[k + 3], dots[k + 4] = total(sd), total(se)
        return _norm(sizes)

    def sparse(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        start, stop = extent(X, i)
        stride = W.shape[0]
        for k in range(0, stride, WIDTH):  # Each lane is one class's reference sum, so nothing is in doubt.
            sums = spread(0.0)
            for position in range(start, stop):
                column, value = cell(X, i, start, position)
                sums = sums + spread(value) * load(W, np.intp(column) * stride + k)
            store(dots, k, sums)
        return 0.0

    def gram(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        for k in range(len(W)):
            dots[k] = W[k, i]
        return 0.0

    return dense if is_dense(X) else gram if _is_gram(X) else sparse


@chosen_by_type
def dots_error(W: Any, size: Any, reach: Any) -> Any:
    """How far an estimate can be from the reference, for a row and weights no longer than `size` and `reach`."""

    def wide(W: np.ndarray, size: float, reach: float) -> float:
        # Each of the two sums is within n half-epsilons of the exact one.
        return (size * reach + TINY) * ((W.shape[-1] + 4) * EPSILON) if size != 0.0 else 0.0

    def narrow(W: np.ndarray, size: float, reach: float) -> float:
        # Twice the roundings that a product meets: of its factors, along its lane, and across the lanes.
        bound = size * reach
        return bound * ((W.shape[-1] // WIDTH + 20) * 2.0**-23) if bound < 1e37 else np.inf

    return wide if W.dtype.bitwidth == 64 else narrow


@chosen_by_type
def refresh_copy(X: Rows, w: Any, copy: Any) -> Any:
    """Bring up to date the copy of w that dense rows are estimated against. Returns a reach for it."""

    def dense(X: Rows, w: np.ndarray, copy: np.ndarray) -> float:
        sums = like(copy, spread(0.0))
        for position in range(0, len(w), WIDTH):
            lanes = like(copy, load(w, position))
            store(copy, position, lanes)
            sums = _gauged(lanes, sums)
        return _norm(sums)

    return dense if is_dense(X) else lambda X, w, copy: 0.0


@chosen_by_type
def reach_after_update(X: Rows, w: Any, copy: Any, ceiling: Any) -> Any:
    """Where the copy is w itself, a ceiling that the caller knows spares a pass over it."""
    if copy.dtype.bitwidth == 64:
        return lambda X, w, copy, ceiling: ceiling
    return lambda X, w, copy, ceiling: refresh_copy(X, w, copy)


@chosen_by_type
def weight_reach(X: Rows, W: Any) -> Any:
    """No less than the length of any weight vector, where `dots_error` needs it."""

    def dense(X: Rows, W: np.ndarray) -> float:
        sums = spread(0.0)
        for position in range(0, W.size, WIDTH):
            sums = sums + magnitude(load(W, position))
        return total(sums)

    return dense if is_dense(X) else lambda X, W: 0.0


@inlined
def products(w: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """w.other and w.w, for padded weights."""
    along = square = spread(0.0)
    for position in range(0, w.size, WIDTH):
        part = load(w, position)
        along, square = fused(part, load(other, position), along), fused(part, part, square)
    return total(along), total(square)


@chosen_by_type
def add_row(X: Rows, i: Any, step: Any, w: Any) -> Any:
    """w += step * x."""

    def dense(X: Rows, i: int, step: float, w: np.ndarray) -> None:
        n_columns, steps = X.shape[1], spread(step)
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        for column in range(0, last, WIDTH):
            store(w, column, load(w, column) + steps * load(X, start + column))
        store(w, last, load(w, last) + steps * load_first(X, start + last, n_columns - last))

    def sparse(X: Rows, i: int, step: float, w: np.ndarray) -> None:
        start, stop = extent(X, i)
        for position in range(start, stop):
            column, value = cell(X, i, start, position)
            w[column] += step * value

    if _is_gram(X):
        return lambda X, i, step, w: add_row(X.values, i, step, w)
    return dense if is_dense(X) else sparse


@chosen_by_type
def _prefetch_cells(array: Any, start: Any, stop: Any) -> Any:
    per_line = 512 // array.dtype.bitwidth

    def ask(array: np.ndarray, start: int, stop: int) -> None:
        last = min(stop, start + _PREFETCHED_LINES * per_line) - 1
        while start < last:
            prefetch(array, start)
            start += per_line
        prefetch(array, last)

    return ask


@chosen_by_type
def _prefetch_sparse(X: Rows, soon: Any, later: Any) -> Any:
    def sparse(X: Rows, soon: int, later: int) -> None:
        prefetch(X.indptr, later)
        start, stop = extent(X, soon)
        _prefetch_cells(X.data, start, stop)
        _prefetch_cells(X.indices, start, stop)

    return (lambda X, soon, later: None) if is_dense(X) or _is_gram(X) else sparse


@chosen_by_type
def upcoming(X: Rows, sides: Any, order: Any, visit: Any, ahead: Any) -> Any:
    """The row that is `ahead` visits on, or None if that is None. Asks for its side and, if sparse, its cells."""

    def ask(X: Rows, sides: np.ndarray, order: np.ndarray, visit: int, ahead: int) -> int:
        last = len(order) - 1
        soon = order[np.uintp(min(visit + ahead, last))]
        prefetch(sides, soon)
        _prefetch_sparse(X, soon, order[np.uintp(min(visit + 2 * ahead, last))])
        return soon

    return (lambda X, sides, order, visit, ahead: None) if isinstance(ahead, types.NoneType) else ask


@chosen_by_type
def further_on(X: Rows, i: Any) -> Any:
    """In a scan, the row to prefetch: a few pages on, since the processor stops at each page's end."""
    cells = 65536 // X.dtype.bitwidth if is_dense(X) else 0
    return (lambda X, i: i + cells // X.shape[1] + 1) if cells else lambda X, i: i
