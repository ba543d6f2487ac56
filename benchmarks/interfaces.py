"""What a user waits for: the default fit, batch prediction, one pass, and the command line's start."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import datasets
import mantissa_perceptron
import numpy as np
import pandas as pd
import polars as pl
from harness import Comparison, check, target, timed
from older_python import timed_in_older_python
from sklearn.linear_model import Perceptron as Peer

import novikoff as nk

EXAMPLES = Path(__file__).parents[1] / "examples"


def dense_peers(folder):
    table = Comparison(
        "Two classes, dense, 10 passes in file order, against the faster of mlpack and mantissa-perceptron"
    )
    for n_rows, n_columns in (5_000, 50), (100_000, 20), (50_000, 500), (1_000_000, 50):
        X, y = datasets.gaussian(n_rows, n_columns, flipped=0.05)
        narrow = X.astype(np.float32)
        mantissa, _ = timed(lambda: mantissa_perceptron.Perceptron(epochs=10, shuffle=False).fit(narrow, y))
        mlpack, _ = timed_in_older_python("mlpack_perceptron", X, y, 10)
        theirs, name, rows = (
            (mlpack, "mlpack", X) if mlpack and mlpack < mantissa else (mantissa, "mantissa, float32", narrow)
        )
        ours, model = timed(lambda: nk.Perceptron(max_iter=10, shuffle=False).fit(rows, y))
        check(model.score(X, y) > 0.7, "the fit is poor")
        table.add(f"{n_rows:,} x {n_columns}", ours, theirs, name)
    table.finish(mean=2)


def one_pass(folder):
    print("\n## One pass in file order, as a multiple of a two-thread matrix-vector product\n")
    for n_rows, n_columns in (1_000_000, 50), (100_000, 500):
        X, y = datasets.gaussian(n_rows, n_columns)
        ours, _ = timed(lambda: nk.Perceptron(max_iter=1, shuffle=False).fit(X, y))
        target(f"{n_rows:,} x {n_columns}", ours / timed(lambda: X @ X[0])[0], at_most=1.5)


def default_cases(folder):
    yield "noisy 10,000 x 20", datasets.gaussian(10_000, 20, flipped=0.05)
    yield "noisy 1,000,000 x 50", datasets.gaussian(1_000_000, 50, flipped=0.05)
    yield "separable 100,000 x 20", datasets.gaussian(100_000, 20)
    if folder:
        yield "a9a", datasets.svmlight(folder, "large/a9a.svm.gz")
        yield "polarity", datasets.svmlight(folder, "large/polarity.svm.gz")
        yield "MNIST", datasets.mnist(folder)


def default_fit(folder):
    table = Comparison("The default fit, proof included, against scikit-learn's default")
    for name, (X, y) in default_cases(folder):
        ours, model = timed(lambda: nk.Perceptron().fit(X, y))
        check(nk.verify(model.verdict_.certificate, X, y), f"{name} does not verify")
        table.add(name, ours, timed(lambda: Peer().fit(X, y))[0], f"{model.stop_reason_}, {model.n_iter_} passes")
    table.finish(mean=2)


def batch_predict(folder):
    X, y = datasets.gaussian(200_000, 100, flipped=0.05)
    wide = [("float64", X, y), ("float32", X.astype(np.float32), y), ("sparse", *datasets.words(100_000, 20_000, 60))]
    wide += [("10 classes", X, X[:, :10].argmax(axis=1)), ("Fortran order", np.asfortranarray(X), y)]
    wide += [("pandas", pd.DataFrame(X), y), ("Polars", pl.DataFrame(X), y)]
    wide += [("pandas, 10 classes", pd.DataFrame(X), X[:, :10].argmax(axis=1))]
    long, many = datasets.gaussian(5_000, 500)[0], np.arange(5_000) % 100
    wide += [(f"100 classes, {dtype}", long.astype(dtype), many) for dtype in ("float64", "float32")]
    small = [("int8", (20 * X).astype(np.int8), y)]
    for name, (few, labels) in (
        ("4 columns", datasets.gaussian(10**6, 4)),
        ("20 columns", datasets.gaussian(55_000, 20)),
    ):
        wide.append((f"float32, {name}", few.astype(np.float32), labels))
        wide.append((f"pandas, {name}", pd.DataFrame(few), labels))
        small.append((f"int8, {name}", (20 * few).astype(np.int8), labels))
    small += [("int16, 20 columns, labels -1 and 1", (20 * few).astype(np.int16), 2 * labels - 1)]
    small += [("uint8, 10 classes", (20 * np.abs(X)).astype(np.uint8), X[:, :10].argmax(axis=1))]
    for kind, cases, least in ("floats", wide, 1), ("small integers", small, 3):
        table = Comparison(f"Batch predict on {kind}, against scikit-learn")
        for name, X, y in cases:
            model, peer = nk.Perceptron(max_iter=1).fit(X, y), Peer(max_iter=1).fit(X, y)
            ours, found = timed(lambda: model.predict(X))
            scores = (X.to_numpy() if hasattr(X, "columns") else X) @ model.coef_.T + model.intercept_
            places = (scores[:, 0] > 0).astype(int) if len(model.coef_) == 1 else scores.argmax(axis=1)
            check(np.mean(found == model.classes_[places]) > 0.9999, name)
            table.add(name, ours, timed(lambda: peer.predict(X))[0])
        table.finish(least=least)


def start_up(folder):
    def run(*words, **variables):
        return subprocess.run([sys.executable, *words], check=True, capture_output=True, env=os.environ | variables)

    table = Comparison("novikoff check on a small file, against importing scikit-learn")
    ours, _ = timed(lambda: run("-m", "novikoff", "check", EXAMPLES / "breast_cancer.csv"), 4)
    table.add("breast cancer", ours, timed(lambda: run("-c", "import sklearn.linear_model"), 3)[0])
    table.finish(least=1)
    with tempfile.TemporaryDirectory() as cache:
        words, start = ("-m", "novikoff", "train", EXAMPLES / "iris.csv", "--positive", "setosa"), time.perf_counter()
        check(b"Compiling" in run(*words, NUMBA_CACHE_DIR=cache).stderr, "the first run did not say that it compiles")
        first = time.perf_counter() - start
        target(
            "The first run over a warm one", first / timed(lambda: run(*words, NUMBA_CACHE_DIR=cache), 2)[0], at_most=10
        )
