"""Many classes, single rows, kernels, and the accuracy of the default fit."""

import tracemalloc

import datasets
import numpy as np
from harness import Comparison, check, target, timed
from older_python import timed_in_older_python
from sklearn.linear_model import Perceptron as Peer
from sklearn.svm import SVC

import novikoff as nk

PASSES = 5


def many_class_cases(folder):
    random = np.random.default_rng(0)
    X = random.standard_normal((50_000, 100))
    yield "dense 50,000 x 100, 10 classes", (X, (X @ random.standard_normal((100, 10))).argmax(axis=1))
    yield "sparse 50,000 x 20,000, 20 classes", datasets.words(50_000, 20_000, 60, n_classes=20)
    if folder:
        X, y = datasets.mnist(folder)
        yield "MNIST, float64", (X.astype(np.float64), y)
        yield "MNIST / 255, float64", (X / 255, y)
        yield "MNIST, uint8", (X, y)


def many_classes(folder):
    table, others = Comparison(f"Many classes, {PASSES} passes, against scikit-learn with n_jobs=2"), []
    on_mnist = []
    for name, (X, y) in many_class_cases(folder):
        theirs, peer = timed(lambda: Peer(max_iter=PASSES, tol=None, n_jobs=2).fit(X, y))
        for rule in "joint", "ovr":
            ours, model = timed(lambda: nk.Perceptron(max_iter=PASSES, multi_class=rule).fit(X, y))
            check(model.score(X, y) > peer.score(X, y) - 0.05, f"{name} is less accurate")
            table.add(f"{name}, {rule}", ours, theirs)
            on_mnist += [theirs / ours] if "MNIST" in name else []
        if X.dtype == np.float64 and isinstance(X, np.ndarray):  # mlpack runs the joint rule, in file order.
            ours, _ = timed(lambda: nk.Perceptron(max_iter=PASSES, shuffle=False).fit(X, y))
            theirs, _ = timed_in_older_python("mlpack_perceptron", X, y, PASSES)
            others.append((name, ours, theirs))
    table.finish(mean=12)
    if on_mnist:
        target("Lowest on MNIST", min(on_mnist), at_least=8)
    table = Comparison(f"Many classes, {PASSES} passes in file order, against mlpack")
    for row in others:
        table.add(*row)
    table.finish(mean=4, least=2)


def one_row(folder):
    table = Comparison("One row at a time, against scikit-learn")
    X, y = datasets.gaussian(2000, 50, flipped=0.05)
    for name, labels in ("two classes", y), ("ten classes", np.arange(2000) % 10):
        rows = [(X[i : i + 1], labels[i : i + 1]) for i in range(len(X))]
        models = [make().partial_fit(X, labels, classes=np.unique(labels)) for make in (nk.Perceptron, Peer)]
        times = [timed(lambda: [model.partial_fit(*row) for row in rows])[0] / len(rows) for model in models]
        table.add(f"partial_fit, {name}", *times)
        runs = [timed(lambda: [model.predict(row) for row, _ in rows]) for model in models]
        check(np.array_equal(np.concatenate(runs[0][1]), models[0].predict(X)), "single rows predict otherwise")
        table.add(f"predict, {name}", *(seconds / len(rows) for seconds, _ in runs))
    table.finish(least=20)


def kernel(folder):
    if not folder:
        return
    (X, y), (X_test, y_test) = datasets.mnist(folder), datasets.mnist(folder, "t10k")
    X, X_test = X / 255, X_test / 255
    table = Comparison("The kernel perceptron of degree 4 on MNIST, against SVC")
    ours, model = timed(lambda: nk.KernelPerceptron(kernel="poly", degree=4).fit(X, y))
    theirs, peer = timed(lambda: SVC(kernel="poly", degree=4, cache_size=2000).fit(X, y))
    errors = [100 * (1 - found.score(X_test, y_test)) for found in (model, peer)]
    table.add("fit", ours, theirs, f"{model.stop_reason_} after {model.n_iter_} passes")
    table.finish(least=10)
    target("Test error, %", errors[0], at_most=min(errors[1], 1.8))
    tracemalloc.start()
    nk.KernelPerceptron(kernel="poly", degree=4).fit(X, y)
    target("Peak memory with the input, GB", (tracemalloc.get_traced_memory()[1] + X.nbytes) / 1e9, at_most=2)
    tracemalloc.stop()


def accuracy(folder):
    if not folder:
        return
    print("\n## Test accuracy of the default fit over 5 seeds, in %\n")
    X, y = datasets.svmlight(folder, "large/polarity.svm.gz")
    test = np.random.default_rng(0).random(len(y)) < 0.2
    cases = {
        "a9a": [datasets.svmlight(folder, f"large/{name}.svm.gz", n_features=123) for name in ("a9a", "a9a.t")],
        "MNIST": [datasets.mnist(folder), datasets.mnist(folder, "t10k")],
        "polarity": [(X[~test], y[~test]), (X[test], y[test])],
    }
    for name, (train, held) in cases.items():
        ours, theirs = (
            [100 * make(random_state=seed).fit(*train).score(*held) for seed in range(5)]
            for make in (nk.Perceptron, Peer)
        )
        note = f"{name} (scikit-learn {np.mean(theirs):.1f} ± {np.std(theirs):.1f})"
        target(note, np.mean(ours), at_least=np.mean(theirs) - np.std(theirs))
