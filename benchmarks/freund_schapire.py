"""Table 1 of Freund and Schapire (1999): MNIST, each digit against the rest, with the kernel (1 + x.y)^degree.

The paper states no scaling of the pixels. Left as 0 to 255 they match its counts of mistakes; divided by 255, the
bias learns faster and the errors of degree 1 come out up to 0.4 points lower.
"""

import dataclasses

import datasets
import numpy as np
import pandas as pd
from harness import target

import novikoff as nk
from novikoff.data.matrices import FeatureMatrix

ROWS = {"vote": "voted", "avg_unnorm": "averaged", "last_unnorm": "last"}
ORDERS = 5  # The paper averages over five random orders, each kept for all passes.


def errors(X, y, test, degree, passes):
    options = {"max_iter": passes, "shuffle": False, "multi_class": "ovr"}
    if degree == 1:  # The kernel 1 + x.y is the plain rule with its bias.
        fitted = nk.Perceptron(keep="voted", **options).fit(X, y)
    else:
        fitted = nk.KernelPerceptron(kernel="poly", degree=degree, fit_intercept=False, **options).fit(X, y)
    # One run serves all three ways of predicting.
    models = (dataclasses.replace(fitted._model, keep=keep) for keep in ROWS.values())
    return [100 * np.mean(model.predict(FeatureMatrix(test[0]))[1] != test[1]) for model in models]


def published(folder):
    if not folder:
        return
    (X, y), (X_test, y_test) = datasets.mnist(folder), datasets.mnist(folder, "t10k")
    paper = pd.read_csv(folder / "published" / "freund_schapire_1999_table1_10class.csv", index_col=[0, 1])
    print("\n## Freund and Schapire's test errors, in %: ours (theirs)\n")
    print(f"| Degree | Passes | {' | '.join(ROWS.values())} |\n|---|---|---|---|---|")
    orders, gaps = [np.random.default_rng(seed).permutation(len(y)) for seed in range(ORDERS)], []
    for degree in 1, 4:
        for passes in 1, 10:
            ours = np.mean([errors(X[order], y[order], (X_test, y_test), degree, passes) for order in orders], 0)
            theirs = np.array([paper.loc[(degree, row), f"T{passes}"] for row in ROWS])
            cells = " | ".join(f"{mine:.2f} ({printed})" for mine, printed in zip(ours, theirs, strict=True))
            print(f"| {degree} | {passes} | {cells} |", flush=True)
            gaps += np.abs(ours - theirs)[:2].tolist()
    target("\nLargest gap, voted and averaged", max(gaps), at_most=0.3)
