from pathlib import Path
from typing import Annotated

from typer import Argument

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from train -o.")],
    file: options.File,
    as_json: options.Json = False,
) -> Status:
    """Label each row of a table."""
    from novikoff.files.models import load_model
    from novikoff.files.reader import read_sheet

    stored = load_model(model)
    _, winners = stored.model.predict(read_sheet(file).cells(list(stored.columns)))
    labels = [stored.classes[side] for side in winners]
    answer(as_json, {"predictions": labels}, ["prediction", *labels])
    return Status.ANSWERED
