import enum
from pathlib import Path
from typing import Annotated

from typer import Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer


class Expected(enum.StrEnum):
    separable = enum.auto()
    inseparable = enum.auto()


def check(
    file: options.File,
    label: options.Label = None,
    positive: options.Positive = None,
    certificate: Annotated[Path | None, Option(metavar="OUT", help="Store the proof here.")] = None,
    expect: Annotated[Expected | None, Option(help="Exit with status 1 on the other verdict.")] = None,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = None,
    as_json: options.Json = False,
) -> Status:
    """Prove that a plane separates the classes, or that none does."""
    from novikoff.files.documents import save_certificate
    from novikoff.files.reader import read_sheet
    from novikoff.files.writing import require_writable
    from novikoff.separability.budget import MAX_WORK
    from novikoff.separability.check import check_separability

    require_writable([certificate], [file])
    sheet = read_sheet(file)
    work = MAX_WORK if max_work is None else max_work
    verdict = check_separability(sheet.table(label), fit_intercept=intercept, positive=positive, max_work=work)
    text = [verdict.summary(sheet.lines.tolist())]
    if certificate and verdict.certificate:
        save_certificate(verdict.certificate, certificate)
        text.append(f"Wrote the certificate to {certificate}.")
    answer(as_json, verdict, text)
    if verdict.separable is None:
        return Status.UNDECIDED
    return Status.FAILED if expect and expect != verdict.word else Status.ANSWERED
