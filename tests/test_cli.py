import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from novikoff.files.writing import replacing
from novikoff.training.orders import held_out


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
    import os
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
