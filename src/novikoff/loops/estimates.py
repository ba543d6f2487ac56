"""Quick scores, which add a row's products in any order, and bounds on their distance from the reference."""

from typing import Any

import numpy as np

from novikoff.loops.compiler import chosen_by_type, inlined
from novikoff.loops.fours import four_zeros, gather_four, load_four, without_first
from novikoff.loops.lanes import WIDTH, fused, load, load_first, magnitude, spread, total
from novikoff.loops.prefetching import prefetch_end, prefetch_lanes, prefetch_rest, prefetch_row, prefetch_stored
from novikoff.loops.rows import extent, is_dense, is_gram, reference_dot
from novikoff.loops.storage import Csr, Rows

EPSILON = 2.0**-52
TINY = 2.0**-1000
_SHORT_ROW = 16  # With fewer stored cells, the reference is the quickest sum.


@chosen_by_type
def bounded_dot(X: Rows, i: Any, w: Any, soon: Any) -> Any:
    """x.w, and how far it can be from the reference.

    Unless it is None, the row `soon` is prefetched line by line, so that arithmetic hides the wait.
    """

    def dense(X: Rows, i: int, w: np.ndarray, soon: Any) -> tuple[float, float]:
        n_columns = X.shape[1]
        start, last = np.intp(i) * n_columns, (n_columns - 1) & -WIDTH
        sums = load_first(X, start + last, n_columns - last) * load(w, last)
        sizes = magnitude(sums)
        prefetch_end(X, soon, last)
        for column in range(0, last, WIDTH):
            prefetch_lanes(X, soon, column)
            cells, weights = load(X, start + column), load(w, column)
            sums, sizes = fused(cells, weights, sums), fused(magnitude(cells), magnitude(weights), sizes)
        return total(sums), sum_error(total(sizes), n_columns)

    def sparse(X: Rows, i: int, w: np.ndarray, soon: Any) -> tuple[float, float]:
        start, stop = extent(X, i)
        if stop - start < _SHORT_ROW:
            prefetch_row(X, soon)
            return reference_dot(X, i, w), 0.0
        sums = sizes = four_zeros()
        asked, end = (0, 0) if soon is None else extent(X, soon)
        for position in range(start, stop - 4, 4):
            if soon is not None:
                prefetch_stored(X, min(asked, end - 1))
            terms, asked = _four_terms(X, w, position), asked + 4
            sums, sizes = sums + terms, sizes + magnitude(terms)
        if soon is not None:
            prefetch_rest(X, asked, end)
        terms = without_first(_four_terms(X, w, stop - 4), (start - stop) & 3)  # These overlap the four before.
        return total(sums + terms), sum_error(total(sizes + magnitude(terms)), stop - start)

    return dense if is_dense(X) else (lambda X, i, w, soon: (w[i], 0.0)) if is_gram(X) else sparse


@inlined
def _four_terms(X: Csr, w: np.ndarray, position: int) -> Any:
    return load_four(X.data, position) * gather_four(w, X.indices, position)


@inlined
def sum_error(size: float, n_terms: int) -> float:
    """Two sums of the same terms are each within n half-epsilons of the exact one."""
    return (size + TINY) * ((n_terms + 4) * EPSILON)


@inlined
def estimate_dot(X: Rows, i: int, w: np.ndarray) -> float:
    return bounded_dot(X, i, w, None)[0]


@chosen_by_type
def weight_reach(X: Rows, W: Any) -> Any:
    """No less than the length of any weight vector, where the rows are dense."""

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
