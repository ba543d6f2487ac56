import copy
import itertools
import json
import pickle
from fractions import Fraction
from math import comb

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import LAYOUTS, csr, fractions, in_cone, kesler, separable

import novikoff as nk


def proved(X, y, **options):
    verdict = nk.check_separability(X, y, **options)
    assert nk.verify(json.loads(json.dumps(verdict.certificate)), X, y)
    return verdict


def column(*values):
    return np.array(values)[:, None]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (1.7e9 + column(0, 1, 2, 3), [0, 0, 1, 1]),
        *((column(1, 2, 3, 4) * scale, [0, 0, 1, 1]) for scale in (1e-300, 1e-10, 1e15, 1e300)),
        (column(0, 0.5, 1, 1.0000000001, 5), [0, 0, 0, 1, 1]),
        (np.array([[1e300, 1e-300], [2e300, 3e-300], [3e300, 2e-300], [2e300, 1e-300]]), [0, 0, 1, 1]),
        (column(-1e308, 1, 2, 1.7e308), [0, 0, 1, 1]),
    ],
)
def test_separable_in_any_units(X, y):
    verdict = proved(X, y)
    assert not verdict.margin_is_tiny
    with np.errstate(over="ignore"):
        assert (X @ verdict.coef + verdict.intercept > 0).tolist() == y


@pytest.mark.parametrize(
    "X",
    [
        column(0, 1, 1.000000000000001, 5),
        2**62 + column(0, 1, 2, 3),
        [[2**80 + step, 0.5] for step in range(4)],
        pd.DataFrame({"ns": 2**62 + np.arange(4), "other": 0.5}),
        pl.DataFrame({"ns": 2**62 + np.arange(4), "other": [0.5] * 4}),
    ],
)
def test_gaps_as_small_as_rounding(X):
    assert "as small as rounding" in str(proved(X, [0, 0, 1, 1]))
    assert proved(X, [0, 1, 0, 1]).separable is False


@pytest.mark.parametrize(
    ("X", "y", "rows", "point"),
    [
        ([[1, 0], [-1, 0], [0, 1], [0, -1]], [0, 0, 1, 1], [0, 1, 2, 3], [0, 0]),
        ([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]], [1, 0, 1], [0, 1, 2], [0.2, 0.6]),
        ([[9, 9], [1, 2], [0, 0], [1, 2]], [1, 1, 0, 0], [1, 3], [1, 2]),
    ],
)
def test_witnesses(X, y, rows, point):
    verdict = proved(X, y)
    assert verdict.witness_rows.tolist() == rows
    assert verdict.shared_point == pytest.approx(point)


def test_a_zero_row_without_an_intercept_is_its_own_witness():
    assert proved([[1], [0], [-1]], [1, 1, 0], fit_intercept=False).witness_rows.tolist() == [1]


def test_cover():
    random = np.random.default_rng(0)
    assert "any labels would be" in str(proved(random.normal(size=(100, 256)), random.integers(2, size=100)))
    X = random.normal(size=(20, 6)) @ random.normal(size=(6, 40))
    verdict = proved(X, np.arange(20) % 2)
    assert verdict.rank == 7
    assert verdict.cover_chance == pytest.approx(sum(comb(19, k) for k in range(7)) / 2**19)
    assert proved(*datasets.gaussian(100, 3)).cover_chance is None


def degenerate_table(random):
    n_rows, n_columns = random.integers(2, 9), random.integers(1, 4)
    X = random.integers(-2, 3, (n_rows, n_columns))
    extras = [X[:, :0], X[:, :1] * 0 + 3, X[:, :1] - 2 * X[:, -1:], np.eye(2, dtype=int)[X[:, 0] % 2]]
    y = np.r_[0, 1, random.integers(random.choice([2, 2, 3]), size=n_rows - 2)]
    return np.hstack([X, extras[random.integers(4)]]), y


def in_decimal(X, shifts, exponents):
    """An exact change of units, since a float stands for its decimal."""
    return np.array([[float(f"{x + s}e{e}") for x, s, e in zip(row, shifts, exponents, strict=True)] for row in X])


@pytest.mark.parametrize("seed", range(10))
def test_degenerate_tables_against_exact_linear_programming(seed):
    random = np.random.default_rng(seed)
    for trial in range(250):
        (X, y), intercept = degenerate_table(random), trial % 4 > 0
        expected = separable(X, y.tolist(), intercept)
        assert proved(X, y, fit_intercept=intercept).separable is expected
        shifts = random.choice([0, 7, 10**9, 10**14], X.shape[1]) * intercept
        changed = in_decimal(X, shifts, random.choice([-300, -7, -1, 0, 15, 290], X.shape[1]))
        order, layout = random.permutation(len(y)), list(LAYOUTS.values())[trial % 5]
        verdict = proved(layout(changed[order]), y[order], fit_intercept=intercept)
        assert verdict.separable is expected


def claim_is_true(certificate, X, y):
    if certificate["claim"] == "inseparable":
        rows = certificate["witness"]["rows"]
        classes = set(y)
        vectors = kesler(X, y)
        own = [vectors[row * (len(classes) - 1) + k] for row in rows for k in range(len(classes) - 1)]

        return in_cone([[*z, 1] for z in own], [0] * len(own[0]) + [1])
    weights = [[Fraction(str(weight)) for weight in vector] for vector in certificate["weights"]]
    weights = [[0] * len(weights[0])] * (len(weights) == 1) + weights
    scores = np.array(fractions(X)) @ np.array(weights, dtype=object).T
    return all(row[own] > np.delete(row, own).max() for row, own in zip(scores, y, strict=True))


def test_no_false_mutation_verifies():
    random, rejected = np.random.default_rng(3), 0
    for _ in range(1000):
        X, y = degenerate_table(random)
        X = X / 10
        mutant = copy.deepcopy(nk.check_separability(X, y).certificate)
        if mutant["claim"] == "separable":
            mutant["weights"] = np.round(np.multiply(mutant["weights"], random.uniform(0.3, 3)), 1).tolist()
        else:
            part = mutant["witness"][random.choice(["rows", "rivals"])]
            part[random.integers(len(part))] = int(random.integers(len(y)))
        if nk.verify(mutant, X, y):
            assert claim_is_true(mutant, X, y.tolist())
        else:
            rejected += 1
    assert 300 < rejected < 950


def test_rows_that_floats_cannot_tell_apart_in_a_large_table():
    X, y = datasets.gaussian(5000, 8)
    direction = nk.max_margin(X, y)
    on_plane = X[0] - (X[0] @ direction.coef + direction.intercept) * direction.coef * direction.margin**2
    X = np.vstack([X, on_plane, on_plane + 2e-15 * np.sign(direction.coef)])
    assert proved(X, np.r_[y, 0, 1]).separable is not None
    X[7] *= 1e200
    assert proved(X, np.r_[y, 0, 1]).separable is not None


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_names_and_are_read_in_blocks(frame):
    X, y = datasets.gaussian(300_000, 15)
    table = frame({"flag": y > 2, "count": np.arange(len(y)), **{f"c{j}": X[:, j] for j in range(15)}})
    verdict = proved(table, y)
    assert verdict.separable
    assert verdict.feature_names[:3] == ("flag", "count", "c0")
    assert nk.verify(verdict.certificate, csr(np.column_stack([y > 2, np.arange(len(y)), X])), y)


def test_a_contradiction_in_wide_sparse_rows():
    X, y = datasets.words(3000, 40_000, 20)
    assert proved(X, y).separable
    verdict = proved(X[np.r_[:3000, 17]], np.r_[y, 1 - y[17]])
    assert verdict.witness_rows.tolist() == [17, 3000]


def test_three_classes_in_blocks():
    X, y = np.arange(9)[:, None], np.repeat(["a", "b", "c"], 3)
    verdict = proved(X, y)
    assert (X @ verdict.coef.T + verdict.intercept).argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    table = nk.check_one_vs_rest(X, y)
    assert {label: found.separable for label, found in table.items()} == {"a": True, "b": False, "c": True}
    assert all(nk.verify(found.certificate, X, y) for found in [*table.values(), *nk.check_pairs(X, y).values()])


def test_a_spent_budget_is_undecided():
    verdict = nk.check_separability(*datasets.gaussian(100, 3), max_work=1)
    assert (verdict.separable, verdict.certificate) == (None, None)
    assert "max_work" in str(verdict)


@pytest.mark.parametrize(("n_inputs", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_threshold_functions(n_inputs, count):
    X = list(itertools.product([0, 1], repeat=n_inputs))
    labellings = list(itertools.product([0, 1], repeat=2**n_inputs))
    found = nk.check_labellings(X, labellings)
    assert (found.separable.sum(), found.undecided.sum()) == (count, 0)
    for index in [*range(0, len(found), 1 + len(found) // 300), *np.flatnonzero(found.separable)[-50:]]:
        assert found[index].separable == found.separable[index]
        assert nk.verify(found[index].certificate, X, labellings[index]) == (len(set(labellings[index])) == 2)


@pytest.mark.parametrize(("n_rows", "n_columns"), [(6, 1), (9, 3), (10, 5)])
def test_covers_count(n_rows, n_columns):
    X = np.random.default_rng(4).normal(size=(n_rows, n_columns))
    found = nk.check_labellings(X, list(itertools.product([-1, 1], repeat=n_rows)))
    assert found.separable.sum() == 2 * sum(comb(n_rows - 1, k) for k in range(n_columns + 1))


@pytest.mark.parametrize("layout", ["C", "CSR32"])
@pytest.mark.parametrize("offset", [0, 1e4, 1e9])
def test_verdicts_that_take_several_rounds(layout, offset):
    """Later rounds lean on the last plane, which may suggest a separator or a witness but never decides."""
    for seed in range(4):
        X, y = datasets.gaussian(12_000, 25, seed=seed)
        X = X.round(3 + 20 * (seed % 2)) + offset
        found = proved(LAYOUTS[layout](X), y)
        assert (found.separable, found.n_scans > 3) == (True, True)
        near = np.argsort(np.abs(X @ found.coef + found.intercept))[:400]
        inside = X[near[y[near] == 1]].mean(axis=0)  # Of the positive rows' hull, and hard by the plane.
        spoilt = proved(LAYOUTS[layout](np.vstack([X, inside])), np.append(y, 0))
        assert len(X) in spoilt.witness_rows
        assert len(spoilt.witness_rows) <= 27


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_pickle_holds_the_plane_once(n_classes):
    X, y = datasets.words(300, 40_000, 20, n_classes)
    verdict = proved(X, y)
    assert len(stored := pickle.dumps(verdict)) < 1.05 * verdict.coef.nbytes
    assert pickle.loads(stored).certificate == verdict.certificate
    exact = proved(column(0, 1, 1 + Fraction(1, 10**30)), [0, 0, 1])
    assert pickle.loads(pickle.dumps(exact)).certificate == exact.certificate
