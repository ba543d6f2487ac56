from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option
lazy import numpy as np

from novikoff.cli import options
from novikoff.cli.output import Status, answer
lazy from novikoff.cli.inputs import read_labelled, scans_note
lazy from novikoff.data.matrices import FeatureMatrix, floats
lazy from novikoff.errors import InputError
lazy from novikoff.files.models import save_model, stored_model
lazy from novikoff.files.reader import naming_lines
lazy from novikoff.files.writing import require_writable
lazy from novikoff.separability.budget import MAX_WORK
lazy from novikoff.separability.check import problem_of
lazy from novikoff.text import counted
lazy from novikoff.training.endings import bounds_of
lazy from novikoff.training.kernels import Kernel, default_gamma
lazy from novikoff.training.linear import LinearModel
lazy from novikoff.training.orders import held_out
lazy from novikoff.training.settings import Settings
lazy from novikoff.training.train import needs_memory
lazy from novikoff.training.train import train as run_rule
lazy from novikoff.training.weighting import row_weights_of

Keep = Literal["auto", "last", "averaged", "voted", "pocket"]
KernelName = Literal["linear", "poly", "rbf", "precomputed"]


def train(
    file: options.File,
    reading: dict[str, Any],
    positive: options.Positive = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="Store the model.")] = None,
    holdout: Annotated[float, Option(metavar="SHARE", min=0, max=1, help="Score on this share of the rows.")] = 0.0,
    max_iter: Annotated[int | None, Option(metavar="N", min=1, help="Run the rule alone, for N passes.")] = None,
    shuffle: Annotated[bool, Option(help="Without shuffling, rows are visited in file order.")] = True,
    at_random: Annotated[bool, Option("--replace", help="Pick rows at random, with replacement.")] = False,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds the order and the held-out rows.")] = 0,
    keep: Annotated[Keep, Option(help="Which weights to keep.")] = "auto",
    margin: Annotated[float, Option(help="Update until every signed score exceeds this.")] = 0.0,
    multi_class: Annotated[Literal["joint", "ovr"], Option(help="All classes together, or each alone.")] = "joint",
    eta0: Annotated[float, Option(help="The size of a step.")] = 1.0,
    penalty: Annotated[Literal["l2", "l1", "elasticnet"] | None, Option(help="Shrink the weights.")] = None,
    alpha: Annotated[float, Option(help="The penalty's strength.")] = 1e-4,
    l1_ratio: Annotated[float, Option(help="The share of L1 in elasticnet.")] = 0.15,
    tol: Annotated[float | None, Option(help="Stop when the loss improves by less.")] = None,
    early_stopping: Annotated[bool, Option("--early-stopping", help="Stop when a held-out score stalls.")] = False,
    validation_fraction: Annotated[float, Option(help="The share that early stopping holds out.")] = 0.1,
    n_iter_no_change: Annotated[int, Option(help="Passes to wait for an improvement.")] = 5,
    balanced: Annotated[bool, Option("--balanced", help="Give every class the same total weight.")] = False,
    kernel: Annotated[KernelName | None, Option(help="Train a kernel perceptron.")] = None,
    degree: Annotated[int, Option(help="Of the poly kernel.")] = 3,
    gamma: Annotated[float | None, Option(help="Of the poly and rbf kernels.")] = None,
    coef0: Annotated[float, Option(help="Of the poly kernel.")] = 1.0,
    intercept: options.Intercept = True,
    max_work: options.MaxWork = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> Status:
    """Train a perceptron, and say how it ended."""
    require_writable([output, report], [file])
    settings = Settings(
        fit_intercept=intercept,
        max_iter=max_iter or "auto",
        shuffle="replace" if at_random else shuffle,
        seed=seed,
        eta0=eta0,
        margin=margin,
        multi_class=multi_class,
        keep=keep,
        penalty=penalty,
        alpha=alpha,
        l1_ratio=l1_ratio,
        tol=tol,
        early_stopping=early_stopping,
        validation_fraction=validation_fraction,
        n_iter_no_change=n_iter_no_change,
        max_work=MAX_WORK if max_work is None else max_work,
    )
    whole = bool(holdout or balanced or kernel or needs_memory(settings, "scheduler" in reading))
    if whole and (reading.get("stream") or "scheduler" in reading):
        raise InputError("These options need the table in memory, so they cannot go with --stream or --scheduler.")
    read = read_labelled(file, reading | {"stream": False} if whole else reading, positive)
    table = read.table
    problem = problem_of(table, intercept, positive)
    classes = tuple(table.classes)
    if positive is not None:
        chosen = classes[problem.question.sides.index(1)]
        classes = (classes[problem.question.sides.index(0)] if len(classes) == 2 else f"not {chosen}", chosen)
    sides = problem.question.sides_of(table.labels) if whole else np.zeros(0, np.int32)
    if holdout:
        problem = replace(problem, table=table.without(test_rows := held_out(sides, holdout, seed)))
    weights = row_weights_of(np.array(classes), sides, "balanced" if balanced else None, None)
    space = Kernel(kernel, degree, default_gamma(kernel, gamma, floats(table.cells.rows())), coef0) if kernel else None
    with naming_lines(read.lines):
        model, training, _ = run_rule(problem, settings, weights, kernel=space)
    if training.theorem_applies and training.stop_reason in ("converged", "corrected"):
        training = replace(training, bounds=bounds_of(problem, settings))
    text = [read.summary(), training.summary(read.lines)]
    data: dict[str, Any] = {
        **vars(training),
        "converged": training.converged,
        "n_iter": training.n_iter,
        "label": read.label,
        "classes": classes,
        "feature_names": table.names,
        "read": read.summary(),
    }
    if len(training.bounds) == 1:
        data |= {name: getattr(training.bounds[0], name) for name in ("radius", "margin", "bound")}
    if isinstance(model, LinearModel):
        data |= {"coef": model.coef, "intercept": model.intercept, "threshold": 0.0 - model.intercept}
    if holdout:
        right = model.classify(FeatureMatrix(table.cells.rows()[test_rows])) == sides[test_rows]
        data["holdout_score"] = right.mean()
        text.append(f"Held out: {right.mean():.1%} right, of {counted(len(right), 'row')}.")
    if output:
        save_model(stored_model(model, classes, read), output)
    if report:
        from novikoff.report.page import write_page

        write_page(training, report, read.lines)
    answer(as_json, data | {"n_scans": table.n_scans}, text + scans_note(table))
    return Status.UNDECIDED if training.stop_reason == "undecided" else Status.ANSWERED
