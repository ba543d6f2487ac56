"""The separation diagnosis, against firthmodels and against the fit that it guards."""

import warnings

import firthmodels
import numpy as np
import pandas as pd
import statsmodels.api as sm
from harness import Comparison, check, timed

import novikoff as nk


def design(n_rows, n_columns, separated):
    """Logistic labels, with a fifth of the columns rare dummies. If separated, one of those has only successes."""
    random, n_dummies = np.random.default_rng(0), n_columns // 5
    X = random.standard_normal((n_rows, n_columns))
    y = random.random(n_rows) < 1 / (1 + np.exp(-X @ random.standard_normal(n_columns) / n_columns**0.5))
    X[:, :n_dummies] = 0
    for column in range(n_dummies):
        rows = np.r_[random.choice(np.flatnonzero(y), 8), random.choice(np.flatnonzero(~y), 8)]
        X[rows[:8] if separated and column == 0 else rows, column] = 1
    return X, y.astype(int)


def separation(folder):
    for sizes, mean in ([(100, 5), (1_000, 10)], None), ([(10_000, 10), (10_000, 50), (100_000, 20)], 20):
        table = Comparison(f"detect_separation from {sizes[0][0]:,} rows, against firthmodels")
        for n_rows, n_columns in sizes:
            for separated in False, True:
                X, y = design(n_rows, n_columns, separated)
                ours, found = timed(lambda: nk.detect_separation(X, y))
                theirs, peer = timed(lambda: firthmodels.detect_separation(X, y))
                right = (found.kind != "overlap") == peer.separation == separated
                check(right and nk.verify(found.certificate, X, y), "the kinds differ")
                table.add(f"{n_rows:,} x {n_columns}", ours, theirs, found.kind)
        table.finish(mean=mean, least=1)


def logit_cases(folder):
    yield "1,000,000 x 50, overlap", design(1_000_000, 50, False)
    yield "1,000,000 x 50, separated", design(1_000_000, 50, True)
    if folder:
        adult = pd.read_csv(folder / "large" / "adult-train.csv.gz", header=None)
        yield "adult", (pd.get_dummies(adult.iloc[:, :-1], drop_first=True).to_numpy(float), adult[14] == " >50K")


def logit(folder):
    table = Comparison("detect_separation, against one statsmodels Logit fit")
    for name, (X, y) in logit_cases(folder):
        X = sm.add_constant(X)
        ours, found = timed(lambda: nk.detect_separation(X, y))
        check(nk.verify(found.certificate, X, y), f"{name} does not verify")
        # The fit gets a design without aliased columns, since it would fail on them.
        usable = np.ascontiguousarray(X[:, [status != "aliased" for status in found.coefficients.values()]])
        with warnings.catch_warnings(action="ignore"):
            theirs, _ = timed(lambda: sm.Logit(y, usable, check_rank=False).fit(disp=False))
        table.add(name, ours, theirs, f"{found.kind}, {len(found.separated_rows)} rows")
    table.finish(least=1)
