import itertools

import numpy as np
import pytest
from oracles import GATE, XOR, csr, separable
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning

import novikoff as nk

pytestmark = pytest.mark.filterwarnings("error")


def test_corrective_steps_are_never_called_convergence():
    X, y = load_breast_cancer(return_X_y=True)
    model = nk.Perceptron().fit(X, y)
    assert (model.stop_reason_, model.converged_, model.score(X, y)) == ("corrected", False, 1)
    assert nk.verify(model.verdict_.certificate, X, y)


def test_inseparable_rows_keep_a_witness():
    model = nk.Perceptron().fit(GATE, XOR)
    assert (model.stop_reason_, model.converged_) == ("inseparable", False)
    assert model.verdict_.witness_rows.tolist() == [0, 1, 2, 3]


def test_a_whole_max_iter_runs_the_rule_alone_and_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = nk.Perceptron(max_iter=7).fit(GATE, XOR)
    assert (model.stop_reason_, model.n_iter_, model.verdict_) == ("max_iter", 7, None)


def test_a_spent_budget_warns():
    with pytest.warns(ConvergenceWarning, match="max_work"):
        model = nk.Perceptron(max_work=0).fit(GATE, XOR)
    assert (model.stop_reason_, model.verdict_.separable) == ("undecided", None)


def test_the_rule_itself_learns_every_threshold_function_of_three_inputs():
    X = list(itertools.product([0, 1], repeat=3))
    functions = [y for y in itertools.product([0, 1], repeat=8) if 0 < sum(y) < 8 and separable(X, y)]
    assert len(functions) == 102
    for y in functions:
        model = nk.Perceptron().fit(X, y)
        assert (model.converged_, model.score(X, y)) == (True, 1)
        assert nk.verify(model.verdict_.certificate, X, y)


@pytest.mark.parametrize(("x", "cut"), [(range(1, 11), 7), (range(10, 14), 11)])
def test_one_column_dense_and_sparse(x, cut):
    X = np.array(x)[:, None]
    y = np.where(X[:, 0] > cut, "yes", "no")
    dense, sparse = nk.Perceptron().fit(X, y), nk.Perceptron().fit(csr(X), y)
    assert dense.predict(X).tolist() == y.tolist()
    assert (dense.coef_, dense.intercept_) == (sparse.coef_, sparse.intercept_)
