"""Quick scores, which add a row's products in any order, and bounds on their distance from the reference."""

import numpy as np
from numba import types

from novikoff.loops import simd
from novikoff.loops.compiler import Loop, chosen_by_type, inlined
from novikoff.loops.prefetching import prefetch_end, prefetch_part, prefetch_rest, prefetch_row, prefetch_stored
from novikoff.loops.rows import extent, is_dense, is_gram, reference_dot
from novikoff.loops.simd import WIDTH, Vector, load, load8, load8_first, magnitude, spread, total
from novikoff.loops.storage import Csr, Rows

EPSILON = 2.0**-52
TINY = 2.0**-1000
_SHORT_ROW = 16  # With fewer stored cells, the reference is the quickest sum.


@chosen_by_type
def bounded_dot(X: types.Type, i: types.Type, w: types.Array, soon: types.Type) -> Loop:
    """x.w, and how far it can be from the reference.

    Unless it is None, the row `soon` is prefetched line by line, so that arithmetic hides the wait.
    """

    def dense(X: np.ndarray, i: int, w: np.ndarray, soon: int | None) -> tuple[float, float]:
        n_columns = X.shape[1]
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -8
        sums = load8_first(X, start + last, n_columns - last) * load8(w, last)
        sizes = magnitude(sums)
        prefetch_end(X, soon, last, 8)
        if last & 8:
            prefetch_part(X, soon, last - 8, 8)
            terms = load8(X, start + last - 8) * load8(w, last - 8)
            sums, sizes = sums + terms, sizes + magnitude(terms)
        for column in range(0, last & -16, 16):  # Two vectors to a step halve the chain of additions.
            prefetch_part(X, soon, column, 16)
            low, high = load8(X, start + column) * load8(w, column), load8(X, start + column + 8) * load8(w, column + 8)
            sums, sizes = sums + (low + high), sizes + (magnitude(low) + magnitude(high))
        return total(sums), sum_error(total(sizes), n_columns)

    def sparse(X: Csr, i: int, w: np.ndarray, soon: int | None) -> tuple[float, float]:
        start, stop = extent(X, i)
        if stop - start < _SHORT_ROW:
            prefetch_row(X, soon)
            return reference_dot(X, i, w), 0.0
        sums = sizes = simd.spread4(0.0)
        asked, end = (0, 0) if soon is None else extent(X, soon)
        for position in range(start, stop - 4, 4):
            if soon is not None:
                prefetch_stored(X, min(asked, end - 1))
            terms, asked = _four_terms(X, w, position), asked + 4
            sums, sizes = sums + terms, sizes + magnitude(terms)
        if soon is not None:
            prefetch_rest(X, asked, end)
        terms = simd.without_first(_four_terms(X, w, stop - 4), (start - stop) & 3)  # These overlap the four before.
        return total(sums + terms), sum_error(total(sizes + magnitude(terms)), stop - start)

    return dense if is_dense(X) else (lambda X, i, w, soon: (w[i], 0.0)) if is_gram(X) else sparse


@inlined
def _four_terms(X: Csr, w: np.ndarray, position: int) -> Vector:
    return simd.load4(X.data, position) * simd.gather4(w, X.indices, position)


@inlined
def sum_error(size: float, n_terms: int) -> float:
    """Two sums of the same terms are each within n half-epsilons of the exact one."""
    return (size + TINY) * ((n_terms + 4) * EPSILON)


@inlined
def estimate_dot(X: Rows, i: int, w: np.ndarray) -> float:
    return bounded_dot(X, i, w, None)[0]


@chosen_by_type
def weight_norm(X: types.Type, W: types.Array) -> Loop:
    """No less than the length of any weight vector, where the rows are dense."""

    def dense(X: np.ndarray, W: np.ndarray) -> float:
        sums = spread(0.0)
        for position in range(0, W.size, WIDTH):
            sums = sums + magnitude(load(W, position))
        return total(sums)

    return dense if is_dense(X) else lambda X, W: 0.0


@inlined
def padded_dot(left: np.ndarray, right: np.ndarray) -> float:
    sums = spread(0.0)
    for position in range(0, left.size, WIDTH):
        sums = simd.fused(load(left, position), load(right, position), sums)
    return total(sums)
