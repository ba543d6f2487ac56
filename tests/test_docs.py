"""The manual's commands, and what it says they print."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/regression.md", "docs/certificates.md"])
def test_page(run, examples, page):
    Path("examples").symlink_to(examples)
    text = (ROOT / page).read_text(encoding="utf-8")
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, expected in re.findall(r"\$ novikoff (.*)\n([^$]*)", block):
            printed = run(*shlex.split(command)).stdout
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed
    outcome = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, heading in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)
            if heading:
                text = (page.parent / target).read_text(encoding="utf-8").lower().replace("`", "")
                assert f"# {heading.replace('-', ' ')}\n" in text, (page.name, heading)
