from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from novikoff.cli import options
from novikoff.cli.output import Status, answer


def train(
    file: options.File,
    label: options.Label = None,
    positive: options.Positive = None,
    max_iter: Annotated[int | None, Option(metavar="N", min=1, help="Run the rule alone, for N passes.")] = None,
    shuffle: Annotated[bool, Option(help="Without shuffling, rows are visited in file order.")] = True,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds the order of the rows.")] = 0,
    output: Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="Store the model.")] = None,
    intercept: options.Intercept = True,
    as_json: options.Json = False,
) -> Status:
    """Train a perceptron, and say how it ended."""
    from novikoff.files.models import StoredModel, save_model
    from novikoff.files.reader import read_sheet
    from novikoff.files.writing import require_writable
    from novikoff.separability.bound import bound_of
    from novikoff.separability.budget import Budget
    from novikoff.separability.check import decide, problem_of
    from novikoff.training.settings import Settings
    from novikoff.training.train import train

    require_writable([output], [file])
    sheet = read_sheet(file)
    table = sheet.table(label)
    problem = problem_of(table, intercept, positive)
    settings = Settings(intercept, max_iter or "auto", shuffle, seed)
    model, training = train(problem, settings)
    if training.stop_reason in ("converged", "corrected"):
        budget = Budget(settings.max_work)
        training = replace(training, bound=bound_of(problem, training.verdict or decide(problem, budget), budget))
    if output:
        classes = (f"not {positive}", positive) if positive else tuple(table.classes)
        save_model(StoredModel(model, classes, table.names or ()), output)
    data = {**vars(training), **vars(model), "converged": training.converged, "n_iter": training.n_iter}
    answer(as_json, data, [training.summary(sheet.lines.tolist())])
    return Status.UNDECIDED if training.stop_reason == "undecided" else Status.ANSWERED
