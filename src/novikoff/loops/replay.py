"""Go over the updates that a sweep logged."""

import numpy as np

from novikoff.loops.compiler import compiled
from novikoff.loops.prefetching import prefetch_row
from novikoff.loops.rows import add_row
from novikoff.loops.storage import Rows


@compiled
def add_rows(
    X: Rows, rows: np.ndarray, vectors: np.ndarray, steps: np.ndarray, W: np.ndarray, bias: np.ndarray
) -> None:
    for place in range(len(rows)):
        prefetch_row(X, rows[min(place + 6, len(rows) - 1)])
        add_row(X, rows[place], steps[place], W[vectors[place]])
        bias[vectors[place]] += steps[place]


@compiled
def tally(
    kernel: np.ndarray,
    support: np.ndarray,
    vectors: np.ndarray,
    steps: np.ndarray,
    lives: np.ndarray,
    joint: bool,
    scores: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Let the weights after each update vote, as often as the visits that they lasted.

    `kernel` has one row per support row, and `scores` and `votes` one per class. The last two rows of
    `scores` are scratch space. Joint weights vote for their best class, and others with their score's sign.
    """
    n_rows, best, winner = kernel.shape[1], scores[-1], scores[-2]
    for place in range(len(support)):
        values, own, step, life = kernel[support[place]], scores[vectors[place]], steps[place], lives[place]
        for i in range(n_rows):
            own[i] += step * values[i]
        if not joint:
            counts = votes[vectors[place]]
            for i in range(n_rows):
                counts[i] += life if own[i] > 0.0 else -life
        elif life > 0.0:
            for k in range(len(votes)):
                for i in range(n_rows):
                    better = k == 0 or scores[k, i] > best[i]
                    best[i], winner[i] = scores[k, i] if better else best[i], k if better else winner[i]
            for i in range(n_rows):
                votes[int(winner[i]), i] += life
