"""One self-contained page."""

import os
from typing import Any

from jinja2 import Environment, PackageLoader
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from novikoff.data.constraints import Question
from novikoff.data.table import LEFT_OUT
from novikoff.errors import InputError
from novikoff.files.writing import replacing
from novikoff.regression.result import Separation
from novikoff.report.row_figures import Lines
from novikoff.report.sections import sections_of
from novikoff.results import Reportable
from novikoff.separability.check import problem_of
from novikoff.separability.scanning import Problem, is_unchanged, summarise
from novikoff.separability.verdict import Verdict
from novikoff.sources import as_table
from novikoff.text import shown
from novikoff.training.result import Training


def save_html(result: Reportable, path: str | os.PathLike[str], X: Any = None, y: Any = None) -> None:
    """Write a result as one page that works offline.

    Parameters
    ----------
    result : Verdict, Training, Audit or Separation
        What to show.
    X, y
        The rows again, for a verdict or a training result that no longer has them.
    """
    write_page(result, path, None, _problem(result, X, y))


def figures(result: Reportable, X: Any = None, y: Any = None) -> dict[str, Figure]:
    """The Plotly figures of a result's page, by name.

    Parameters
    ----------
    result : Verdict, Training, Audit or Separation
        What to show.
    X, y
        The rows again, for a verdict or a training result that no longer has them.
    """
    sections = sections_of(result, _problem(result, X, y), None)
    return {section.name: section.figure for section in sections if section.figure is not None}


def write_page(result: Reportable, path: str | os.PathLike[str], lines: Lines, problem: Problem | None = None) -> None:
    problem, (headline, *paragraphs) = problem or result._problem, result.summary(lines).splitlines()
    if isinstance(result, Separation):  # Its tables have sections of their own.
        paragraphs = [*result.explanation(), shown(result.contrast), *result.advice().splitlines()]
    elif problem and problem.table.label and lines is not None:
        paragraphs.insert(0, f"The label is {shown(problem.table.label)}.")
    template = Environment(loader=PackageLoader("novikoff.report", ""), autoescape=True).get_template("page.html")
    sections = list(sections_of(result, problem, lines))
    script = get_plotlyjs() if any(section.figure for section in sections) else ""
    page = template.render(headline=headline, paragraphs=paragraphs, sections=sections, plotly=script)
    with replacing(path) as file:
        file.write(page.encode())


def _problem(result: Reportable, X: Any, y: Any) -> Problem | None:
    if X is None:
        if result._problem is not None and not is_unchanged(result._problem.table):
            raise InputError("X has changed since this result was worked out, so a picture of it would mislead.")
        return result._problem
    if not isinstance(result, Verdict | Training):
        raise InputError("Only a verdict or a training result can be given its rows again.")
    verdict, table = result if isinstance(result, Verdict) else result.verdict, as_table(X, y)
    if not isinstance(verdict, Verdict) or verdict.certificate is None:
        return problem_of(table, (result if isinstance(result, Verdict) else result.settings).fit_intercept)
    stored = verdict.certificate
    table = table.without(stored["left_out"])
    if summarise(table).fingerprint != stored["fingerprint"]:
        raise InputError("These are not the rows and labels that this result was worked out from.")
    places = {label: side for side, labels in enumerate(verdict.sides) for label in labels}
    return Problem(table, Question(tuple(places.get(own, LEFT_OUT) for own in verdict.classes), verdict.fit_intercept))
