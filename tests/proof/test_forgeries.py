"""Certificates that were edited, or made for another question, must not prove what is false."""

import copy
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from forging import reason, refitted
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import AND, GATE, T_X, T_Y, XOR, diagnosis, separable

import novikoff as nk

NO_ROWS = {"rows": [], "rivals": []}
SAMPLES = [json.loads(line) for line in (Path(__file__).parents[1] / "samples/certificates-1.jsonl").open()]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["name"])
def test_honest_format_1_certificates_verify(sample):
    assert sample["certificate"]["version"] == 1
    assert reason(sample["certificate"], sample["X"], sample["y"], **sample["given"]) == "it holds"


def test_the_forgers_fingerprint_is_the_real_one():
    certificate = nk.check_separability(GATE, XOR).certificate
    assert refitted(certificate, GATE, XOR) == certificate


def test_rows_are_dropped_only_for_a_missing_cell():
    forged = nk.detect_separation(T_X[:6], T_Y[:6]).certificate | {"dropped": [6, 7, 8]}
    assert "drops other rows" in reason(forged, T_X, T_Y)
    assert "drops other rows" in reason(forged, formula="y ~ x", data={"x": T_X[:, 0], "y": T_Y})
    assert reason(forged, np.where(T_X, np.nan, 0), T_Y) == "it holds"


@pytest.mark.parametrize(
    ("family", "honest", "asked", "classes", "labels"),
    [
        ("poisson", [1, 0, 1, 1], [0, 3, 0, 0], ["positive", "zero"], [1, 0, 1, 1]),
        (
            "binomial",
            [[1, 1], [0, 1], [1, 1], [1, 1]],
            [[0, 1], [1, 1], [0, 1], [0, 1]],
            ["both", "successes", "failures"],
            [2, 0, 2, 2],
        ),
    ],
)
def test_the_order_of_classes_comes_from_the_data(family, honest, asked, classes, labels):
    X = [[0], [0], [1], [1]]
    forged = refitted(nk.detect_separation(X, honest, family=family).certificate | {"classes": classes}, X, labels)
    assert (forged["kind"], nk.detect_separation(X, asked, family=family).kind) == ("overlap", "quasi-complete")
    assert "out of order" in reason(forged, X, asked)


@pytest.mark.parametrize("size", [1, 1e6, 1e14, 1e20])
@pytest.mark.parametrize("twins", [np.ones((9, 1)), np.tile(np.sqrt(np.arange(9.0) % 2 + 2)[:, None], 2)])
def test_a_recipe_does_not_set_its_own_tolerance(size, twins):
    X, y, n = np.c_[twins, T_X], [0, 1, 1, 0, 0, 0, 1, 1, 1], twins.shape[1]
    honest = nk.detect_separation(twins, y).certificate
    recipe = {"columns": [n - 2, n - 1], "weights": [size, -size]}
    for aliased, recipes in ([n], [recipe]), ([n - 1, n], [*honest["recipes"], recipe]):
        forged = honest | {"aliased": aliased, "recipes": recipes, "direction": [[0] * (n + 2)]}
        assert forged["kind"] == "overlap"
        assert any(word in reason(refitted(forged, X, y), X, y) for word in ("recipe", "not aliased"))


def test_large_weights_on_twin_columns_do_not_hide_a_small_separation():
    twin, y = np.sqrt(np.arange(9.0) % 2 + 2), [0, 1, 1, 0, 0, 0, 1, 1, 1]
    X = np.c_[twin, twin, twin + 1e-8 * T_X[:, 0]]
    assert nk.detect_separation(X, y).kind == "quasi-complete"
    recipes = [{"columns": [0, 1], "weights": [1e5 + 1, -1e5]}]
    forged = nk.detect_separation(X[:, :2], y).certificate | {
        "aliased": [2],
        "recipes": recipes,
        "direction": [[0] * 4],
    }
    assert "combination of others" in reason(refitted(forged, X, y), X, y)


@pytest.mark.parametrize(
    ("y", "change", "options"),
    [
        (XOR, {"sides": [1, 1], "weights": [[0, 0, 1]]}, {}),
        (XOR, {"sides": [-1, -1]}, {}),
        (XOR, {"sides": [0, -1], "weights": [[0, 0, -1]]}, {}),
        (XOR, {"left_out": [0, 1, 2, 3]}, {}),
        (XOR, {"left_out": [0, 1, 2, 3]}, {"left_out": range(4)}),
        (XOR, {"left_out": [1, 2], "weights": [[0, 0, -1]]}, {"left_out": [1, 2]}),
        (
            AND,
            {
                "claim": "inseparable",
                "sides": [-2, 1],
                "witness": {"rows": [0, 0], "rivals": [0, 1], "weights": [0.5] * 2},
            },
            {},
        ),
    ],
)
def test_a_claim_with_an_empty_side_fails(y, change, options):
    forged = refitted(nk.check_separability(GATE, AND).certificate | change, GATE, y)
    assert any(word in reason(forged, GATE, y, **options) for word in ("side", "no row", "leaves out rows"))


def test_classes_are_taken_jointly_in_pairs_or_one_against_the_rest():
    X, y = np.c_[[0, 1, 2, 3, 1]], [0, 1, 2, 3, 3]
    three = nk.check_separability(X[:3], y[:3]).certificate | {"classes": [0, 1, 2, 3], "sides": [0, 1, 2, -1]}
    assert "leaves out a class" in reason(refitted(three, X, y), X, y)
    halves = nk.check_separability(X[:4], [0, 0, 1, 1]).certificate | {"classes": [0, 1, 2, 3], "sides": [0, 0, 1, 1]}
    assert "its sides are not" in reason(refitted(halves, X[:4], y[:4]), X[:4], y[:4])


def test_what_the_caller_gives_must_agree():
    X, y = np.c_[0:6], [*"aabbcc"]
    chosen, poisson = nk.check_separability(X, y, positive="a"), nk.detect_separation(T_X, T_Y, family="poisson")
    assert [nk.verify(chosen.certificate, X, y, positive=label) for label in "abz"] == [True, False, False]
    assert not nk.verify(nk.check_separability(X, y).certificate, X, y, positive="a")
    for options in (
        {"family": "multinomial"},
        {"left_out": [0]},
        {"weights": [0, 1, 1, 1, 1, 1]},
        {"fit_intercept": False},
    ):
        assert not nk.verify(chosen.certificate, X, y, **options)
    assert nk.verify(chosen.certificate, X, y, left_out=[], weights=[2] * 6, fit_intercept=True)
    assert [nk.verify(poisson.certificate, T_X, T_Y, family=own) for own in ("poisson", "binomial")] == [True, False]
    for options in {"positive": 1}, {"fit_intercept": False}, {"left_out": [8]}:
        assert not nk.verify(poisson.certificate, T_X, T_Y, **options)
    assert "for the poisson family" in reason(poisson.certificate, T_X, [*"abababbbb"])
    for rows, message in ([9], "names row 9"), ([0.5], "whole numbers"), ([True], "whole numbers"):
        with pytest.raises(nk.InputError, match=message):
            nk.verify(poisson.certificate, T_X, T_Y, left_out=rows)


def test_a_formula_says_whether_there_is_an_intercept():
    data = {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}
    with_one = nk.detect_separation(np.c_[data["x"]], data["y"]).certificate
    assert nk.detect_separation(formula="y ~ 0 + x", data=data).kind != with_one["kind"]
    assert "uses an intercept" in reason(with_one, formula="y ~ 0 + x", data=data)


def test_rows_are_left_out_only_by_weight_or_by_name():
    X, y, weights = np.r_[[[np.nan]], T_X, [[1]]], [0, *T_Y, 0], [1] * 10 + [0]
    certificate = nk.detect_separation(X, y, weights=weights, missing="drop").certificate
    assert "no reason" in reason(certificate, X, y)
    for options, why in ({"weights": weights}, "a weight of zero"), ({"left_out": [10]}, "named by the caller"):
        claim = nk.proved_claim(certificate, X, y, **options)
        assert {key: rows.tolist() for key, rows in claim.left_out_rows.items()} == {"a missing cell": [0], why: [10]}
        assert claim.separated_rows.tolist() == [7, 8, 9]


def test_a_class_without_rows_takes_no_part_and_one_side_alone_is_no_claim():
    X, y = np.c_[0:6], [0, 0, 1, 1, 2, 2]
    for weights, classes in ([1, 1, 0, 0, 1, 1], ((0,), (2,))), ([0, 0, 1, 1, 1, 1], ((1,), (2,))):
        certificate = nk.Perceptron().fit(X, y, sample_weight=weights).verdict_.certificate
        assert nk.proved_claim(certificate, X, y, weights=weights).sides == classes
    assert nk.Perceptron().fit(X, y, sample_weight=[1, 1, 0, 0, 0, 0]).verdict_.certificate is None


def test_the_whole_claim_is_stated():
    frame = pd.DataFrame({"x": [np.nan, *T_X[:, 0], 1], "cured": ["no", *np.array(["no", "yes"])[T_Y], "no"]})
    frame = frame.assign(twice=2 * frame["x"], n=[1] * 10 + [0])
    options = {"formula": "cured ~ x + twice", "data": frame, "weights": "n"}
    assert str(
        nk.proved_claim(nk.detect_separation(**options, missing="drop").certificate, **options)
    ).splitlines() == [
        "The certificate holds. It proves quasi-complete separation in a binomial regression of cured.",
        "The coefficients are for the success, cured = yes, against cured = no.",
        "Separated: rows 7, 8 and 9.",
        "Rows: 9 take part.",
        "Left out, a missing cell: row 0.",
        "Left out, a weight of zero: row 10.",
        "Columns: x, with an intercept.",
        "Left out, constant, so it adds nothing to the intercept: column Intercept.",
        "Left out, a combination of earlier columns, to within 4.8e-07: column twice.",
    ]
    X, y = pd.DataFrame({"size": range(8)}), pd.Series([*"aabbbbcc"], name="kind")
    assert str(nk.proved_claim(nk.check_pairs(X, y)["a", "c"].certificate, X, y)).splitlines() == [
        "The certificate holds. It proves these separable: a | c.",
        "The label is kind.",
        "Rows: 4 take part.",
        "Left out, a class outside the pair: rows 2 to 5.",
        "Columns: size, with an intercept.",
    ]


def is_true(claim, X, y):
    """By exact linear programming, from nothing but what the claim states."""
    rows = np.setdiff1d(np.arange(len(y)), [row for own in claim.left_out_rows.values() for row in own])
    assert len(rows) == claim.n_rows
    if claim.family is None:
        sides = [next(side for side, own in enumerate(claim.sides) if label in own) for label in y[rows]]
        assert set(sides) == set(range(len(claim.sides)))
        return separable(X[rows], sides, claim.fit_intercept) == (claim.kind == "separable")
    classes = claim.classes if claim.family != "poisson" else None
    kind, separated, _ = diagnosis(X[rows], y[rows], claim.family, claim.fit_intercept, classes)
    return (kind, rows[separated].tolist()) == (claim.kind, claim.separated_rows.tolist())


@st.composite
def forgeries(draw):
    n_rows, n_columns = draw(st.integers(3, 7)), draw(st.integers(1, 2))
    column = st.lists(st.integers(0, 2), min_size=n_rows, max_size=n_rows)
    X = np.array([draw(column) for _ in range(n_columns)]).T
    y, other = (np.r_[0, 1, draw(column)[2:]] % draw(st.sampled_from([2, 3])) for _ in range(2))
    other, kept = y if draw(st.booleans()) else other, draw(st.integers(2, n_rows) | st.just(n_rows))
    family = draw(st.sampled_from([None, None, "multinomial", "poisson"]))
    related, intercept = (X[:kept], other[:kept]), draw(st.booleans())
    if family:
        certificate = nk.detect_separation(*related, family=family, fit_intercept=intercept).certificate
    else:
        certificate = nk.check_separability(*related, fit_intercept=intercept).certificate
    certificate, absent = copy.deepcopy(certificate), list(range(kept, n_rows))
    n_classes = len(certificate["classes"])
    certificate[draw(st.sampled_from(["left_out", "left_out", "dropped"]))] = absent
    edits = {
        "classes": st.permutations(certificate["classes"]),
        "sides": st.permutations(certificate["sides"])
        | st.lists(st.integers(-2, 1), min_size=n_classes, max_size=n_classes),
        "left_out": st.lists(st.integers(0, n_rows - 1), unique=True),
        "fit_intercept": st.booleans(),
    }
    if family:
        edits |= {
            "family": st.sampled_from(["binomial", "multinomial", "poisson"]),
            "kind": st.sampled_from(["overlap", "quasi-complete", "complete"]),
            "separated": st.sampled_from([NO_ROWS, "all"]),
            "aliased": st.just([n_columns - 1]),
            "recipes": st.just([{"columns": [-1], "weights": [1.0]}]),
        }
    for field in draw(st.lists(st.sampled_from(sorted(edits)), max_size=3)):
        certificate[field] = draw(edits[field])
    labels = np.array(["zero", "positive"])[np.sign(y)] if certificate.get("family") == "poisson" else y
    places = [
        certificate["classes"].index(label) if label in certificate["classes"] else 0 for label in labels.tolist()
    ]
    if certificate.get("dropped"):
        return refitted(certificate | {"left_out": []}, X[:kept], places[:kept]), X, y, None
    return refitted(certificate, X, places), X, y, draw(st.sampled_from([None, absent, certificate["left_out"]]))


def test_whatever_verifies_states_a_true_claim():
    outcomes = []

    @settings(max_examples=1200)
    @given(forgeries())
    def forge(forgery):
        certificate, X, y, named = forgery
        claim = nk.proved_claim(certificate, X, y, left_out=named)
        outcomes.append(claim.holds)
        if claim:
            assert claim.left_out_rows.get("named by the caller", np.zeros(0)).tolist() == sorted(named or [])
            assert set(claim.left_out_rows) <= {"named by the caller", "a class outside the pair"}
            assert is_true(claim, X, y)

    forge()
    assert 0.2 < np.mean(outcomes) < 0.8


def verified(run, *words):
    result = run("verify", "proof.json", "t.csv", *words, "--json")
    return result.exit_code, json.loads(result.stdout or "{}") | {"error": result.stderr}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x,y\n0,0\n1,1\n2,0\n3,1\n", "--skip-lines 3"),
        ("x,y\n0,0\n1,1\n2,0\n3,1\n", "--missing 1.5 --missing 2 --drop-missing"),
        ("9,0\n1,0\n2,1\n3,1\n", "--header"),
        ('x,note,y\n0,a,0\n1,"b,1\n2,c,0\n3,d",1\n', "--quotes --features x"),
    ],
)
def test_a_certificate_cannot_take_rows_out_of_a_file(run, text, options):
    Path("t.csv").write_text(text)
    assert (
        run("check", "t.csv", *options.split(), "--expect", "separable", "--certificate", "proof.json").exit_code == 0
    )
    status, found = verified(run)
    assert status in (1, 2)
    assert options.split()[0] in found["error"] + str(found.get("reason"))
    status, found = verified(run, *options.split())
    assert (status, found["kind"]) == (0, "separable")


@pytest.mark.parametrize("where", [[], ["--stream"]])
def test_the_command_states_the_question_that_a_certificate_chose(run, where):
    frame = pd.DataFrame({"x": T_X[:, 0], "z": [1, 2, 3] * 3, "gap": [None, *range(8)], "y": T_Y})
    frame.to_csv("t.csv", index=False)
    run("diagnose", "t.csv", "--weights", "x", "--ignore", "gap", "--certificate", "proof.json")
    status, found = verified(run, *where)
    assert (status, "--weights x" in found["reason"]) == (1, True)
    status, found = verified(run, "--weights", "x", *where)
    assert (status, found["left_out_lines"]) == (0, {"a weight of zero": [2, 3, 4, 5, 6, 7]})
    assert found["left_out_columns"] == {"x": "it holds the weights", "gap": "ignored as asked"}
    run("diagnose", "t.csv", "--family", "poisson", "--label", "x", "--drop-missing", "--certificate", "proof.json")
    status, found = verified(run, *where)
    assert (status, found["family"], found["label"], found["columns"]) == (0, "poisson", "x", ["z", "gap", "y"])
    assert (found["left_out_lines"], found["reading"]) == (
        {"a missing cell": [2]},
        {"label": "x", "drop_missing": True},
    )
    assert "poisson regression of x" in run("verify", "proof.json", "t.csv").stdout
    for words in ["--family", "binomial"], ["--label", "y"], ["--positive", "1"], ["--no-intercept"]:
        assert verified(run, *words, *where)[0] == 1


@pytest.mark.parametrize("name", ["check", "diagnose", "streamed"])
def test_format_1_certificates_of_the_command_line_verify(run, name):
    """They read Parquet's text as numbers, took the last column unasked, and streamed with a column of ones."""
    pd.DataFrame({"kind": T_X[:, 0].astype(str), "w": [1, 2, 3] * 3, "z": np.add(T_Y, 1)}).to_parquet("t.parquet")
    assert run("verify", Path(__file__).parents[1] / f"samples/certificate-1-{name}.json", "t.parquet").exit_code == 0
