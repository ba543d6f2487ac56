"""Time the peers of `older_peers.py` in an environment of their own, which is made on first use."""

import functools
import os
import pickle
import subprocess
import tempfile
from pathlib import Path

PYTHON = "python3.14"
PACKAGES = "mlpack>=4.8", "pyfixest>=0.60"
HERE = Path(__file__).parent
FOLDER = HERE / ".peers"


def _ran(command, consequence):
    """Whether the command worked. If it did not, the output says why."""
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except OSError as error:
        cause = error
    except subprocess.CalledProcessError as error:
        cause = (error.stderr.strip().splitlines() or [f"exit status {error.returncode}"])[-1]
    else:
        return True
    print(f"{consequence}: {cause}", flush=True)
    return False


@functools.cache
def _interpreter():
    python, record = FOLDER / ("Scripts" if os.name == "nt" else "bin") / "python", FOLDER / "installed.txt"
    wanted = " ".join([PYTHON, *PACKAGES])
    if not record.exists() or record.read_text() != wanted:
        steps = [PYTHON, "-m", "venv", "--clear", FOLDER], [python, "-E", "-m", "pip", "install", *PACKAGES]
        if not all(_ran(step, f"Going on without the peers that need {PYTHON}") for step in steps):
            return None
        record.write_text(wanted)  # Last, so that an interrupted install is made again.
    return python


def timed_in_older_python(name, *arguments):
    """The best time and the answer of the peer with this name, or two Nones if it cannot run."""
    if python := _interpreter():
        with tempfile.TemporaryDirectory() as folder:
            exchange = Path(folder, "exchange.pickle")
            exchange.write_bytes(pickle.dumps((name, arguments)))
            if _ran([python, "-E", HERE / "older_peers.py", exchange], f"Going on without {name}"):
                return pickle.loads(exchange.read_bytes())
    return None, None
