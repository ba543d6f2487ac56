from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def verify(
    certificate: Annotated[Path, Argument(metavar="CERTIFICATE", help="A file from --certificate.")],
    file: options.File,
    reading: dict[str, Any],
    formula: options.Formula = None,
    as_json: options.Json = False,
) -> Status:
    """Check a certificate against a table, without the solver. The table is read as it was for the certificate."""
    from novikoff.api import objection_to
    from novikoff.cli.inputs import read_design, read_labelled
    from novikoff.files.documents import load_certificate
    from novikoff.files.options import ReadOptions
    from novikoff.proof.errors import InputError
    from novikoff.separability.wording import shown

    stored = load_certificate(certificate)
    try:
        ReadOptions(**stored.get("reading", {}))  # Which also keeps a certificate from naming a scheduler.
        how = stored.get("reading", {}) | reading
    except TypeError, ValueError, AttributeError, OverflowError:
        raise InputError("The certificate is damaged: its reading options are not valid.") from None
    if stored.get("claim") == "separation":
        if stored.get("formula") and formula is None:  # A formula is code, so only the user may supply it.
            raise InputError(
                f"Give the formula with --formula. The certificate says it was: {shown(stored['formula'])}"
            )
        weights, family = str(stored.get("weights_column") or ""), str(stored.get("family"))
        found = read_design(file, how, formula, family, weights, bool(stored.get("fit_intercept")))
        read, reason = found.summary, objection_to(stored, *found.arguments)
    else:
        data = read_labelled(file, how)
        read, reason = data.summary(), objection_to(stored, data.table, None, None, None)
    text = shown(reason) if reason else f"The certificate holds. {_claim(stored)}"
    answer(as_json, {"valid": reason is None, "claim": stored.get("claim"), "reason": reason}, [read, text])
    return Status.FAILED if reason else Status.ANSWERED


def _claim(certificate: dict[str, Any]) -> str:
    """In full, since a certificate chooses its own question."""
    from novikoff.separability.wording import counted, listed

    if certificate["claim"] == "separation":
        claim = f"It proves {certificate['kind']}{' separation' * (certificate['kind'] != 'overlap')}"
    else:
        sides = certificate["sides"]
        groups = (
            [label for label, own in zip(certificate["classes"], sides, strict=True) if own in (side, -2)]
            for side in range(max(sides) + 1)
        )
        claim = f"It proves these {certificate['claim']}: {' | '.join(listed(group, 4) for group in groups)}"
    left_out = f", leaving out {counted(len(certificate['left_out']), 'row')}" * bool(certificate["left_out"])
    return f"{claim}{', without an intercept' * (not certificate['fit_intercept'])}{left_out}."
