import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
lazy import polars as pl

from novikoff.cli import options
from novikoff.cli.output import Status, answer
lazy from novikoff.cli.inputs import how_to_read
lazy from novikoff.files.models import load_model
lazy from novikoff.files.options import ReadOptions
lazy from novikoff.files.predictions import write_csv, write_parquet
lazy from novikoff.files.writing import replacing, require_writable
lazy from novikoff.text import counted


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from train -o.")],
    file: options.File,
    reading: dict[str, Any],
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="A .csv or .parquet file.")] = None,
    scores: Annotated[bool, Option("--scores", help="Add each row's scores.")] = False,
    allow_unknown: Annotated[bool, Option("--allow-unknown", help="Code an unseen category as all zeros.")] = False,
    as_json: options.Json = False,
) -> Status:
    """Label each row of a table, in its order, as CSV."""
    require_writable([output], [model, file])
    stored, counts = load_model(model), [0, 0]

    def counting(part: pl.DataFrame) -> pl.DataFrame:
        counts[:] = counts[0] + len(part), counts[1] + part["prediction"].null_count()
        return part

    # Predictions are written here, in order, so workers would gain nothing.
    how = ReadOptions(**how_to_read(reading))
    parts = map(counting, stored.predictions(file, how, reading.get("stream"), scores, allow_unknown))
    if output:
        with replacing(output) as stream:
            write_parquet(parts, stream) if output.suffix.lower() == ".parquet" else write_csv(
                parts, stored.classes, stream
            )
    elif as_json:
        answer(True, pl.concat(parts).to_dict(as_series=False), [])
    else:
        write_csv(parts, stored.classes, sys.stdout.buffer)
    if output and as_json:
        answer(True, {"n_rows": counts[0], "n_missing": counts[1]}, [])
    gaps = f" {counts[1]:,} had missing cells, and got no prediction." * bool(counts[1])
    print(
        f"Read {counted(counts[0], 'row')} and {counted(len(stored.coding) or stored.n_columns, 'column')}.{gaps}",
        file=sys.stderr,
    )
    return Status.ANSWERED
