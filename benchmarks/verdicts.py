"""The verdict, proof included, against linear programming."""

import itertools
import tracemalloc

import datasets
import numpy as np
import pandas as pd
import peers
import polars as pl
from harness import Comparison, check, target, timed
from peers import fastest_right_answer
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer

import novikoff as nk


def cases(folder):
    yield "Gaussian, 100,000 x 20", datasets.gaussian(100_000, 20)
    yield "Gaussian, 20,000 x 100", datasets.gaussian(20_000, 100)
    if folder:
        yield "sonar", datasets.classic(folder, "sonar.csv")
        yield "skin", datasets.packed(folder, "skin_nonskin")
        yield "ijcnn1", datasets.packed(folder, "ijcnn1")
        for pair in (0, 1), (2, 7), (3, 5):
            yield "MNIST {}-{}".format(*pair), datasets.mnist_pair(folder, *pair)


def verdict(folder):
    table = Comparison("Verdict with proof, against the fastest right answer of HiGHS and Clarabel")
    for name, (X, y) in cases(folder):
        ours, found = timed(lambda: nk.check_separability(X, y))
        check(nk.verify(found.certificate, X, y), f"the certificate for {name} does not verify")
        theirs, peer = fastest_right_answer(X, y, found.separable)
        table.add(name, ours, theirs, f"{found.word}; {peer}")
    table.finish(mean=100, least=5)


def boolean(folder):
    X = np.array(list(itertools.product([0, 1], repeat=4)))
    labellings = np.array(list(itertools.product([-1, 1], repeat=16)))
    rows = np.column_stack([X, np.ones(16)])

    def loop():
        solved = (linprog(np.zeros(5), -y[:, None] * rows, -np.ones(16), bounds=(None, None)) for y in labellings)
        return [found.status == 0 for found in solved]

    table = Comparison("All Boolean functions of 4 inputs, against a loop over linprog")
    (ours, found), (theirs, expected) = timed(lambda: nk.check_labellings(X, labellings)), timed(loop)
    check(found.separable.tolist() == expected, "the Boolean functions differ")
    table.add("65,536 labellings", ours, theirs)
    table.finish(least=10)


def pairs(folder):
    if not folder:
        return
    X, y = datasets.mnist(folder)
    table = Comparison("The 45 MNIST pairs, against the fastest right answer on each")
    ours, found = timed(lambda: nk.check_pairs(X, y))
    check(all(nk.verify(verdict.certificate, X, y) for verdict in found.values()), "a pair does not verify")
    answers = (fastest_right_answer(*datasets.mnist_pair(folder, *pair), found[pair].separable) for pair in found)
    table.add("in total", ours, sum(seconds for seconds, _ in answers))
    table.finish(least=10)


def margin_cases(folder):
    yield "breast cancer", load_breast_cancer(return_X_y=True)
    yield "Gaussian, 10,000 x 20", datasets.gaussian(10_000, 20)
    yield "Gaussian, 5,000 x 200", datasets.gaussian(5_000, 200)
    if folder:
        yield "sonar", datasets.classic(folder, "sonar.csv")
        yield "leukemia", datasets.packed(folder, "leukemia_golub")
        yield "MNIST 0-1", datasets.mnist_pair(folder, 0, 1)
        yield "MNIST 2-7", datasets.mnist_pair(folder, 2, 7)


def margin(folder):
    table = Comparison("max_margin, against the faster of Clarabel and SVC that comes within 0.1% of its margin")
    for name, (X, y) in margin_cases(folder):
        ours, found = timed(lambda: nk.max_margin(X, y))
        check(peers.geometric_margin(X, y, found.coef) >= found.margin * (1 - 1e-6), f"{name} lacks its margin")
        table.add(name, ours, *peers.fastest_widest_plane(X, y, found.margin))
    table.finish(mean=5)


def memory(folder):
    print("\n## Extra memory for a verdict on 1,000,000 x 50, as a share of the input\n")
    X, y = datasets.gaussian(1_000_000, 50)
    for name, convert in ("NumPy", np.asarray), ("pandas", pd.DataFrame), ("Polars", pl.DataFrame):
        table = convert(X)
        nk.check_separability(table[:1000], y[:1000])
        tracemalloc.start()
        check(nk.check_separability(table, y).separable, "the planted plane was missed")
        target(name, tracemalloc.get_traced_memory()[1] / X.nbytes, at_most=0.25)
        tracemalloc.stop()
    tracemalloc.start()
    nk.Perceptron().fit(X, y)
    target("The default fit, on NumPy", tracemalloc.get_traced_memory()[1] / X.nbytes)
    tracemalloc.stop()
