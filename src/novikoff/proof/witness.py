"""Prove that some constraints contradict each other: positive weights l exist with sum l z = 0."""

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Constraints, Question
from novikoff.data.exact import EPSILON, TINY
from novikoff.data.matrices import signed

WEIGHT_ACCURACY = 1e-7  # How near the reported weights are to the true ones, which sum to 1.


def witness_weights(constraints: Constraints, question: Question) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights, and which of them are positive, if exactly one non-negative solution sums to 1."""
    cells, _ = question.cells(constraints)
    cells = signed(cells)
    if cells.dtype != object:
        equations = _distinct_equations(constraints, question, cells)
        if len(equations) == len(cells) - 1:
            system = np.vstack([equations, np.ones(len(cells))])
            weights, error = enclose_solution(system, np.arange(len(cells)) == len(equations))
            if error < min(weights.min(), WEIGHT_ACCURACY):
                return weights, np.ones(len(cells), bool)
    whole, _ = exact.integers(cells)
    _, solutions = exact.null_space(question.vectors(constraints, whole.astype(object)).T)
    if len(solutions) != 1 or (solutions < 0).any():
        return None
    return (solutions[0] / solutions.sum()).astype(np.float64), solutions[0] > 0


def _distinct_equations(constraints: Constraints, question: Question, cells: np.ndarray) -> np.ndarray:
    """One equation per coordinate of z, less those that plainly follow from the others."""
    equations = question.vectors(constraints, cells).T
    if question.n_sides > 2:  # Kesler's blocks sum to zero.
        first = constraints.own[0] * cells.shape[1]
        equations = np.delete(equations, np.s_[first : first + cells.shape[1]], axis=0)
    equations = equations[equations.any(axis=1)]
    if len(equations) < len(cells):
        return equations
    leading = equations[np.arange(len(equations)), (equations != 0).argmax(axis=1)]
    signed = equations * np.sign(leading)[:, None] + 0.0
    return np.array(list({equation.tobytes(): equation for equation in signed}.values()))


def enclose_solution(
    system: np.ndarray, target: np.ndarray, target_error: np.ndarray | float = 0.0
) -> tuple[np.ndarray, float]:
    """Solve a square system whose entries stand for exact numbers. Bound the error of every unknown.

    With Y near the inverse of A and |I - Y A| <= c < 1, A is regular and the true solution lies within
    |Y (b - A x)| / (1 - c) of x, in the maximum norm. The error is infinite if that cannot be shown.
    """
    size = len(system)
    with np.errstate(all="ignore"):
        scale = np.ldexp(1.0, -np.frexp(np.abs(system).max(axis=1))[1])
        A, b = system * scale[:, None], target * scale
        try:
            inverse = np.linalg.inv(A)
        except np.linalg.LinAlgError:
            return np.zeros(size), np.inf
        x = inverse @ b
        x += inverse @ (b - A @ x)
        rounding, underflow = (size + 4) * EPSILON, TINY * size * (1 + scale)
        sizes, inverse_sizes = np.abs(A), np.abs(inverse)
        contraction = np.abs(np.eye(size) - inverse @ A).sum(axis=1)
        contraction += inverse_sizes @ (rounding * sizes.sum(axis=1) + underflow)
        residual = np.abs(b - A @ x) + rounding * (sizes @ np.abs(x) + np.abs(b)) + target_error * scale
        residual += underflow * (1 + np.abs(x).max())
        # 1 / (1 - c) is under 2 here, with room left for the rounding of these bounds themselves.
        error = 2 * (inverse_sizes @ residual).max()
    return x, float(error) if contraction.max() < 0.4 and np.isfinite(error) else np.inf
