from collections.abc import Mapping
from typing import Annotated, Any, Literal

from typer import Context, Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer
from novikoff.separability.budget import MAX_WORK
lazy from novikoff.api.separability import (
    check_one_vs_rest,
    check_pairs,
    check_separability,
    max_margin,
    mistake_bound,
    rows_to_remove,
)
lazy from novikoff.cli.inputs import Input, scans_note
lazy from novikoff.files.documents import save_certificate
lazy from novikoff.files.writing import require_writable
lazy from novikoff.report.page import write_page

Expected = Literal["separable", "inseparable"]
_TABLES_UNASKED = 5  # Up to this many classes, the tables of a small file are short and quick.


def check(
    context: Context,
    file: options.File,
    positive: options.Positive = None,
    certificate: options.Certificate = None,
    expect: Annotated[Expected | None, Option(help="Exit with status 1 on the other verdict.")] = None,
    each: Annotated[bool, Option("--each", help="Also check each class against the rest.")] = False,
    pairs: Annotated[bool, Option("--pairs", help="Also check every pair of classes.")] = False,
    margin: Annotated[bool, Option("--margin", help="Also find the widest plane and the mistake bound.")] = False,
    remove: Annotated[bool, Option("--rows-to-remove", help="Also find rows whose removal is enough.")] = False,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = MAX_WORK,
    report: options.Report = None,
    as_json: options.Json = False,
) -> Status:
    """Prove that a plane separates the classes, or that none does."""
    require_writable([certificate, report], [file])
    read = (source := Input.of(context, file)).labelled(positive)
    table, lines = read.table, read.lines
    common: dict[str, Any] = {"fit_intercept": intercept, "max_work": max_work}
    verdict = check_separability(table, positive=positive, **common)
    extras: dict[str, Any] = {}
    if margin and verdict.separable:
        extras["mistake_bound"] = mistake_bound(table, positive=positive, **common)
        if len(verdict.sides) == 2:
            extras["max_margin"] = max_margin(table, positive=positive, **common)
    if remove:
        extras["rows_to_remove"] = rows_to_remove(table, positive=positive, **common)
    few_classes = 2 < len(verdict.sides) <= _TABLES_UNASKED and table.n_rows * table.n_columns < 10**6
    if each or few_classes:
        extras["one_vs_rest"] = check_one_vs_rest(table, **common)
    if pairs or few_classes:
        extras["pairs"] = check_pairs(table, **common)
    text = [read.summary(), "\n\n".join(result.summary(lines) for result in [verdict, *extras.values()])]
    text += scans_note(table)
    if certificate and verdict.certificate:
        save_certificate(verdict.certificate | {"label": read.label, "reading": source.options.given()}, certificate)
        text.append(f"Wrote the certificate to {certificate}.")
    extras = {name: list(found.values()) if isinstance(found, Mapping) else found for name, found in extras.items()}
    if report:
        write_page(verdict, report, read.lines)
    answer(as_json, vars(verdict) | extras | {"label": read.label, "read": read.summary()}, text)
    if verdict.separable is None:
        return Status.UNDECIDED
    return Status.FAILED if expect and expect != verdict.word else Status.ANSWERED
