"""Class and sample weights, combined as scikit-learn does."""

import numpy as np
from numpy.typing import ArrayLike

from novikoff.data.labels import as_column, plain
from novikoff.data.table import MemoryTable, Table
from novikoff.errors import InputError, RowError
from novikoff.text import listed

type ClassWeight = dict[object, float] | str | None


def row_weights_for(table: Table, class_weight: ClassWeight, sample_weight: ArrayLike | None) -> np.ndarray | None:
    if isinstance(table, MemoryTable):
        return row_weights_of(table.classes, table.labels, class_weight, sample_weight)
    if class_weight is not None or sample_weight is not None:
        raise InputError("Class and sample weights need the table in memory.")
    return None


def row_weights_of(
    classes: np.ndarray, labels: np.ndarray, class_weight: ClassWeight, sample_weight: ArrayLike | None
) -> np.ndarray | None:
    """For each row: its class's weight times its own, and its own alone."""
    if class_weight is None and sample_weight is None:
        return None
    own = np.ones(len(labels))
    if sample_weight is not None:
        scalar = np.isscalar(sample_weight)
        own[:] = sample_weight if scalar else as_column(sample_weight, len(labels), "sample_weight")
    by_class = np.ones(len(classes))
    if isinstance(class_weight, dict):
        names = plain(classes)
        by_class[:] = [class_weight.get(label, 1.0) for label in names]
        if set(class_weight) - set(names) and (absent := [label for label in names if label not in class_weight]):
            raise InputError(f"class_weight names other classes than {listed(absent)}.")
    elif class_weight == "balanced":
        counts = np.bincount(labels[labels >= 0], minlength=len(classes))
        by_class = counts.sum() / (len(classes) * np.maximum(counts, 1))
    elif class_weight is not None:
        raise InputError(f'class_weight must be "balanced", a dict or None, not {class_weight!r}.')
    weights = np.column_stack([by_class[labels] * own, own])
    if (bad := ~((weights >= 0) & np.isfinite(weights)).all(axis=1)).any():
        row = int(bad.argmax())
        raise RowError(f"Weights must be finite and not negative, but {{row}} has {weights[row, 0]}.", row)
    return weights
