"""Turn dot products into kernel values, in place."""

import numpy as np

from novikoff.loops.compiler import compiled


@compiled
def raise_to_power(values: np.ndarray, gamma: float, coef0: float, degree: int, base: np.ndarray) -> None:
    """(gamma v + coef0) ** degree. NumPy's power is tens of times slower than multiplying."""
    for i in range(len(values)):
        row = values[i]
        for j in range(len(row)):
            base[j] = row[j] = gamma * row[j] + coef0
        for _ in range(degree - 1):
            for j in range(len(row)):
                row[j] *= base[j]
