"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

File = Annotated[
    Path, Argument(metavar="FILE", help="CSV, svmlight, Parquet or xlsx; - is standard input.", show_default=False)
]
Positive = Annotated[str | None, Option(metavar="VALUE", help="Set this class against the rest.")]
Intercept = Annotated[bool, Option(help="Without an intercept, the plane passes through the origin.")]
MaxWork = Annotated[float | None, Option(metavar="N", help="The search's budget.  [default: 1e12]")]
Formula = Annotated[str | None, Option(metavar="'y ~ a + C(b)'", help="The regression.  [default: every column]")]
Family = Literal["binomial", "multinomial", "poisson"]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="Frequency weights.")]
Report = Annotated[Path | None, Option(metavar="PAGE", help="Write an HTML page that shows the result.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]


def _columns(purpose: str) -> Any:
    return Option(metavar="COLUMNS", help=f"{purpose} Names, positions or ranges, with commas.")


def reading(
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The label's name or position from 1.  [default: last]")
    ] = None,
    features: Annotated[list[str] | None, _columns("Use only these.")] = None,
    ignore: Annotated[list[str] | None, _columns("Leave these out.")] = None,
    categorical: Annotated[list[str] | None, _columns("Code these as categories.")] = None,
    drop_missing: Annotated[bool, Option("--drop-missing", help="Leave out rows with missing cells.")] = False,
    missing: Annotated[
        list[str] | None, Option(metavar="VALUE", help="What marks a gap, in place of NA and the like.")
    ] = None,
    parse_text: Annotated[
        bool, Option("--parse-text", help="Read Parquet's text as in CSV: as numbers, dates and gaps.")
    ] = False,
    skip_lines: Annotated[
        list[int] | None, Option(metavar="LINE", help="Leave out this line. May be repeated.")
    ] = None,
    keep_totals: Annotated[bool, Option("--keep-totals", help="Keep a last row that looks like totals.")] = False,
    merge_labels: Annotated[bool | None, Option(help="Whether labels that differ in case or spacing are one.")] = None,
    many_classes: Annotated[bool, Option("--many-classes", help="Accept a label with very many values.")] = False,
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None,
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What parts the cells.")] = None,
    quotes: Annotated[bool | None, Option(help="Whether quotes enclose cells, or are ordinary characters.")] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 03/04/2025.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    zero_based: Annotated[bool | None, Option("--zero-based/--one-based", help="Where svmlight indices start.")] = None,
    stream: Annotated[bool | None, Option(help="Scan in batches, or load whole.  [default: by size]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Scan on this Dask cluster's workers.")] = None,
) -> dict[str, Any]:
    """The reading options that were given. A command gets them through a parameter of this name."""
    return {
        name: value for name, value in locals().items() if value not in (None, []) and (value or name in _THREE_WAY)
    }


_THREE_WAY = ("merge_labels", "header", "quotes", "day_first", "zero_based", "stream")
