"""Screens must never change an update. Sparse rows have none, and other tests hold them to the textbook loop."""

import datasets
import numpy as np
import pytest
from oracles import textbook
from scipy import sparse

import novikoff as nk
from novikoff.training import epochs, screening

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ORDERS = [False, True, "replace"]


@pytest.fixture
def used(monkeypatch):
    """Screen even the shortest run. Counts, for each kind of screen, the visits that it settled."""
    settled, record = {}, screening.Screening.record

    def counting(self, n_visits, n_updates, n_unsettled):
        name = type(self.screen).__name__
        settled[name] = settled.get(name, 0) + max(n_visits - n_unsettled, 0)
        record(self, n_visits, n_updates, n_unsettled)

    monkeypatch.setattr(screening.Screening, "record", counting)
    monkeypatch.setattr(screening.Screening, "_repays", lambda *_: True)
    monkeypatch.setattr(screening, "_LEAST_READ", 0)
    monkeypatch.setattr(screening, "_LEAST_LEFT", 0)
    return settled


def assert_same_run(X, y, options, **given):
    screened, plain = (nk.Perceptron(**options).fit(rows, y, **given) for rows in (X, sparse.csr_array(X)))
    assert np.array_equal(screened.training_.mistakes, plain.training_.mistakes)
    assert np.array_equal(screened.coef_, plain.coef_)
    assert np.array_equal(screened.intercept_, plain.intercept_)


def awkward(random, dtype):
    """Ties, near ties, outlying rows, offsets and scales far apart."""
    shape = random.integers(20, 300), random.choice([1, 2, 15, 16, 17, 32, 70])
    if np.dtype(dtype).kind != "f":
        return random.integers(*random.choice([(0, 3), (np.iinfo(dtype).min, np.iinfo(dtype).max)]), shape, dtype)
    X = random.integers(-2, 3, shape) / 10 + random.choice([0, 1e-6, 1e-4, 1]) * random.standard_normal(shape)
    X += random.choice([0, 0, 0, 30])
    X *= 10.0 ** (random.choice([0, 0, 1]) * random.integers(-3, 3, shape[1]))
    X[random.integers(shape[0])] *= random.choice([1, 1e-20, 3, 1e4])
    return (X * random.choice([1, 1, 1, 1e-19, 1e-3, 1e5, 1e26])).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, np.int8])
@pytest.mark.parametrize("rule", ["two", "joint", "ovr"])
def test_estimates_change_no_update(used, rule, dtype):
    random = np.random.default_rng(0)
    for seed in range(120):
        X, n_classes = awkward(random, dtype), 2 if rule == "two" else random.choice([3, 5, 11])
        y = ((X - X.mean(axis=0, dtype=float)) @ random.standard_normal((X.shape[1], n_classes))).argmax(axis=1)
        y[:n_classes] = np.arange(n_classes)
        options = {"max_iter": 12, "shuffle": ORDERS[seed % 3], "fit_intercept": seed % 4 > 0, "random_state": seed}
        options |= {"eta0": random.choice([1, 1, 0.1, 1e-20, 1e9]), "multi_class": rule.replace("two", "joint")}
        options |= {"margin": 0.3 * (seed % 7 == 0), "keep": "averaged" if seed % 5 == 0 else "last"}
        start = {"intercept_init": random.choice([0, 0, 0, 0.5, 1e30]) + np.zeros(n_classes if n_classes > 2 else 1)}
        assert_same_run(X, y, options, **start)
    assert rule != "two" or used["Quantised"] > 50_000


def test_weighted_rows(used):
    random = np.random.default_rng(1)
    for seed in range(60):
        X, y = datasets.gaussian(200, 1 + seed % 20, flipped=0.1, seed=seed)
        weights = random.choice([0, 1e-5, 0.3, 1, 7], len(y))
        assert_same_run(X.round(1), y, {"max_iter": 12, "class_weight": {0: seed % 3}}, sample_weight=weights)
    assert used["Quantised"] > 50_000


def test_rows_whose_rounding_all_leans_one_way(used):
    """Every cell is rounded towards the wrong answer by almost half a unit, which is the worst case of the bound."""
    unit, options = 1.5 / 32700, {"max_iter": 1, "shuffle": False, "fit_intercept": False}
    for lean in 0.499, -0.499:
        for ones in range(0, 40, 3):
            row = (np.r_[np.zeros(64 - ones), -np.sign(lean) * np.ones(ones)] + lean) * unit
            X, y = np.vstack([row, np.ones((99, 64))]), np.r_[np.ones(98), 0, 1]
            assert_same_run(X, y, options, coef_init=np.full(64, 1e4))
    assert used["Quantised"] > 2000


@pytest.mark.parametrize("weight", [0.49, 0.51])
def test_steps_whose_rounding_all_leans_one_way(used, weight):
    """Light rows take steps of about half the smallest that a screen can follow, and later scores hang on them."""
    options = {"max_iter": 1, "shuffle": False, "fit_intercept": False}
    for share in np.linspace(0.05, 0.95, 19):
        X, start = np.ones((40, 64)), np.r_[1.0, -1.0, np.zeros(62)]
        smallest = (1 + 16 * 1.5) / 2**16 / 1.5
        start -= share * 15 * weight * smallest
        weights, y = np.r_[np.full(39, weight * smallest), 1.0], np.r_[np.ones(39), 0]
        assert_same_run(X, y, options, coef_init=start, sample_weight=weights)
    assert used["Quantised"] > 50


@pytest.mark.parametrize("dtype", [np.float64, np.uint8, np.int8])
def test_two_classes_with_a_margin_and_on_long_rows_of_bytes(used, dtype):
    random = np.random.default_rng(3)
    for seed in range(30):
        X = random.integers(0, [2, 16, 256][seed % 3], (300, 200 + seed)).astype(dtype)
        y = (X - X.mean(axis=0)) @ random.standard_normal(X.shape[1]) > 0
        assert_same_run(X, y, {"max_iter": 12, "margin": 3.0 * (seed % 2), "eta0": 0.1})
    assert used["Quantised" if dtype is np.float64 else "Bytes"] > 25_000


@pytest.mark.parametrize("cell", [np.uint8(9), np.uint8(255), np.int8(-128)])
def test_bytes_against_weights_that_all_round_to_zero(used, cell):
    """Row 7 is right, by what quantising loses."""
    X, y = np.zeros((300, 200), cell.dtype), np.arange(300) % 2
    X[:, 0], X[7] = 9 * y, np.r_[0, np.full(199, cell)]
    start = {"coef_init": np.r_[32700, np.full(199, 0.49 * np.sign(cell))], "intercept_init": -95.0 * abs(int(cell))}
    assert nk.Perceptron(max_iter=1, shuffle=False).fit(X, y, **start).n_updates_ == 0
    assert used["Bytes"] > 100


@pytest.mark.parametrize("cell", [np.uint8(255), np.int8(-128)])
def test_the_longest_rows_of_bytes_do_not_overflow(used, cell):
    X, y = np.full((50, 2048), cell), np.arange(50) > 0
    X[0] = 0
    assert_same_run(X, y, {"max_iter": 3}, coef_init=np.full(2048, np.sign(cell)))
    assert used["Bytes"] > 40


@pytest.mark.parametrize("shuffle", ORDERS)
@pytest.mark.parametrize("intercept", [True, False])
def test_long_runs_on_a_gram_cache(used, shuffle, intercept):
    for seed in range(12):
        X, y = datasets.gaussian(150, 10 + seed, flipped=0.004 * (seed % 2), seed=seed)
        options = {"max_iter": 3000, "shuffle": shuffle, "fit_intercept": intercept}
        assert_same_run((X * 0.6 ** np.arange(X.shape[1])).round(4), y, options)
    assert used["GramCache"] > 1_000_000


def test_a_screen_given_up_in_mid_pass(used, monkeypatch):
    """The plain rule's rounding bound must cover a large row that so far only the screen has met."""
    monkeypatch.setattr(epochs, "_VISITS_PER_CHUNK", 30)
    random, y = np.random.default_rng(2), np.arange(40) % 2
    for seed in range(400):
        X, tenths = np.zeros((40, 32)), random.integers(1, 99, 16) / 10
        X[2:, 0] = (2 * y[2:] - 1) * 1e-9  # Always right, and lost on the screen. Row 0 is never right.
        X[1] = random.permutation(np.r_[tenths, -tenths])  # Its score is all rounding.
        assert_same_run(X, y, {"max_iter": 2, "fit_intercept": False, "random_state": seed}, coef_init=np.ones(32))
    assert "Quantised" in used


def test_a_screen_is_the_textbook_loop(used):
    X, y = datasets.gaussian(500, 20, flipped=0.05)
    model = nk.Perceptron(max_iter=10, shuffle=False).fit(X, y)
    assert ([*model.coef_[0], *model.intercept_], model.n_updates_) == textbook(X, y, list(range(500)) * 10)
    assert used["Quantised"] > 4900


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("cell", "words"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e308, "overflowed")])
def test_bad_cells_are_named(used, n_classes, cell, words):
    X, y = datasets.gaussian(1000, 20)[0], np.arange(1000) % n_classes
    X[501] = cell
    with pytest.raises(nk.InputError, match=f"{words}.*row 501|row 501.*{words}"):
        nk.Perceptron(max_iter=10, shuffle=False).fit(X, y)
    assert used or n_classes > 2
