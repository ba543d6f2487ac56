import contextlib
import dataclasses
import gzip
import inspect
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import novikoff as nk
from novikoff.files import opening
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Sheet

CLEAN = "size,cost,y\n1.5,1200.25,café\n2.25,30,thé\n-4,7.5,café\n"
CELLS = [[1.5, 1200.25], [2.25, 30], [-4, 7.5]]


def read(content, **options):
    Path("table").write_bytes(content.encode() if isinstance(content, str) else content)
    return nk.read_table("table", **options)


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


FORMS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "thousands": lambda text: text.replace("1200.25", '"1,200.25"'),
    "both": lambda text: text.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "padded": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Prices in 2025,,\n\n" + text,
    "no header": lambda text: text.split("\n", 1)[1],
    "last delimiter": lambda text: text.replace("\n", ",\n"),
    "repeated names": lambda text: text.replace("cost", "size"),
    "gzip": lambda text: gzip.compress(text.encode()),
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("repeats", [1, 2000])
@pytest.mark.parametrize("form", FORMS)
def test_resaved_forms(form, repeats):
    found = read(FORMS[form](CLEAN + CLEAN.split("\n", 1)[1] * (repeats - 1)))
    assert found.X.to_numpy().tolist() == CELLS * repeats
    assert found.y.tolist() == ["café", "thé", "café"] * repeats


def test_parquet_xlsx_and_standard_input(run):
    frame = pl.read_csv(CLEAN.encode()).with_columns(size=pl.col("size") / 7e10)
    frame.write_parquet("table.parquet")
    with xlsxwriter.Workbook("table.xlsx") as book:
        book.add_worksheet("data").write("A1", "A title")
        frame.write_excel(book, "data", position="A3")
    for name, lines in ("table.parquet", [1, 2, 3]), ("table.xlsx", [4, 5, 6]):
        found = nk.read_table(name)
        assert found.X.to_numpy() == pytest.approx(frame[:, :2].to_numpy(), rel=1e-15, abs=0)
        assert found.lines.tolist() == lines
    assert "Read 3 rows and 2 columns" in run("check", "-", input=CLEAN).stdout


def test_lines_count_empty_rows_and_breaks_in_cells():
    assert read('a,g,y\n1,"u\nv",0\n\n2,w,1\n3,w,0\n').lines.tolist() == [2, 5, 6]


def test_categories_dates_and_long_integers():
    found = read(f"g,day,ns,y\nb,13/01/1970,{2**62},10\na,02/01/1970,{2**62 + 1},9\nb,01/02/1970,1,9.0\n")
    assert found.X.columns == ["g=a", "g=b", "day", "ns"]
    assert found.X.rows() == [(0, 1, 12, 2**62), (1, 0, 1, 2**62 + 1), (0, 1, 31, 1)]
    assert found.table.classes.tolist() == ["9", "10"]


@pytest.mark.parametrize(
    ("text", "message", "settled"),
    [
        ("a,y\n1,0\noops,1\n3,1\n", "Line 3, column a: 'oops'.*--missing", {"missing": "oops", "drop_missing": True}),
        ('a,y\n"1,234",0\n5,1\n', "Line 2, column a: '1,234' is ambiguous.*--decimal", {"decimal": "."}),
        ("a;y\n1.234;0\n5;1\n", "'1.234' is ambiguous", {"decimal": ","}),
        ("a,y\n03/04/2025,0\n05/04/2025,1\n", "Line 2, column a.*--day-first", {"day_first": True}),
        ("a,y\n1,p\n2,q\n3,Total\n", "Line 4, column y.*--skip-lines 4", {"skip_lines": [4]}),
        ("a,y\n1,0\n2,1\n3,0\n4,1\n10,2\n", "Line 6.*totals", {"keep_totals": True}),
        ("a,b,y\n1,2,0\n3,1\n4,5,1\n", "Line 3 has 2 cells", {"skip_lines": [3]}),
        ("a,b,y\n1,2,0\n3,,1\n4,5,1\n", "Line 3, column b.*--drop-missing", {"ignore": "b"}),
        ("id,a,y\nu,1,0\nv,2,1\nw,2,1\n", "Column id.*--ignore", {"features": "a"}),
        ("a,y\n1,yes\n2,no\n3,Yes\n", "Line 4, column y.*--merge-labels", {"merge_labels": True}),
        ("a,y\n" + "".join(f"1,{k}\n" for k in range(300)), "300 different values", {"many_classes": True}),
        ("a,2020,y\n1,2,0\n3,4,1\n", "--header", {"header": True}),
    ],
)
def test_nothing_is_guessed(text, message, settled):
    with pytest.raises(nk.InputError, match=message):
        read(text)
    assert read(text, **settled).table.n_rows >= 2


def test_a_late_stray_in_a_long_file_is_found():
    for row, message in ("x,1,0", "Line 20002, column a"), ("1,0", "Line 20002 has 2 cells"):
        with pytest.raises(nk.InputError, match=message):
            read("a,b,y\n" + "1,2,0\n3,4,1\n" * 10_000 + row + "\n1,2,0\n")


def test_a_column_that_separates_alone_is_pointed_out(run):
    Path("t.csv").write_text("id,a,y\n" + "".join(f"{k},{k % 3},{k > 5}\n" for k in range(12)))
    assert "column id separates the classes all alone" in run("check", "t.csv").stdout


@pytest.mark.parametrize("base", [0, 1])
def test_svmlight(base):
    found = read(f"# note\n+1 qid:3 {base}:1.5 {base + 2}:-2 # why\r\n\n-1  {base + 1}:3e1 \n+1\n")
    assert found.X.toarray().tolist() == [[1.5, 0, -2], [0, 30, 0], [0, 0, 0]]
    assert (found.y.tolist(), found.lines.tolist()) == (["+1", "-1", "+1"], [2, 4, 5])


@pytest.mark.parametrize("row", ["0 1:x", "0 7", "0 1:2:3", "1:2", "0 1:1 1:2", "0 -1:1", "0 1:nan", "0 99999999999:1"])
def test_broken_svmlight(row):
    with pytest.raises(nk.InputError, match="Line 2"):
        read(f"1 1:1\n{row}\n0 2:1\n")


def test_limits():
    with pytest.raises(nk.InputError, match="100,000 columns"):
        read("1," * 200_000 + "1\n")
    with pytest.raises(nk.InputError, match="20,000 categories"):
        read("a,y\n" + "".join(f"k{k},{k % 2}\n" for k in range(20_001)), categorical="a")
    with pytest.raises(nk.InputError, match="1 GiB"):
        read(gzip.compress(b"0" * 2**24) * 70)
    with xlsxwriter.Workbook("far.xlsx") as book:
        book.add_worksheet().write("XFD1048576", 1)
    with pytest.raises(nk.InputError, match="cells, which is the limit"):
        nk.read_table("far.xlsx")


def test_predictions_match_by_name_and_stay_text(run):
    Path("t.csv").write_text("g,a,y\nu,1,=cmd()\nv,1,-1\nu,2,=cmd()\nv,2,-1\n")
    run("train", "t.csv", "-o", "m.json")
    Path("new.csv").write_text("extra;a;g\nx;1;v\nx;;u\nx;2;u\n")
    assert run("predict", "m.json", "new.csv", "--drop-missing").stdout.split() == ["prediction", "-1", '""', "'=cmd()"]
    run("predict", "m.json", "new.csv", "--drop-missing", "--scores", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["prediction"].to_list() == ["-1", None, "=cmd()"]
    Path("new.csv").write_text("a,g\n1,w\n")
    assert "Line 2, column g: 'w'" in run("predict", "m.json", "new.csv").stderr


def test_certificates_remember_how_the_file_was_read(run, examples):
    iris, formula = examples / "iris.csv", "(species == 'setosa') ~ petal_length"
    run("check", iris, "--features", "1,2", "--positive", "setosa", "--certificate", "c.json")
    assert "separable: versicolor and virginica | setosa" in run("verify", "c.json", iris).stdout
    assert (
        json.loads(run("diagnose", iris, "--formula", formula, "--certificate", "c.json", "--json").stdout)["kind"]
        == "complete"
    )
    assert run("verify", "c.json", iris).exit_code == 2
    assert run("verify", "c.json", iris, "--formula", formula).exit_code == 0


PIECES = [*'01,,;\t "\n\n\r.-:e#', "1,2\n", "a", "NA", "1:1", "é", "\0", "2025-01-02", "1/2/03", "9" * 45, "inf", "%"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["", "a,y\n1,0\n", "1 1:1\n", "PAR1", "PK\x03\x04"])
)
def test_any_text_is_read_or_refused(pieces, start):
    with contextlib.suppress(nk.InputError):
        found = read(start + "".join(pieces) + "PAR1" * (start == "PAR1"))
        assert found.X.shape[0] == len(found.y) == len(found.lines)


@pytest.mark.parametrize(
    "make", ["train -o", "train --kernel poly --keep voted -o", "check --certificate", "diagnose --certificate"]
)
def test_damaged_documents_give_no_traceback(run, examples, make):
    command, *rest = make.split()
    run(command, examples / "xor.csv", *rest, "whole.json")
    random, statuses = np.random.default_rng(0), set()
    for _ in range(120):
        part = document = json.loads(Path("whole.json").read_text())
        while True:
            key = random.choice(list(part)) if isinstance(part, dict) else random.integers(len(part))
            if not isinstance(part[key], dict | list) or not part[key] or random.random() < 0.3:
                break
            part = part[key]
        part[key] = [None, -1, 10**30, 1e308, "x", [], {}, [[1]], True, 7][random.integers(10)]
        Path("damaged.json").write_text(json.dumps(document))
        statuses.add(run("predict" if command == "train" else "verify", "damaged.json", examples / "xor.csv").exit_code)
    assert 2 in statuses


def test_read_table_shows_every_option_with_its_default():
    _, *options = inspect.signature(nk.read_table).parameters.values()
    assert {own.name: own.default for own in options} == dataclasses.asdict(ReadOptions())


@pytest.mark.parametrize("n_bytes", [10, 2**17])
def test_a_format_takes_one_reader_and_one_line(monkeypatch, tmp_path, n_bytes):
    def read_lines(data, options):
        frame = pl.read_ndjson(data)
        return Sheet(frame, np.arange(len(frame)) + 1, typed=True)

    monkeypatch.setitem(opening.TEXT_FORMATS, lambda data: data.startswith(b"{"), read_lines)
    (path := tmp_path / "t.jsonl").write_text('{"a":1,"y":"no"}\n{"a":2,"y":"yes"}\n' * (n_bytes // 10))
    found = nk.read_table(path)
    assert (found.X.rows()[:2], found.y[:2].tolist()) == ([(1,), (2,)], ["no", "yes"])
