"""Kernels, and models that score a row by its kernel values against some training rows."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from novikoff.data.matrices import Matrix, dense, stored_cells
from novikoff.loops.kernels import raise_to_power
from novikoff.loops.replay import tally
from novikoff.training.batch import Updates
from novikoff.training.linear import Model
from novikoff.training.settings import is_finite, is_whole, require

KERNELS = ("linear", "poly", "rbf", "precomputed")


@dataclass(frozen=True)
class Kernel:
    name: str = "linear"
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0
    cache_size: float = 200  # Megabytes for kernel values at any one time.

    def __post_init__(self) -> None:
        require(isinstance(self.name, str) and self.name in KERNELS, "kernel", self.name, f"one of {KERNELS}")
        require(
            is_whole(self.degree, 1) and self.degree <= 1000, "degree", self.degree, "a whole number from 1 to 1000"
        )
        require(is_finite(self.coef0), "coef0", self.coef0, "a number")
        for name, value in ("gamma", self.gamma), ("cache_size", self.cache_size):
            require(is_finite(value) and value > 0, name, value, "a positive number")

    def rows_at_once(self, n_others: int) -> int:
        """Blocks that stay in the processor's cache are quickest, whatever the cap allows."""
        return max(1, int(min(self.cache_size * 2**16, 2**21) / max(n_others, 1)))

    def values(self, X: Matrix, others: Matrix) -> np.ndarray:
        """One row for each row of X. For a precomputed kernel, `others` holds positions in its one column."""
        if self.name == "precomputed":
            return np.ascontiguousarray(dense(X[:, others[:, 0].astype(np.intp)]), dtype=np.float64)
        X, others = X.astype(np.float64, copy=False), others.astype(np.float64, copy=False)
        if self.name == "rbf" and isinstance(X, np.ndarray) and isinstance(others, np.ndarray) and len(others):
            X, others = X - others[0], others - others[0]  # A large offset would swamp the distances.
        with np.errstate(all="ignore"):
            values = np.ascontiguousarray(dense(X @ others.T))
            if self.name == "poly":
                raise_to_power(
                    values, float(self.gamma), float(self.coef0), int(self.degree), np.empty(values.shape[1])
                )
            elif self.name == "rbf":
                values += values - _squared_lengths(X)[:, None] - _squared_lengths(others)
                np.exp(np.minimum(values, 0.0, out=values) * self.gamma, out=values)
        return values


def _squared_lengths(X: Matrix) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else (X * X).sum(axis=1)


def default_gamma(name: str, gamma: float | str | None, X: Matrix) -> float:
    """None means 1 for a polynomial, as in (1 + x.y)^degree, and "scale" for RBF."""
    if not (gamma is None or (isinstance(gamma, str) and gamma in ("scale", "auto"))):
        return cast(float, gamma)  # `Kernel` checks it.
    if gamma == "auto" or (gamma is None and name != "rbf"):
        return 1.0 / X.shape[1] if gamma == "auto" else 1.0
    n_cells, cells = X.shape[0] * X.shape[1], stored_cells(X).reshape(-1)
    mean, parts = cells.sum(dtype=np.float64) / n_cells, np.array_split(cells, len(cells) // 2**20 + 1)
    squares = sum(((part.astype(np.float64) - mean) ** 2).sum() for part in parts) + (n_cells - len(cells)) * mean**2
    return float(X.shape[0] / squares) if squares > 0 else 1.0


@dataclass(frozen=True, eq=False)
class KernelModel(Model):
    """The updates of a run, whose `rows` are positions in `support`. `keep` says how they are combined."""

    kernel: Kernel
    support: Matrix
    updates: Updates
    n_visits: int
    n_vectors: int
    joint: bool
    x0: float
    keep: str

    def dual_coef(self) -> np.ndarray:
        """Each support row's weight in each vector. For a vote, those of the average."""
        visits, rows, vectors, steps = self.updates
        steps = steps if self.keep == "last" else steps * (self.n_visits - visits) / self.n_visits
        n_support = self.support.shape[0]
        places = vectors.astype(np.int64) * n_support + rows
        return np.bincount(places, steps, self.n_vectors * n_support).reshape(self.n_vectors, -1)

    def evaluate(self, X: Matrix) -> tuple[np.ndarray, np.ndarray, bool]:
        scores, step = np.empty((X.shape[0], self.n_vectors)), max(64, self.kernel.rows_at_once(self.support.shape[0]))
        support, weights, lives = self.support.astype(np.float64), self.dual_coef().T, self._lives()
        for start in range(0, X.shape[0], step):
            values = self.kernel.values(X[start : start + step], support) + self.x0
            with np.errstate(all="ignore"):
                scores[start : start + step] = values @ weights
                if self.keep == "voted":
                    scores[start : start + step] = self._votes(values, lives) + 0.0 * scores[start : start + step]
        scores[~np.isfinite(X.sum(axis=1, dtype=np.float64))] = np.nan  # A kernel can hide an infinite cell.
        winners = (scores[:, 0] > 0).astype(np.intp) if self.n_vectors == 1 else scores.argmax(axis=1)
        return scores, winners, bool(np.isfinite(scores).all())

    def _lives(self) -> np.ndarray:
        """For how many visits the weights stood after each update."""
        visits, _, vectors, _ = self.updates
        lives = np.zeros(len(visits))
        for own in [slice(None)] if self.joint else [vectors == vector for vector in range(self.n_vectors)]:
            lives[own] = np.diff(visits[own], append=self.n_visits)
        return lives

    def _votes(self, values: np.ndarray, lives: np.ndarray) -> np.ndarray:
        scores, votes = np.zeros((self.n_vectors + 2, len(values))), np.zeros((self.n_vectors, len(values)))
        tally(np.ascontiguousarray(values.T), *self.updates[1:], lives, self.joint, scores, votes)
        return votes.T / self.n_visits
