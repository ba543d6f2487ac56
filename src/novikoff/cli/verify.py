from pathlib import Path
from typing import Annotated

from typer import Argument

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def verify(
    certificate: Annotated[Path, Argument(metavar="CERTIFICATE", help="A file from --certificate.")],
    file: options.File,
    label: options.Label = None,
    as_json: options.Json = False,
) -> Status:
    """Check a certificate against a table, without the solver."""
    from novikoff.files.documents import load_certificate
    from novikoff.files.reader import read_sheet
    from novikoff.proof.verification import objection

    stored = load_certificate(certificate)
    reason = objection(stored, read_sheet(file).table(label))
    text = reason or f"The certificate holds: these rows are {stored['claim']}."
    answer(as_json, {"valid": reason is None, "claim": stored.get("claim"), "reason": reason}, [text])
    return Status.FAILED if reason else Status.ANSWERED
