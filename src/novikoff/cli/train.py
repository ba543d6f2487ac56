from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Context, Option
lazy import numpy as np

from novikoff.cli import options
from novikoff.cli.output import Status, answer
from novikoff.training.settings import KernelName, KernelOptions, Settings
lazy from novikoff.cli.inputs import Input, scans_note
lazy from novikoff.data.matrices import FeatureMatrix, floats
lazy from novikoff.errors import InputError
lazy from novikoff.files.models import save_model, stored_model
lazy from novikoff.files.reader import in_memory, naming_lines
lazy from novikoff.files.writing import require_writable
lazy from novikoff.report.page import write_page
lazy from novikoff.separability.check import problem_of
lazy from novikoff.text import counted
lazy from novikoff.training.endings import bounds_of
lazy from novikoff.training.kernels import Kernel, default_gamma
lazy from novikoff.training.linear import LinearModel
lazy from novikoff.training.orders import held_out
lazy from novikoff.training.train import needs_memory
lazy from novikoff.training.train import train as run_rule
lazy from novikoff.training.weighting import row_weights_of


def train(
    context: Context,
    file: options.File,
    positive: options.Positive = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="Store the model.")] = None,
    holdout: Annotated[float, Option(metavar="SHARE", min=0, max=1, help="Score on this share of the rows.")] = 0.0,
    at_random: Annotated[bool, Option("--replace", help="Pick rows at random, with replacement.")] = False,
    balanced: Annotated[bool, Option("--balanced", help="Give every class the same total weight.")] = False,
    kernel: Annotated[KernelName | None, Option(help="Train a kernel perceptron.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> Status:
    """Train a perceptron, and say how it ended."""
    require_writable([output, report], [file])
    source, settings, shape = Input.of(context, file), context.obj[Settings], context.obj[KernelOptions]
    settings = replace(settings, shuffle="replace") if at_random else settings
    whole = bool(holdout or balanced or kernel or needs_memory(settings, source.remote))
    if whole and (source.stream or source.remote):
        raise InputError("These options need the table in memory, so they cannot go with --stream or --scheduler.")
    read = (replace(source, stream=False) if whole else source).labelled(positive)
    table = read.table
    problem = problem_of(table, settings.fit_intercept, positive)
    classes = tuple(table.classes)
    if positive is not None:
        chosen = classes[problem.question.sides.index(1)]
        classes = (classes[problem.question.sides.index(0)] if len(classes) == 2 else f"not {chosen}", chosen)
    sides = problem.question.sides_of(in_memory(read).labels) if whole else np.zeros(0, np.int32)
    if holdout:
        problem = replace(problem, table=table.without(test_rows := held_out(sides, holdout, settings.seed)))
    weights = row_weights_of(np.array(classes), sides, "balanced" if balanced else None, None)
    gamma = default_gamma(kernel, shape.gamma, floats(in_memory(read).cells.rows())) if kernel else 0
    space = Kernel(kernel, shape.degree, gamma, shape.coef0) if kernel else None
    with naming_lines(read.lines):
        model, training, _ = run_rule(problem, settings, weights, kernel=space)
    if training.theorem_applies and training.stop_reason in ("converged", "corrected"):
        training = replace(training, bounds=bounds_of(problem, settings))
    text = [read.summary(), training.summary(read.lines)]
    data = vars(training) | {"converged": training.converged, "n_iter": training.n_iter}
    data |= {"label": read.label, "classes": classes, "feature_names": table.names, "read": read.summary()}
    if len(training.bounds) == 1:
        data |= {name: getattr(training.bounds[0], name) for name in ("radius", "margin", "bound")}
    if isinstance(model, LinearModel):
        data |= {"coef": model.coef, "intercept": model.intercept, "threshold": 0.0 - model.intercept}
    if holdout:
        right = model.classify(FeatureMatrix(in_memory(read).cells.rows()[test_rows])) == sides[test_rows]
        data["holdout_score"] = right.mean()
        text.append(f"Held out: {right.mean():.1%} right, of {counted(len(right), 'row')}.")
    if output:
        save_model(stored_model(model, classes, read), output)
    if report:
        write_page(training, report, read.lines)
    answer(as_json, data | {"n_scans": table.n_scans}, text + scans_note(table))
    return Status.UNDECIDED if training.stop_reason == "undecided" else Status.ANSWERED
