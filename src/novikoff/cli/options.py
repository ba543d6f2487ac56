"""Options that several commands share. Those that Python has too are built from their dataclass fields."""

import functools
from collections.abc import Sequence
from dataclasses import Field, dataclass, fields, make_dataclass
from pathlib import Path
from types import GenericAlias, NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer import Argument, Option
from typer.models import OptionInfo

from novikoff.options import option
from novikoff.training.settings import Settings


@dataclass(frozen=True)
class ScanOptions:
    """Where the rows are scanned, which says nothing about the table."""

    stream: bool | None = option(None, "Scan in batches, or load whole. By default the size decides.")
    scheduler: str | None = option(None, "Scan on this Dask cluster's workers.", metavar="ADDRESS")


def _option_of(field: Field[Any]) -> OptionInfo:
    switch = [f"--{field.name.replace('_', '-')}"] * (field.default is False)  # It has no --no- form.
    return Option(*field.metadata["flags"] or switch, help=field.doc, **field.metadata["details"])


@functools.cache
def parameters_of(group: type) -> list[Any]:
    """Typer's parameters for a dataclass of options. Typer makes them only for a command, so the group becomes one."""
    declared = []
    for own in fields(group):
        if own.metadata:
            parsed_as = own.metadata["parsed_as"]
            default = None if NoneType in get_args(parsed_as) else own.default
            # Typer lets only a list's flag be repeated.
            kind = GenericAlias(list, get_args(own.type)) if get_origin(own.type) is Sequence else parsed_as or own.type
            declared.append((own.name, Annotated[kind, _option_of(own)], default))
    alone = typer.Typer(add_completion=False)
    alone.command()(make_dataclass(group.__name__, declared))
    return typer.main.get_command(alone).params


_SETTINGS = {own.name: own for own in fields(Settings)}
File = Annotated[
    Path, Argument(metavar="FILE", help="CSV, svmlight, Parquet or xlsx; - is standard input.", show_default=False)
]
Positive = Annotated[str | None, Option(metavar="VALUE", help="Set this class against the rest.")]
Intercept = Annotated[bool, _option_of(_SETTINGS["fit_intercept"])]
MaxWork = Annotated[float, _option_of(_SETTINGS["max_work"])]
Formula = Annotated[str | None, Option(metavar="'y ~ a + C(b)'", help="The regression.  [default: every column]")]
Family = Literal["binomial", "multinomial", "poisson"]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="Frequency weights.")]
Certificate = Annotated[Path | None, Option(metavar="OUT", help="Store the proof here.")]
Report = Annotated[Path | None, Option(metavar="PAGE", help="Write an HTML page that shows the result.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
