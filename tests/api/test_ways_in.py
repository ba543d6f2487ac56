"""However a table comes in, it asks the same question."""

from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import novikoff as nk
from novikoff.cli.inputs import Input
from novikoff.files import opening, partitions
from novikoff.files.options import ReadOptions

WHOLE = [pl.Int64, pl.Int32, pl.Float64, pl.Decimal(20, 0)]
NUMBERS = {  # Values, and types that hold them all.
    "bits": ([0, 1], [pl.Boolean, pl.UInt8, pl.UInt64, pl.Float32, *WHOLE]),
    "small": ([-3, -1, 0, 1, 2, 100], [pl.Int8, pl.Float32, pl.Duration("us"), *WHOLE]),
    "times": ([1_700_000_000 + step for step in range(4)], WHOLE),
    "eighths": ([1.125, 2.375, 3, -0.5, 0, 1200.25], [pl.Float32, pl.Float64, pl.Decimal(12, 3)]),
    "tenths": ([0.1, 0.2, 0.3, 1.234, 1], [pl.Float64, pl.Decimal(12, 3)]),
}
WORDS = ["ash", "bay", "7 elms"]
LABELS = [(0, 1), (-1, 1), ("no", "yes"), (9, 10)]
# The ways that can lose a type, and how they must say so: 1,125 may be a thousand, and Dask spells out decimals.
LOSSES = {"commas.csv": "is ambiguous. Name the decimal mark", "Dask frame": "Dask also makes of Decimal"}


class Case(NamedTuple):
    frame: pl.DataFrame  # In the drawn types, with the label y.
    plain: pl.DataFrame  # In types that every format has.
    X: np.ndarray  # Coded here, without the reader.
    y: np.ndarray
    cuts: list[int]
    partition_bytes: int


@st.composite
def cases(draw):
    n_rows = draw(st.integers(4, 9))

    def column_of(values):
        return draw(st.lists(st.sampled_from(values), min_size=n_rows, max_size=n_rows))

    typed, plain, coded = {}, {}, []
    for name in "abc"[: draw(st.integers(1, 3))]:
        if (kind := draw(st.sampled_from([*NUMBERS, "words"]))) == "words":
            plain[name] = values = column_of(WORDS)
            typed[name] = pl.Series(values, dtype=draw(st.sampled_from([pl.String, pl.Categorical, pl.Enum(WORDS)])))
            coded += ([value == level for value in values] for level in sorted(set(values)))
        else:
            values, dtype = column_of(NUMBERS[kind][0]), draw(st.sampled_from(NUMBERS[kind][1]))
            plain[name] = pl.Series(values, strict=False, dtype=pl.Float64 if kind.endswith("ths") else pl.Int64)
            exact = pl.Series([Decimal(str(value)) for value in values]) if dtype == pl.Decimal else plain[name]
            typed[name] = exact.cast(dtype)
            coded.append(values)
    classes = draw(st.sampled_from(LABELS))
    y = draw(st.permutations([*classes, *column_of(classes)[2:]]))
    if len(set(coded[0])) > 1 and draw(st.booleans()):  # Random labels are seldom separable.
        y = [classes[value > min(coded[0])] for value in coded[0]]
    cuts = [0, *sorted(draw(st.lists(st.integers(0, n_rows), max_size=2))), n_rows]
    frames = (pl.DataFrame(columns | {"y": y}) for columns in (typed, plain))
    return Case(*frames, np.array(coded, float).T, np.array(y), cuts, draw(st.sampled_from([20, 40, 100])))


def in_python(*arguments):
    return arguments, arguments


def in_file(name, stream):
    source = Input(Path(name), ReadOptions(keep_totals=True), stream)
    design = source.regression(None, "binomial", None, True)
    return (source.labelled().table,), (design.design,)


def dask_frame(case):
    frame = case.frame.to_pandas()
    parts = [dask.delayed(frame[start:stop]) for start, stop in pairwise(case.cuts)]
    return dd.from_delayed(parts, meta=frame[:0], verify_meta=False)


def ways_in(case):
    """For each, the arguments of a verdict and of a diagnosis."""
    case.plain.write_csv("t.csv")
    case.plain.write_csv("commas.csv", separator=";", decimal_comma=True)
    case.plain.write_excel("t.xlsx")
    case.frame.write_parquet("t.parquet")
    chunks, coded = tuple(np.diff(case.cuts).tolist()), pl.DataFrame(case.X)
    yield "pandas", lambda: in_python(coded.to_pandas(), case.frame["y"].to_pandas())
    yield "Polars", lambda: in_python(coded, case.frame["y"])
    yield "lazy", lambda: in_python(case.frame.lazy(), "y")
    yield "Dask frame", lambda: in_python(dask_frame(case), "y")
    yield "Dask array", lambda: in_python(da.from_array(case.X, (chunks, -1)), case.y)
    yield "xlsx", lambda: in_file("t.xlsx", False)
    for name in "t.csv", "commas.csv", "t.parquet":
        for stream in False, True:
            yield f"{name}, stream={stream}", lambda name=name, stream=stream: in_file(name, stream)


def test_every_way_in_gives_the_same_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(opening, "WORTH_POLARS", 0)
    kinds, answered = set(), set()

    @settings(max_examples=14, phases=[Phase.generate])  # Shrinking would take minutes.
    @given(cases())
    def compare(case):
        monkeypatch.setattr(partitions, "PARTITION_BYTES", case.partition_bytes)
        verdict, diagnosis = nk.check_separability(case.X, case.y), nk.detect_separation(case.X, case.y)
        kinds.add(diagnosis.kind)
        for way, open_way in ways_in(case):
            try:
                table, design = open_way()
                found, diagnosed = nk.check_separability(*table), nk.detect_separation(*design)
            except nk.InputError as error:
                assert LOSSES.get(way.split(",")[0], "no refusal") in str(error), way  # noqa: PT017
                continue
            assert found.separable == verdict.separable, way
            assert diagnosed.kind == diagnosis.kind, way
            assert diagnosed.separated_rows.tolist() == diagnosis.separated_rows.tolist(), way
            assert nk.verify(found.certificate, case.X, case.y), way
            assert nk.verify(verdict.certificate, *table), way
            assert nk.verify(diagnosed.certificate, *design), way
            # A regression drops a level of each category, so there its columns are not those of X.
            if pl.String not in case.plain.drop("y").dtypes:
                assert nk.verify(diagnosed.certificate, case.X, case.y), way
            answered.add(way)

    with dask.config.set(scheduler="sync"):
        compare()
    assert (len(kinds), len(answered)) == (3, 12)


@pytest.mark.parametrize("formula", [None, "y ~ a + g"])
def test_a_diagnosis_with_categories_verifies_across_ways(tmp_path, monkeypatch, formula):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 40)
    frame = pl.DataFrame({"a": [1, 2, 3, 1, 2, 3], "g": list("vvvwuu"), "y": [0, 1, 0, 1, 0, 1]})
    frame.write_csv(tmp_path / "t.csv")
    sources = [frame.lazy(), dd.from_pandas(frame.to_pandas(), 3)]
    sources += [frame, frame.to_pandas()]
    ways = [(None, None, formula, own) if formula else (own, "y", None, None) for own in sources]
    for stream in False, True:
        ways.append(
            (
                Input(tmp_path / "t.csv", ReadOptions(), stream).regression(formula, "binomial", None, True).design,
                None,
                None,
                None,
            )
        )
    for (X, y, own, data), other in pairwise([*ways, ways[0]]):
        certificate = nk.detect_separation(X, y, formula=own, data=data).certificate
        assert nk.verify(certificate, *other[:2], formula=other[2], data=other[3])
