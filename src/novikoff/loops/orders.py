"""Random orders of the rows. Each pass has a stream of its own, so passes can be drawn in any batches."""

import numpy as np

from novikoff.loops.compiler import compiled, inlined

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _scramble(state: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@compiled
def draw_orders(seed: np.uint64, first_pass: int, replace: bool, orders: np.ndarray) -> None:
    """Fill each row of `orders` with a shuffle of the positions, or with positions picked at random."""
    n_rows, half = orders.shape[1], np.uint64(32)
    for offset in range(len(orders)):
        order, state = orders[offset], _scramble(_scramble(seed) + np.uint64(first_pass + offset))
        for i in range(n_rows):  # The picks do not depend on each other, so this loop is vectorised.
            bits, choices = _scramble(state + np.uint64(i) * _GOLDEN), np.uint64(n_rows if replace else i + 1)
            order[i] = ((bits >> half) * choices + (np.uint32(bits) * choices >> half)) >> half
        for i in range(0 if replace else n_rows):  # Fisher and Yates, from the inside out.
            pick = order[i]
            order[i] = order[pick]
            order[pick] = i
