"""Quick scores, which add a row's products in any order, and bounds on their distance from the reference."""

from typing import Any

import numpy as np

from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.lanes import WIDTH, fused, like, load, load_first, load_fours, magnitude, spread, store, total
from novikoff.loops.prefetching import prefetch_end, prefetch_lanes
from novikoff.loops.rows import cell, extent, is_dense, is_gram, reference_dot
from novikoff.loops.storage import Rows

EPSILON = 2.0**-52
TINY = 2.0**-1000


@chosen_by_type
def estimate_dot(X: Rows, i: Any, w: Any, soon: Any) -> Any:
    """x.w. Unless it is None, the dense row `soon` is prefetched line by line, so that arithmetic hides the wait."""

    def dense(X: Rows, i: int, w: np.ndarray, soon: Any) -> float:
        n_columns = X.shape[1]
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        sums = like(w, load_first(X, start + last, n_columns - last)) * _at(w, last)
        prefetch_end(X, soon, last)
        for column in range(0, last, WIDTH):
            prefetch_lanes(X, soon, column)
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
        prefetch_end(X, soon, last)
        for k in range(0, n_classes, 5):  # Five classes share each load of the row.
            a, top = k * stride, (n_classes - 1) * stride
            b, c = min(a + stride, top), min(a + 2 * stride, top)
            d, e = min(a + 3 * stride, top), min(a + 4 * stride, top)
            sa, sb, sc = tail * _at(W, a + last), tail * _at(W, b + last), tail * _at(W, c + last)
            sd, se, sizes = tail * _at(W, d + last), tail * _at(W, e + last), _gauged(tail, like(W, spread(0.0)))
            for j in range(0, last, WIDTH):
                prefetch_lanes(X, soon, asked)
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
                sums = sums + spread(value) * load_fours(W, np.intp(column) * stride + k, stride - k)
            store(dots, k, sums)
        return 0.0

    def gram(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        for k in range(len(W)):
            dots[k] = W[k, i]
        return 0.0

    return dense if is_dense(X) else gram if is_gram(X) else sparse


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
