"""The order in which passes visit the rows."""

import numpy as np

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
