"""Independent answers: the textbook loop, and linear programming in exact fractions."""

from fractions import Fraction

import numpy as np
from scipy import sparse

GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]
T_X, T_Y = np.c_[[0] * 6 + [1] * 3], [0, 1, 0, 1, 0, 0, 1, 1, 1]  # Quasi-complete, on the last three rows.


def dot(x, w):
    total = 0.0
    for value, weight in zip(x, w, strict=True):
        total += value * weight
    return total


def textbook(X, y, order, x0=1.0, rate=1.0):
    """The weights with the bias last, and the number of updates."""
    rows = [[*row, x0] for row in np.asarray(X, dtype=float).tolist()]
    w, updates, positive = [0.0] * len(rows[0]), 0, max(y)
    for i in order:
        sign = 1.0 if y[i] == positive else -1.0
        if sign * dot(rows[i], w) <= 0:
            w = [weight + sign * rate * value for weight, value in zip(w, rows[i], strict=True)]
            updates += 1
    return w, updates


def csr(X, index_type=np.int32):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(index_type), matrix.indptr.astype(index_type)
    return matrix


LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "CSR32": csr,
    "CSR64": lambda X: csr(X, np.int64),
}


def fractions(X, intercept=True):
    return [[Fraction(str(cell)) for cell in row] + [Fraction(1)] * intercept for row in np.asarray(X).tolist()]


def kesler(X, y, intercept=True, classes=None):
    """The vectors z, for any number of classes, with the first class's weights fixed at zero."""
    classes = classes or sorted(set(y))
    return [
        [cell * ((block == own) - (block == rival)) for block in classes[1:] for cell in row]
        for row, own in zip(fractions(X, intercept), y, strict=True)
        for rival in classes
        if rival != own
    ]


def in_cone(vectors, target):
    """Whether the target is a non-negative mix of the vectors: phase one of the simplex, by Bland's rule."""
    tableau = [[Fraction(v[j]) for v in vectors] + [Fraction(wanted)] for j, wanted in enumerate(target)]
    tableau = [row if row[-1] >= 0 else [-cell for cell in row] for row in tableau]
    basis = [len(vectors) + j for j in range(len(tableau))]
    cost = [sum(column) for column in zip(*tableau, strict=True)]
    while (entering := next((i for i, gain in enumerate(cost[:-1]) if gain > 0), None)) is not None:
        ratios = [(row[-1] / row[entering], basis[j], j) for j, row in enumerate(tableau) if row[entering] > 0]
        leaving = min(ratios)[2]
        pivot = [cell / tableau[leaving][entering] for cell in tableau[leaving]]
        *tableau, cost = (
            [cell - row[entering] * step for cell, step in zip(row, pivot, strict=True)] for row in [*tableau, cost]
        )
        tableau[leaving], basis[leaving] = pivot, entering
    return cost[-1] == 0


def separable(X, y, intercept=True):
    vectors = [[*z, 1] for z in kesler(X, y, intercept)]
    return not in_cone(vectors, [0] * (len(vectors[0]) - 1) + [1])


def independent_columns(rows):
    kept = []
    for column in range(len(rows[0])):
        earlier = [[sign * row[j] for row in rows] for j in kept for sign in (1, -1)]
        if not in_cone(earlier, [row[column] for row in rows]):
            kept.append(column)
    return kept


def diagnosis(X, y, family, intercept=True, classes=None):
    """By Farkas's lemma, v.w >= 0 on the whole cone exactly if v is a non-negative mix of the z."""
    constant = next((j for j in range(X.shape[1]) if X[0, j] and (X[:, j] == X[0, j]).all()), None)
    if constant is not None:
        X = np.c_[X[:, constant], np.delete(X, constant, axis=1)]
    elif intercept:
        X = np.c_[np.ones(len(X), int), X]
    if not (kept := independent_columns(fractions(X, False))):
        return "overlap", [], ["aliased"] * X.shape[1]
    if family == "poisson":
        rows, cells = [*range(len(y)), *np.flatnonzero(y)], fractions(X[:, kept], False)
        vectors = [[-cell if k < len(y) else cell for cell in cells[row]] for k, row in enumerate(rows)]
    else:
        vectors = kesler(X[:, kept], y.tolist(), False, classes)
        rows = np.repeat(range(len(y)), len(vectors) // len(y))
    separated = np.array([not in_cone(vectors, [-cell for cell in z]) for z in vectors])
    words = {(True, True): "finite", (True, False): "+inf", (False, True): "-inf", (False, False): "undetermined"}
    units = np.eye(len(vectors[0]), dtype=int).tolist()
    statuses = np.full((len(units) // len(kept), X.shape[1]), "aliased", dtype=object)
    statuses[:, kept] = np.reshape(
        [words[in_cone(vectors, e), in_cone(vectors, [-c for c in e])] for e in units], (-1, len(kept))
    )
    kind = "complete" if separated.all() else "quasi-complete" if separated.any() else "overlap"
    return kind, sorted(set(np.array(rows)[separated].tolist())), statuses.ravel().tolist()
