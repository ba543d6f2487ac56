"""The verdict, proof included, against linear programming."""

import datasets
from harness import Comparison, check, timed
from peers import fastest_right_answer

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
