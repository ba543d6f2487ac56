"""The order in which passes visit the rows."""

import numpy as np

from novikoff.errors import InputError
from novikoff.loops.orders import draw_orders
from novikoff.training.settings import Settings


def visit_order(n_rows: int, settings: Settings, first_pass: int, n_passes: int) -> np.ndarray:
    """The rows that some consecutive passes visit, end to end."""
    orders = np.empty((n_passes, n_rows), np.uint32)
    if settings.shuffle:
        draw_orders(np.uint64(settings.seed), first_pass, settings.shuffle == "replace", orders)
    else:
        orders[:] = np.arange(n_rows, dtype=np.uint32)
    return orders.reshape(-1)


def held_out(sides: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Ascending rows that make up this share of each class, but never the whole of one."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(sides >= 0))
    by_class = np.split(shuffled[np.argsort(sides[shuffled], kind="stable")], np.cumsum(np.bincount(sides[shuffled])))
    rows = np.concatenate([own[: min(round(share * len(own)), len(own) - 1)] for own in by_class])
    if len(rows) == 0:
        raise InputError(f"A share of {share} of these {len(shuffled):,} rows holds out none of them.")
    return np.sort(rows)
