"""Other ways to decide separability: is there a w with w.z >= 1 on every row?"""

import time

import clarabel
import numpy as np
from harness import timed
from scipy import sparse
from scipy.optimize import linprog
from sklearn.svm import SVC


def signed_rows(X, y):
    rows = sparse.hstack([sparse.csr_array(X, dtype=float), np.ones((X.shape[0], 1))], format="csr")
    return (sparse.diags_array(np.where(y == np.unique(y)[-1], 1.0, -1.0)) @ rows).tocsc()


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
    "HiGHS interior point": lambda Z, limit: highs(Z, "highs-ipm", limit),
    "HiGHS simplex": lambda Z, limit: highs(Z, "highs-ds", limit),
    "Clarabel": conic,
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


def geometric_margin(X, y, coef):
    scores = X @ coef
    return (scores[y == np.unique(y)[-1]].min() - scores[y != np.unique(y)[-1]].max()) / (2 * np.linalg.norm(coef))


def fastest_widest_plane(X, y, margin):
    Z, n_columns = signed_rows(X, y), X.shape[1]
    cost = sparse.diags_array(np.r_[np.ones(n_columns), 0.0], format="csc")
    # SVC gets a C that is just large enough, and a limit, since on narrow margins it can run for hours.
    svc = SVC(kernel="linear", C=1 / margin**2, tol=1e-4, cache_size=2000, max_iter=2_000_000)
    contenders = {"Clarabel": lambda: conic(Z, 300.0, cost)[1][:-1], "SVC": lambda: svc.fit(X, y).coef_[0]}
    results = ((*timed(solve), name) for name, solve in contenders.items())
    right = [(seconds, name) for seconds, coef, name in results if geometric_margin(X, y, coef) > 0.999 * margin]
    return min(right, default=(None, "neither reaches it"))
