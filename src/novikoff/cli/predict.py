import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option
lazy import polars as pl

from novikoff.cli import options
from novikoff.cli.output import Status, answer
lazy from novikoff.cli.inputs import Input
lazy from novikoff.files.models import load_model
lazy from novikoff.files.predictions import write_csv, write_parquet
lazy from novikoff.files.writing import replacing, require_writable
lazy from novikoff.text import counted


def predict(
    context: Context,
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from train -o.")],
    file: options.File,
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="A .csv or .parquet file.")] = None,
    scores: Annotated[bool, Option("--scores", help="Add each row's scores.")] = False,
    allow_unknown: Annotated[bool, Option("--allow-unknown", help="Code an unseen category as all zeros.")] = False,
    as_json: options.Json = False,
) -> Status:
    """Label each row of a table, in its order, as CSV."""
    require_writable([output], [model, file])
    stored, counts = load_model(model), [0, 0]

    def counting(frame: pl.DataFrame) -> pl.DataFrame:
        counts[:] = counts[0] + len(frame), counts[1] + frame["prediction"].null_count()
        return frame

    # Predictions are written here, in order, so workers would gain nothing.
    source = Input.of(context, file)
    frames = map(counting, stored.predictions(file, source.options, source.stream, scores, allow_unknown))
    if output:
        with replacing(output) as stream:
            if output.suffix.lower() == ".parquet":
                write_parquet(frames, stream)
            else:
                write_csv(frames, stored.classes, stream)
    elif as_json:
        answer(True, pl.concat(frames).to_dict(as_series=False), [])
    else:
        write_csv(frames, stored.classes, sys.stdout.buffer)
    if output and as_json:
        answer(True, {"n_rows": counts[0], "n_missing": counts[1]}, [])
    gaps = f" {counts[1]:,} had missing cells, and got no prediction." * bool(counts[1])
    n_columns = len(stored.coding) or stored.n_columns
    print(f"Read {counted(counts[0], 'row')} and {counted(n_columns, 'column')}.{gaps}", file=sys.stderr)
    return Status.ANSWERED
