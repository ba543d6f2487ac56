from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from novikoff.cli.app import app

settings.register_profile(
    "seeded", derandomize=True, max_examples=1000, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command line in an empty folder. Any exception would have been a traceback."""
    monkeypatch.chdir(tmp_path)
    return lambda *words, **options: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False, **options)
