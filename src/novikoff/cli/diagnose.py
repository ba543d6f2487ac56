from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def diagnose(
    file: options.File,
    reading: dict[str, Any],
    formula: options.Formula = None,
    family: Annotated[
        Literal["binomial", "multinomial", "poisson"], Option(help="The response's family.")
    ] = "binomial",
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Frequency weights.")] = None,
    certificate: Annotated[Path | None, Option(metavar="OUT", help="Store the proof here.")] = None,
    report: options.Report = None,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = None,
    as_json: options.Json = False,
) -> Status:
    """Prove whether a regression's estimates exist, and say why not."""
    import novikoff as nk
    from novikoff.cli.inputs import how_to_read, read_design, scans_note
    from novikoff.files.reader import naming_lines
    from novikoff.files.writing import require_writable
    from novikoff.separability.budget import MAX_WORK

    require_writable([certificate, report], [file])
    read = read_design(file, reading, formula, family, weights, intercept)
    X, y, formula, data = read.arguments
    with naming_lines(read.lines):
        found = nk.detect_separation(
            X,
            y,
            formula=formula,
            data=data,
            family=family,
            weights=read.weights,
            fit_intercept=intercept,
            max_work=MAX_WORK if max_work is None else max_work,
        )
    if certificate and found.certificate:
        nk.save_certificate(
            found.certificate | {"reading": how_to_read(reading), "formula": formula, "weights_column": weights},
            certificate,
        )
    if report:
        from novikoff.report.page import write_page

        write_page(found, report, read.lines)
    answer(
        as_json,
        vars(found) | {"read": read.summary},
        [read.summary, found.summary(read.lines), *scans_note(getattr(X, "table", None))],
    )
    return Status.UNDECIDED if found.kind == "undecided" else Status.ANSWERED
