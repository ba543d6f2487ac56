"""Train a perceptron, and let the solver finish what the rule cannot."""

import numpy as np

from novikoff.proof.errors import InputError
from novikoff.proof.plane import Plane
from novikoff.proof.table import MemoryTable
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide
from novikoff.separability.proposals import Separator
from novikoff.separability.scanning import Problem, survey
from novikoff.separability.verdict import Verdict, verdict_of
from novikoff.training.learner import Batch, Learner
from novikoff.training.model import LinearModel
from novikoff.training.passes import run_passes
from novikoff.training.result import Training
from novikoff.training.settings import Settings


def train(problem: Problem, settings: Settings) -> tuple[LinearModel, Training]:
    table, automatic = problem.table, settings.max_iter == "auto"
    assert isinstance(table, MemoryTable)
    if problem.question.n_sides > 2:
        raise InputError(f"There are {len(table.classes)} classes. Set one against the rest with --positive.")
    if settings.shuffle == "replace":  # Other orders meet every cell in their first pass.
        survey(table)
    batch = Batch(table.cells.rows(), problem.question.sides_of(table.labels), table.names)
    learner = Learner(table.n_columns, settings, averaging=automatic)
    mistakes, converged = run_passes(batch, learner)
    weights, reason, verdict = learner.last(), "converged" if converged else "max_iter", None
    if not np.isfinite(weights).all():
        raise InputError("The weights overflowed a float. Scale the columns down, or lower eta0.")
    if automatic:
        verdict = _verdict(problem, weights if converged else None, Budget(settings.max_work))
        if not verdict.separable:
            weights, reason = learner.averaged(), verdict.word
        elif not converged:
            weights, reason = np.append(verdict.coef, verdict.intercept)[None], "corrected"
    model = LinearModel(weights[:, :-1].copy(), weights[:, -1].copy())
    return model, Training(reason, learner.n_updates, mistakes, verdict)


def _verdict(problem: Problem, weights: np.ndarray | None, budget: Budget) -> Verdict:
    """A clean pass in floating point is not yet a proof, but its weights nearly always make one."""
    if weights is not None:
        plane = Plane(weights, problem.question)
        worst = problem.worst(plane, 0.0, problem.table.n_rows)
        if not worst.failed:
            return verdict_of(problem, Separator(plane, worst.constraints, floor=worst.floor))
    return decide(problem, budget)
