"""The design is the user's own regression, however it was given."""

import datetime
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from oracles import T_X, T_Y

import novikoff as nk
from novikoff.files import partitions

pytestmark = pytest.mark.filterwarnings("ignore")
T = pd.DataFrame({"x": T_X[:, 0], "y": T_Y, "g": [1, 1, 2, 2, 3, 3, 4, 4, 5]})
BINOMIAL = sm.families.Binomial()
FRAMES = {
    "pandas": lambda frame: frame,
    "Polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "Dask": lambda frame: dd.from_pandas(frame, 2),
}


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 40)


@pytest.fixture(params=FRAMES)
def form(request):
    return FRAMES[request.param]


def diagnosed(*given, missing="raise", **options):
    found = nk.detect_separation(*given, missing=missing, **options)
    claim = nk.proved_claim(found.certificate, *given, **options)
    assert claim, claim
    assert claim.separated_rows.tolist() == found.separated_rows.tolist()
    return found


def answer(*given, **options):
    found = diagnosed(*given, **options)
    return found.kind, found.separated_rows.tolist()


def test_a_category_as_the_response(form):
    data = form(pd.DataFrame({"x": range(6), "y": [*"aabcbc"]}))
    found = diagnosed("C(y) ~ x", data, family="multinomial")
    assert (found.kind, len(found.separated_rows)) == ("quasi-complete", 6)
    assert "against the reference class, C(y) = a" in str(found)
    assert diagnosed("C(y, levels=['c', 'b', 'a']) ~ x", data, family="multinomial").classes == ("c", "b", "a")


@pytest.mark.parametrize("kind", ["pandas", "Polars", "lazy", "Dask"])
def test_a_declared_order_says_which_is_the_success(kind):
    y = pd.Categorical(["mild", "acute", "acute", "acute"], ["none", "mild", "acute"], ordered=True)
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": y})
    data = FRAMES[kind](frame)
    data = data.cast({"y": pl.Enum(y.categories)}) if kind in ("Polars", "lazy") else data
    ways = [
        ("y ~ x", data),
        (data, "y"),
        (data.drop("y"), data.select("y")) if kind == "lazy" else (data[["x"]], data["y"]),
    ]
    for given in ways:
        found = diagnosed(*given)
        assert found.coefficients["x"] == "+inf"
        assert "the success, y = acute, against y = mild" in str(found)
        assert found.classes == ("mild", "acute")


@pytest.mark.parametrize("dtype", ["int32", "int16", "uint8", "float32"])
def test_products_are_taken_in_float64(form, dtype):
    a = (np.arange(1, 7) * {"int32": 20_000, "int16": 200, "uint8": 20, "float32": 1e20}[dtype]).astype(dtype)
    data = form(pd.DataFrame({"a": a, "b": a, "y": [0, 0, 0, 1, 1, 1]}))
    assert answer("y ~ a:b", data)[0] == answer("y ~ I(a * b)", data)[0] == "complete"


@pytest.mark.parametrize(
    "make",
    [
        lambda k: Decimal(11 * k) / 10,
        lambda k: datetime.date(2025, 1, k),
        lambda k: datetime.datetime(2025, 1, 1, k, tzinfo=datetime.UTC),
        lambda k: datetime.timedelta(hours=k),
        lambda k: datetime.time(k),
    ],
)
@pytest.mark.parametrize("kind", ["pandas", "Polars", "lazy"])
def test_decimals_dates_and_durations_are_numbers(kind, make):
    data = FRAMES[kind](pd.DataFrame({"z": list(map(make, range(1, 5))), "y": [0, 1, 0, 1]}))
    for given in ("y ~ z", data), (data, "y"):
        assert diagnosed(*given).coefficients == {"Intercept": "finite", "z": "finite"}


def test_unused_levels_are_dropped(form):
    data = form(T.assign(x=pd.Categorical(T["x"].astype(str), ["-1", "0", "1"])))
    assert diagnosed("y ~ x", data).coefficients == {"Intercept": "finite", "x[T.1]": "+inf"}
    gap = pd.DataFrame({"x": ["a", *np.array(["b", "c"])[T["x"]]], "y": [None, *T_Y]})
    found = diagnosed("y ~ x", form(gap), missing="drop")
    assert found.coefficients == {"Intercept": "finite", "x[T.c]": "+inf"}
    assert (found.separated_rows.tolist(), found.dropped_rows.tolist()) == ([7, 8, 9], [0])


@pytest.mark.parametrize("term", ["I(z - z.mean())", "center(z)", "I(z - np.mean(z))", "I(z / z[0:1].sum())", "lag(z)"])
@pytest.mark.parametrize("kind", ["lazy", "Dask"])
def test_a_term_that_needs_other_rows_is_refused_in_partitions(kind, term):
    frame = pd.DataFrame({"z": range(8), "y": np.arange(8) > 3})
    assert answer("y ~ I(z - z.mean())", frame)[0] == answer("y ~ center(z)", frame)[0] == "complete"
    with pytest.raises(nk.InputError, match=r"The term .*z.* may depend on other rows"):
        nk.detect_separation(f"y ~ {term}", FRAMES[kind](frame))


@pytest.mark.parametrize("term", ["C(np.floor(z/2))", "C(z // 2, Treatment(3))", "C(np.where(z > 5, 'b', 'a'))"])
def test_levels_come_from_every_partition(form, term):
    frame = pd.DataFrame({"z": range(8), "y": [0, 1, 0, 1, 0, 1, 1, 1]})
    found, whole = diagnosed(f"y ~ {term}", form(frame)), diagnosed(f"y ~ {term}", frame)
    assert (found.kind, found.separated_rows.tolist()) == ("quasi-complete", [6, 7])
    assert (found.coefficients, found.certificate["fingerprint"]) == (
        whole.coefficients,
        whole.certificate["fingerprint"],
    )


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ("k + m", "quasi-complete"),
        ("cbind(k, n - k)", "quasi-complete"),
        ("k + n - m", "overlap"),
        ("k/n", "quasi-complete"),
        ("k + m > 2", "complete"),
        ("(k > 1)", "complete"),
        ("`k of n`", "quasi-complete"),
    ],
)
def test_responses(form, response, kind):
    frame = pd.DataFrame({"x": [0, 0, 1], "k": [1, 0, 3], "m": [1, 2, 0], "n": [2, 2, 3], "k of n": [0.5, 0, 1]})
    assert answer(f"{response} ~ x", form(frame))[0] == kind


def test_weights_go_by_index_and_reach_a_model():
    frame = pd.concat([T, pd.DataFrame({"x": [1], "y": [0], "g": [5]})], ignore_index=True)
    weights, expected = pd.Series([1] * 9 + [0]), ("quasi-complete", [6, 7, 8])
    X = sm.add_constant(frame[["x"]])
    for own in weights, weights[::-1], weights.to_numpy():
        for given in (
            (frame[["x"]], frame["y"]),
            ("y ~ x", frame),
            (sm.Logit(frame["y"], X),),
            (smf.logit("y ~ x", frame),),
        ):
            assert answer(*given, weights=own) == expected
    assert answer(sm.GEE(frame["y"], X, frame["g"], family=BINOMIAL, weights=weights.to_numpy())) == expected
    for given in ("y ~ . - g", frame.assign(w=weights)), (frame[["x", "y"]].assign(w=weights), "y"):
        assert list(diagnosed(*given, weights="w").coefficients) == ["Intercept", "x"]
    for function in nk.detect_separation, nk.check_separability:
        with pytest.raises(nk.InputError, match="same index in different orders"):
            function(frame[["x"]], frame["y"][::-1])


@pytest.mark.parametrize(("labels", "value"), [([False, True], "True"), (["no", "yes"], "yes")])
def test_a_glm_on_text_names_the_value_that_the_rows_have(labels, value):
    model = smf.glm("y ~ x", T.assign(y=np.array(labels)[T_Y]), family=BINOMIAL)
    found = diagnosed(model)
    assert found.causes == (f"all 3 rows with x = 1 have y = {value}",)
    assert f"the success, y = {labels[0]}," in str(found)
    assert (found.coefficients["x"], model.fit().params["x"] < -10) == ("-inf", True)


def test_a_models_rows_are_the_users():
    frame = pd.concat([pd.DataFrame({"x": [np.nan], "y": [0], "g": [1]}), T], ignore_index=True)
    for model in (
        smf.gee("y ~ x", "g", frame, family=BINOMIAL),
        smf.logit("y ~ x", frame, subset=frame["g"] != 2),
        smf.logit("y ~ x", frame.set_axis([*"abcdefghij"])),
        sm.Logit(frame["y"], sm.add_constant(frame["x"]), missing="drop"),
    ):
        found = diagnosed(model)
        assert (found.separated_rows.tolist(), found.dropped_rows.tolist()) == ([7, 8, 9], [0])
        assert "row 9" in str([trace.text for trace in found.figures()["rows"].data])


def test_repeated_names_lose_no_coefficient():
    X = pd.DataFrame(np.c_[np.ones(9), T["x"], T["g"] % 2], columns=["const", "a", "a"])
    assert diagnosed(sm.Logit(T["y"], X)).coefficients == {"const": "finite", "a": "+inf", "a (2)": "finite"}


def test_a_multinomial_models_reference_is_its_own():
    y = pd.Series(pd.Categorical(np.array([*"cab"])[[0, 1, 0, 1, 2, 2, 2]], [*"cab"]), name="y")
    found = diagnosed(sm.MNLogit(y, sm.add_constant(pd.Series([0, 0, 1, 1, 2, 3, 40], name="x"))))
    assert found.coefficients == {"a: const": "finite", "a: x": "finite", "b: const": "-inf", "b: x": "+inf"}


def test_a_negative_binomial_claims_only_the_mean():
    frame = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1], "n": [1, 2, 1, 3, 2, 3]})
    text = str(diagnosed(smf.negativebinomial("n ~ x", frame)))
    assert "estimate exists" not in text
    assert "the mean's coefficients are finite" in text
    assert "nothing of the dispersion" in text
    assert "estimate exists" in str(diagnosed(smf.glm("n ~ x", frame, family=sm.families.NegativeBinomial(alpha=1))))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ds: ds(smf.ordinal_gee("y ~ 0 + x", "g", T)), "OrdinalGEE"),
        (lambda ds: ds(smf.glm("y ~ x", T, family=BINOMIAL).fit_constrained("x = 0")), "Constraints"),
        (
            lambda ds: ds(smf.gee("y ~ x", "g", T, family=BINOMIAL, constraint=(np.eye(2)[1:], np.zeros(1)))),
            "Constraints",
        ),
        (lambda ds: ds(smf.logit("y ~ x", T).fit_regularized(alpha=1, disp=0)), "penalised"),
        (lambda ds: ds(smf.glm("y ~ x", T)), "Gaussian family"),
        (lambda ds: ds(smf.poisson("y ~ x", T, exposure=T["g"] - 1)), "not finite"),
        (lambda ds: ds(smf.logit("y ~ x", T), family="poisson"), "not a poisson"),
        (lambda ds: ds(smf.logit("y ~ x", T), fit_intercept=False), "constant"),
        (lambda ds: ds(smf.logit("y ~ x", T), T_Y), "response of its own"),
        (lambda ds: ds(None, T_Y, formula="y ~ x", data=T), "response of its own"),
        (lambda ds: ds(T_X, T_Y, data=T), "Give X and y"),
        (lambda ds: ds("y ~ x", T, fit_intercept=False), "0 +"),
        (lambda ds: ds("y ~ x | g", T), "several parts"),
        (lambda ds: ds("y + x + g ~ x", T), "ambiguous"),
        (lambda ds: ds("y ~ I(g^2)", T), "cannot be evaluated"),
        (lambda ds: ds("y ~ C(g, levels=[1, 2])", T), "not among the levels"),
        (lambda ds: ds("y ~ C(np.log(g - 2))", T), "missing on some rows"),
        (lambda ds: ds("y ~ z", T.assign(z=[1, "a"] * 4 + [2])), "only one of these"),
        (lambda ds: ds("y ~ x", T[["y", "x", "x"]]), "x"),
    ],
)
def test_what_is_not_honoured_is_refused(call, message):
    with pytest.raises(nk.InputError, match=message):
        call(nk.detect_separation)


def test_each_answer_names_its_label():
    assert "The label is y." in str(nk.check_separability(T[["x"]], T["y"]))
    assert "for the mean of g" in str(nk.detect_separation(T[["x"]], T["g"], family="poisson"))


@pytest.mark.parametrize("formula", [None, "y ~ .", "y ~ `1`", "y ~ C(`1`)", "y ~ Q('1')"])
def test_a_column_called_1_is_not_the_intercept(form, formula):
    data = form(pd.DataFrame({"1": np.array(["a", "b"])[T["x"]], "y": T_Y}))
    found = diagnosed(formula, data) if formula else diagnosed(data, "y")
    assert list(found.coefficients.values()) == ["finite", "+inf"]
    assert list(found.coefficients)[1] in ("1[T.b]", "C(`1`)[T.b]", "Q('1')[T.b]")
