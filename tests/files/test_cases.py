"""Tables that invite a right proof of the wrong question, or a needless refusal."""

import json
import pickle
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import novikoff as nk
from novikoff.cli.inputs import Input
from novikoff.files import delimited, opening, partitions
from novikoff.files.layout import AmbiguousHeader
from novikoff.files.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def _tiny_partitions(tmp_path, monkeypatch):
    """A line or a row to each, and Polars' parser even for small files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 1)
    monkeypatch.setattr(opening, "WORTH_POLARS", 0)


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def read(request):
    """Takes a path, a Polars frame, or lines with " / " between them."""

    def read(table, trust_last_column=False, **options):
        if isinstance(table, pl.DataFrame):
            table.write_parquet("table.parquet")
            table = Path("table.parquet")
        elif isinstance(table, str):
            Path("table.csv").write_text(table.replace(" / ", "\n") + "\n")
            table = Path("table.csv")
        return Input(table, ReadOptions(**options), request.param, trust_last_column=trust_last_column).labelled()

    return read


def cells(found):
    return [row for block in found.table.blocks() for row in block.X.tolist()]


def labels(found):
    return [found.table.classes[label] for block in found.table.blocks() for label in block.labels]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,y / "1,234",0 / "2,345",1 / "0,5",1', [[1.234], [2.345], [0.5]]),
        ('a,b,y / "1,234",1,0 / "2,345",1,1 / 3,0.5,1', [[1234, 1], [2345, 1], [3, 0.5]]),
        ('a,b,y / 1.230,1,0 / 2.500,2,1 / 3.000,"0,5",1', [[1230, 1], [2500, 2], [3000, 0.5]]),
        ("a,y / 01/02/1970,0 / 02/01/1970,1 / 13/01/1970,1", [[31], [1], [12]]),
        ("a,y / 1970-01-02,0 / 1970-01-01 00:00:00,1", [[1], [0]]),
        (f"a,y / 1,0 / {2**62 + 1},1", [[1], [2**62 + 1]]),
        ("a,y / 07,0" + " / u,1" * 5, [[1, 0], *[[0, 1]] * 5]),
        ("a,y, / 1,0, / 2,1,", [[1], [2]]),
        ("1,0, / 2,1,0 / 3,1,1", [[2, 1], [3, 1]]),
        (",a,y / 7,1,0 / 3,2,1 / 5,2,1", [[1], [2], [2]]),
        (",a,y / 7,1,0 / 3,2,1 / 7,2,1", [[7, 1], [3, 2], [7, 2]]),
        ("a,y / NA,0 / 1970-01-02,0 / 1970-01-03,1", [[1], [2]]),
        ("g,y / mean,0 / mode,1 / mode,1 / mean,0", [[1, 0], [0, 1], [0, 1], [1, 0]]),
    ],
)
def test_later_rows_overrule_the_first(read, text, expected):
    assert cells(read(text, drop_missing=True)) == expected


def test_a_guess_that_holds_costs_no_scan(monkeypatch):
    Path("t.csv").write_text("a,g,y\n1.5,u,0\n2.5,v,1\n3.5,u,1\n")
    assert Input(Path("t.csv"), ReadOptions(), stream=True).labelled().table.n_scans == 1
    calls, read_csv = [], pl.read_csv
    monkeypatch.setattr(delimited.pl, "read_csv", lambda *given, **more: calls.append(1) or read_csv(*given, **more))
    assert (nk.read_table("t.csv").X.shape, len(calls)) == ((3, 3), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y / 1,0 / 2,1 / 3,0 / 4,1 / 10,2", "Line 6.*totals"),
        ("a,y / 1,p / 2,q / 3,Total / 4,p", "Line 4.*totals"),
        ("a,y / 1,yes / 2,no / 3,Yes", "Line 4, column y.*--merge-labels"),
        ("a,y / oops,0 / 2,1 / 3,1", "Line 2, column a: 'oops'"),
        ("a,y / 1,0 / ,1 / 3,1 / ,0", "Line 3, column a.*on 2 lines"),
        ("a,y / 01/01/2025,0 / 03/04/2025,1", "Line 3.*--day-first"),
        ("a,y / 13/01/2025,0 / 01/14/2025,1", "Line 3.*not a date"),
        ("a,y / 2025-01-01 00:00:00.000000001,0 / 2025-01-01 00:00:00.000000002,1", "Line 2.*microsecond"),
    ],
)
def test_refusals_do_not_depend_on_the_cuts(read, text, message):
    with pytest.raises(nk.InputError, match=message):
        read(text)


@pytest.mark.parametrize("mark", ["\t", ",", ", ", ";", " "])
def test_a_stray_quote(read, mark):
    text = 'size|note|kind / 1|plain|a / 2|"big|b / 3|plain|a / 4|tall"|b / 5|plain|b / 6|plain|b'.replace("|", mark)
    with pytest.raises(nk.InputError, match=r"Line 3 opens a quote that closes on line 5.*--no-quotes.*--quotes"):
        read(text, features="size")
    found = read(text, features="size", quotes=False)
    assert (found.table.n_rows, nk.check_separability(found.table).separable) == (6, False)
    assert np.asarray(read(text, features="size", quotes=True).lines).tolist() == [2, 3, 6, 7]
    for quotes in {}, {"quotes": True}:
        with pytest.raises(nk.InputError, match="Line 3 opens a quote that is never closed"):
            read(text.replace('tall"', "tall"), features="size", **quotes)


def test_a_quote_that_outlasts_its_partition_or_is_in_the_header(read):
    for text in "a,y" + " / 1,0" * 300 + ' / 2,"1' + " / 3,1" * 1200, 'a,"y / 1,0" / 2,1 / 3,0':
        with pytest.raises(nk.InputError, match="opens a quote"):
            read(text)


def test_prose_may_span_lines(read):
    found = read('a,note,y / 1,"well, yes, no / and, so, on",0 / 2,"two / lines",1 / 3,none,1', features="a")
    assert np.asarray(found.lines).tolist() == [2, 4, 6]


def test_real_cells_that_span_lines(data):
    path = data / "text" / "banking77_train.csv"
    assert nk.read_table(path, categorical="text").table.n_rows == 10_003


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind,width,height / rye,1.5,2 / rye,2.5,1 / oat,5.5,2 / oat,6.5,1", "not named like.*Try --label kind"),
        ("rye,1,2.5 / rye,2,1.5 / oat,5,2.25 / oat,6,1", "like a measurement.*Try --label 1"),
        ("grain,a,b / rye,1,2 / rye,2,1 / oat,5,2 / oat,6,3", "grain holds a few words.*Try --label grain"),
        ("class,x,y / 0,1,0 / 0,2,1 / 1,5,0 / 1,6,1", "Try --label class"),
        ("a,target / 1,0.5 / 2,1.5 / 3,2.5", "like a measurement. Name the label"),
    ],
)
def test_a_doubtful_last_column_is_not_the_label(read, text, message):
    with pytest.raises(nk.InputError, match=message) as error:
        read(text)
    last = re.search(r"confirm it with --label (\w+)", str(error.value))[1]
    assert read(text, label=last).label == read(text, trust_last_column=True).label == last


def test_a_likely_last_column_is_the_label(read):
    assert read("grain,a,sold / rye,1,0 / rye,2,1 / oat,5,0 / oat,6,1").label == "sold"
    assert read("grain,a,y / rye,1,2 / rye,2,1 / oat,5,2 / oat,6,3").label == "y"
    for option in "features", "ignore", "categorical":
        assert read("kind,a,b / rye,1,2 / rye,2,1 / oat,5,2 / oat,6,1", **{option: "kind"}).label == "b"
    with pytest.raises(nk.InputError, match=r"is to be left out.*--label"):
        read("a,b,c / 1,2,0 / 2,1,1", ignore="c")


def test_counts_and_proportions_may_look_like_measurements(run):
    Path("t.csv").write_text("dose,share\n1,0.1\n2,0.5\n3,0.25\n")
    assert "Overlap" in run("diagnose", "t.csv").stdout
    assert "like a measurement" in run("diagnose", "t.csv", "--family", "multinomial").stderr
    Path("t.csv").write_text("type,trips\nu,1.5\nu,2\nv,7\nv,0\n")
    assert "Overlap" in run("diagnose", "t.csv", "--family", "poisson").stdout


@pytest.mark.parametrize("writer", ["pandas", "named", "dask"])
def test_an_index_is_no_feature(read, writer):
    frame = pd.DataFrame({"a": [1, 2, 3, 1, 2, 3], "sold": [0, 0, 0, 1, 1, 1]}, index=[0, 1, 3, 4, 7, 9])
    frame = frame.rename_axis("row") if writer == "named" else frame
    (dd.from_pandas(frame, 2) if writer == "dask" else frame).to_parquet(path := Path("saved"))
    found = read(path)
    [index] = found.left_out_columns
    assert (found.label, found.table.names, nk.check_separability(found.table).separable) == ("sold", ("a",), False)
    assert f"Left out {index}, which is a data frame's index" in found.summary()
    assert nk.check_separability(read(path, features=["a", index]).table).separable
    source = Input(path, ReadOptions())
    assert list(source.regression("sold ~ .", "binomial", None, True).left_out_columns) == [index]
    assert list(source.regression(f"sold ~ {index}", "binomial", None, True).left_out_columns) == ["a"]
    if writer != "named":
        assert not nk.check_separability(pl.scan_parquet(path), "sold").separable


def waits(ticks, unit):
    return pl.DataFrame({"wait": pl.Series(ticks).cast(pl.Duration(unit)), "y": ["a", "a", "b", "b"]})


def test_durations_keep_their_unit_and_predictions_convert(run, read):
    assert cells(read(waits([1, 2, 8, 9], "ms"))) == [[1], [2], [8], [9]]
    trained = waits([-2000, -1000, 1000, 2000], "us")
    trained.write_parquet("t.parquet")
    run("train", "t.parquet", "-o", "m.json")
    model, estimator = nk.load_model("m.json"), nk.Perceptron().fit(trained.lazy(), "y")
    expected = model.predict("t.parquet", scores=True)
    for new in waits([-2, -1, 1, 2], "ms"), waits([-2_000_000, -1_000_000, 1_000_000, 2_000_000], "ns"):
        new.write_parquet("new.parquet")
        assert model.predict("new.parquet", scores=True).equals(expected)
        assert estimator.score(new.lazy(), "y") == estimator.score(new.drop("y"), new["y"]) == 1
    waits([-1_999_500] * 4, "ns").write_parquet("new.parquet")
    half = model.predict("new.parquet", scores=True)["score"][0] - expected["score"][0]
    assert half == pytest.approx(model.model.coef[0, 0] / 2)
    trained.with_columns(pl.col("wait").to_physical()).write_parquet("plain.parquet")
    assert "is a number, but the column must hold a duration" in run("predict", "m.json", "plain.parquet").stderr
    run("train", "plain.parquet", "-o", "m.json")
    assert "is a duration, but the column must hold a number" in run("predict", "m.json", "t.parquet").stderr


def test_files_of_one_folder_agree_on_types(read):
    Path("parts").mkdir()
    waits([1, 2, 8, 9], "ms").write_parquet("parts/1.parquet")
    waits([1, 2, 8, 9], "us").write_parquet("parts/2.parquet")
    assert np.ravel(cells(read(Path("parts")))).tolist() == [1000, 2000, 8000, 9000, 1, 2, 8, 9]
    pl.DataFrame({"wait": ["1"], "y": ["a"]}).write_parquet("parts/3.parquet")
    with pytest.raises(nk.InputError, match="Line 9, column wait: '1' is text, but an earlier partition"):
        read(Path("parts"))


def test_typed_text_is_text(read):
    frame = pl.DataFrame({"code": ["01", "1", "NA", "1", "01"], "y": [0, 1, 1, 1, 0]})
    assert read(frame).table.names == ("code=01", "code=1", "code=NA")
    assert read(frame, missing="NA", drop_missing=True).table.names == ("code=01", "code=1")
    assert cells(read(frame, parse_text=True, drop_missing=True)) == [[1]] * 4


@pytest.mark.parametrize("dtype", [pl.Int16, pl.Float32, pl.Float64, pl.Decimal(9, 2)])
def test_missing_marks_typed_numbers(read, dtype):
    frame = pl.DataFrame({"a": [1, -999, 3, 4], "y": [0, 0, 1, -999]}).cast(dtype)
    found = read(frame, missing=["-999", "NA", "3.5", "1e30"], drop_missing=True)
    assert (cells(found), found.left_out_rows["a missing cell"].tolist()) == ([[1], [3]], [2, 4])


def test_decimals(read):
    spelled = ["1.500", "2.250", "0.1", "123456.789012345", "-98765432109876.5"]
    frame = pl.DataFrame({"a": pl.Series(spelled).cast(pl.Decimal(38, 20)), "y": [0, 1, 0, 1, 0]})
    assert cells(read(frame)) == [[float(text)] for text in spelled]
    assert cells(read(pl.DataFrame({"a": [Decimal(10**20), Decimal(10**20 + 1)], "y": [0, 1]})))[1] == [10**20 + 1]
    long = pl.DataFrame({"a": [Decimal("1.00000000000000001"), Decimal("1.00000000000000002")], "y": [0, 1]})
    with pytest.raises(nk.InputError, match=r"Line 1, column a.*over 15 digits"):
        read(long)
    assert cells(read(long, parse_text=True)) == [[1], [1]]


def test_nanoseconds_are_not_tied(read):
    frame = pl.DataFrame({"at": pl.Series([1000, 2000]).cast(pl.Datetime("ns")), "y": [0, 1]})
    assert nk.check_separability(read(frame).table).separable
    with pytest.raises(nk.InputError, match=r"Line 2, column at.*microsecond"):
        read(frame.with_columns(at=pl.Series([1000, 1001]).cast(pl.Datetime("ns"))))


def test_number_cells_of_a_workbook_are_taken_as_they_are():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", 1.125, 2.375, 3, "1,5", "2,5", "1.250", -999])
        sheet.write_column("B1", ["y", 0, 0, 0, 1, 1, 1, 1])
    found = nk.read_table("t.xlsx", missing="-999.0", drop_missing=True)
    assert (found.X["a"].to_list(), found.y.tolist()) == ([1.125, 2.375, 3, 1.5, 2.5, 1250], list("000111"))


@pytest.mark.parametrize("path", ["hv", "hv/*/*/*.parquet", "hv/**/*.parquet", "hv/*"])
def test_hive_folders_are_read_as_pyarrow_reads_them(read, path):
    folders = ["n=1/g=a%20b", "n=02/g=c", "n=3/g=__HIVE_DEFAULT_PARTITION__", "_temporary/g=d", "n=4/.g=e"]
    for place, folder in enumerate(folders):
        Path("hv", folder).mkdir(parents=True)
        pl.DataFrame({"x": [place, place + 10]}).write_parquet(Path("hv", folder, "part.parquet"))
    Path("hv/_SUCCESS").touch()
    theirs = pq.read_table("hv")
    found = read(Path(path), label="g", drop_missing=True)
    assert found.source_columns == tuple(theirs.column_names)
    ours = [[*row, label] for row, label in zip(cells(found), labels(found), strict=True)]
    assert sorted(ours) == sorted(list(row.values()) for row in theirs.to_pylist() if row["g"])


@pytest.mark.parametrize("text", ["1 1:1\n1,2 2:1\n2 1:3\n", "1,2 2:1\n1 1:1\n"])
def test_multilabel_svmlight_is_refused(text):
    Path("t.svm").write_text(text)
    with pytest.raises(nk.InputError, match=r"several labels, 1,2.*multilabel"):
        nk.read_table("t.svm")


@pytest.mark.parametrize("stream", [False, True])
def test_what_is_left_out_is_listed(run, stream):
    Path("t.csv").write_text("Title,,,,\n,a,b,w,y\n1,1,5,1,0\n2,oops\n3,,5,1,1\n4,2,5,1,1\n")
    how = {"skip_lines": [4], "drop_missing": True}
    table = Input(Path("t.csv"), ReadOptions(**how, ignore="w"), stream).labelled()
    design = Input(Path("t.csv"), ReadOptions(**how), stream).regression("y ~ a", "binomial", "w", True)
    for found in table, design:
        rows = {reason: lines.tolist() for reason, lines in found.left_out_rows.items()}
        assert rows == {"above the table": [1], "skipped as asked": [4], "a missing cell": [5]}
        assert np.asarray(found.lines).tolist() == [3, 6]
    assert (table.table.label, design.design.table.label, list(table.left_out_columns)) == ("y", "y", ["1", "w"])
    assert design.left_out_columns == {
        "1": "it numbers the rows",
        "b": "not in the formula",
        "w": "it holds the weights",
    }
    for command in "check", "train":
        assert json.loads(run(command, "t.csv", "--skip-lines", 4, "--drop-missing", "--json").stdout)["label"] == "y"


def test_an_ambiguous_header_has_its_own_error(read):
    with pytest.raises(AmbiguousHeader):
        read("a,2020,y / 1,2,0 / 3,4,1")


@pytest.mark.parametrize("stream", [False, True])
def test_a_regression_visits_its_variables_as_they_are_finally_typed(stream):
    pl.DataFrame(
        {
            "at": [datetime(1970, 1, 2), datetime(1970, 1, 1, 12), datetime(1970, 1, 1)],
            "stage": pl.Series(["mild", "acute", "mild"], dtype=pl.Enum(["mild", "acute"])),
            "y": ["yes", "no", "Yes"],
        }
    ).write_parquet("t.parquet")
    source = Input(Path("t.parquet"), ReadOptions(merge_labels=True), stream)
    table = source.regression("y ~ at + stage", "binomial", None, True).design.table
    seen = [(*row, table.classes[own]) for block in table.blocks() for row, own in zip(*block[1:], strict=True)]
    assert table.names == ("Intercept", "at", "stage[T.acute]")  # So mild comes first, as declared.
    assert seen == [(1, 86400, 0, "yes"), (1, 43200, 1, "no"), (1, 0, 0, "yes")]
    assert nk.read_table("t.parquet", merge_labels=True).table.names[1:] == ("stage=acute", "stage=mild")


def test_dask_columns_of_twelve_files_stay_aligned():
    X = np.random.default_rng(0).integers(-9, 10, (120, 2))
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(y=X[:, 0] > 0, other=np.arange(120))
    dd.from_pandas(frame, 12).to_parquet("twelve")
    R = dd.read_parquet("twelve")
    model = nk.Perceptron().fit(R[["a", "b"]], R.y)
    assert model.score(R[["a", "b"]], R.y) == model.score(R, "y") == model.score(frame, frame.y) == 1
    assert nk.Perceptron().fit(X, frame.y).score(R[["a", "b"]].to_dask_array(), R.y) == 1
    assert model.score(flipped := R.assign(y=R.y ^ (R.other < 30)), "y") == 0.75
    assert model.score(flipped, "y", sample_weight=np.arange(120) < 60) == 0.5
    with pytest.raises(nk.InputError, match="different indexes"):
        model.fit(R[["a", "b"]], R.y.map_partitions(lambda part: part[::-1]))


@pytest.mark.parametrize("library", ["polars", "dask"])
def test_the_advice_cures_a_varying_row_order(monkeypatch, library):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 800)
    frame, random = pd.DataFrame({"a": np.arange(100), "y": np.arange(100) > 40}), np.random.default_rng(0)
    if library == "polars":
        varying = pl.from_pandas(frame).lazy().map_batches(lambda rows: rows[random.permutation(100)])
        advice, cured = "collect().lazy()", varying.collect().lazy()
    else:
        varying = dd.from_pandas(frame, 2).map_partitions(lambda rows: rows.sample(frac=1), meta=frame[:0])
        advice, cured = "persist()", varying.persist()
    with pytest.raises(nk.InputError, match=f"join, sort or group-by.*{re.escape(advice)}"):
        nk.check_separability(varying, "y")
    assert nk.check_separability(cured, "y").separable


@pytest.mark.parametrize("library", ["polars", "dask"])
def test_an_estimator_predicts_on_the_frame_that_it_was_fitted_on(library):
    frame = waits([5, 4, 2, 1], "ms").with_columns(
        colour=pl.Series(["red", "blue", "red", "red"]), day=pl.Series([date(1970, 1, day) for day in (3, 1, 4, 1)])
    )
    parted = frame.lazy() if library == "polars" else dd.from_pandas(frame.to_pandas(), 3)
    model = pickle.loads(pickle.dumps(nk.Perceptron().fit(parted, "y")))
    for X in parted, frame, frame.to_pandas(), frame[:, ::-1]:
        assert np.asarray(model.predict(X)).tolist() == frame["y"].to_list()
    coded = pl.DataFrame([[5, 0, 1, 2]], list(model.feature_names_in_), orient="row")
    assert model.decision_function(coded) == pytest.approx(model.decision_function(frame)[:1])
    assert model.score(parted, "y") == 1
    with pytest.raises(nk.InputError, match="Row 0, column colour: 'green' is a category that the model has not seen"):
        model.predict(frame.with_columns(colour=pl.lit("green")))
    with pytest.raises(nk.InputError, match="lacks columns that the model needs: day"):
        model.predict(frame.drop("day"))


def test_decimals_that_dask_turned_into_text_are_no_categories():
    frame = dd.from_pandas(pd.DataFrame({"a": list(map(Decimal, "121312")), "y": [0, 1, 0, 0, 0, 1]}), 2)
    with pytest.raises(nk.InputError, match=r"Column a holds numbers or dates as text.*astype"):
        nk.check_separability(frame, "y")
    told = [nk.check_separability(frame.astype({"a": dtype}), "y").separable for dtype in ("float64", "category")]
    assert told == [False, True]


def test_rows_of_a_dask_frame_count_across_partitions():
    frame = pd.DataFrame({"a": [None, None, 1, 2, None, 3], "y": [0, 1, 0, 0, 1, 1]})
    assert nk.detect_separation(dd.from_pandas(frame, 3), "y", missing="drop").kind == "complete"
    with pytest.raises(nk.InputError, match="Row 2, column a: the cell is missing"):
        nk.check_separability(dd.from_pandas(frame[2:], 2), "y")


@pytest.mark.parametrize("kind", ["linear", "kernel"])
def test_version_1_models_predict_as_they_did(kind):
    found = nk.load_model(SAMPLES / f"{kind}-1.json").predict(SAMPLES / "grain.parquet", scores=True)
    then = pl.read_csv(SAMPLES / f"{kind}-1.csv")
    assert found["prediction"].equals(then["prediction"])
    assert found["score"].to_list() == pytest.approx(then["score"].to_list(), rel=1e-12)


@pytest.mark.parametrize(("name", "y"), [("perceptron", [0, 0, 0, 1]), ("kernel-perceptron", [0, 1, 1, 0])])
def test_released_pickles_predict(name, y):
    model = pickle.loads((SAMPLES / f"{name}-0.1.0.pickle").read_bytes())
    assert model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == y
