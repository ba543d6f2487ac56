import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer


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
    import polars as pl

    from novikoff.cli.inputs import how_to_read, parts_of
    from novikoff.files.models import load_model
    from novikoff.files.options import ReadOptions
    from novikoff.files.predictions import write_csv, write_parquet
    from novikoff.files.reader import open_sheet
    from novikoff.files.writing import replacing, require_writable
    from novikoff.separability.wording import counted

    require_writable([output], [model, file])
    stored, counts = load_model(model), [0, 0]

    def counting(part: pl.DataFrame) -> pl.DataFrame:
        counts[:] = counts[0] + len(part), counts[1] + part["prediction"].null_count()
        return part

    how = stored.settle(ReadOptions(**how_to_read(reading)))
    # Predictions are written here, in order, so workers would gain nothing.
    sheets = parts_of(file, reading | {"scheduler": None}, how, stored.text_columns)
    opened = [open_sheet(file, how, stored.text_columns)[:2]] if sheets is None else ((sheet, None) for sheet in sheets)
    parts = (counting(stored.predict_sheet(sheet, X, how, scores, allow_unknown)) for sheet, X in opened)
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
