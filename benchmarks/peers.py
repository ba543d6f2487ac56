"""Other ways to decide separability: is there a w with w.z >= 1 on every row?"""

import time

import clarabel
import numpy as np
from scipy import sparse
from scipy.optimize import linprog


def signed_rows(X, y):
    rows = sparse.hstack([sparse.csr_array(X, dtype=float), np.ones((X.shape[0], 1))], format="csr")
    return (sparse.diags_array(np.where(y == y.max(), 1.0, -1.0)) @ rows).tocsc()


def highs(Z, method, limit):
    n_rows, n_unknowns = Z.shape
    options = {"time_limit": limit}
    found = linprog(np.zeros(n_unknowns), -Z, -np.ones(n_rows), bounds=(None, None), method=method, options=options)
    return {0: True, 2: False}.get(found.status), found.x


def conic(Z, limit, cost=None):
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit = False, limit
    n_rows, n_unknowns = Z.shape
    cost = sparse.csc_matrix((n_unknowns, n_unknowns)) if cost is None else cost
    cones = [clarabel.NonnegativeConeT(n_rows)]
    found = clarabel.DefaultSolver(cost, np.zeros(n_unknowns), -Z, -np.ones(n_rows), cones, settings).solve()
    verdicts = {
        "Solved": True,
        "AlmostSolved": True,
        "PrimalInfeasible": False,
        "AlmostPrimalInfeasible": False,
    }
    return verdicts.get(str(found.status)), np.array(found.x)


SOLVERS = {
    "Clarabel": conic,
    "HiGHS simplex": lambda Z, limit: highs(Z, "highs-ds", limit),
    "HiGHS interior point": lambda Z, limit: highs(Z, "highs-ipm", limit),
}


def fastest_right_answer(X, y, separable):
    """Building the peers' matrix is not timed. Each is stopped once it has lost to an earlier one."""
    Z, best, winner = signed_rows(X, y), 300.0, "none within 300 s"
    for name, solve in SOLVERS.items():
        for _ in range(5):
            start = time.perf_counter()
            verdict, w = solve(Z, best)
            taken = time.perf_counter() - start
            if verdict == separable and (not separable or (Z @ w > 0).all()) and taken < best:
                best, winner = taken, name
            if taken > 0.2:
                break
    return best, winner
