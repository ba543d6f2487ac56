"""Score rows whose cells are stored column by column, as in a data frame. Every score is the reference."""

import numpy as np

from novikoff.loops.class_estimates import ranked
from novikoff.loops.compiler import compiled
from novikoff.loops.simd import WIDTH, load, spread, store
from novikoff.loops.storage import padded, padded_zeros, read_only
from novikoff.loops.threads import shared

_SUMS = 2**15  # These stay in the cache while the columns go by.
_MOST_ROWS = 2**12


@compiled
def _score_block(
    X: np.ndarray, W: np.ndarray, bias: np.ndarray, sums: np.ndarray, scores: np.ndarray, winners: np.ndarray, at: int
) -> bool:
    """As many rows as `sums` has room for, less its padding. The sums start and end as zeros."""
    stride, top, n_rows = X.strides[1] // X.itemsize, X.shape[1] - 1, sums.shape[1] - WIDTH
    for j in range(0, top + 1, 4):  # Past the last column, the weights are zero.
        a, b = at + j * stride, at + min(j + 1, top) * stride
        c, d = at + min(j + 2, top) * stride, at + min(j + 3, top) * stride
        for k in range(len(bias)):
            wa, wb, wc, wd = spread(W[k, j]), spread(W[k, j + 1]), spread(W[k, j + 2]), spread(W[k, j + 3])
            for i in range(0, n_rows, WIDTH):
                own = k * sums.shape[1] + i
                half = load(sums, own) + load(X, a + i) * wa + load(X, b + i) * wb
                store(sums, own, half + load(X, c + i) * wc + load(X, d + i) * wd)
    finite = True
    for i in range(np.uintp(n_rows)):
        row, winner, best = np.uintp(at) + i, np.intp(0), -np.inf
        for k in range(np.uintp(len(bias))):
            scores[row, k] = score = sums[k, i] + bias[k]
            sums[k, i], finite = 0.0, finite & (abs(score) < np.inf)
            winner, best, _ = ranked(winner, best, best, np.intp(k), score)
        winners[row] = winner if len(bias) > 1 else best > 0.0
    return finite


def score_columns(X: np.ndarray, W: np.ndarray, bias: np.ndarray, winners: np.ndarray) -> tuple[np.ndarray, bool]:
    """Like `scans.score_all`, for at least `WIDTH` rows."""
    X, W, scores = read_only(X), np.atleast_2d(W), np.empty((len(X), len(bias)))

    def some(first: int, stop: int) -> bool:
        n_blocks = -(-(stop - first) // min(_MOST_ROWS, padded(_SUMS // len(bias) + 1)))
        step = min(padded(-(-(stop - first) // n_blocks)), (stop - first) & -WIDTH)
        sums = padded_zeros(len(bias), step + WIDTH)
        starts = [min(at, stop - step) for at in range(first, stop, step)]  # The last block overlaps the one before.
        return sum(_score_block(X, W, bias, sums, scores, winners, at) for at in starts) == len(starts)

    work = len(X) * min(X.shape[1] * len(bias), 2**14)  # The cap leaves each thread enough rows.
    return scores, all(shared(some, len(X), work))
