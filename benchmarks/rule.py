"""The rule itself, against other perceptrons."""

import datasets
import numpy as np
from harness import Comparison, check, target, timed
from scipy import sparse
from sklearn.linear_model import Perceptron as Peer

import novikoff as nk

PASSES = 10


def two_class_cases(folder):
    for n_rows, n_columns in (5_000, 50), (100_000, 20), (50_000, 500), (1_000_000, 50):
        yield f"dense {n_rows:,} x {n_columns}", datasets.gaussian(n_rows, n_columns, flipped=0.05)
    for n_rows, n_columns, per_row in (5_000, 500, 30), (100_000, 20_000, 60), (1_000_000, 100_000, 20):
        yield f"sparse {n_rows:,} x {n_columns:,}", datasets.words(n_rows, n_columns, per_row)
    if folder:
        yield "a9a, sparse", datasets.svmlight(folder, "large/a9a.svm.gz")
        yield "ijcnn1", datasets.packed(folder, "ijcnn1")
        yield "MNIST 3-5, uint8", datasets.mnist_pair(folder, 3, 5)


def two_classes(folder):
    table = Comparison(f"Two classes, {PASSES} passes, against scikit-learn")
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
    table.finish(mean=5, least=2)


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
