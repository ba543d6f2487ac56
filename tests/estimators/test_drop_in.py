import copyreg
import inspect
import io
import pickle

import dask.array as da
import datasets
import numpy as np
import pandas as pd
import pytest
import sklearn
from oracles import csr
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.linear_model import Perceptron as Peer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import novikoff as nk
from novikoff.loops.penalty import Penalty

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
WEIGHTS_ARE_NOT_REPEATS = dict.fromkeys(
    ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"],
    "A weight scales one update, while a repeated row may make several.",
)


@parametrize_with_checks(
    [nk.Perceptron(), nk.KernelPerceptron()], expected_failed_checks=lambda _: WEIGHTS_ARE_NOT_REPEATS
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_every_parameter_and_method_is_there():
    assert set(inspect.signature(Peer).parameters) <= set(nk.Perceptron().get_params())
    X, y = load_iris(return_X_y=True)
    public = {
        name for name in dir(Peer().fit(X, y)) if name[0] != "_" and name not in inspect.signature(Peer).parameters
    }
    inherited_but_unused = {"loss", "loss_functions", "learning_rate", "epsilon", "power_t", "average", "C"}
    assert public - inherited_but_unused <= set(dir(nk.Perceptron().fit(X, y)))


def noisy(n_classes, seed=0):
    random = np.random.default_rng(n_classes + 10 * seed)
    X = random.normal(size=(200, 20)) * (random.random((200, 20)) < 0.6)
    return X, (X[:, :n_classes] + random.normal(size=(200, n_classes))).argmax(axis=1), random.random(200)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"eta0": 0.3, "fit_intercept": False},
        {"penalty": "l2", "alpha": 0.05},
        {"penalty": "l1", "alpha": 0.01},
        {"penalty": "elasticnet", "alpha": 0.01, "l1_ratio": 0.4, "eta0": 0.5},
        {"class_weight": "balanced"},
        {"class_weight": {1: 3.0}, "penalty": "l2"},
        {"tol": 1e-3, "max_iter": 100},
    ],
)
def test_weights_equal_scikit_learns(n_classes, weighted, options):
    X, y, sample_weight = noisy(n_classes)
    options, given = (
        {"shuffle": False, "tol": None, "max_iter": 6} | options,
        {"sample_weight": sample_weight if weighted else None},
    )
    ours, theirs = nk.Perceptron(multi_class="ovr", **options).fit(X, y, **given), Peer(**options).fit(X, y, **given)
    assert np.array_equal(ours.coef_, theirs.coef_)
    assert np.array_equal(ours.intercept_, theirs.intercept_)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_penalised_sparse_rows_match_dense_ones(penalty):
    X, y, _ = noisy(3)
    dense, stored = (
        nk.Perceptron(penalty=penalty, alpha=0.01, max_iter=5).fit(form(X), y) for form in (np.asarray, csr)
    )
    assert stored.coef_ == pytest.approx(dense.coef_, abs=1e-10)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("penalty", ["l2", "l1", "elasticnet"])
def test_tol_with_a_penalty_stops_where_scikit_learn_does(penalty, n_classes):
    for seed in range(30):
        X, y, sample_weight = noisy(n_classes, seed)
        options = {"penalty": penalty, "tol": 1e-3, "max_iter": 200, "shuffle": False, "eta0": (1.0, 0.3)[seed % 2]}
        options["alpha"] = (1e-4, 1e-3, 1e-2, 0.1, 2.0)[seed % 5]  # The last two make the common scale start afresh.
        options["class_weight"] = {1: 3.0} if seed % 4 == 0 else None
        given = {"sample_weight": sample_weight * (sample_weight > 0.3)} if seed % 3 == 0 else {}
        start = X[: n_classes if n_classes > 2 else 1] * (seed % 7 < 2)
        ours = nk.Perceptron(multi_class="ovr", **options).fit(X, y, start, **given)
        theirs = Peer(**options).fit(X, y, start.copy(), **given)
        assert ours.n_iter_ == theirs.n_iter_, seed
        assert np.array_equal(ours.coef_, theirs.coef_), seed


@pytest.mark.parametrize(("n_classes", "multi_class"), [(2, "joint"), (4, "joint"), (4, "ovr")])
def test_tol_with_l2_stops_sparse_rows_where_it_stops_dense_ones(n_classes, multi_class):
    for seed in range(12):
        X, y, _ = noisy(n_classes, seed)
        options = {"penalty": "l2", "alpha": (1e-4, 1e-2, 0.1)[seed % 3], "multi_class": multi_class}
        dense, stored = (nk.Perceptron(**options).fit(form(X), y) for form in (np.asarray, csr))
        assert stored.n_iter_ == dense.n_iter_, seed


def test_a_pickle_whose_penalty_has_no_norms_goes_on_learning():
    class WithoutNorms(pickle.Pickler):
        def reducer_override(self, value):
            return (copyreg.__newobj__, (Penalty, *value[:4])) if type(value) is Penalty else NotImplemented

    X, y, _ = noisy(2)
    model, file = nk.Perceptron(penalty="elasticnet", alpha=0.01, shuffle=False).partial_fit(X, y), io.BytesIO()
    WithoutNorms(file).dump(model)
    assert np.array_equal(pickle.loads(file.getvalue()).partial_fit(X, y).coef_, model.partial_fit(X, y).coef_)


def wide_text(n_classes):
    random = np.random.default_rng(0)
    return csr(sparse.random_array((300, 40_000), density=0.002, rng=random)), random.integers(n_classes, size=300)


@pytest.mark.parametrize(
    ("n_classes", "options"), [(2, {}), (3, {}), (3, {"multi_class": "ovr"}), (2, {"max_iter": 3})], ids=str
)
def test_a_pickle_holds_the_weights_once(n_classes, options):
    X, y = wide_text(n_classes)
    model = nk.Perceptron(**options).fit(X, y)
    stored = pickle.dumps(model)
    assert len(stored) < 1.1 * len(pickle.dumps(Peer().fit(X, y)))
    assert np.array_equal(pickle.loads(stored).decision_function(X), model.decision_function(X))


def test_edited_weights_survive_a_pickle():
    model = nk.Perceptron().fit([[0], [1]], [0, 1])
    model.coef_[0, 0] = -7
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.coef_[0, 0] == -7
    assert loaded.verdict_.coef[0] > 0


def test_dask_tells_two_fits_apart():
    X = da.from_array(np.eye(2), chunks=(1, 2))
    models = [nk.KernelPerceptron().fit(np.eye(2), y) for y in ([0, 1], [1, 0])]
    found = da.compute(*(X.map_blocks(model.predict, drop_axis=1, dtype=int) for model in models))
    assert np.array_equal(found, [[0, 1], [1, 0]])


def test_warm_start_and_starting_weights():
    X, y, _ = noisy(3)
    options = {"shuffle": False, "max_iter": 2}
    warm, half = nk.Perceptron(warm_start=True, **options).fit(X, y).fit(X, y), nk.Perceptron(**options).fit(X, y)
    expected = nk.Perceptron(shuffle=False, max_iter=4).fit(X, y).coef_
    assert np.array_equal(warm.coef_, expected)
    assert np.array_equal(nk.Perceptron(**options).fit(X, y, half.coef_, half.intercept_).coef_, expected)
    assert np.array_equal(
        pickle.loads(pickle.dumps(half)).partial_fit(X, y).sparsify().partial_fit(X, y).coef_, expected
    )


def test_early_stopping():
    X, y = datasets.gaussian(2000, 5, flipped=0.1)
    model = nk.Perceptron(early_stopping=True, n_iter_no_change=3).fit(X, y)
    assert model.stop_reason_ == "early_stopping"
    assert model.t_ == model.n_iter_ * 1800 + 1


def test_rows_of_no_weight_take_no_part_in_the_proof():
    X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    model = nk.Perceptron().fit(X, y, sample_weight=[1, 0, 1, 1])
    assert model.converged_
    assert nk.verify(model.verdict_.certificate, X, y, weights=[1, 0, 1, 1])


def test_weights_can_be_set_and_edited():
    model = nk.Perceptron()
    model.coef_, model.intercept_, model.classes_ = np.array([[1.0, -1.0]]), np.array([0.0]), np.array(["a", "b"])
    assert model.predict([[2, 1]]) == "b"
    model.coef_[0, 0] = 0
    assert model.predict([[2, 1]]) == "a"


def test_pipelines_grid_search_routing_and_names():
    X, y = load_iris(return_X_y=True, as_frame=True)
    with sklearn.config_context(enable_metadata_routing=True):
        model = nk.Perceptron().set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        pipeline = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), model)
        search = GridSearchCV(pipeline, {"perceptron__margin": [0, 1]}, cv=3).fit(X, y, sample_weight=np.ones(150))
    assert search.best_score_ > 0.9
    model = nk.Perceptron().fit(X, y)
    assert model.feature_names_in_.tolist() == list(X.columns)
    with pytest.raises(ValueError, match="same order"):
        model.predict(pd.DataFrame(X, columns=X.columns[::-1]))
