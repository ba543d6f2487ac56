"""Estimate every class's score, from a copy of the weights: themselves, or float32s."""

import numpy as np
from numba import types

from novikoff.loops import simd
from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.estimates import sum_error
from novikoff.loops.prefetching import prefetch_end, prefetch_part, prefetch_row
from novikoff.loops.rows import cell, extent, is_dense, is_gram
from novikoff.loops.simd import WIDTH, Vector, fused, like, load, spread, store, total
from novikoff.loops.storage import Csr, Rows

FLOOR = 2.0**-45  # Added to a float32 norm, it covers all that underflow can lose, from the norm and from the products.


@inlined
def load_own(array: np.ndarray, position: int) -> Vector:
    """Floats at the array's own precision."""
    return like(array, load(array, position))


@inlined
def ranked(winner: int, best: float, second: float, k: int, score: float) -> tuple[int, float, float]:
    """The best class and the two best scores, once class k has had its turn. A tie keeps the winner."""
    return k if score > best else winner, max(best, score), max(second, min(best, score))


@inlined
def _add_if(wanted: bool, sums: Vector, x: Vector, W: np.ndarray, position: int) -> Vector:
    """Four more classes' terms. The branch goes the same way for a whole row, and costs less than spare lanes."""
    return sums + x * simd.load4(W, position) if wanted else sums


@chosen_by_type
def _add_to_norm(values: Vector, sums: Vector) -> Loop:
    """Add towards a norm. Magnitudes cannot underflow, but float32 needs the tighter bound that squares give."""
    if values.dtype.bitwidth == 64:
        return lambda values, sums: sums + simd.magnitude(values)
    return lambda values, sums: fused(values, values, sums)


@chosen_by_type
def _norm(sums: Vector) -> Loop:
    return (lambda sums: total(sums)) if sums.dtype.bitwidth == 64 else lambda sums: np.sqrt(total(sums)) + FLOOR


@chosen_by_type
def estimate_dots(X: types.Type, i: types.Type, W: types.Array, dots: types.Array, soon: types.Type) -> Loop:
    """Write x.w for every class. Return a size of x that `dots_error` turns into a bound."""

    def dense(X: np.ndarray, i: int, W: np.ndarray, dots: np.ndarray, soon: int | None) -> float:
        n_columns, (n_classes, stride) = X.shape[1], W.shape
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        tail = like(W, simd.load_first(X, start + last, n_columns - last))
        # The prefetches are spread over all the groups of classes, so that memory is never idle.
        sizes, asked, pace = tail, 0, WIDTH // ((n_classes + 4) // 5)
        prefetch_end(X, soon, last, WIDTH)
        for k in range(0, n_classes, 5):  # Five classes share each load of the row.
            a, top = k * stride, (n_classes - 1) * stride
            b, c = min(a + stride, top), min(a + 2 * stride, top)
            d, e = min(a + 3 * stride, top), min(a + 4 * stride, top)
            sa, sb, sc = tail * load_own(W, a + last), tail * load_own(W, b + last), tail * load_own(W, c + last)
            sd, se = tail * load_own(W, d + last), tail * load_own(W, e + last)
            sizes = _add_to_norm(tail, like(W, spread(0.0)))
            for j in range(0, last, WIDTH):
                prefetch_part(X, soon, asked, WIDTH)
                x, asked = like(W, load(X, start + j)), asked + pace
                sa, sb = fused(x, load_own(W, a + j), sa), fused(x, load_own(W, b + j), sb)
                sc, sd = fused(x, load_own(W, c + j), sc), fused(x, load_own(W, d + j), sd)
                se, sizes = fused(x, load_own(W, e + j), se), _add_to_norm(x, sizes)
            dots[k], dots[k + 1], dots[k + 2] = total(sa), total(sb), total(sc)
            dots[k + 3], dots[k + 4] = total(sd), total(se)
        return _norm(sizes)

    def sparse(X: Csr, i: int, W: np.ndarray, dots: np.ndarray, soon: int | None) -> float:
        start, stop = extent(X, i)
        stride = W.shape[0]
        prefetch_row(X, soon)
        for k in range(0, stride, 24):  # Each lane is one class's reference sum, so the error bound is zero.
            a = b = c = d = e = f = simd.spread4(0.0)
            left = stride - k
            for position in range(start, stop):
                column, value = cell(X, i, start, position)
                at, x = np.intp(column) * stride + k, simd.spread4(value)
                a, b = a + x * simd.load4(W, at), _add_if(left > 4, b, x, W, at + 4)
                c, d = _add_if(left > 8, c, x, W, at + 8), _add_if(left > 12, d, x, W, at + 12)
                e, f = _add_if(left > 16, e, x, W, at + 16), _add_if(left > 20, f, x, W, at + 20)
            for place, sums in enumerate((a, b, c, d, e, f)):
                if 4 * place < left:
                    store(dots, k + 4 * place, sums)
        return 0.0

    def gram(X: Rows, i: int, W: np.ndarray, dots: np.ndarray, soon: int | None) -> float:
        for k in range(len(W)):
            dots[k] = W[k, i]
        return 0.0

    return dense if is_dense(X) else gram if is_gram(X) else sparse


@chosen_by_type
def dots_error(W: types.Array, size: types.Type, norm: types.Type) -> Loop:
    """How far an estimate can be from the reference, for a row and weights no longer than `size` and `norm`."""

    def wide(W: np.ndarray, size: float, norm: float) -> float:
        return sum_error(size * norm, W.shape[-1]) if size != 0.0 else 0.0

    def narrow(W: np.ndarray, size: float, norm: float) -> float:
        # Twice the roundings that a product meets: of its factors, along its lane, and across the lanes.
        bound = size * norm
        return bound * ((W.shape[-1] // WIDTH + 20) * 2.0**-23) if bound < 1e37 else np.inf

    return wide if W.dtype.bitwidth == 64 else narrow


@chosen_by_type
def refresh_copy(X: types.Type, w: types.Array, copy: types.Array) -> Loop:
    """Bring up to date the copy of w that dense rows are estimated against. Returns a bound on its norm."""

    def dense(X: np.ndarray, w: np.ndarray, copy: np.ndarray) -> float:
        sums = like(copy, spread(0.0))
        for position in range(0, len(w), WIDTH):
            values = like(copy, load(w, position))
            store(copy, position, values)
            sums = _add_to_norm(values, sums)
        return _norm(sums)

    return dense if is_dense(X) else lambda X, w, copy: 0.0
