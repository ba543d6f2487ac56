from pathlib import Path
from typing import Annotated, Any

from typer import Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer
lazy from novikoff.cli.inputs import how_to_read, read_design, scans_note
lazy from novikoff.files.documents import save_certificate
lazy from novikoff.files.reader import naming_lines
lazy from novikoff.files.writing import require_writable
lazy from novikoff.regression.detect import diagnose_design
lazy from novikoff.report.page import write_page
lazy from novikoff.separability.budget import MAX_WORK, Budget


def diagnose(
    file: options.File,
    reading: dict[str, Any],
    formula: options.Formula = None,
    family: Annotated[options.Family, Option(help="The response's family.")] = "binomial",
    weights: options.Weights = None,
    certificate: Annotated[Path | None, Option(metavar="OUT", help="Store the proof here.")] = None,
    report: options.Report = None,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = None,
    as_json: options.Json = False,
) -> Status:
    """Prove whether a regression's estimates exist, and say why not."""
    require_writable([certificate, report], [file])
    read = read_design(file, reading, formula, family, weights, intercept)
    with naming_lines(read.lines):
        found = diagnose_design(read.design, Budget(MAX_WORK if max_work is None else max_work))
    if certificate and found.certificate:
        asked = {
            "label": found.response,
            "reading": how_to_read(reading),
            "formula": formula,
            "weights_column": weights,
        }
        save_certificate(found.certificate | asked, certificate)
    if report:
        write_page(found, report, read.lines)
    text = [read.summary, found.summary(read.lines), *scans_note(read.design.table)]
    answer(as_json, vars(found) | {"label": found.response, "read": read.summary}, text)
    return Status.UNDECIDED if found.kind == "undecided" else Status.ANSWERED
