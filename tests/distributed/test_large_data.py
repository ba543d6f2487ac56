import json
import os
import signal
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import datasets
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster

import novikoff as nk
from novikoff.files import partitions
from novikoff.progress import watching

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def _small_partitions(monkeypatch):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 40_000)


@pytest.fixture(scope="module")
def address():
    with LocalCluster(2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def sorted_table(flipped):
    """Sorted by label, so that parts hold one class, with a category that first appears at the very end."""
    X, y = datasets.gaussian(5000, 3, flipped)
    order = np.argsort(y, kind="stable")
    frame = pd.DataFrame(X[order].round(5), columns=list("abc"))
    return frame.assign(g=["u", "v"] * 2498 + ["late"] * 4, y=y[order])


@pytest.mark.parametrize("flipped", [0, 0.1])
@pytest.mark.parametrize("source", ["t.csv", "t.parquet", "parts", "parts/*.parquet"])
def test_streamed_commands_equal_those_in_memory(run, flipped, source):
    frame = pl.from_pandas(sorted_table(flipped))
    frame.write_csv("t.csv")
    frame.write_parquet("t.parquet")
    Path("parts").mkdir()
    for number, (start, length) in zip([1, 2, 9, 10], [(0, 10), (10, 0), (10, 4000), (4010, 990)], strict=True):
        frame.slice(start, length).write_parquet(f"parts/part.{number}.parquet")

    def both(command, *words):
        runs = (run(command, *where, *words, "--json") for where in (["t.csv"], [source, "--stream"]))
        return [json.loads(result.stdout or result.stderr) for result in runs]

    for words in ["check"], ["diagnose"], ["diagnose", "--formula", "y ~ a + b + c + C(g)"]:
        whole, streamed = both(*words, "--certificate", "proof.json")
        same = ["separable"] if words == ["check"] else ["kind", "separated_rows", "coefficients"]
        assert [streamed[key] for key in same] == [whole[key] for key in same]
        assert run("verify", "proof.json", "t.csv", *words[1:]).exit_code == 0
        assert run("verify", "proof.json", source, "--stream", *words[1:]).exit_code == 0
    for words in ["--max-iter", 3, "--keep", "averaged"], []:
        whole, streamed = both("train", "--no-shuffle", "-o", "model.json", *words)
        assert (streamed["coef"], streamed["n_updates"]) == (whole["coef"], whole["n_updates"])
    assert run("predict", "model.json", source, "--stream", "-o", "out.parquet").exit_code == 0
    assert (
        pl.read_parquet("out.parquet")["prediction"].to_list()
        == run("predict", "model.json", "t.csv").stdout.split()[1:]
    )


@pytest.mark.parametrize("flipped", [0, 0.1])
def test_python_sources_in_parts(tmp_path, flipped):
    frame = sorted_table(flipped).drop(columns="g").assign(rare=[0] * 4997 + [1] * 3)
    X, y = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy()
    np.save(tmp_path / "X.npy", np.ascontiguousarray(X))
    chunks, parted = (0, 7, 2500, 0, 2493), dd.from_pandas(frame, 5)
    sources = [
        (np.load(tmp_path / "X.npy", mmap_mode="r"), y),
        (pl.from_pandas(frame).lazy(), "y"),
        (pl.LazyFrame(X), y),
        (da.from_array(X, (chunks, 2)), da.from_array(y, 1000)),
        (parted, "y"),
        (parted.drop(columns="y"), parted["y"]),
    ]
    verdict, diagnosis = nk.check_separability(X, y), nk.detect_separation(X, y)
    for source in sources:
        found, diagnosed = nk.check_separability(*source), nk.detect_separation(*source)
        assert (found.separable, diagnosed.separated_rows.tolist()) == (
            verdict.separable,
            diagnosis.separated_rows.tolist(),
        )
        assert nk.verify(found.certificate, X, y)
        assert nk.verify(verdict.certificate, *source)
        assert nk.verify(diagnosed.certificate, *source)
        model = nk.Perceptron().fit(*source)
        assert ("parameter mixing" in str(model.training_)) == ("dask" in str(type(source[0])))
        if not isinstance(source[1], str):
            assert np.mean(np.asarray(model.predict(source[0])) == y) >= (0.85 if flipped else 1)


def test_mixing_converges_within_its_bound():
    X, y = datasets.gaussian(400, 2)
    X += np.outer(2 * y - 1, nk.max_margin(X, y).coef) * nk.max_margin(X, y).margin / 2
    model = nk.Perceptron(max_iter=1000).fit(da.from_array(X, 100), y)
    assert (model.converged_, model.score(X, y)) == (True, 1)
    assert model.n_iter_ <= nk.mistake_bound(X, y).bound + 1


def test_data_that_change_between_scans_are_an_error(tmp_path):
    frame, path = pl.from_pandas(sorted_table(0)), tmp_path / "t.parquet"
    frame.write_parquet(path)

    def rewrite(stage, done, total):
        if stage == "Scan 2" and done == total:
            frame.with_columns(a=pl.col("a") + 1).write_parquet(path)

    with watching(rewrite), pytest.raises(nk.InputError, match="changed between two scans"):
        nk.check_separability(pl.scan_parquet(path), "y")
    unseeded = da.zeros((100, 2), chunks=50).map_blocks(lambda part: np.random.default_rng().random(part.shape))
    with pytest.raises(nk.InputError, match="changed between two scans"):
        nk.check_separability(unseeded, np.arange(100) % 2)


def test_the_scheduler_option(run, address):
    pl.from_pandas(sorted_table(0)).write_parquet("t.parquet")
    assert "Separable" in run("check", "t.parquet", "--scheduler", address, "--certificate", "proof.json").stdout
    assert run("verify", "proof.json", "t.parquet", "--scheduler", address).exit_code == 0
    assert "parameter mixing" in run("train", "t.parquet", "--scheduler", address).stdout
    assert "Complete separation" in run("diagnose", "t.parquet", "--scheduler", address).stdout


def test_a_worker_killed_in_mid_scan_changes_nothing(address, tmp_path):
    X, y = datasets.gaussian(20_000, 4)

    def dying(part, block_id=None):
        with open(tmp_path / "visits", "a") as visits:
            if block_id[0] == 3 and visits.write("x") and visits.tell() == 3:  # Its third scan, which tests a plane.
                visits.flush()
                os.kill(os.getpid(), signal.SIGTERM)
        return part

    parts = da.from_array(X, (2500, 4))
    with Client(address):
        calm = nk.check_separability(parts, y)
        troubled = nk.check_separability(parts.map_blocks(dying, meta=X[:0]), y)
    assert (tmp_path / "visits").stat().st_size >= troubled.n_scans
    assert troubled.certificate == calm.certificate
