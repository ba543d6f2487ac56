import copy
import json
from fractions import Fraction

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from oracles import LAYOUTS, diagnosis

import novikoff as nk

NINE = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1]), [0, 1, 0, 1, 0, 0, 1, 1, 1]


def diagnosed(X=None, y=None, formula=None, data=None, **options):
    found = nk.detect_separation(X, y, formula=formula, data=data, **options)
    assert nk.verify(
        json.loads(json.dumps(found.certificate)), X, y, formula=formula, data=data, weights=options.get("weights")
    )
    return found


def answer(found):
    return found.kind, found.separated_rows.tolist(), list(found.coefficients.values())


@pytest.mark.parametrize(
    ("X", "y", "family", "expected"),
    [
        (*NINE, "binomial", ("quasi-complete", [6, 7, 8], ["finite", "+inf"])),
        (
            [[0, 0], [0, 0], [1, 0], [1, 1], [1, 1]],
            [0, 1, 1, 0, 0],
            "binomial",
            ("quasi-complete", [2, 3, 4], ["finite", "+inf", "-inf"]),
        ),
        ([20000, 30000, 50000, 60000], [0, 0, 1, 1], "binomial", ("complete", [0, 1, 2, 3], ["-inf", "+inf"])),
        (
            [[1, 3], [2, -1], [3, 2], [6, 1], [7, -2], [8, 4]],
            [0, 0, 0, 1, 1, 1],
            "binomial",
            ("complete", [*range(6)], ["-inf", "+inf", "undetermined"]),
        ),
        (
            [[1, 2], [2, 3], [3, 4], [2, 1], [3, 2], [4, 3]],
            [0, 0, 0, 1, 1, 1],
            "binomial",
            ("complete", [*range(6)], ["undetermined", "+inf", "-inf"]),
        ),
        ([0, 1], [[3, 7], [6, 4]], "binomial", ("overlap", [], ["finite", "finite"])),
        ([0, 1], [0.3, 0.6], "binomial", ("overlap", [], ["finite", "finite"])),
        ([0, 0, 0, 0, 1, 1, 1], [2, 1, 4, 3, 0, 0, 0], "poisson", ("quasi-complete", [4, 5, 6], ["finite", "-inf"])),
        ([-1, 1], [0, 0], "binomial", ("complete", [0, 1], ["-inf", "undetermined"])),
        ([1, 1], [0, 1], "binomial", ("overlap", [], ["finite"])),
    ],
)
def test_known_answers(X, y, family, expected):
    assert answer(diagnosed(np.reshape(X, (len(y), -1)), y, family=family)) == expected


def test_multinomial():
    found = diagnosed(np.c_[[0, 0, 1, 1, 2, 3, 40]], [0, 1, 0, 1, 2, 2, 2], family="multinomial")
    assert found.kind == "quasi-complete"
    assert found.coefficients == {"1: Intercept": "finite", "1: x0": "finite", "2: Intercept": "-inf", "2: x0": "+inf"}
    assert "class 2 splits from the others" in str(found)


def random_design(random, family):
    n_rows = random.integers(3, 7 if family == "multinomial" else 10)
    dummies = np.eye(3, dtype=int)[random.integers(3, size=n_rows)][:, : random.integers(4)]
    X = np.c_[random.integers(-2, 3, (n_rows, random.integers(1, 3))), dummies]
    classes = 3 if family == "multinomial" else 2
    return X[:, random.permutation(X.shape[1])], np.r_[:classes, random.integers(classes, size=n_rows - classes)]


@pytest.mark.parametrize("seed", range(10))
def test_random_designs_against_an_exact_oracle(seed):
    random = np.random.default_rng(seed)
    for trial in range(200):
        family = ["binomial", "poisson", "binomial", "multinomial" if trial % 8 == 3 else "binomial"][trial % 4]
        X, y = random_design(random, family)
        expected = diagnosis(X, y, family)
        assert answer(diagnosed(X, y, family=family)) == expected
        exponents = random.choice([-100, -9, -1, 0, 4, 100], X.shape[1])
        rescaled = np.array([[float(f"{3 * x}e{e}") for x, e in zip(row, exponents, strict=True)] for row in X])
        assert answer(diagnosed(list(LAYOUTS.values())[trial % 5](rescaled), y, family=family)) == expected


def test_the_direction_and_the_minimal_columns():
    random = np.random.default_rng(1)
    for _ in range(100):
        X, y = random_design(random, "binomial")
        found = nk.detect_separation(X, y)
        if found.kind == "overlap" or "Intercept" not in found.direction:
            continue
        margins = (np.c_[np.ones(len(y)), X] @ list(found.direction.values())) * (2 * y - 1)
        assert margins.min() > -1e-12
        assert np.flatnonzero(margins > 1e-9).tolist() == found.separated_rows.tolist()
        columns = [int(name[1:]) for name in found.columns]
        assert diagnosis(X[:, columns], y, "binomial")[1] == found.separated_rows.tolist()
        for spared in columns:
            assert len(diagnosis(X[:, [j for j in columns if j != spared]], y, "binomial")[1]) < len(
                found.separated_rows
            )


@pytest.mark.parametrize("layout", ["C", "CSR32"])
def test_rare_dummies_and_exact_relations_in_a_large_design(layout):
    X, y = datasets.gaussian(200_000, 4, flipped=0.2)
    X = X.round(3)
    rare, harmless, hidden = np.zeros((3, len(y)))
    rare[np.flatnonzero(y)[[5, 70_000]]] = harmless[[np.argmax(y), np.argmin(y)]] = 1
    hidden[np.flatnonzero(y == 0)[[9, 80_000]]] = 0.001
    X = np.c_[X, rare, harmless, (X[:, 0] + X[:, 1] + hidden).round(3), X[:, 2] / 3 + X[:, 3]]
    found = diagnosed(LAYOUTS[layout](X), y)
    assert found.separated_rows.tolist() == np.flatnonzero(rare + hidden).tolist()
    assert answer(found)[2] == ["finite", "+inf", "+inf", "finite", "finite", "+inf", "finite", "-inf", "aliased"]


def test_complete_separation_in_a_large_design():
    X, y = datasets.gaussian(50_000, 3)
    signs = ["+inf" if weight > 0 else "-inf" for weight in nk.max_margin(X, y).coef]
    noise = np.random.default_rng(9).normal(size=len(y))
    assert answer(diagnosed(np.c_[X, noise], y))[::2] == ("complete", ["+inf", *signs, "undetermined"])


def test_a_gap_that_only_exact_arithmetic_sees():
    x = [0, 1, Fraction(10**30 + 1, 10**30), 2]
    assert diagnosed(np.c_[x], [0, 0, 1, 1]).kind == "complete"
    assert diagnosed(np.c_[x], [0, 1, 0, 1]).kind == "overlap"


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "complete", "separated": "all"},
        {"kind": "overlap"},
        {"kind": "overlap", "separated": {"rows": [], "rivals": []}, "direction": [[0, 0]]},
        {"separated": {"rows": [6, 7], "rivals": [0, 0]}},
        {"separated": {"rows": [1, 6, 7, 8], "rivals": [0] * 4}},
        {"direction": [[-1, 0]]},
        {"basis": {"rows": [6], "rivals": [0]}},
        {"sides": [0, -2]},
        {"family": "poisson"},
        {
            "kind": "overlap",
            "separated": {"rows": [], "rivals": []},
            "direction": [[0, 0]],
            "aliased": [0],
            "recipes": [{"columns": [], "weights": []}],
        },
    ],
)
def test_false_certificates_are_rejected(change):
    certificate = diagnosed(np.c_[NINE[0]], NINE[1]).certificate
    assert not nk.verify(copy.deepcopy(certificate) | change, np.c_[NINE[0]], NINE[1])


def test_weights_of_zero_and_missing_cells_keep_positions():
    X, y = np.c_[[0, np.nan, 0, 1, 1, 1]], [0, 1, 1, 0, 1, None]
    with pytest.raises(nk.InputError, match="rows 1, 5"):
        nk.detect_separation(X, y)
    assert diagnosed(X, y, missing="drop").kind == "overlap"
    found = diagnosed(X, y, missing="drop", weights=[2, 1, 1, 0, 5, 1])
    assert (found.separated_rows.tolist(), found.dropped_rows.tolist()) == ([4], [1, 5])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_formulas_and_frames_with_categories(frame):
    table = frame(
        {"g": [*"aabb", None, *"aabb"], "h": [*"uuuuuvvvv"], "y": ["no", "yes"] * 2 + ["no", "no", "yes", "yes", "yes"]}
    )
    assert diagnosed(formula="y ~ g + h", data=table, missing="drop").kind == "overlap"
    found = diagnosed(formula="y ~ g * h", data=table, missing="drop")
    assert (found.separated_rows.tolist(), found.columns) == ([7, 8], ("g[T.b]:h[T.v]",))
    assert list(diagnosed(table[["g", "h"]], table["y"], missing="drop").coefficients) == [
        "Intercept",
        "g[T.b]",
        "h[T.v]",
    ]


def test_column_names_are_never_evaluated(tmp_path):
    name = f"open(r'{tmp_path / 'evaluated'}', 'w')"
    table = pd.DataFrame({name: [*"aabb"], f"` + {{{name}}} + `": [1, 2, 3, 5], "y": [0, 1, 1, 1]})
    assert len(diagnosed(formula="y ~ .", data=table).coefficients) == 3
    assert len(diagnosed(table.drop(columns="y"), table["y"]).coefficients) == 3
    assert list(tmp_path.iterdir()) == []


@pytest.mark.filterwarnings("ignore")
def test_statsmodels():
    X, y = sm.add_constant(NINE[0], prepend=False), np.array(NINE[1])
    for model in sm.Logit(y, X), sm.Probit(y, X), sm.GLM(y, X, family=sm.families.Binomial()).fit():
        assert diagnosed(model).coefficients == {"const": "finite", "x1": "+inf"}
    assert diagnosed(sm.Poisson(1 - y, X)).coefficients["x1"] == "-inf"
    assert diagnosed(sm.MNLogit(y + NINE[0], X)).kind == "quasi-complete"
    assert diagnosed(sm.GLM([[3, 7], [6, 0]], [[1, 0], [1, 1]], family=sm.families.Binomial())).separated_rows == [1]
    table = pd.DataFrame({"x": [np.nan, *NINE[0]], "y": [0, *y]})
    assert diagnosed(smf.logit("y ~ x", table)).separated_rows.tolist() == [7, 8, 9]
    with pytest.raises(nk.InputError, match="OLS"):
        nk.detect_separation(sm.OLS(y, X))


@pytest.mark.parametrize(
    ("name", "formula", "weights", "n_rows", "infinite"),
    [
        ("endometrial", "HG ~ NV + PI + EH", None, 13, {"NV": "+inf"}),
        ("lizards", "grahami + opalinus ~ height + diameter + light + time", None, 0, {}),
        ("lizards", "cbind(grahami, opalinus) ~ .", None, 0, {}),
        ("silvapulle1981", "y ~ ghqs", None, 33, {"Intercept": "-inf", "ghqs": "+inf"}),
        (
            "murder_rates",
            "(executions > 0) ~ time + income + noncauc + lfp + southern",
            None,
            15,
            {"southern[T.yes]": "+inf"},
        ),
        ("sex2", "case ~ .", None, 7, {"dia": "+inf"}),
        ("sexagg", "case ~ age + oc + vic + vicl + vis + dia", "COUNT", 5, {"dia": "+inf"}),
    ],
)
def test_published_designs(data, name, formula, weights, n_rows, infinite):
    found = diagnosed(formula=formula, data=pd.read_csv(data / "regression" / f"{name}.csv"), weights=weights)
    assert len(found.separated_rows) == n_rows
    assert {name: status for name, status in found.coefficients.items() if status != "finite"} == infinite
    if name == "endometrial":
        assert found.causes == ("all 13 rows with NV = 1 have HG = 1",)


@pytest.mark.parametrize("number", range(1, 10))
def test_poisson_files_row_for_row(data, number):
    table = pd.read_csv(data / "regression" / "poisson" / f"0{number}.csv")
    terms = [name if name[0] == "x" else f"C({name})" for name in table.columns[1:-1]]
    found = diagnosed(formula=f"y ~ {' + '.join(terms)}", data=table, family="poisson")
    assert found.separated_rows.tolist() == np.flatnonzero(table["separated"]).tolist()


def test_public_classification_sets(data):
    kind, rows, statuses = answer(diagnosed(*datasets.classic(data, "ionosphere.csv")))
    assert (kind, len(rows), statuses.count("aliased")) == ("quasi-complete", 38, 1)
    assert diagnosed(*datasets.classic(data, "banknote_authentication.csv")).kind == "overlap"
    assert diagnosed(*datasets.svmlight(data, "classic/heart_scale")).kind == "overlap"
    spam = pd.read_csv(data / "classic" / "spambase.data")
    assert diagnosed(spam.iloc[:, :-1], spam.iloc[:, -1]).kind == "overlap"
    assert diagnosed(*datasets.packed(data, "leukemia_golub")).kind == "complete"
    assert diagnosed(*datasets.svmlight(data, "large/polarity.svm.gz")).kind == "complete"
