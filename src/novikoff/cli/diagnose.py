from typing import Annotated

from typer import Context, Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer
from novikoff.separability.budget import MAX_WORK, Budget
lazy from novikoff.cli.inputs import Input, scans_note
lazy from novikoff.files.documents import save_certificate
lazy from novikoff.files.reader import naming_lines
lazy from novikoff.files.writing import require_writable
lazy from novikoff.regression.detect import diagnose_design
lazy from novikoff.report.page import write_page


def diagnose(
    context: Context,
    file: options.File,
    formula: options.Formula = None,
    family: Annotated[options.Family, Option(help="The response's family.")] = "binomial",
    weights: options.Weights = None,
    certificate: options.Certificate = None,
    report: options.Report = None,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = MAX_WORK,
    as_json: options.Json = False,
) -> Status:
    """Prove whether a regression's estimates exist, and say why not."""
    require_writable([certificate, report], [file])
    read = (source := Input.of(context, file)).regression(formula, family, weights, intercept)
    with naming_lines(read.lines):
        found = diagnose_design(read.design, Budget(max_work))
    if certificate and found.certificate:
        asked = {"label": found.response, "reading": source.options.given(), "formula": formula}
        save_certificate(found.certificate | asked | {"weights_column": weights}, certificate)
    if report:
        write_page(found, report, read.lines)
    text = [read.summary, found.summary(read.lines), *scans_note(read.design.table)]
    answer(as_json, vars(found) | {"label": found.response, "read": read.summary}, text)
    return Status.UNDECIDED if found.kind == "undecided" else Status.ANSWERED
