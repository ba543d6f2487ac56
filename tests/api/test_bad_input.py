import numpy as np
import pandas as pd
import pytest
from oracles import AND, GATE, csr

import novikoff as nk


def with_cell(value):
    X = np.array(GATE, dtype=float)
    X[2, 1] = value
    return X


def broken(part, place, value):
    X = csr(np.array(GATE, dtype=float))
    getattr(X, part)[place] = value
    return X


CALLS = {
    "check": nk.check_separability,
    "bound": nk.mistake_bound,
    "fit": lambda X, y: nk.Perceptron().fit(X, y),
    "fit at random": lambda X, y: nk.Perceptron(max_iter=1, shuffle="replace").fit(X, y),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (with_cell(np.nan), AND, "NaN .* row 2, column 1"),
        (csr(with_cell(-np.inf)), AND, "infinity at row 2, column 1"),
        (pd.DataFrame(with_cell(np.nan), columns=["a", "b"]), AND, "row 2, column 'b'"),
        (pd.DataFrame({"a": [1, 2, 3, 4], "b": list("wxyz")}), AND, "Column 'b'"),
        (np.zeros((0, 2)), [], "no rows"),
        (GATE, [1, 1, 1, 1], "one class"),
        (GATE, [0, 1, 1], "4 rows but y has 3"),
        (GATE, [0, 1, np.nan, 1], "NaN at row 2"),
        (GATE, ["a", None, "b", "a"], "row 1 is missing"),
        (GATE, ["a", 1, "b", "a"], "all numbers or all text"),
        ([[0, 1], [2]], [0, 1], "same length"),
        ([1, 2, 3, 4], AND, "2-D"),
        (broken("indices", 1, 2), AND, "row 2 has column index 2"),
        (broken("indices", 0, -1), AND, "row 1 has column index -1"),
        (broken("indptr", 2, 3), AND, "indptr falls at row 2"),
        (broken("indptr", 4, 99), AND, "indptr does not run"),
    ],
)
def test_the_error_names_the_cause_and_the_place(call, X, y, message):
    with pytest.raises(nk.InputError, match=message):
        CALLS[call](X, y)


def test_overflow():
    with pytest.raises(nk.InputError, match="row 1 overflowed"):
        nk.Perceptron(shuffle=False).fit([[1e200], [2e200]], [0, 1])


def test_predict_refuses_nan():
    with pytest.raises(nk.InputError, match="row 2, column 1"):
        nk.Perceptron().fit(GATE, AND).predict(with_cell(np.nan))


def test_unsorted_and_repeated_sparse_cells_are_summed_in_a_copy():
    X = csr(np.array([[1.0, 2.0], [3.0, 1.0]]))
    X.indices[:] = [1, 0, 0, 0]
    X.has_canonical_format = X.has_sorted_indices = False
    model = nk.Perceptron().fit(X, [0, 1])
    assert np.array_equal(model.coef_, nk.Perceptron().fit([[2, 1], [4, 0]], [0, 1]).coef_)
    assert X.indices.tolist() == [1, 0, 0, 0]
