"""Train a perceptron, and let the solver finish what the rule cannot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novikoff.proof.constraints import Question
from novikoff.proof.errors import InputError
from novikoff.proof.labels import plain
from novikoff.proof.plane import Plane
from novikoff.proof.table import LEFT_OUT, MemoryTable
from novikoff.separability.bound import MistakeBound, bound_of
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide
from novikoff.separability.classes import VerdictTable
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem, survey
from novikoff.separability.verdict import Verdict, verdict_of
from novikoff.training.batch import Batch
from novikoff.training.courses import Course, StreamedCourse
from novikoff.training.keepers import KEEPERS
from novikoff.training.kernel_learner import KernelLearner
from novikoff.training.kernels import Kernel
from novikoff.training.learner import Learner
from novikoff.training.linear import LinearModel, Model
from novikoff.training.mixing import mix_passes
from novikoff.training.orders import held_out
from novikoff.training.passes import run_passes
from novikoff.training.result import Training
from novikoff.training.settings import Settings, require

_SAMPLE_CELLS = 2**22
_WORST_FIRST = ("undecided", "max_iter", "stalled", "inseparable", "tol", "early_stopping", "corrected", "converged")


class Trained(NamedTuple):
    model: Model
    training: Training
    learner: Learner


def new_learner(start: np.ndarray, settings: Settings, keep: str) -> Learner:
    require(keep != "voted" or not start.any(), "With starting weights, keep", keep, "another choice")
    learner = Learner(start, settings)
    if keep in KEEPERS:
        learner.keepers[keep] = KEEPERS[keep](start, learner.joint, float(settings.fit_intercept))
    return learner


def train(
    problem: Problem,
    settings: Settings,
    row_weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
    kernel: Kernel | None = None,
) -> Trained:
    """`row_weights` scales a row's updates: one column for its own class, and one for the others in "ovr"."""
    table, question = problem.table, problem.question
    start = np.zeros((question.n_vectors, table.n_columns + 1)) if start is None else start
    bounded = not (settings.penalised or kernel or start.any() or row_weights is not None)
    keep = "averaged" if settings.keep == "auto" and settings.automatic else settings.keep
    if not isinstance(table, MemoryTable):
        if kernel or row_weights is not None or needs_memory(settings, table.remote):
            raise InputError(
                "Kernels, row weights, early stopping, the pocket and random picks need the table in memory."
                " On Dask, so do penalties, tol and voting."
            )
        if table.remote:
            trained = conclude(problem, *mix_passes(problem, settings, start), bounded)
        else:
            learner = new_learner(start, settings, keep)
            trained = conclude(problem, learner, *run_passes(StreamedCourse(problem), learner), bounded)
        unfinished = settings.keep == "auto" and trained.training.kept == "averaged"
        return _or_from_a_sample(problem, trained) if unfinished and settings.shuffle else trained
    sides, validation = question.sides_of(table.labels), None
    if settings.early_stopping:
        rows = held_out(sides, settings.validation_fraction, settings.seed)
        validation, sides = np.array([rows, sides[rows]]), sides.copy()
        sides[rows] = LEFT_OUT
    if (
        row_weights is not None
        and not settings.penalised
        and (weightless := np.flatnonzero(row_weights[:, 1] == 0)).size
    ):
        problem, sides = replace(problem, table=table.without(weightless)), sides.copy()
        sides[weightless] = LEFT_OUT
    if sides.max() < 0:
        raise InputError("Every row has a weight of zero.")
    if settings.shuffle == "replace" or sides.min() < 0 or kernel:  # Otherwise the first pass meets every cell.
        survey(problem.table)
    batch = Batch(table.cells.rows(), sides, row_weights, table.names)
    if kernel is None:
        learner = new_learner(start, settings, keep)
    else:
        require(settings.keep != "pocket", "With a kernel, keep", settings.keep, "another choice")
        require(not settings.penalised, "With a kernel, penalty", settings.penalty, "None")
        learner = KernelLearner(batch, question.n_vectors, kernel, settings)
    return conclude(problem, learner, *run_passes(Course(batch), learner, validation), bounded)


def _or_from_a_sample(problem: Problem, trained: Trained) -> Trained:
    """Shuffling within blocks cannot undo a file that is sorted by class. An even sample can be shuffled whole,
    so its average is kept if that gets more of the sample right."""
    settings = replace(trained.training.settings, max_iter=5, keep="averaged", verbose=0)
    sample = problem.sample(_SAMPLE_CELLS // problem.table.n_columns + 1)
    batch, start = Batch(sample.X, sample.own.astype(np.int32)), np.zeros_like(trained.learner.last())
    run_passes(Course(batch), learner := new_learner(start, settings, "averaged"))
    model = max(trained.model, learner.kept("averaged"), key=lambda own: (own.evaluate(batch.X)[1] == sample.own).sum())
    return trained._replace(model=model)


def needs_memory(settings: Settings, remote: bool) -> bool:
    local_only = settings.penalised or settings.tolerance is not None or settings.keep == "voted"
    return (
        settings.early_stopping or settings.keep == "pocket" or settings.shuffle == "replace" or (remote and local_only)
    )


def conclude(problem: Problem, learner: Learner, mistakes: np.ndarray, endings: list[str], bounded: bool) -> Trained:
    """Choose the weights to keep, after asking the solver where the settings call for it."""
    if not np.isfinite(learner.last()).all():
        raise InputError("The weights overflowed a float. Scale the columns down, or lower eta0.")
    settings, keep, verdict = learner.settings, learner.settings.keep, None
    if settings.automatic and not isinstance(learner, KernelLearner):
        model, keep, endings, verdict = _finished(problem, learner, endings)
    else:
        keep = keep if keep != "auto" else "averaged" if "stalled" in endings else "last"
        model = learner.kept(keep)
    reason = min(endings, key=_WORST_FIRST.index)
    return Trained(
        model,
        Training(
            reason,
            learner.n_updates,
            mistakes,
            keep,
            settings,
            bounded,
            verdict,
            mixed=problem.table.remote,
            _problem=problem,
        ),
        learner,
    )


def _groups(problem: Problem, settings: Settings) -> list[Problem]:
    """The question that each group of vectors answers."""
    question = problem.question
    if question.n_sides == 2 or settings.multi_class == "joint":
        return [problem]
    each = (tuple(int(side == own) for side in question.sides) for own in range(question.n_sides))
    return [replace(problem, question=Question(sides, question.fit_intercept)) for sides in each]


def _finished(
    problem: Problem, learner: Learner, endings: list[str]
) -> tuple[Model, str, list[str], Verdict | VerdictTable]:
    settings, problems = learner.settings, _groups(problem, learner.settings)
    weights, verdicts, reasons = learner.last(), [], []
    for own, vectors, ending in zip(problems, np.split(weights, len(problems)), endings, strict=True):
        verdicts.append(verdict := _verdict(own, vectors if ending == "converged" else None, Budget(settings.max_work)))
        reasons.append(verdict.word if not verdict.separable else ending if ending == "converged" else "corrected")
        if reasons[-1] == "corrected":
            vectors[:] = _reaching(
                own, np.column_stack([np.atleast_2d(verdict.coef), verdict.intercept]), settings.margin
            )
    unfinished = np.array([reason in ("inseparable", "undecided") for reason in reasons])
    keep = settings.keep if settings.keep != "auto" else "averaged" if unfinished.any() else "last"
    model = learner.kept(keep)
    if isinstance(model, LinearModel):
        kept = unfinished if settings.keep == "auto" else np.array(reasons) != "corrected"
        model = LinearModel.of(np.where(kept[:, None], np.column_stack([model.coef, model.intercept]), weights))
    elif set(reasons) <= {"corrected", "converged"} and "corrected" in reasons:
        model = LinearModel.of(weights)
    keep = "corrected" if "corrected" in reasons and not unfinished.any() else keep
    table = VerdictTable(dict(zip(plain(problem.table.classes), verdicts, strict=False)))
    return model, keep, reasons, verdicts[0] if len(verdicts) == 1 else table


def _verdict(problem: Problem, weights: np.ndarray | None, budget: Budget) -> Verdict:
    """A clean pass in floating point is not yet a proof, but its weights nearly always make one."""
    if weights is not None and (problem.question.fit_intercept or not weights[:, -1].any()):
        plane = Plane(weights.copy(), problem.question)
        worst = problem.worst(plane, 0.0, 64)
        if not worst.failed:
            return verdict_of(problem, Separator(plane, worst.constraints, floor=worst.floor))
    return decide(problem, budget)


def _reaching(problem: Problem, weights: np.ndarray, margin: float) -> np.ndarray:
    """A separator, scaled by a power of two until it clears the margin that was asked for."""
    floor = problem.worst(Plane(weights, problem.question), 0.0, 1).floor if margin else 0.0
    return np.ldexp(weights, np.frexp(margin / floor)[1]) if floor > 0 else weights


def bounds_of(problem: Problem, settings: Settings) -> tuple[MistakeBound, ...]:
    """The theorem's bound for each group of vectors."""
    budgets = ((own, Budget(settings.max_work)) for own in _groups(problem, settings))
    return tuple(bound_of(own, decide(own, budget), budget, settings.margin / settings.eta0) for own, budget in budgets)
