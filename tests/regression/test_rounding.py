"""A diagnosis does not depend on rounding."""

import json
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
from forging import reason, refitted
from oracles import csr, diagnosis
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import novikoff as nk
from novikoff.proof.rounding import Precision

FIVE = np.array([[1, 3], [2, 2], [3, 1], [1, 1], [3, 5]]), [0, 1, 0, 0, 1]
CHANGES = {
    "standardised": lambda X: StandardScaler().fit_transform(X),
    "from 0 to 1": lambda X: MinMaxScaler().fit_transform(X),
    "other units": lambda X: X * np.array([0.0254, 1 / 3, np.pi * 1e9, 1e-7 / 7, 1.8], X.dtype)[: X.shape[1]],
    "Fahrenheit": lambda X: X * 1.8 + 32,
}


def answer(X, y, family="binomial"):
    found = nk.detect_separation(X, y, family=family)
    claim = nk.proved_claim(json.loads(json.dumps(found.certificate)), X, y)
    assert (claim.holds, bool(claim.within_rounding)) == (True, found.within_rounding)
    assert ("within rounding" in str(found)) == ("within rounding" in str(claim)) == found.within_rounding
    slopes = [status for name, status in found.coefficients.items() if "Intercept" not in name]
    return found.kind, found.separated_rows.tolist(), slopes


def tied_table(random, family, on_a_grid):
    """Rows on one side of a slanted plane, on the other, and on it."""
    n_rows, n_columns = random.choice([12, 40, 300]), random.integers(2, 6)
    X = random.integers(7 if on_a_grid else 10**6, size=(n_rows, n_columns))
    normal = np.r_[random.integers(-2, 3, n_columns - 1), 1]
    heights = np.r_[0, 0, 0, 1, -1, random.choice([0, 0, -2, -1, 1, 3], n_rows - 5)]
    X[:, -1] += heights * (1 if on_a_grid else 10**4) - X @ normal
    chance = np.r_[0, 1, 2, random.integers(3, size=n_rows - 3)]
    if family == "poisson":
        return X[heights >= 0], (chance * (heights == 0))[heights >= 0]
    n_classes = 3 if family == "multinomial" else 2
    return X, np.where(heights == 0, chance % n_classes, np.where(heights > 0, n_classes - 1, chance % (n_classes - 1)))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("family", ["binomial", "poisson", "multinomial"])
def test_a_diagnosis_survives_scaling(dtype, family):
    random, kinds = np.random.default_rng(1), []
    for trial in range(24):
        X, y = tied_table(random, family, on_a_grid=trial % 2)
        kinds.append((expected := answer(X, y, family))[0])
        for change in CHANGES.values():
            changed = change(X.astype(dtype))
            assert answer(csr(changed) if trial % 5 == 0 else changed, y, family) == expected
    assert kinds.count("quasi-complete") > 15


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_five_rows_standardised(dtype):
    X, y = CHANGES["standardised"](FIVE[0].astype(dtype)), FIVE[1]
    assert dtype is np.float32 or diagnosis(X, np.array(y), "binomial")[0] == "overlap"
    for form in X, X.astype(float), da.from_array(X, 2):
        assert answer(form, y) == ("quasi-complete", [3, 4], ["+inf", "+inf"])
    assert nk.check_separability(X, y).separable == (
        diagnosis(X.astype(float), np.array(y), "binomial")[0] == "complete"
    )


def test_a_tie_that_rounding_turns_into_complete_separation():
    assert answer(np.c_[[0, 0.3, 0.1 + 0.2, 1]], [0, 0, 1, 1]) == ("quasi-complete", [0, 3], ["+inf"])
    assert nk.check_separability(np.c_[[0, 0.3, 0.1 + 0.2, 1]], [0, 0, 1, 1]).separable


@pytest.mark.parametrize("change", [np.asarray, *CHANGES.values(), lambda X: X * 1e6, lambda X: X * 1000 + 1.7e9])
def test_one_part_in_a_million_is_real(change):
    for gap, kind in (-1e-6, "overlap"), (1e-6, "complete"):
        assert answer(change(np.c_[[0, 0.5, 0.5 + gap, 1]]), [0, 0, 1, 1])[0] == kind
        assert answer(change(FIVE[0] + np.outer([0, 1, 0, 0, 0], [2 * gap, 0])), FIVE[1])[0] == kind


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_large_table_with_a_relation_that_three_rows_break(dtype):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(100_000, 6)), random.integers(2, size=100_000)
    X[:, 2], X[:, 5] = X[:, 0] + X[:, 1], X[:, 3] - X[:, 4]
    X[rows := np.flatnonzero(y)[[5, 777, 40_000]], 2] += 1
    slopes = ["-inf", "-inf", "+inf", "finite", "finite", "aliased"]
    assert answer(CHANGES["standardised"](X.astype(dtype)), y) == ("quasi-complete", rows.tolist(), slopes)


def test_the_nearby_table_is_within_the_tolerance_and_is_what_the_claim_says():
    """It is built here from docs/certificates.md, and diagnosed in exact fractions."""
    random, checked = np.random.default_rng(2), 0
    for trial in range(120):
        X, y = tied_table(random, "binomial", on_a_grid=trial % 2)
        X, y = CHANGES["standardised"](X[:10].astype([np.float64, np.float32][trial % 3 == 0])).astype(float), y[:10]
        claim = nk.proved_claim(certificate := nk.detect_separation(X, y).certificate, X, y)
        nearby = np.array([[Fraction(repr(cell)) for cell in [*row, 1.0]] for row in X.tolist()])
        for snap in certificate.get("rounding", []):
            tolerance, checked = claim.within_rounding[f"x{snap['column']}"], checked + 1
            for floats, row in zip(X.tolist(), nearby, strict=True):
                u = floats[snap["column"]]
                for column, weight in zip(snap["columns"], snap["weights"], strict=True):
                    u -= weight * [*floats, 1.0][column]
                u /= snap["step"]
                u = float(round(u)) if abs(u - round(u)) * snap["step"] <= tolerance / 2 else u
                terms = zip([snap["step"], *snap["weights"]], [Fraction(repr(u)), *row[snap["columns"]]], strict=True)
                moved = sum(Fraction(repr(weight)) * cell for weight, cell in terms)
                assert abs(moved - row[snap["column"]]) <= tolerance <= np.ptp(X[:, snap["column"]]) / 1000
                row[snap["column"]] = moved
        kept = np.delete(nearby[:, :-1], certificate["aliased"], axis=1)
        assert diagnosis(kept, y, "binomial")[:2] == (claim.kind, claim.separated_rows.tolist())
    assert checked > 10


def test_a_certificate_cannot_move_cells_further():
    X, y = CHANGES["standardised"](FIVE[0]), FIVE[1]
    honest = nk.detect_separation(X, y).certificate
    real = X - np.outer([0, 1, 0, 0, 0], [1e-6, 0])
    assert nk.detect_separation(real, y).kind == "overlap"
    assert not nk.verify(refitted(honest, real, y), real, y)
    first = honest["rounding"][0]
    for change, message in [
        ({"version": 1}, "version"),
        ({"kind": "overlap"}, "only quasi-complete"),
        ({"rounding": [first, first]}, "twice"),
        ({"rounding": [first | {"step": 0.0}]}, "more than rounding"),
        ({"rounding": [first | {"columns": [-1, 1], "weights": [1e15, 1e15]}]}, "more than rounding"),
        ({"rounding": [first | {"columns": [0], "weights": [1.0]}]}, "may not"),
        ({"rounding": [first | {"columns": [-1, -1], "weights": [1.0, 1.0]}]}, "may not"),
    ]:
        assert message in reason(honest | change, X, y)
    assert "more than rounding" in reason(refitted(honest, FIVE[0], y), FIVE[0], y)


@pytest.mark.parametrize(
    ("values", "share"),
    [
        ([0, 3, 2**24], 0),
        ([0, 0.25, 0.5, 1], 0),
        ([0, Fraction(1, 3), 1], 0),
        ([0, 0.1, 1], 2.0**-36 + 2.0**-44),
        ([0, float(np.float32(0.1)), 1], 2.0**-17 + 2.0**-20),
        ([1.7e15, 1.7e15 + 1], 2.0**-22),
    ],
)
def test_the_tolerance_follows_from_the_values(values, share):
    assert Precision.of(np.c_[values]).tolerance == [share * (max(values) - min(values))]
