import pickle
import re
import shutil
from pathlib import Path

import datasets
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import novikoff as nk

MARKUP = "<b>x</b><img src=x onerror=alert(1)></script>%{y}"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def opened(browser):
    """Opens a page with no network, and fails the test on any error or request."""
    page, trouble = browser.new_context(offline=True, viewport={"width": 390, "height": 900}).new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))
    yield lambda path: page.goto(Path(path).resolve().as_uri()) and page
    page.close()
    assert trouble == []


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("check iris.csv", "Not separable"),
        ("check breast_cancer.csv", "Separable"),
        ("diagnose and.csv", "Complete separation"),
        ("train xor.csv --kernel rbf", "Converged"),
    ],
)
def test_pages_open_and_fit_a_phone(run, examples, opened, words, start):
    command, name, *rest = words.split()
    assert run(command, examples / name, *rest, "--report", "page.html").exit_code == 0
    page = opened("page.html")
    assert page.inner_text("h1").startswith(start)
    assert page.locator(".scatterlayer .point").count() > 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("name", ["and.csv", "xor.csv", "iris.csv"])
def test_the_replay_steps_slides_and_plays(run, examples, opened, name):
    run("train", examples / name, "--no-shuffle", "--report", "page.html")
    page = opened("page.html")
    page.get_by_role("button", name="Step").click()
    page.get_by_text("Update 2,").wait_for(timeout=5000)
    page.get_by_role("button", name="Play").click()
    page.get_by_text("Update 3,").wait_for(timeout=5000)
    page.get_by_role("button", name="Pause").click()
    rail = page.locator(".slider-rail-touch-rect")
    rail.click(position={"x": rail.bounding_box()["width"] - 2, "y": 5}, force=True)
    page.get_by_text(f"Update {18 if name == 'and.csv' else 100},").first.wait_for(timeout=5000)


def test_the_replay_draws_the_angle_that_it_names(run, examples, opened):
    run("train", examples / "iris.csv", "--positive", "setosa", "--report", "page.html")
    page = opened("page.html")
    for update in 2, 3, 4:
        page.get_by_role("button", name="Step").click()
        note = page.get_by_text(f"Update {update},").text_content()
        row = page.locator(".x2y2 .scatter .js-line").nth(3).get_attribute("d")
        x0, y0, x1, y1 = map(float, re.findall(r"-?[\d.]+", row))
        assert np.degrees(np.arctan2(y0 - y1, x1 - x0)) == pytest.approx(float(note.split()[-3][:-1]), abs=0.5)


def test_the_page_names_the_cycle(run, examples):
    run("train", examples / "xor.csv", "--no-shuffle", "--report", "page.html")
    assert "repeat exactly, every 4 updates (1 pass)" in Path("page.html").read_text(encoding="utf-8")


def test_markup_shows_as_text(run, opened):
    Path("table.csv").write_text(f"{MARKUP},b,y\n0,0,no\n0,1,{MARKUP}\n1,0,{MARKUP}\n1,1,no\n")
    run("check", "table.csv", "--report", "page.html")
    page = opened("page.html")
    assert MARKUP in page.inner_text("h1")
    assert page.locator(".xtitle").first.text_content().startswith(MARKUP[:30])
    assert page.locator(".legendtext").first.text_content().startswith(MARKUP[:30])
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("flipped", [0, 0.01])
def test_a_million_rows_make_a_small_page_that_draws_the_proof(tmp_path, flipped):
    X, y = datasets.gaussian(1_000_000, 3, flipped)
    verdict = nk.check_separability(X, y)
    verdict.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 8e6
    traces = {trace.name: trace for trace in verdict.figures()["rows"].data}
    rows = verdict.witness_rows if flipped else nk.max_margin(X, y).support_rows
    assert {f"row {row}" for row in rows} <= {*traces["0"].text, *traces["1"].text}
    assert flipped or max(traces["0"].x) < 0 < min(traces["1"].x)


def test_results_never_carry_or_misdraw_their_rows(tmp_path):
    X, y = datasets.gaussian(20_000, 3)
    verdict, model = nk.check_separability(X, y), nk.Perceptron().fit(X, y)
    assert len(pickle.dumps((verdict, model))) < 20_000
    assert set(model.training_.figures(X, y)) == {"rows", "replay", "squeeze", "mistakes"}
    np.negative(X, out=X)
    with pytest.raises(nk.InputError, match="has changed"):
        verdict.save_html(tmp_path / "page.html")
    with pytest.raises(nk.InputError, match="not the rows"):
        model.save_html(tmp_path / "page.html", X, y)
