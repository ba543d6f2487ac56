"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[Path, Argument(metavar="FILE", help="The table.", show_default=False)]
Label = Annotated[
    str | None, Option(metavar="COLUMN", help="The label's name or position from 1.  [default: the last]")
]
Positive = Annotated[str | None, Option(metavar="VALUE", help="Set this class against the rest.")]
Intercept = Annotated[bool, Option(help="Without an intercept, the plane passes through the origin.")]
MaxWork = Annotated[float | None, Option(metavar="N", help="The search's budget.  [default: 1e12]")]
Formula = Annotated[str | None, Option(metavar="'y ~ a + C(b)'", help="The regression.  [default: every column]")]
Report = Annotated[Path | None, Option(metavar="PAGE", help="Write an HTML page that shows the result.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
