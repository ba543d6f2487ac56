"""Estimators that release 0.1.0 pickled, each with its scores before and after one more `partial_fit`."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Perceptron as Peer

import novikoff as nk

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SAMPLES = pickle.loads(gzip.decompress((Path(__file__).parents[1] / "samples/estimators-0.1.0.pickle.gz").read_bytes()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("again", [False, True], ids=["as released", "pickled again"])
@pytest.mark.parametrize("name", SAMPLES)
def test_it_predicts_the_same_and_goes_on_learning(name, again):
    sample = SAMPLES[name]
    model, X, y = pickle.loads(sample["pickled"]), sample["X"], sample["y"]
    model = pickle.loads(pickle.dumps(model)) if again else model
    assert model.decision_function(X) == pytest.approx(sample["before"], abs=1e-12)
    if sample["after"] is not None:
        assert model.partial_fit(X[30:], y[30:]).decision_function(X) == pytest.approx(sample["after"], abs=1e-12)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_new_pickle_is_little_more_than_its_weights(n_classes):
    X, y = np.random.default_rng(0).normal(size=(20, 4001)), np.arange(20) % n_classes
    ours, theirs = (len(pickle.dumps(make(max_iter=2).fit(X, y))) for make in (nk.Perceptron, Peer))
    assert ours < theirs + 2000
