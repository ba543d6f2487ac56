import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import novikoff as nk
from novikoff.cli.app import app
from novikoff.files.writing import replacing
from novikoff.loops.compiler import compiled
from novikoff.training.orders import held_out

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /dev/stdin")


@pytest.fixture
def trained(run, examples):
    """The folder holds in.csv, and m.json trained on it."""
    Path("in.csv").write_bytes((examples / "and.csv").read_bytes())
    run("train", "in.csv", "-o", "m.json")


def launch(command, **options):
    """A real process, for what depends on real streams."""
    words = [sys.executable, "-m", "novikoff", *command.split()]
    return subprocess.run(words, text=True, **{"stderr": subprocess.PIPE} | options)


def test_train_reports_the_run_and_the_bound(run, examples):
    result = run("train", examples / "and.csv", "--no-shuffle")
    assert "Converged after 18 updates in 9 passes" in result.stdout
    assert "(R/γ)² = 51 updates" in result.stdout
    data = json.loads(run("train", examples / "and.csv", "--no-shuffle", "--json").stdout)
    assert (data["coef"], data["intercept"], data["n_updates"], data["converged"]) == (
        [[3, 2]],
        [-4],
        18,
        True,
    )


def test_train_then_predict(run, examples):
    table = examples / "breast_cancer.csv"
    assert "corrective steps" in run("train", table, "-o", "model.json").stdout
    labels = [line.rsplit(",")[-1] for line in table.read_text().splitlines()[1:]]
    assert run("predict", "model.json", table).stdout.splitlines()[1:] == labels


@pytest.mark.parametrize(("header", "lines"), [("a,b,y\n", "2, 3, 4 and 5"), ("", "1, 2, 3 and 4")])
def test_rows_are_named_by_their_line(run, header, lines):
    Path("xor.csv").write_text(header + "0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert f"lines {lines}" in run("check", "xor.csv").stdout
    assert json.loads(run("check", "xor.csv", "--json").stdout)["witness_rows"] == [0, 1, 2, 3]


def test_exit_statuses(run, examples):
    xor = examples / "xor.csv"
    assert run("check", xor, "--expect", "inseparable", "--certificate", "proof.json").exit_code == 0
    assert run("verify", "proof.json", xor).exit_code == 0
    assert run("verify", "proof.json", examples / "and.csv").exit_code == 1
    assert run("check", xor, "--expect", "separable").exit_code == 1
    assert run("check", "absent.csv").exit_code == 2
    assert run("verify", xor, xor).exit_code == 2
    assert run("check", xor, "--max-work", 0).exit_code == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y\n1,0\nNaN,1\n", "line 3"),
        ("a,y\n1,0\ninf,1\n", "line 3"),
        ("a,y\n", "no rows"),
        ("a,y\n1,0\n2,0\n", "one class"),
        ("a,y\n1e200,0\n2e200,1\n", "overflow"),
    ],
)
def test_bad_tables(run, text, message):
    Path("bad.csv").write_text(text)
    result = run("train", "bad.csv")
    assert result.exit_code == 2
    assert message in result.stderr.lower()


def test_no_command_overwrites_its_input(run, examples):
    Path("and.csv").write_bytes(original := (examples / "and.csv").read_bytes())
    Path("link.csv").symlink_to("and.csv")
    assert run("train", "and.csv", "-o", "link.csv").exit_code == 2
    assert run("check", "and.csv", "--certificate", "./and.csv").exit_code == 2
    assert Path("and.csv").read_bytes() == original


@on_linux
@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize(
    "command",
    [
        "predict m.json - -o in.csv",
        "train - -o in.csv",
        "train - --report in.csv",
        "train - -o hard.csv",
        "check - --certificate in.csv",
        "check - --report in.csv",
        "diagnose - --certificate in.csv",
        "diagnose - --report in.csv",
        "train in.csv -o hard.csv",
    ],
)
def test_no_command_overwrites_the_file_behind_standard_input(monkeypatch, capsys, command):
    Path("hard.csv").hardlink_to("in.csv")
    original = Path("in.csv").read_bytes()
    with open("in.csv") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert app(command.split(), standalone_mode=False) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert Path("in.csv").read_bytes() == Path("hard.csv").read_bytes() == original


@on_linux
@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize(("command", "status"), [("train /dev/stdin -o in.csv", 2), ("train - -o m.json", 0)])
def test_redirected_input_guards_only_its_own_file(command, status):
    original = Path("in.csv").read_bytes()
    with open("in.csv") as file:
        assert launch(command, stdin=file).returncode == status
    assert Path("in.csv").read_bytes() == original


@on_linux
@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize(
    "command",
    [
        "train in.csv -o /dev/full",
        "check in.csv --certificate /dev/full",
        "check in.csv --report /dev/full",
        "predict m.json in.csv -o /dev/full",
        "predict m.json in.csv -o full.parquet",
    ],
)
def test_a_file_on_a_full_disk(run, command):
    Path("full.parquet").symlink_to("/dev/full")
    result = run(*command.split())
    assert result.exit_code == 2
    assert f"Cannot write {command.split()[-1]}: No space left on device." in result.stderr


@on_linux
@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize("command", ["check in.csv --json", "predict m.json in.csv", "--help"])
def test_standard_output_on_a_full_disk(command):
    with open("/dev/full", "w") as full:
        result = launch(command, stdout=full)
    assert (result.returncode, result.stderr) == (2, "Error: Cannot write the output: No space left on device.\n")


@on_linux
@pytest.mark.parametrize("command", ["--version", "check --no-such-option"])
def test_both_streams_on_a_full_disk(command):
    with open("/dev/full", "w") as full:
        assert launch(command, stdout=full, stderr=full).returncode == 2


@on_linux
@pytest.mark.usefixtures("trained")
def test_unbuffered_output_that_is_cut_short(monkeypatch):
    import resource

    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with open("out.csv", "w") as file:
        result = launch(
            "predict m.json in.csv", stdout=file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (12, 12))
        )
    assert result.returncode == 2
    assert "File too large" in result.stderr


@on_linux
@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize("command", ["--version", "predict m.json in.csv", "predict m.json in.csv -o out.parquet"])
def test_a_closed_pipe_ends_quietly(command):
    Path("out.parquet").symlink_to("/dev/stdout")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        result = launch(command, stdout=pipe)
    assert (result.returncode, result.stderr) == (141, "")


@pytest.fixture
def new_loop(tmp_path, monkeypatch):
    """Makes the same loop again, as a new process would, with its cache in the temporary folder."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return lambda: compiled(lambda x: x + x)


@pytest.mark.parametrize("share_left", [0, 0.5])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_heals(new_loop, tmp_path, pattern, share_left):
    new_loop()(1)
    (file,) = tmp_path.rglob(pattern)
    os.truncate(file, int(share_left * file.stat().st_size))
    assert new_loop()(2) == 4
    assert (healed := new_loop())(3) == 6
    assert healed.stats.cache_hits


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cache_that_can_be_neither_read_nor_written(new_loop, tmp_path, pattern):
    new_loop()(1)
    (file,) = tmp_path.rglob(pattern)
    file.unlink()
    file.mkdir()  # Unlike a file mode, this stops root too.
    assert new_loop()(2) == 4


def test_a_cache_whose_index_points_at_code_for_other_types(new_loop, tmp_path):
    """As when the disk fills between the index and the data."""
    loop = new_loop()
    loop(1), loop(1.0)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert new_loop()(0.75) == 1.5


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def interrupted_write():
        with replacing(tmp_path / "model") as file:
            file.write(b"new")
            raise KeyboardInterrupt

    (tmp_path / "model").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted_write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_and_stops_cleanly_on_ctrl_c(examples, monkeypatch):
    import pty

    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "novikoff",
        "train",
        examples / "breast_cancer.csv",
        "--max-iter",
        "100000000",
    ]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        seen = b""
        while b"Training" not in seen:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in seen:
            seen += os.read(screen, 4096)
    assert process.returncode == 130
    assert b"Traceback" not in seen


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--multi-class ovr --keep pocket",
        "--keep voted --max-iter 30",
        "--keep averaged --margin 1 --replace --balanced",
        "--kernel poly --degree 2 --keep voted",
        "--kernel rbf --gamma 0.5",
        "--penalty l1 --early-stopping",
    ],
)
def test_every_kind_of_model_is_stored_whole(run, examples, options):
    table = examples / "iris.csv"
    result = run("train", table, "-o", "model.json", "--holdout", 0.2, "--json", *options.split())
    predicted = np.array(run("predict", "model.json", table).stdout.split()[1:])
    right = predicted == np.repeat(["setosa", "versicolor", "virginica"], 50)
    assert right.mean() > 0.6
    assert json.loads(result.stdout)["holdout_score"] == right[held_out(np.repeat([0, 1, 2], 50), 0.2, 0)].mean()


def test_the_version_is_the_packages(run):
    assert run("--version").stdout == f"novikoff {nk.__version__}\n"


@pytest.mark.parametrize(("command", "absent"), [("--help", {"numpy", "polars"}), ("check examples/and.csv", set())])
def test_commands_start_without_what_they_do_not_need(examples, monkeypatch, command, absent):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = launch(command, cwd=examples.parent, stdout=subprocess.DEVNULL, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert imported & {"typer", "sklearn", "pandas", "formulaic", "plotly", "dask", *absent} == {"typer"}
