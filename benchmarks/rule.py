"""The rule itself, against other perceptrons."""

import datasets
import numba
import numpy as np
from harness import Comparison, check, target, timed
from scipy import sparse
from sklearn.linear_model import Perceptron as Peer

import novikoff as nk

PASSES = 10


@numba.njit(fastmath=True)
def plain_loop(X, y, passes):
    """The rule with no checks. It adds in any order, so its weights need not be the textbook's."""
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(passes):
        for i in range(len(X)):
            score = b
            for j in range(len(w)):
                score += X[i, j] * w[j]
            if y[i] * score <= 0:
                for j in range(len(w)):
                    w[j] += y[i] * X[i, j]
                b += y[i]
    return w, b


def baseline(X, y):
    """The name of the simplest code that reads as much, its time, and the most that a fit may take against that."""
    if sparse.issparse(X):
        w = np.ones(X.shape[1])
        return f"{PASSES} SciPy products", timed(lambda: [X @ w for _ in range(PASSES)])[0], 1.15
    signs = np.where(y == y.max(), 1.0, -1.0)
    return "a plain loop", timed(lambda: plain_loop(X, signs, PASSES))[0], 1.25


def two_class_cases(folder):
    for n_rows, n_columns in (5_000, 50), (8_000, 37), (100_000, 20), (600_000, 12), (50_000, 500), (1_000_000, 50):
        yield f"dense {n_rows:,} x {n_columns}", datasets.gaussian(n_rows, n_columns, flipped=0.05)
    for n_rows, n_columns, per_row in (5_000, 500, 30), (100_000, 20_000, 60), (1_000_000, 100_000, 20):
        yield f"sparse {n_rows:,} x {n_columns:,}", datasets.words(n_rows, n_columns, per_row)
    if folder:
        yield "a9a, sparse", datasets.svmlight(folder, "large/a9a.svm.gz")
        yield "ijcnn1", datasets.packed(folder, "ijcnn1")
        yield "MNIST 3-5, uint8", datasets.mnist_pair(folder, 3, 5)


def two_classes(folder):
    table = Comparison(f"Two classes, {PASSES} passes, against scikit-learn")
    dense_ratios, in_order = [], []
    for name, (X, y) in two_class_cases(folder):
        for shuffle in False, True:
            ours, model = timed(lambda: nk.Perceptron(max_iter=PASSES, shuffle=shuffle).fit(X, y))
            theirs, peer = timed(lambda: Peer(max_iter=PASSES, tol=None, shuffle=shuffle).fit(X, y))
            check(model.n_iter_ == peer.n_iter_, f"{name} ran a different number of passes")
            if shuffle or sparse.issparse(X):  # The peer shuffles otherwise, and damps the bias of sparse rows.
                check(model.score(X, y) > peer.score(X, y) - 0.15, f"{name} is far less accurate")
            else:
                check(np.array_equal(model.coef_, peer.coef_), f"{name} has other weights")
            table.add(name + ", shuffled" * shuffle, ours, theirs)
            dense_ratios += [] if sparse.issparse(X) else [theirs / ours]
            in_order += [] if shuffle else [(name, ours, *baseline(X, y))]
    table.finish(mean=6)
    target("Lowest on dense rows", min(dense_ratios), at_least=3)
    print("\n## The time in file order, over that of a baseline\n")
    for name, ours, other, theirs, most in in_order:
        target(f"{name}, over {other}", ours / theirs, at_most=most)


def long_run_cases(folder):
    yield "Gaussian 1,000 x 20", datasets.gaussian(1_000, 20)
    yield "Gaussian 5,000 x 100", datasets.gaussian(5_000, 100)
    if folder:
        yield "sonar", datasets.classic(folder, "sonar.csv")


def long_runs(folder):
    table = Comparison("The rule run to convergence in file order, against scikit-learn for the same passes")
    for name, (X, y) in long_run_cases(folder):
        ours, model = timed(lambda: nk.Perceptron(max_iter=10**6, shuffle=False).fit(X, y))
        theirs, peer = timed(lambda: Peer(max_iter=model.n_iter_, tol=None, shuffle=False).fit(X, y))
        check(model.converged_ and np.array_equal(model.coef_, peer.coef_), f"{name} has other weights")
        table.add(name, ours, theirs, f"{model.n_iter_:,} passes")
    table.finish(mean=15)


def audit(folder):
    print("\n## The audit's time over that of the plain run\n")
    for name, (X, y) in long_run_cases(folder):
        plain, model = timed(lambda: nk.Perceptron(max_iter=10**6, shuffle=False).fit(X, y))
        audited, found = timed(lambda: nk.audit(X, y))
        check(found.holds and found.n_updates == model.n_updates_, f"the audit of {name} fails")
        target(name, audited / plain, at_most=3 if name == "sonar" else None)
