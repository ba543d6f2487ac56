"""Estimate every class's score, from a copy of the weights: themselves, float32s, or a sketch in 16 bits."""

from typing import Any

import numpy as np
from numba import types

from novikoff.loops.class_sketch import ClassSketch, is_sketched, redraw, sketched_dots
from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.estimates import sum_error
from novikoff.loops.fours import four_zeros, load_four
from novikoff.loops.lanes import WIDTH, filled, fused, like, load, load_first, load_own, magnitude, spread, store, total
from novikoff.loops.prefetching import prefetch_end, prefetch_lanes, prefetch_row
from novikoff.loops.rows import cell, extent, is_dense, is_gram
from novikoff.loops.storage import Rows

FLOOR = 2.0**-45  # Added to a float32 norm, it covers all that underflow can lose, from the norm and from the products.


@inlined
def ranked(leader: int, best: float, second: float, k: int, score: float) -> tuple[Any, float, float]:
    """The leading class and the two best scores, once class k has had its turn. A tie keeps the leader."""
    return np.intp(k) if score > best else leader, max(best, score), max(second, min(best, score))


@inlined
def _add_if(wanted: bool, sums: Any, x: Any, W: np.ndarray, position: int) -> Any:
    """Four more classes' terms. The branch goes the same way for a whole row, and costs less than spare lanes."""
    return sums + x * load_four(W, position) if wanted else sums


@chosen_by_type
def _gauged(lanes: Any, sums: Any) -> Any:
    """Add towards a norm. Magnitudes cannot underflow, but float32 needs the tighter bound that squares give."""
    if lanes.bitwidth == 64:
        return lambda lanes, sums: sums + magnitude(lanes)
    return lambda lanes, sums: fused(lanes, lanes, sums)


@chosen_by_type
def _norm(sums: Any) -> Any:
    return (lambda sums: total(sums)) if sums.bitwidth == 64 else lambda sums: np.sqrt(total(sums)) + FLOOR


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
            sa, sb, sc = tail * load_own(W, a + last), tail * load_own(W, b + last), tail * load_own(W, c + last)
            sd, se, sizes = (
                tail * load_own(W, d + last),
                tail * load_own(W, e + last),
                _gauged(tail, like(W, spread(0.0))),
            )
            for j in range(0, last, WIDTH):
                prefetch_lanes(X, soon, asked)
                x, asked = like(W, load(X, start + j)), asked + pace
                sa, sb = fused(x, load_own(W, a + j), sa), fused(x, load_own(W, b + j), sb)
                sc, sd = fused(x, load_own(W, c + j), sc), fused(x, load_own(W, d + j), sd)
                se, sizes = fused(x, load_own(W, e + j), se), _gauged(x, sizes)
            dots[k], dots[k + 1], dots[k + 2] = total(sa), total(sb), total(sc)
            dots[k + 3], dots[k + 4] = total(sd), total(se)
        return _norm(sizes)

    def sparse(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        start, stop = extent(X, i)
        stride = W.shape[0]
        prefetch_row(X, soon)
        for k in range(0, stride, 24):  # Each lane is one class's reference sum, so nothing is in doubt.
            a = b = c = d = e = f = four_zeros()
            left = stride - k
            for position in range(start, stop):
                column, value = cell(X, i, start, position)
                at, x = np.intp(column) * stride + k, filled(a, value)
                a, b = a + x * load_four(W, at), _add_if(left > 4, b, x, W, at + 4)
                c, d = _add_if(left > 8, c, x, W, at + 8), _add_if(left > 12, d, x, W, at + 12)
                e, f = _add_if(left > 16, e, x, W, at + 16), _add_if(left > 20, f, x, W, at + 20)
            for place, sums in enumerate((a, b, c, d, e, f)):
                if 4 * place < left:
                    store(dots, k + 4 * place, sums)
        return 0.0

    def gram(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: Any) -> float:
        for k in range(len(W)):
            dots[k] = W[k, i]
        return 0.0

    return dense if is_dense(X) else gram if is_gram(X) else sparse


@inlined
def estimate_two_rows(X: np.ndarray, upper: int, lower: int, by_column: np.ndarray, dots: np.ndarray) -> None:
    """Write a line of x.w for each row. Classes lie along the lanes, which pays once they fill them."""
    stride, a, b = by_column.shape[1], np.uintp(upper), np.uintp(lower)
    for k in range(0, stride, WIDTH):
        sa = sb = spread(0.0)
        for j in range(np.uintp(X.shape[1])):
            weights = load(by_column, np.intp(j) * stride + k)
            sa, sb = fused(spread(X[a, j]), weights, sa), fused(spread(X[b, j]), weights, sb)
        store(dots, k, sa)
        store(dots, stride + k, sb)


@inlined
def row_size(X: np.ndarray, i: int, soon: Any) -> float:
    sums = spread(0.0)
    for j in range(0, X.shape[1], WIDTH):
        prefetch_lanes(X, soon, j)
        sums = sums + magnitude(load_first(X, i * X.shape[1] + j, X.shape[1] - j))
    return total(sums)


@chosen_by_type
def dots_error(W: Any, size: Any, reach: Any) -> Any:
    """How far an estimate can be from the reference, for a row and weights no longer than `size` and `reach`."""

    def wide(W: np.ndarray, size: float, reach: float) -> float:
        return sum_error(size * reach, W.shape[-1]) if size != 0.0 else 0.0

    def narrow(W: np.ndarray, size: float, reach: float) -> float:
        # Twice the roundings that a product meets: of its factors, along its lane, and across the lanes.
        bound = size * reach
        return bound * ((W.shape[-1] // WIDTH + 20) * 2.0**-23) if bound < 1e37 else np.inf

    return wide if W.dtype.bitwidth == 64 else narrow


@chosen_by_type
def _refresh_copy(X: Rows, w: Any, copy: Any) -> Any:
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
def refresh_class(X: Rows, W: Any, copy: Any, k: Any) -> Any:
    """Bring one class's copy up to date. Returns a reach for `estimate_classes`."""
    if isinstance(copy, types.Array):
        return lambda X, W, copy, k: _refresh_copy(X, W[k], copy[k])
    return lambda X, W, copy, k: redraw(X, W[k], copy, k)


@chosen_by_type
def estimate_classes(X: Rows, i: Any, copy: Any, reach: Any, dots: Any, soon: Any) -> Any:
    """Write x.w for every class, and return how far any can be from the reference."""

    def floats(X: Rows, i: int, copy: np.ndarray, reach: float, dots: np.ndarray, soon: Any) -> float:
        return dots_error(copy, estimate_dots(X, i, copy, dots, soon), reach)

    def sketch(X: np.ndarray, i: int, copy: ClassSketch, reach: float, dots: np.ndarray, soon: Any) -> float:
        if not is_sketched(X, i, copy):
            return np.inf
        top = len(copy.weights) - 1
        for k in range(0, top + 1, 5):
            chosen = k, min(k + 1, top), min(k + 2, top), min(k + 3, top), min(k + 4, top)
            found = sketched_dots(i, copy, chosen, soon)
            for place in range(5):
                dots[k + place] = found[place] * copy.units[chosen[place]]
        return reach

    return floats if isinstance(copy, types.Array) else sketch
