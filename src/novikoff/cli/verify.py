from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer
from novikoff.errors import FamilyError, InputError
lazy from novikoff.api.claims import WEIGHTLESS, Claim
lazy from novikoff.api.verification import proved_claim
lazy from novikoff.cli.inputs import Input
lazy from novikoff.files.documents import Json, load_certificate
lazy from novikoff.files.layout import AmbiguousHeader
lazy from novikoff.files.options import ReadOptions
lazy from novikoff.regression.response import FAMILIES
lazy from novikoff.text import shown


def verify(
    context: Context,
    certificate: Annotated[Path, Argument(metavar="CERTIFICATE", help="A file from --certificate.")],
    file: options.File,
    formula: options.Formula = None,
    family: Annotated[options.Family | None, Option(help="Fail unless it is for this family.")] = None,
    positive: Annotated[
        str | None, Option(metavar="VALUE", help="Fail unless it sets this class against the rest.")
    ] = None,
    weights: options.Weights = None,
    intercept: Annotated[bool | None, Option(help="Fail unless it agrees.")] = None,
    as_json: options.Json = False,
) -> Status:
    """Check a certificate against a table, without the solver, and state all that it proves.

    The table is read as it was for the certificate, but options that take rows out must be given again.
    """
    stored = load_certificate(certificate)
    source = Input.of(context, file)
    how, withheld = _how_to_read(stored, given := source.options.given())
    source = replace(source, trust_last_column=True)
    asked = {"formula": formula, "family": family, "positive": positive, "weights": weights, "fit_intercept": intercept}
    hint = f" It was made with {_as_flags(withheld)}. Give that again, if you agree to it." * bool(withheld)
    try:
        try:
            claim, read, lines = _checked(stored, source, how, asked)
        except AmbiguousHeader:
            if "header" not in withheld or not file.is_file():
                raise
            claim, read, lines = _checked(stored, source, how := how | {"header": True}, asked)
    except InputError as error:
        raise InputError(f"{error}{hint}") from None
    taken = {name: value for name, value in how.items() if name in stored.get("reading", {}) and name not in given}
    claim = claim or replace(claim, reason=f"{claim.reason}{hint}")
    text = [read, claim.summary(lines)]
    text += [f"As the certificate says, the file was read with {_as_flags(taken)}."] * bool(claim and taken)
    answer(as_json, {"valid": claim.holds, **vars(claim), "formula": formula, "reading": taken, "read": read}, text)
    return Status.ANSWERED if claim else Status.FAILED


def _how_to_read(stored: Json, given: Json) -> tuple[Json, Json]:
    """The options to use, and those of the certificate's that are withheld because they could take rows out."""
    try:
        ReadOptions(**(own := stored.get("reading", {})))  # Which also keeps a certificate from naming a scheduler.
    except TypeError, ValueError, AttributeError, OverflowError:
        raise InputError("The certificate is damaged: its reading options are not valid.") from None
    removing = ["skip_lines", "header", "quotes", *["missing"] * bool((own | given).get("drop_missing"))]
    withheld = {name: own[name] for name in removing if own.get(name) and name not in given}
    how = {name: value for name, value in own.items() if name not in withheld}
    if "reading" in stored and "label" not in stored:  # From 0.1, which read Parquet's text as it does a CSV file's.
        how["parse_text"] = True
    return how | given, withheld


def _as_flags(reading: Json) -> str:
    flags = []
    for name, value in reading.items():
        flag = name.replace("_", "-")
        for own in value if isinstance(value, list | tuple) else [value]:
            flags.append(f"--{flag}" if own is True else f"--no-{flag}" if own is False else f"--{flag} {own}")
    return shown(" ".join(flags))


def _checked(stored: Json, source: Input, how: Json, asked: Json) -> tuple[Claim, str, Any]:
    """The claim, what was read, and each row's line."""
    if stored.get("claim") != "separation":
        if asked["weights"]:
            raise InputError("--weights is for a regression, and this certificate is not about one.")
        data = replace(source, options=ReadOptions(**how)).labelled()
        claim = proved_claim(stored, data.table, **asked)
        return claim.in_file(data.lines, data.left_out_rows, data.left_out_columns), data.summary(), data.lines
    if stored.get("formula") and asked["formula"] is None:  # A formula is code, so only the user may supply it.
        raise InputError(f"Give the formula with --formula. The certificate says it was: {shown(stored['formula'])}")
    if (family := stored.get("family")) not in FAMILIES:
        raise InputError("The certificate is damaged: it names no family that Novikoff knows.")
    if asked["formula"] and how.get("label") == stored.get("reading", {}).get("label"):  # 0.1 stored it, unused.
        how = how | {"label": None}
    weights = asked["weights"] or str(stored.get("weights_column") or "")
    if (intercept := asked["fit_intercept"]) is None:
        intercept = bool(asked["formula"] or stored.get("fit_intercept"))
    try:
        found = replace(source, options=ReadOptions(**how)).regression(asked["formula"], family, weights, intercept)
    except FamilyError as error:
        return Claim(False, f"The certificate does not hold: it is for the {family} family. {error}"), "", None
    claim = proved_claim(stored, found.design, **asked | {"formula": None, "weights": None})
    if weights and not asked["weights"] and any(reason.startswith(WEIGHTLESS) for reason in claim.left_out_rows):
        reason = f"it leaves out rows by their weight. Give --weights {weights} again, if you agree to it."
        claim = Claim(False, f"The certificate does not hold: {reason}", "separation")
    return claim.in_file(found.lines, found.left_out_rows, found.left_out_columns), found.summary, found.lines
