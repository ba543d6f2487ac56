import copy
import json

import datasets
import numpy as np
import pytest
from oracles import AND, GATE, LAYOUTS, XOR
from sklearn.datasets import load_breast_cancer

import novikoff as nk


def test_breast_cancer_is_proved_separable_and_tied_to_its_data():
    X, y = load_breast_cancer(return_X_y=True)
    certificate = json.loads(json.dumps(nk.check_separability(X, y).certificate))
    assert all(nk.verify(certificate, layout(X), y) for layout in LAYOUTS.values())
    assert not nk.verify(certificate, X[1:], y[1:])
    assert not nk.verify(certificate, X, 1 - y)
    X[5, 5] = np.nextafter(X[5, 5], 1)
    assert not nk.verify(certificate, X, y)


def test_banknote_has_a_small_witness(data):
    X, y = datasets.classic(data, "banknote_authentication.csv")
    verdict = nk.check_separability(X, y)
    assert verdict.separable is False
    assert len(verdict.witness_rows) <= 6
    assert nk.verify(verdict.certificate, X, y)
    X[np.setdiff1d(np.arange(7), verdict.witness_rows)[0], 0] += 1
    assert not nk.verify(verdict.certificate, X, y)


@pytest.mark.parametrize(
    ("y", "change"),
    [
        (AND, {"weights": [[1.0, 1.0, -1.0]]}),
        (AND, {"weights": [[0.1, 0.2, -0.3]]}),  # In floats, 0.1 + 0.2 - 0.3 is positive.
        (AND, {"weights": [[0.0, 0.0, 0.0]]}),
        (AND, {"weights": [[1.0, float("nan"), -1.5]]}),
        (AND, {"weights": [[1.0, 1.0]]}),
        (AND, {"fit_intercept": False}),
        (AND, {"claim": "inseparable"}),
        (AND, {"version": 2}),
        (AND, {"classes": [1, 0]}),
        (AND, {"left_out": [3]}),
        (XOR, {"claim": "separable"}),
        (XOR, {"witness": {"rows": [], "rivals": [], "weights": []}}),
        (XOR, {"witness": {"rows": [0, 1, 2], "rivals": [1, 0, 0], "weights": [0.5, 0.25, 0.25]}}),
        (XOR, {"witness": {"rows": [0, 0], "rivals": [1, 0], "weights": [0.5, 0.5]}}),
        (XOR, {"witness": {"rows": [0, 1, 2, -1], "rivals": [1, 0, 0, 1], "weights": [0.25] * 4}}),
        (XOR, {"witness": {"rows": [0, 1, 2, 3], "rivals": [1, 0, 0, 1], "weights": [0.3, 0.2, 0.25, 0.25]}}),
    ],
)
def test_an_altered_certificate_is_rejected(y, change):
    certificate = nk.check_separability(GATE, y).certificate
    assert nk.verify(copy.deepcopy(certificate), GATE, y)
    assert nk.verify(certificate | change, GATE, y) is False
