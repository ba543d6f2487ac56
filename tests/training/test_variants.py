"""Every variant against a naive loop that keeps all of its weights."""

import datasets
import numpy as np
import pytest
from oracles import GATE, LAYOUTS, XOR, csr, dot
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics.pairwise import pairwise_kernels

import novikoff as nk

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
RULES = [(2, "joint"), (3, "joint"), (3, "ovr"), (7, "joint"), (18, "ovr")]


def history(X, y, passes, rule, margin=0.0, n_classes=None):
    """The weights after each visit."""
    rows, n_classes = np.c_[X, np.ones(len(X))].astype(float), n_classes or max(y) + 1
    W, seen = np.zeros((n_classes if n_classes > 2 else 1, rows.shape[1])), []
    for _ in range(passes):
        for x, own in zip(rows, y, strict=True):
            scores = np.array([dot(x.tolist(), w.tolist()) for w in W])
            if rule == "joint" and len(W) > 1:
                rival = np.where(np.arange(len(W)) == own, -np.inf, scores).argmax()
                if scores[own] - scores[rival] <= margin:
                    W[own] += x
                    W[rival] -= x
            else:
                signs = np.where(np.arange(len(W)) + (len(W) == 1) == own, 1.0, -1.0)
                W += np.outer(signs * (signs * scores <= margin), x)
            seen.append(W.copy())
    return np.array(seen)


def noisy(n_classes, n_columns=4, seed=0, n_rows=60):
    random = np.random.default_rng(seed)
    X, y = random.integers(-2, 3, (n_rows, n_columns)), random.permutation(n_rows) % n_classes
    X[-1], y[-1] = X[0], (y[0] + 1) % n_classes  # So that no run ends early.
    return X, y


def weights(model):
    return np.c_[model.coef_, model.intercept_]


def votes(seen, X, rule):
    scores = seen @ np.c_[X, np.ones(len(X))].T
    if rule == "joint" and seen.shape[1] > 1:
        return np.eye(seen.shape[1])[scores.argmax(axis=1)].mean(axis=0)
    return np.where(scores > 0, 1, -1).mean(axis=0).T.squeeze()


@pytest.mark.parametrize("layout", ["C", "CSR64"])
@pytest.mark.parametrize(("n_classes", "rule"), RULES)
def test_last_weights_bit_for_bit(layout, n_classes, rule):
    for seed, n_columns in enumerate([1, 2, 5, 17, 40] * 2 + [600]):
        (X, y), margin = noisy(n_classes, n_columns, seed), [0.0, 0.3][seed % 2]
        model = nk.Perceptron(max_iter=4, shuffle=False, multi_class=rule, margin=margin).fit(
            LAYOUTS[layout](X / 10), y
        )
        expected = history(X / 10, y, 4, rule, margin)[-1]
        assert np.array_equal(weights(model), expected)
        scores = np.array([[dot([*x, 1.0], w) for w in expected.tolist()] for x in (X / 10).tolist()])
        assert np.array_equal(model.predict(X / 10), scores.argmax(axis=1) if n_classes > 2 else scores[:, 0] > 0)


@pytest.mark.parametrize("rule", ["joint", "ovr"])
@pytest.mark.parametrize("scale", [1e-170, 1e-42, 1e-23, 1e-12, 1e17, 1e19, 1e30, 1e100])
def test_float32_estimates_never_decide_wrongly(rule, scale):
    """Near-ties that float32 cannot see, at sizes where it underflows and overflows. Sparse rows do not use it."""
    X, y = noisy(6, 20, n_rows=200)
    X = (X + 1e-9 * np.random.default_rng(0).standard_normal(X.shape)) * scale
    options = {"max_iter": 4, "multi_class": rule, "fit_intercept": False}
    dense, sparse = (nk.Perceptron(**options).fit(LAYOUTS[layout](X), y) for layout in ("C", "CSR32"))
    assert np.array_equal(dense.coef_, sparse.coef_)


@pytest.mark.parametrize(("dtype", "last"), [(float, 255), (float, 256), (float, -1), (float, 0.5), (np.int64, 2**32)])
def test_large_tables_are_packed_into_bytes_only_if_exact(dtype, last):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 256, (2200, 1000)).astype(dtype), np.r_[random.integers(2, size=2198), 0, 1]
    X[-2:, -1] = last
    ours = nk.Perceptron(max_iter=3, shuffle=False).fit(X, y)
    assert np.array_equal(ours.coef_, nk.Perceptron(max_iter=3, shuffle=False).fit(LAYOUTS["CSR32"](X), y).coef_)


@pytest.mark.parametrize("layout", ["C", "CSR32"])
@pytest.mark.parametrize(("n_classes", "rule"), RULES)
def test_averaged_and_voted(layout, n_classes, rule):
    X, y = noisy(n_classes)
    seen, options = history(X, y, 3, rule), {"max_iter": 3, "shuffle": False, "multi_class": rule}
    averaged, voted = (nk.Perceptron(keep=keep, **options).fit(LAYOUTS[layout](X), y) for keep in ("averaged", "voted"))
    assert weights(averaged) == pytest.approx(seen.mean(axis=0))
    assert voted.decision_function(LAYOUTS[layout](X + 1)) == pytest.approx(votes(seen, X + 1, rule))


@pytest.mark.parametrize(("n_classes", "rule"), RULES[:3])
def test_pocket(n_classes, rule):
    X, y = noisy(n_classes, seed=3)
    rows, seen = np.c_[X, np.ones(len(X))], history(X, y, 20, rule)
    found = weights(nk.Perceptron(keep="pocket", max_iter=20, shuffle=False, multi_class=rule).fit(X, y))
    for vectors in [[0], [1], [2]] if rule == "ovr" else [list(range(seen.shape[1]))]:

        def errors(W, vectors=vectors):
            own = y == (vectors[0] if rule == "ovr" else 1)
            return ((rows @ W.T).argmax(axis=1) != y if len(W) > 1 else (rows @ W[0] > 0) != own).sum()

        pocket = current = 0 * seen[0, vectors]
        run = longest = 0
        for after in seen[:, vectors]:
            if np.array_equal(after, current):
                run += 1
                continue
            if run > longest and errors(current) < errors(pocket):
                pocket, longest = current, run
            current, run = after, 0
        assert np.array_equal(found[vectors], current if errors(current) <= errors(pocket) else pocket)


@pytest.mark.parametrize("rule", ["joint", "ovr"])
def test_a_margin_is_reached_within_its_own_bound(rule):
    X = np.array([[0, 3], [1, 4], [3, 0], [4, 1], [-3, -3], [-2, -4]])
    y = np.array([0, 0, 1, 1, 2, 2])
    model = nk.Perceptron(margin=50, multi_class=rule).fit(X, y)
    scores, own = model.decision_function(X), np.eye(3, dtype=bool)[y]
    assert model.converged_
    assert (scores[own] - np.where(own, -np.inf, scores).max(axis=1)).min() > 50
    bounds = model.mistake_bound(X, y)
    for bound in bounds.values() if rule == "ovr" else [bounds]:
        assert bound.bound == pytest.approx((bound.radius**2 + 100) / bound.margin**2)
    assert model.n_updates_ <= (sum(bound.bound for bound in bounds.values()) if rule == "ovr" else bounds.bound)


def test_options_that_void_the_theorem_report_no_bound():
    X, y = datasets.gaussian(50, 2)
    assert nk.Perceptron(penalty="l2").fit(X, y).mistake_bound(X, y) is None
    assert nk.Perceptron().fit(X, y, coef_init=[1, 1]).mistake_bound(X, y) is None
    assert nk.Perceptron(class_weight={0: 2}).fit(X, y).mistake_bound(X, y) is None


@pytest.mark.parametrize("rule", ["joint", "ovr"])
def test_the_default_fit_gets_all_of_wine(rule):
    X, y = load_wine(return_X_y=True)
    model = nk.Perceptron(multi_class=rule, margin=3).fit(X, y)
    assert (model.stop_reason_, model.score(X, y)) == ("corrected", 1)
    assert nk.Perceptron(multi_class=rule).fit(X, y).score(X, y) == 1


def test_endings_with_many_classes():
    X, y = np.arange(9)[:, None], np.repeat([0, 1, 2], 3)
    assert nk.Perceptron().fit(X, y).converged_
    each = nk.Perceptron(multi_class="ovr").fit(X, y)
    assert each.stop_reason_ == "inseparable"
    assert [verdict.separable for verdict in each.verdict_.values()] == [True, False, True]
    X, y = load_iris(return_X_y=True)
    model = nk.Perceptron().fit(X, y)
    assert (model.stop_reason_, model.training_.kept) == ("inseparable", "averaged")
    assert model.score(X, y) > 0.96


@pytest.mark.parametrize("keep", ["last", "averaged", "voted"])
@pytest.mark.parametrize(("n_classes", "rule"), RULES[:3])
def test_batches_equal_one_pass_whatever_their_storage(keep, n_classes, rule):
    X, y = noisy(n_classes)
    options = {"shuffle": False, "keep": keep, "multi_class": rule}
    whole, stream = nk.Perceptron(max_iter=1, **options).fit(X, y), nk.Perceptron(**options)
    forms = [np.float32, csr, np.float64, np.int8, lambda part: part.tolist(), np.float64]
    for form, rows in zip(forms, np.split(np.arange(60), [7, 20, 21, 22, 59]), strict=True):
        stream.partial_fit(form(X[rows]), y[rows], classes=np.unique(y))
    assert keep == "voted" or np.array_equal(weights(stream), weights(whole))
    assert np.array_equal(stream.decision_function(X), whole.decision_function(X))
    assert (stream.n_updates_, stream.t_) == (whole.n_updates_, 61)


@pytest.mark.parametrize("keep", ["last", "averaged", "voted", "pocket"])
def test_a_stream_gains_classes(keep):
    model = nk.Perceptron(keep=keep).partial_fit([[0.0, 5.0]], ["m"])
    assert model.predict([[0.0, -5.0]]) == "m"
    X, y = np.array([[0.0, 5], [5, 0], [-5, -5]]), np.array(["m", "a", "zebra"])
    for size in [2] * 3 + [3] * 20:
        model.partial_fit(X[:size], y[:size])
    assert model.classes_.tolist() == ["a", "m", "zebra"]
    assert model.predict(X).tolist() == y.tolist()


def test_single_rows_need_no_list_of_classes():
    X, y = noisy(2)
    stream = nk.Perceptron()
    for i in np.argsort(-y, kind="stable"):
        stream.partial_fit(X[i : i + 1], y[i : i + 1])
    order = np.argsort(-y, kind="stable")
    assert np.array_equal(weights(stream), history(X[order], y[order], 1, "joint")[-1])


def test_a_bad_batch_changes_nothing():
    model = nk.Perceptron().partial_fit(GATE, XOR)
    before = weights(model)
    for X, y in ([[9.0, 9.0], [np.nan, 0]], [0, 2]), (np.array([[np.nan, 0]]), [0]):
        with pytest.raises(nk.InputError, match="NaN"):
            model.partial_fit(X, y)
    assert np.array_equal(weights(model), before)


@pytest.mark.parametrize("n_rows", [60, 700])
@pytest.mark.parametrize("keep", ["last", "averaged", "voted"])
@pytest.mark.parametrize(("n_classes", "rule"), RULES[:3])
def test_a_polynomial_kernel_is_the_rule_on_products(n_rows, keep, n_classes, rule):
    def products(X):
        X = np.c_[X, np.ones(len(X))]
        return (X[:, :, None] * X[:, None, :]).reshape(len(X), -1)

    X, y = noisy(n_classes, 3, n_rows=n_rows)
    seen, options = (
        history(products(X), y, 2, rule),
        {"max_iter": 2, "shuffle": False, "keep": keep, "multi_class": rule},
    )
    new, gram = X[:20] + 1, lambda A: (A @ X.T + 1) ** 2
    linear = np.c_[products(new), np.ones(20)] @ (seen[-1] if keep == "last" else seen.mean(axis=0)).T
    expected = votes(seen, products(new), rule) if keep == "voted" else linear.squeeze()
    for kernel, form in ("poly", np.asarray), ("poly", csr), ("precomputed", gram), ("linear", products):
        model = nk.KernelPerceptron(kernel, degree=2, cache_size=0.5, **options).fit(form(X), y)
        assert model.decision_function(form(new)) == pytest.approx(expected, abs=1e-8)


def test_rbf_against_scikit_learns_kernel():
    X, y = datasets.gaussian(600, 3, flipped=0.1)
    model = nk.KernelPerceptron(max_iter=3).fit(X + 1e6, y)
    gram = pairwise_kernels(X, metric="rbf", gamma=1 / (3 * X.var()))
    assert model.decision_function(X + 1e6) == pytest.approx(
        nk.KernelPerceptron("precomputed", max_iter=3).fit(gram, y).decision_function(gram), abs=1e-6
    )


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_kernels_learn_xor(kernel):
    model = nk.KernelPerceptron(kernel).fit(GATE, XOR)
    assert (model.converged_, model.predict(GATE).tolist()) == (True, XOR)
