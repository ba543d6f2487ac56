"""What each kind of result puts on its page."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from plotly.graph_objects import Figure

from novikoff.data.plane import Plane
from novikoff.data.table import MemoryTable
from novikoff.errors import NotSeparableError
from novikoff.proof.certificate import read_numbers
from novikoff.regression.result import Separation
from novikoff.report import row_figures, run_figures
from novikoff.report.row_figures import Lines, side_names
from novikoff.report.scene import Scene
from novikoff.results import Reportable
from novikoff.separability.budget import MAX_WORK, Budget
from novikoff.separability.check import decide
from novikoff.separability.classes import class_verdicts
from novikoff.separability.margin import MaxMargin, margin_of
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict
from novikoff.text import large, listed, named_rows, shown
from novikoff.training.audit import run_audit
from novikoff.training.audit_result import STEPS, Audit
from novikoff.training.result import Training

_MOST_CLASSES, _MOST_PAIRS_DRAWN, _MOST_LISTED = 12, 3, 200


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    text: str = ""
    figure: Figure | None = None
    table: list[list[str]] | None = None


def sections_of(result: Reportable, problem: Problem | None, lines: Lines) -> Iterator[Section]:
    if isinstance(result, Separation):
        yield from _separation(result, problem, lines)
    elif isinstance(result, Verdict):
        yield from _verdict(result, problem, lines)
    elif isinstance(result, Audit):
        yield from _audit(result, problem, lines)
    elif isinstance(result, Training):
        yield from _training(result, problem, lines)


def _widest(problem: Problem) -> MaxMargin | None:
    with contextlib.suppress(NotSeparableError):
        return margin_of(problem, Budget(MAX_WORK))
    return None


def _verdict(verdict: Verdict, problem: Problem | None, lines: Lines) -> Iterator[Section]:
    if problem and len(verdict.sides) == 2:
        yield from _rows(verdict, problem, lines, "rows", "The rows")
    if verdict.witness_rows is not None and verdict.witness_weights is not None:
        entries = zip(verdict.witness_rows[:_MOST_LISTED], verdict.witness_weights, strict=False)
        table = [["Where", "Weight"], *([named_rows([row], lines), f"{weight:.6g}"] for row, weight in entries)]
        text = "With these weights the rows' signed vectors sum to zero, so no w can be right on all of them."
        more = f" The first {_MOST_LISTED} are listed." * (len(verdict.witness_rows) > _MOST_LISTED)
        yield Section("witness", "The witness", text + more, table=table)
    if problem and 2 < len(verdict.sides) <= _MOST_CLASSES:
        pairs = class_verdicts(problem, True, MAX_WORK)
        yield Section("pairs", "Every pair of classes", table=pairs.cells(lines))
        for pair in sorted(pairs.values(), key=lambda pair: bool(pair.separable))[:_MOST_PAIRS_DRAWN]:
            title = " against ".join(side_names(pair))
            yield from _rows(pair, pair._problem or problem, lines, f"rows: {title}", title)


def _rows(verdict: Verdict, problem: Problem, lines: Lines, name: str, title: str) -> Iterator[Section]:
    if verdict.witness_rows is not None:
        scene = Scene(problem, verdict.witness_rows)
        text = "The star is a weighted average of the ringed rows of either class: no plane can have it on both sides."
        figure = row_figures.witness_figure(scene, verdict, lines)
        yield Section(name, title, scene.caption() + text * (verdict.shared_point is not None), figure)
    elif verdict.separable and (widest := _widest(problem)):
        scene = Scene(problem, widest.support_rows, widest.coef, widest.intercept)
        text = f"This is the widest plane, with w at right angles to it. Its geometric margin is {widest.margin:.4g}."
        yield Section(name, title, scene.caption() + text, row_figures.plane_figure(scene, widest, lines))


def _audit(audit: Audit, problem: Problem | None, lines: Lines) -> Iterator[Section]:
    verdict = audit.best.verdict
    yield from _verdict(verdict, problem, lines)
    if audit.cycle:
        yield Section("cycle", "The cycle", f"{audit.cycle.summary(lines)} The rule would go round it for ever.")
    scene, X, replayed = None, None, audit.trace["row"].head(run_figures.REPLAYED).to_numpy()
    if problem and len(verdict.sides) == 2 and isinstance(problem.table, MemoryTable):
        widest, X = _widest(problem) if verdict.separable else None, problem.table.cells.rows()
        scene = Scene(problem, replayed, *((widest.coef, widest.intercept) if widest else ()))
    text = (
        f"The first {len(replayed)} updates. The row z is (x, 1), negated for the negative class. Adding it turns w"
        " towards it. The arrows are drawn in the plane that holds both, so the angles are true."
    )
    yield Section("replay", "The replay", text, run_figures.replay_figure(audit, X, scene, side_names(verdict), lines))
    if audit.margin:
        text = "w·w* and |w| are caught between Mγ and √M, so M cannot pass the point where those cross."
        yield Section("squeeze", "The squeeze", text, run_figures.squeeze_figure(audit))
        text = (
            f"Every row is divided by R = {audit.radius:.6g}. Then γ = {audit.margin:.6g}, with the bias in the norm."
        )
        yield Section("proof", "The proof, with this run's numbers", text, table=_proof_table(audit))
    yield Section("mistakes", "Mistakes in each pass", figure=run_figures.mistakes_figure(audit.mistakes))


def _proof_table(audit: Audit) -> list[list[str]]:
    last, M = audit.trace.row(-1, named=True), audit.n_updates
    along, square, lowest = last["w_dot_w_star"], last["w_dot_w"], M * audit.margin
    turned = last["angle_before"] is not None and last["angle_after"] is not None
    numbers = (
        f"w·w* = {along:.5g}, against Mγ = {lowest:.5g}",
        f"w·w = {square:.5g}, against M = {M:,}",
        f"{lowest:.4g}, {along:.4g}, {square**0.5:.4g}, {M**0.5:.4g}",
        f"from {last['angle_before']:.3f}° to {last['angle_after']:.3f}°" if turned else "w was zero",
        f"M = {M:,}, against {large(audit.bound)}",
    )
    outcomes = ("held" if audit.holds else "FAILED" if step == audit.failed_step else "" for step in STEPS)
    return [["At every update", f"At update {M:,}", ""], *map(list, zip(STEPS, numbers, outcomes, strict=True))]


def _training(training: Training, problem: Problem | None, lines: Lines) -> Iterator[Section]:
    settings = training.settings
    plain = training.theorem_applies and not (settings.margin or settings.early_stopping)
    plain &= np.frexp(settings.eta0)[0] == 0.5  # Only a power of two is sure to make the same mistakes as 1.
    plain &= problem is not None and (problem.question.n_sides == 2 or settings.multi_class == "joint")
    if problem and plain and isinstance(problem.table, MemoryTable):
        again = replace(settings, max_iter=training.n_iter, eta0=1.0, tol=None, verbose=0)
        yield from _audit(run_audit(problem, again), problem, lines)
        return
    if problem:
        yield from _verdict(decide(problem, Budget(settings.max_work)), problem, lines)
    yield Section("mistakes", "Mistakes in each pass", figure=run_figures.mistakes_figure(training.mistakes))


def _separation(found: Separation, problem: Problem | None, lines: Lines) -> Iterator[Section]:
    direction = found.direction or {}
    entries = sorted(
        found.coefficients.items(), key=lambda entry: len(found.coefficients) > 30 and entry[1] == "finite"
    )
    table = [[shown(name), status, f"{direction[name]:.4g}" if direction else ""] for name, status in entries[:1000]]
    yield Section(
        "coefficients", "The coefficients", table=[["Coefficient", "Estimate", "Direction" * bool(direction)], *table]
    )
    if len(found.separated_rows) == 0:
        return
    figure, text = None, f"{named_rows(found.separated_rows, lines, _MOST_LISTED).capitalize()}."
    if problem and found._design and found.certificate and problem.question.n_sides == 2:
        stored = read_numbers(found.certificate["direction"], 1, problem.n_columns + 1)
        weights = Plane(stored, problem.question).rounded[0]
        kept = found._design.user_rows(np.arange(problem.table.n_rows))
        figure = row_figures.direction_figure(
            problem, weights / np.abs(weights).max(), np.searchsorted(kept, found.separated_rows), kept, lines
        )
        text += f" Moving along the direction ({listed(found.columns)}) fits these ever better, and no other worse."
    yield Section("rows", "The separated rows", text, figure)
