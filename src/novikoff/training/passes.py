"""Run passes until one is clean, the limit is reached, or the rule stops improving."""

from typing import Any

import numpy as np

from novikoff.data.constraints import Question
from novikoff.data.table import Block
from novikoff.progress import report
from novikoff.training.courses import ROW_OVERHEAD, Course
from novikoff.training.learner import Learner
from novikoff.training.linear import errors_of
from novikoff.training.settings import Settings

_FREE_WORK = 2**21  # About a millisecond. Small tables get this long before they can stall.
_PASSES_WITH_TOLERANCE = 1000


def pass_limit(settings: Settings, n_rows: int, n_columns: int) -> int:
    """The most passes, or for an automatic run those before which it cannot stall."""
    if settings.automatic:
        return max(4, _FREE_WORK // (n_rows * (n_columns + ROW_OVERHEAD)))
    return _PASSES_WITH_TOLERANCE if settings.max_iter == "auto" else settings.max_iter


def run_passes(course: Course, learner: Learner, validation: np.ndarray | None = None) -> tuple[np.ndarray, list[str]]:
    """The updates in each pass, and how each group of vectors ended."""
    settings, n_rows, n_columns = learner.settings, course.n_rows, course.n_columns
    limit, per_call = pass_limit(settings, n_rows, n_columns), course.passes_per_call(learner)
    plateau = None if settings.tolerance is None else _Plateau(course, learner, validation)
    mistakes, done, first_visit, endings = list[np.ndarray](), 0, learner.n_visits, [""] * learner.n_groups
    while "" in endings and (done < limit or (settings.automatic and not stalled(np.hstack(mistakes), n_columns))):
        # Short passes run many to a call. Those after a clean one change nothing, and are not counted.
        n_passes = 1 if plateau or settings.verbose else max(1, min(limit - done, per_call, done + 12))
        course.plan(learner, n_passes, limit - done)
        counts, busy, visits = np.zeros(n_passes, np.int64), np.zeros(learner.n_groups, bool), 0
        for batch, order in course.passes(learner, first_visit // n_rows + done, n_passes):
            notes, visits = learner.learn(batch, order), visits + len(order)
            each = _per_pass(notes, n_rows, n_passes)
            counts += each
            latest = notes[len(notes) - each[-1] :]
            busy[latest["vector"] if learner.n_groups > 1 else np.s_[: len(latest)]] = True
            report("Training", done + visits / n_rows, None if settings.automatic else limit)
        if not (settings.penalised or all(busy)):
            for group in np.flatnonzero(~busy & _confirmed(course, learner)):
                endings[group] = endings[group] or "converged"
        if set(endings) == {"converged"}:
            counts = counts[: 1 + (counts.nonzero()[0] + 1).max(initial=0)]
        mistakes.append(counts >> learner.joint)
        done += len(counts)
        if settings.verbose:
            print(f"Pass {done:,}: {mistakes[-1][-1]:,} updates")
        for group in plateau.reached(n_rows) if plateau else ():
            endings[group] = endings[group] or ("early_stopping" if settings.early_stopping else "tol")
            if "" in endings:
                learner.stop(group)
    learner.n_visits = first_visit + done * n_rows
    unfinished = "stalled" if settings.automatic else "max_iter"
    return np.concatenate(mistakes), [ending or unfinished for ending in endings]


def _per_pass(notes: np.ndarray, n_rows: int, n_passes: int) -> Any:
    """How many of a call's notes fall in each pass. A call holds whole passes, or else a part of one."""
    if n_passes == 1:
        return [len(notes)]
    edges = notes["visit"].searchsorted(np.arange(0, n_passes * n_rows + 1, n_rows, dtype=np.int32))
    return edges[1:] - edges[:-1]


def stalled(mistakes: np.ndarray | list[int], n_columns: int) -> bool:
    """The solver's cost grows with the columns, so on wide rows a last few mistakes are worth waiting out."""
    falling = mistakes[-1] < 0.7 * np.min(mistakes[:-2])
    return not (falling or (mistakes[-1] < n_columns / 50 and len(mistakes) < 100))


def _confirmed(course: Course, learner: Learner) -> np.ndarray | bool:
    """Rows picked at random can miss a mistake, so a clean pass of them is confirmed on every row."""
    if learner.settings.shuffle != "replace":
        return True
    return lowest_margins(learner.scores(course.batch), course.batch.sides, learner.joint) > learner.settings.margin


def lowest_margins(scores: np.ndarray, sides: np.ndarray, joint: bool) -> np.ndarray:
    """For each group of vectors."""
    if joint:
        question = Question(tuple(range(scores.shape[1])), True)
        return question.margins(Block(0, None, sides), scores)[0].min(keepdims=True)
    own = sides[:, None] == np.arange(scores.shape[1]) + (scores.shape[1] == 1)
    return np.where(own, scores, -scores)[sides >= 0].min(axis=0)


class _Plateau:
    """scikit-learn's test: `n_iter_no_change` passes in a row that do not beat the best by `tol`."""

    def __init__(self, course: Course, learner: Learner, validation: np.ndarray | None) -> None:
        self.course, self.learner, self.validation = course, learner, validation
        self.best, self.waited = np.full(learner.n_groups, np.inf), np.zeros(learner.n_groups, int)

    def reached(self, n_rows: int) -> np.ndarray:
        settings, cost = self.learner.settings, self._cost(n_rows)
        self.waited = np.where(cost > self.best - (settings.tolerance or 0.0), self.waited + 1, 0)
        self.best = np.minimum(self.best, cost)
        return np.flatnonzero(self.waited >= settings.n_iter_no_change)

    def _cost(self, n_rows: int) -> np.ndarray:
        learner = self.learner
        if self.validation is not None:
            (rows, sides), batch = self.validation, self.course.batch
            weights = None if batch.row_weights is None else batch.row_weights[rows, 1]
            return np.average(errors_of(learner.scores(batch, rows), sides, learner.joint), 0, weights)
        return learner.take_objective() / n_rows
