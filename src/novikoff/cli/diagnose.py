from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def regression_of(sheet: Any, label: str | None, formula: str | None) -> tuple[Any, Any, str | None, Any]:
    frame = sheet.frame()
    if formula:
        return None, None, formula, frame
    return frame.drop(sheet.column(label)), frame[sheet.column(label)], None, None


def diagnose(
    file: options.File,
    formula: options.Formula = None,
    family: Annotated[
        Literal["binomial", "multinomial", "poisson"], Option(help="The response's family.")
    ] = "binomial",
    label: options.Label = None,
    certificate: Annotated[Path | None, Option(metavar="OUT", help="Store the proof here.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> Status:
    """Prove whether a regression's estimates exist, and say why not."""
    import novikoff as nk
    from novikoff.files.reader import read_sheet

    sheet = read_sheet(file)
    X, y, formula, data = regression_of(sheet, label, formula)
    found = nk.detect_separation(X, y, formula=formula, data=data, family=family)
    if certificate and found.certificate:
        nk.save_certificate(found.certificate, certificate)
    if report:
        from novikoff.report.page import write_page

        write_page(found, report, sheet.lines.tolist())
    answer(as_json, found, [found.summary(sheet.lines.tolist())])
    return Status.UNDECIDED if found.kind == "undecided" else Status.ANSWERED
