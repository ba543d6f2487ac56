import datasets
import numpy as np
import pytest
from oracles import AND, GATE, LAYOUTS, dot, textbook

import novikoff as nk
from novikoff.training.orders import visit_order
from novikoff.training.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ORDERS = [False, True, "replace"]


def weights(model):
    return [*model.coef_[0], *model.intercept_]


def tie_heavy(random, dtype):
    """Tenths make scores that are zero on paper and a rounding error in floats, whose sign the order decides."""
    n_rows, n_columns = random.integers(4, 40), random.choice([1, 3, 15, 16, 17, 33, 50])
    X = random.integers(0 if np.dtype(dtype).kind in "ub" else -2, 3, (n_rows, n_columns))
    y = np.r_[0, 1, random.integers(0, 2, n_rows - 2)]
    return (X / 10 if np.dtype(dtype).kind == "f" else X).astype(dtype), y


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, np.int8, np.int16, np.int64, bool])
def test_fast_path_is_the_textbook_loop(layout, dtype):
    random = np.random.default_rng(1)
    for seed in range(45):
        X, y = tie_heavy(random, dtype)
        shuffle, intercept, rate = ORDERS[seed % 3], seed % 2 == 0, [1.0, 0.1][seed % 5 == 0]
        options = {"shuffle": shuffle, "fit_intercept": intercept, "eta0": rate, "random_state": seed}
        model = nk.Perceptron(max_iter=12, **options).fit(LAYOUTS[layout](X), y)
        order = visit_order(len(y), Settings(shuffle=shuffle, seed=seed), 0, 12)
        expected, updates = textbook(X, y, order, float(intercept), rate)
        assert (weights(model), model.n_updates_) == (expected, updates)
        scores = [dot([*row, 1.0], expected) for row in X.astype(float).tolist()]
        assert model.decision_function(LAYOUTS[layout](X)).tolist() == scores
        assert model.predict(LAYOUTS[layout](X)).tolist() == [score > 0 for score in scores]


@pytest.mark.parametrize("layout", ["C", "CSR32"])
def test_scores_that_are_all_rounding(layout):
    """Each row cancels on paper, so a sum in another order often has the other sign."""
    random, options = np.random.default_rng(5), {"max_iter": 1, "shuffle": False, "fit_intercept": False}
    for _ in range(200):
        tenths = random.integers(1, 99, random.integers(8, 24)) / 10
        row = random.permutation(np.r_[tenths, -tenths, np.full(random.integers(2), 1e-30)])
        X, ones = np.array([row, np.zeros(len(row))]), np.ones(len(row))
        model = nk.Perceptron(**options).fit(LAYOUTS[layout](X), [1, 0], coef_init=ones)
        assert model.n_updates_ == 1 + (dot(row.tolist(), ones.tolist()) <= 0)


@pytest.mark.parametrize("layout", ["C", "CSR32"])
@pytest.mark.parametrize("shuffle", ORDERS)
def test_rows_of_very_different_sizes(shuffle, layout):
    random = np.random.default_rng(3)
    for seed in range(60):
        X, y = tie_heavy(random, np.float64)
        X *= 10.0 ** np.sort(random.choice([-160, -8, 0, 0, 8, 100], (len(X), 1)), axis=0)
        model = nk.Perceptron(max_iter=12, shuffle=shuffle, fit_intercept=False, random_state=seed)
        model.fit(LAYOUTS[layout](X), y)
        order = visit_order(len(y), Settings(shuffle=shuffle, seed=seed), 0, 12)
        assert weights(model) == textbook(X, y, order, 0.0)[0]


@pytest.mark.parametrize("rate", [1e-50, 1e-40, 0.1, 1e17, 1e37])
def test_small_integers_at_extreme_rates(rate):
    random = np.random.default_rng(4)
    for _ in range(30):
        X, y = tie_heavy(random, np.int8)
        model = nk.Perceptron(max_iter=12, shuffle=False, eta0=rate).fit(X, y)
        assert weights(model) == textbook(X, y, list(range(len(y))) * 12, rate=rate)[0]


def test_rows_beyond_the_cache_and_passes_split_into_calls():
    X, y = datasets.gaussian(270_000, 2, flipped=0.1)
    model = nk.Perceptron(max_iter=1).fit(X, y)
    assert weights(model) == textbook(X, y.tolist(), visit_order(len(y), Settings(), 0, 1).tolist())[0]


@pytest.mark.parametrize("shuffle", ORDERS)
def test_updates_never_exceed_the_bound(shuffle):
    random = np.random.default_rng(2)
    for seed in range(60):
        X = random.integers(-4, 5, (20, 3))
        y = X @ random.integers(-3, 4, 3) > 0
        if y.any() and not y.all():
            model = nk.Perceptron(max_iter=10**6, shuffle=shuffle, random_state=seed).fit(X, y)
            assert model.converged_
            assert model.score(X, y) == 1
            assert model.n_updates_ <= nk.mistake_bound(X, y).bound


@pytest.mark.parametrize("shuffle", ORDERS)
@pytest.mark.parametrize("intercept", [True, False])
def test_long_runs_behind_screens_make_the_same_updates(shuffle, intercept):
    """Sparse rows are never screened, and are held to the textbook loop above."""
    for seed in range(12):
        X, y = datasets.gaussian(300, 2 + seed % 4, flipped=0.004 * (seed % 2), seed=seed)
        options = {"max_iter": 3000, "shuffle": shuffle, "fit_intercept": intercept}
        dense, sparse = (nk.Perceptron(**options).fit(LAYOUTS[layout](X.round(1)), y) for layout in ("C", "CSR32"))
        assert weights(dense) == weights(sparse)
        assert np.array_equal(dense.training_.mistakes, sparse.training_.mistakes)


def test_shuffles_are_uniform_permutations():
    orders = visit_order(4, Settings(), 0, 24_000).reshape(-1, 4)
    distinct, counts = np.unique(orders, axis=0, return_counts=True)
    assert (np.sort(distinct) == np.arange(4)).all()
    assert len(counts) == 24
    assert np.abs(counts - 1000).max() < 130


def test_and():
    model = nk.Perceptron(shuffle=False).fit(GATE, AND)
    assert (weights(model), model.n_updates_, model.n_iter_) == ([3, 2, -4], 18, 9)
    assert model.threshold_ == 4
    assert model.stop_reason_ == "converged"


def test_a_small_rate_makes_the_same_mistakes():
    X, y = datasets.gaussian(300, 5, flipped=0.1)
    unit, small = (nk.Perceptron(max_iter=20, eta0=rate).fit(X, y) for rate in (1, 2**-14))
    assert np.array_equal(unit.training_.mistakes, small.training_.mistakes)
    assert np.array_equal(unit.coef_, small.coef_ * 2**14)


def test_iris(data):
    X, y = datasets.classic(data, "iris.csv")
    model = nk.Perceptron(shuffle=False).fit(X, y == "Iris-setosa")
    assert (model.n_updates_, model.n_iter_, model.converged_) == (5, 4, True)
    bound = nk.mistake_bound(X, y, positive="Iris-setosa")
    assert (bound.radius, bound.margin) == pytest.approx((11.156164, 0.749117), abs=1e-6)
    assert bound.bound == pytest.approx(221.78, abs=0.005)


def test_sonar(data):
    X, y = datasets.classic(data, "sonar.csv")
    model = nk.Perceptron(max_iter=10**6, shuffle=False).fit(X, y)
    assert (model.n_updates_, model.n_iter_, model.converged_) == (2_729_231, 275_227, True)
    assert nk.mistake_bound(X, y).bound == pytest.approx(14_104_538.8, abs=0.05)
