"""A trained model: weights in, labels out."""

from dataclasses import dataclass

import numpy as np

from novikoff.loops.scans import scores_of
from novikoff.proof.errors import InputError
from novikoff.proof.matrices import Cells, floats, require_finite
from novikoff.proof.table import slices


@dataclass(frozen=True)
class LinearModel:
    coef: np.ndarray  # One row for two classes, and else one per class.
    intercept: np.ndarray

    def scores(self, cells: Cells) -> np.ndarray:
        parts = []
        for start, X in slices(cells):
            parts.append(scores_of(floats(X), self.coef, self.intercept))
            if not (finite := np.isfinite(parts[-1])).all():
                require_finite(X, start, cells.names)
                raise InputError(f"The score of row {start + finite.all(axis=1).argmin()} overflowed a float.")
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def winners(scores: np.ndarray) -> np.ndarray:
    """Each row's class, by position. A lone score of exactly zero goes to the negative class."""
    return (scores[:, 0] > 0).view(np.uint8) if scores.shape[1] == 1 else scores.argmax(axis=1)
