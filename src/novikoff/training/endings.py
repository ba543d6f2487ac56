"""How a run ends: the solver finishes what the rule cannot, and the weights to keep are chosen."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novikoff.data.constraints import Question
from novikoff.data.labels import plain
from novikoff.data.plane import Plane
from novikoff.errors import InputError
from novikoff.separability.bound import MistakeBound, bound_of
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide
from novikoff.separability.classes import VerdictTable
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict, verdict_of
from novikoff.training.kernel_learner import KernelLearner
from novikoff.training.learner import Learner
from novikoff.training.linear import LinearModel, Model
from novikoff.training.result import Training
from novikoff.training.settings import Settings

_WORST_FIRST = ("undecided", "max_iter", "stalled", "inseparable", "tol", "early_stopping", "corrected", "converged")


class Trained(NamedTuple):
    model: Model
    training: Training
    learner: Learner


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
    run = reason, learner.n_updates, mistakes, keep, settings, bounded, verdict
    return Trained(model, Training(*run, mixed=problem.table.remote, _problem=problem), learner)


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
