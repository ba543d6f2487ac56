"""Run the real rule, and check the convergence proof as it goes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
lazy import polars as pl

from novikoff.data.plane import Plane
from novikoff.data.table import MemoryTable
from novikoff.errors import InputError
from novikoff.loops.audit import COLUMNS, Ledger, check_updates
from novikoff.loops.measures import squared_lengths
from novikoff.loops.simd import WIDTH
from novikoff.loops.storage import padded_zeros
from novikoff.separability.bound import MistakeBound, bound_of
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide
from novikoff.separability.scanning import Problem
from novikoff.training.audit_result import PREMISE, STEPS, UPDATE, Audit, Cycle
from novikoff.training.batch import Batch, Updates, joined
from novikoff.training.epochs import Epochs
from novikoff.training.learner import Learner
from novikoff.training.passes import run_passes
from novikoff.training.settings import Settings, require

FIRST_KEPT, _SPREAD = 200, 2000
_WORK_TO_CONVERGE, _WORK_TO_REPEAT = 2e10, 2e8  # A few seconds, and a moment.


def run_audit(
    problem: Problem, settings: Settings, direction: ArrayLike | None = None, margin: float | None = None
) -> Audit:
    table, budget = problem.table, Budget(settings.max_work)
    if not isinstance(table, MemoryTable):
        raise InputError("An audit needs a table that is in memory.")
    best = bound_of(problem, decide(problem, budget), budget)
    star, gamma, premise = _reference(problem, best, direction, margin)
    bound = best.bound if gamma == best.margin else (best.radius / gamma) ** 2 * (1 + 1e-15)
    batch = Batch(table.cells.rows(), problem.question.sides_of(table.labels), names=table.names)
    auditor = _Auditor(batch, star, float(settings.fit_intercept), gamma, best.radius, bound)
    learner = Learner(np.zeros_like(star), settings)
    learner.watchers.append(auditor.see)
    work = _WORK_TO_CONVERGE if best.verdict.separable else _WORK_TO_REPEAT
    limit = max(1, int(work / (batch.X.size + 16 * table.n_rows) / len(star)))
    limit = limit if settings.max_iter == "auto" else settings.max_iter
    epochs, passes = Epochs(batch, learner), list[np.ndarray]()
    done, converged, faithful, marks = 0, False, True, auditor.ledger.marks
    while done < limit and faithful and not (converged or auditor.ledger.failures.any()):
        if marks[4] and not settings.shuffle and settings.max_iter == "auto":
            break
        learner.settings = replace(settings, max_iter=min(limit - done, done + 4))
        mistakes, endings = run_passes(epochs)
        passes.append(mistakes)
        done, converged = done + len(mistakes), endings == ["converged"]
        faithful = np.array_equal(learner.last(), auditor.ledger.w[:, np.r_[: table.n_columns, -1]])
    failures = sorted((int(update), step) for step, update in enumerate(auditor.ledger.failures) if update)
    failed = STEPS[failures[0][1]] if failures else UPDATE if not faithful else None if premise else PREMISE
    repeats = marks[4] and not settings.shuffle
    return Audit(
        holds=False if failed else True if gamma else None,
        failed_step=failed,
        failed_update=failures[0][0] if failures else None,
        converged=converged,
        n_updates=learner.n_updates,
        mistakes=np.concatenate(passes),
        radius=best.radius,
        margin=gamma / best.radius if gamma else 0.0,
        bound=bound,
        trace=auditor.trace(problem.n_rows),
        cycle=_cycle(batch, learner, int(marks[4]), int(marks[5]) // problem.n_rows) if repeats else None,
        best=best,
        _first_updates=joined(auditor.first),
        _problem=problem,
    )


def _reference(
    problem: Problem, best: MistakeBound, direction: ArrayLike | None, margin: float | None
) -> tuple[np.ndarray, float, bool]:
    """The unit w*, the γ to hold it to, and whether it separates."""
    require(margin is None or 0 < margin < np.inf, "margin", margin, "a positive number")
    star = np.zeros((problem.question.n_vectors, problem.table.n_columns + 1))
    free = star if problem.question.fit_intercept else star[:, :-1]
    if direction is None:
        free[:] = 0.0 if best.direction is None else best.direction
        return star, margin or best.margin, True
    given = np.asarray(direction, np.float64)
    require(given.size == free.size, "The length of direction", given.size, f"{free.size}")
    require(np.isfinite(given).all() and given.any(), "direction", direction, "finite and not zero")
    free[:] = given.reshape(free.shape) / np.abs(given).max()
    star /= np.linalg.norm(star)
    worst = problem.worst(Plane(star, problem.question), 0.0, 1)
    return star, margin or (best.margin if worst.failed else max(worst.floor, 0.0)), not worst.failed


def _cycle(batch: Batch, learner: Learner, n_updates: int, n_passes: int) -> Cycle:
    again, rows = Learner(weights := learner.last(), replace(learner.settings, max_iter=n_passes)), list[int]()
    again.watchers.append(lambda _, updates: rows.extend(updates.rows[:: 1 + again.joint][: 1000 - len(rows)].tolist()))
    run_passes(Epochs(batch, again))
    return Cycle(n_updates, n_passes, weights.squeeze(), np.array(rows))


class _Auditor:
    def __init__(self, batch: Batch, star: np.ndarray, x0: float, gamma: float, radius: float, bound: float) -> None:
        w, padded_star, saved = (padded_zeros(len(star), star.shape[1] - 1 + WIDTH) for _ in range(3))
        padded_star[:, np.r_[: star.shape[1] - 1, -1]] = star
        marks = np.array([0, 0, -1, 0, 0, 0])
        self.ledger = Ledger(w, padded_star, saved, np.zeros(5), marks, np.zeros(len(STEPS), np.int64))
        self.constants, self.lengths = (x0, float(gamma), radius, bound), squared_lengths(batch.X)
        self.kept, self.stride, self.first = np.zeros((0, 3 + len(COLUMNS))), 1, list[Updates]()

    def see(self, batch: Batch, updates: Updates) -> None:
        parts, before = min(2, len(self.ledger.w)), int(self.ledger.marks[0])
        trace = np.empty((len(updates.rows) // parts, len(COLUMNS)))
        check_updates(batch.rows, self.lengths, tuple(updates), *self.constants, self.ledger, trace)
        if before < FIRST_KEPT:
            self.first.append(updates.take(np.s_[: (FIRST_KEPT - before) * parts]))
        count = before + len(trace)
        while count > self.stride * _SPREAD:
            self.stride *= 2
        early, spaced = range(before, min(count, FIRST_KEPT)), range(before | (self.stride - 1), count, self.stride)
        failed = [update - 1 for update in self.ledger.failures.tolist() if update > before]
        new = np.array(sorted({*early, *spaced, *failed, count - 1})) - before
        found = np.column_stack([new + before + 1, updates.visits[new * parts], updates.rows[new * parts], trace[new]])
        old = self.kept[:, 0].astype(np.int64)
        stays = (old <= FIRST_KEPT) | (old % self.stride == 0) | (old == self.ledger.failures[:, None]).any(axis=0)
        self.kept = np.vstack([self.kept.compress(stays, axis=0), found])

    def trace(self, n_rows: int) -> pl.DataFrame:
        (update, visit, row), (score, along, square, *cosines) = self.kept.T[:3].astype(np.int64), self.kept.T[3:]
        radius, parts = self.constants[2] or 1.0, min(2, len(self.ledger.w))
        before, after = np.degrees(np.arccos(np.clip(cosines, -1, 1)))
        columns = {"update": update, "pass": visit // n_rows + 1, "row": row, "score": score / radius**2}
        columns |= {"w_dot_w_star": along / radius, "w_dot_w": square / radius**2}
        columns |= {"row_length": np.sqrt(parts * (self.lengths[row] + self.constants[0])) / radius}
        return pl.DataFrame(columns | {"angle_before": before, "angle_after": after}, nan_to_null=True)
