"""With NUMBA_DISABLE_JIT=1 the loops run as Python, and find the same."""

import os
import subprocess
import sys

SCRIPT = """
import warnings
import numpy as np
from scipy import sparse
import novikoff as nk

warnings.simplefilter("error", RuntimeWarning)
X = np.random.default_rng(0).integers(-9, 10, (24, 19)) / 10
for form in np.asarray, np.asfortranarray, sparse.csr_array:
    for y in X[:, 0] > 0, X[:, :3].argmax(axis=1):
        for options in {"keep": "averaged"}, {"penalty": "elasticnet", "tol": 0.1}:
            model = nk.Perceptron(max_iter=3, **options).fit(form(X), y)
            print(model.coef_.tolist(), model.intercept_.tolist(), model.predict(form(X)).tolist())
    for columns in 2, 19:
        verdict = nk.check_separability(form(X[:, :columns]), y := np.arange(24) % 2)
        print(verdict.separable, nk.verify(verdict.certificate, X[:, :columns], y))
print(nk.KernelPerceptron("poly", max_iter=2, keep="voted").fit(X, y).predict(X).tolist())
print(nk.audit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).holds)
"""


def output(**variables):
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_fits_predictions_and_verdicts_need_no_compiler():
    assert output(NUMBA_DISABLE_JIT="1") == output(NUMBA_DISABLE_JIT="0")
