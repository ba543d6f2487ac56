"""However rows are scored, their classes are those of the textbook sums."""

import numpy as np
import pytest
from scipy import sparse

import novikoff as nk
from novikoff.loops.argmax import filtered_argmax
from novikoff.training import linear

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def model_with(coef, intercept, labels=None):
    labels = np.arange(max(2, len(coef))) if labels is None else labels
    model = nk.Perceptron(max_iter=1).fit(np.eye(len(labels), coef.shape[1]), labels)
    model.coef_, model.intercept_ = coef, intercept
    return model


def reference(model, X):
    scores = sum(X[:, [j]] * model.coef_[:, j] for j in range(X.shape[1])) + model.intercept_
    return scores, (scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1))


@pytest.fixture
def settled(monkeypatch):
    """Lists, for each call, the share of rows that float32 estimates settled."""
    shares = []

    def counting(X, *model):
        found = filtered_argmax(X, *model)
        shares.append(0 if found is None else 1 - len(found[1]) / len(X))
        return found

    monkeypatch.setattr(linear, "filtered_argmax", counting)
    return shares


@pytest.mark.parametrize("n_classes", [2, 3, 40])
def test_cells_stored_by_column_get_the_reference_scores(n_classes):
    for n_rows, n_columns in (5, 3), (17, 2), (33, 16), (4100, 7), (50_001, 37):
        X = np.random.default_rng(n_rows).integers(-2, 3, (n_rows + 3, n_columns)) / 10
        model = nk.Perceptron(max_iter=1).fit(np.resize(X, (80, n_columns)), np.arange(80) % n_classes)
        X = np.asfortranarray(X)[3:, ::-1]
        scores, classes = reference(model, X)
        if n_rows > 16:
            assert np.array_equal(model.decision_function(X), scores.squeeze())
        assert np.array_equal(model.predict(X), classes)
        X[-1, -1] = np.inf
        with pytest.raises(nk.InputError, match=f"infinity at row {n_rows - 1}, column {n_columns - 1}"):
            model.predict(X)


@pytest.mark.parametrize("n_classes", [5, 12, 37])
def test_near_ties_among_many_classes_go_to_the_reference(n_classes):
    random = np.random.default_rng(6)
    for n_rows, n_columns in (17, 1), (200, 16), (301, 35):
        X = random.integers(-2, 3, (n_rows, n_columns)) / 10
        model = model_with(random.integers(-1, 2, (n_classes, n_columns)) / 10, random.choice([0, 0.01], n_classes))
        scores, classes = reference(model, X)
        assert np.array_equal(model.predict(X), classes)
        assert model.decision_function(X) == pytest.approx(scores, abs=1e-14)
        X[-1, -1] = np.nan
        with pytest.raises(nk.InputError, match=f"NaN.*row {n_rows - 1}"):
            model.predict(X)


@pytest.mark.parametrize("n_classes", [4, 5, 9, 13, 17, 21, 24, 25, 53])
def test_sparse_rows_get_the_reference_scores(n_classes):
    random = np.random.default_rng(n_classes)
    model = model_with(random.normal(size=(n_classes, 19)), random.normal(size=n_classes))
    X = random.normal(size=(50, 19)) * (random.random((50, 19)) < 0.3)
    assert np.array_equal(model.decision_function(sparse.csr_array(X)), reference(model, X)[0])


ESTIMATED = [(1, "f", "C"), (1, "b", "C"), (3, "d", "C"), (11, "d", "C"), (7, "B", "C"), (6, "d", "F")]


@pytest.mark.parametrize(("n_vectors", "dtype", "order"), ESTIMATED)
def test_estimates_leave_ties_on_paper_to_the_reference(settled, n_vectors, dtype, order):
    """With weights in tenths, some rows tie on paper, and rounding decides them differently in float32."""
    random = np.random.default_rng(7)
    for n_rows, n_columns in (60_001, 5), (40_000, 8), (20_011, 17), (3_000, 150):
        X = random.integers(0 if dtype == "B" else -3, 4, (n_rows, n_columns)).astype(dtype, order=order)
        tenths = random.integers(-20, 21, (n_vectors, n_columns + 1)) / 10
        model = model_with(tenths[:, 1:], tenths[:, 0])
        assert np.array_equal(model.predict(X), reference(model, X)[1])
    assert len(settled) == 4
    assert min(settled) > 0.85


@pytest.mark.parametrize(("n_vectors", "dtype"), [(1, "f"), (4, "d")])
def test_estimates_at_the_ends_of_float32(settled, n_vectors, dtype):
    random = np.random.default_rng(8)
    X, coef = random.normal(size=(9_000, 30)), random.normal(size=(n_vectors, 31))
    for weights in 1e-60, 1e-42, 1e-20, 1.0, 1e13, 1e30, 1e60:
        for offset in 0.0, 1e-9, 1e7:
            model = model_with(coef[:, 1:] * weights, (coef[:, 0] * 1e-7 + 1) * offset * weights)
            for cells in 1e-43, 1e-24, 1.0, 1e18, 1e37:
                some = (X * np.where(random.random((len(X), 1)) < 0.001, cells, min(cells, 1))).astype(dtype)
                assert np.array_equal(model.predict(some), reference(model, some)[1])
    assert max(settled) > 0.99


@pytest.mark.parametrize(("n_vectors", "dtype", "order"), [(1, "f", "C"), (3, "d", "C"), (6, "d", "F")])
def test_estimates_hide_no_bad_cell(settled, n_vectors, dtype, order):
    random = np.random.default_rng(9)
    model = model_with(random.normal(size=(n_vectors, 13)) * (np.arange(13) > 0), np.zeros(n_vectors))
    for row, column in (0, 0), (64, 0), (1_001, 12), (29_990, 5), (29_999, 12):
        for value, name in (np.nan, "NaN"), (-np.inf, "infinity"):
            X = random.normal(size=(30_000, 13)).astype(dtype, order=order)
            X[row, column] = value
            with pytest.raises(nk.InputError, match=f"{name}.* at row {row}, column {column}"):
                model.predict(X)
    assert min(settled) > 0.99


@pytest.mark.parametrize("labels", [[0, 1, 2], [1, 2, 3], [0.0, 1.0, 2.0], np.int8([0, 1, 2]), ["a", "b", "c"]])
def test_predictions_are_labels_of_their_own_type(labels):
    labels = np.array(labels)
    found = model_with(np.eye(3), np.zeros(3), labels).predict(np.tile(np.eye(3), (500, 1)))
    assert (found.tolist(), found.dtype) == (labels.tolist() * 500, labels.dtype)
