import re
import runpy
from pathlib import Path

import pytest

import novikoff as nk


@pytest.fixture(scope="module")
def make_api():
    return runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_api.py"))


def undescribed(page):
    sections = re.split(r"\n#+ ", page)
    return [(own.split("\n")[0], line) for own in sections for line in own.split("\n") if "UNDESCRIBED" in line]


def test_the_page_is_up_to_date(make_api):
    assert make_api["PAGE"].read_text(encoding="utf-8") == make_api["page"](), "Run python docs/make_api.py"


def test_everything_public_is_described(make_api):
    assert undescribed(make_api["page"]()) == []


@pytest.mark.parametrize(
    ("owner", "entry", "section"),
    [
        (nk.Perceptron, "t_", "Perceptron"),
        (nk.Perceptron.partial_fit, "classes", "Perceptron.partial_fit"),
        (nk.Dataset, "named", "Dataset"),
    ],
)
def test_a_missing_description_is_noticed(make_api, monkeypatch, owner, entry, section):
    monkeypatch.setattr(owner, "__doc__", owner.__doc__.replace(f"{entry} : ", "other : "))
    assert (section, f"| `{entry}` | UNDESCRIBED |") in undescribed(make_api["page"]())
