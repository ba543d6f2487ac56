from pathlib import Path
from typing import Annotated

from typer import Argument

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def verify(
    certificate: Annotated[Path, Argument(metavar="CERTIFICATE", help="A file from --certificate.")],
    file: options.File,
    label: options.Label = None,
    formula: options.Formula = None,
    as_json: options.Json = False,
) -> Status:
    """Check a certificate against a table, without the solver."""
    from novikoff.api import objection_to
    from novikoff.cli.diagnose import regression_of
    from novikoff.files.documents import load_certificate
    from novikoff.files.reader import read_sheet

    stored = load_certificate(certificate)
    sheet = read_sheet(file)
    regression = stored.get("claim") == "separation"
    inputs = regression_of(sheet, label, formula) if regression else (sheet.table(label), None, None, None)
    reason = objection_to(stored, *inputs)
    text = reason or f"The certificate holds. Its verdict on this table: {stored.get('kind', stored['claim'])}."
    answer(as_json, {"valid": reason is None, "claim": stored.get("claim"), "reason": reason}, [text])
    return Status.FAILED if reason else Status.ANSWERED
