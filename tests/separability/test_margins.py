import itertools

import datasets
import numpy as np
import pytest
from oracles import AND, GATE, XOR, csr, kesler, separable
from scipy.optimize import nnls
from sklearn.svm import SVC

import novikoff as nk


def test_and():
    found = nk.max_margin(GATE, AND)
    assert found.margin <= 8**-0.5 <= found.margin_upper
    assert [*found.coef, found.intercept] == pytest.approx([2, 2, -3])
    assert found.support_rows.tolist() == [1, 2, 3]


@pytest.mark.parametrize("layout", [np.asarray, csr])
def test_against_libsvm(layout):
    X, y = datasets.gaussian(150, 6)
    X += np.outer(2 * y - 1, np.full(6, 0.01)) + 5
    found, peer = nk.max_margin(layout(X), y), SVC(kernel="linear", C=1e9, tol=1e-8).fit(X, y)
    assert found.coef == pytest.approx(peer.coef_[0], rel=2e-3, abs=1e-2)
    assert found.support_rows.tolist() == sorted(peer.support_)
    assert found.margin <= found.margin_upper <= found.margin * (1 + 1e-6)


@pytest.mark.parametrize(("offset", "gap"), [(1.7e9, 1), (0, 1e-200), (0, 1e200), (1e15, 1)])
def test_any_units(offset, gap):
    found = nk.max_margin(offset + gap * np.array([[0], [1], [2], [4]]), [0, 0, 1, 1])
    assert gap / 2 * (1 - 1e-6) <= found.margin <= gap / 2 <= found.margin_upper * (1 + 1e-15)


def test_wide_sparse_rows():
    X, y = datasets.words(1500, 40_000, 20)
    found = nk.max_margin(X, y)
    assert ((X @ found.coef + found.intercept) * (2 * y - 1)).min() == pytest.approx(1)
    assert found.margin <= found.margin_upper <= found.margin * (1 + 1e-6)


def test_inseparable_rows_raise_with_their_witness():
    with pytest.raises(nk.NotSeparableError, match="rows 0, 1, 2 and 3") as caught:
        nk.max_margin(GATE, XOR)
    assert nk.verify(caught.value.verdict.certificate, GATE, XOR)


def test_the_joint_bound_is_that_of_keslers_rows():
    X, y = np.arange(9)[:, None], np.repeat([0, 1, 2], 3).tolist()
    Z = np.array(kesler(X, y), dtype=float)
    Z = np.hstack([-Z[:, :2] - Z[:, 2:], Z])
    mix = nnls(np.vstack([Z.T, np.ones(len(Z))]), np.r_[np.zeros(6), 1])[0]
    found = nk.mistake_bound(X, y)
    assert found.margin == pytest.approx(np.linalg.norm(mix @ Z) / mix.sum())
    assert found.radius == pytest.approx(np.linalg.norm(Z, axis=1).max())


def test_whole_weights_for_every_threshold_function_of_three_inputs():
    X = np.array(list(itertools.product([0, 1], repeat=3)))
    for y in itertools.product([0, 1], repeat=8):
        if 0 < sum(y) < 8 and separable(X, y):
            gate = nk.whole_weights(X, y)
            assert (X @ gate.weights >= gate.threshold).tolist() == list(y)
            assert max(map(abs, gate.weights)) <= 2
            assert nk.verify(gate.certificate, X, y)
    with pytest.raises(nk.InputError, match=r"holds 0\.5"):
        nk.whole_weights([[0.5], [1]], [0, 1])


@pytest.mark.parametrize(("seed", "n_columns"), [(0, 2), (1, 10), (2, 40)])
def test_five_flipped_labels_are_the_five_rows_named(seed, n_columns):
    X, y = datasets.gaussian(10_000, n_columns, seed=seed)
    plane = nk.max_margin(X, y)
    inside = np.flatnonzero(np.abs(X @ plane.coef + plane.intercept) * plane.margin > 0.5)
    flipped = np.sort(np.random.default_rng(seed).choice(inside, 5, replace=False))
    y[flipped] ^= 1
    found = nk.rows_to_remove(X, y)
    assert (found.lower, found.upper, found.rows.tolist()) == (5, 5, flipped.tolist())
    assert nk.verify(found.rest.certificate, X, y, left_out=found.rows)


@pytest.mark.parametrize("max_work", [0, 1e12])
def test_the_bracket_holds_the_true_minimum(max_work):
    random = np.random.default_rng(5)
    for _ in range(25):
        X, y = random.integers(4, size=(8, 2)), np.r_[0, 1, random.integers(3, size=6)]
        subsets = (list(kept) for size in range(8, 0, -1) for kept in itertools.combinations(range(8), size))
        fewest = 8 - len(
            next(kept for kept in subsets if len(set(y[kept])) < 2 or separable(X[kept], y[kept].tolist()))
        )
        found = nk.rows_to_remove(X, y, max_work=max_work)
        assert found.lower <= fewest <= found.upper
        assert nk.verify(found.rest.certificate, X, y, left_out=found.rows) == (len(set(np.delete(y, found.rows))) > 1)
        assert len({row for rows in found.witnesses for row in rows}) == sum(map(len, found.witnesses))
