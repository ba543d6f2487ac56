"""Train a perceptron on a table, wherever its rows are."""

from dataclasses import replace

import numpy as np

from novikoff.data.matrices import floats
from novikoff.data.table import LEFT_OUT, MemoryTable
from novikoff.errors import InputError
from novikoff.loops.packing import as_bytes_if_exact
from novikoff.separability.scanning import Problem, summarise
from novikoff.training.batch import Batch
from novikoff.training.endings import Trained, conclude
from novikoff.training.epochs import Epochs, StreamedEpochs
from novikoff.training.kernel_learner import KernelLearner
from novikoff.training.kernels import Kernel
from novikoff.training.learner import Learner
from novikoff.training.mixing import MixedEpochs, MixedLearner
from novikoff.training.orders import held_out
from novikoff.training.passes import pass_limit, run_passes
from novikoff.training.policies import POLICIES
from novikoff.training.settings import Settings, require

_SAMPLE_CELLS = 2**22
_PASSES_TO_REPAY_PACKING = 3


def new_learner(start: np.ndarray, settings: Settings, keep: str) -> Learner:
    require(keep != "voted" or not start.any(), "With starting weights, keep", keep, "another choice")
    learner = Learner(start, settings)
    if keep in POLICIES:
        learner.policies[keep] = POLICIES[keep](start, learner.joint, float(settings.fit_intercept))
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
    if isinstance(table, MemoryTable):
        problem, sides, validation = _rows_that_train(problem, table, settings, row_weights)
        if settings.shuffle == "replace" or sides.min() < 0 or kernel:  # Otherwise the first pass meets every cell.
            summarise(problem.table)
        X = floats(table.cells.rows())
        if isinstance(X, np.ndarray) and not kernel and pass_limit(settings, *X.shape) >= _PASSES_TO_REPAY_PACKING:
            X = as_bytes_if_exact(X)
        batch = Batch(X, sides, row_weights, table.names)
        learner = KernelLearner(batch, len(start), kernel, settings) if kernel else new_learner(start, settings, keep)
        return conclude(problem, learner, *run_passes(Epochs(batch, learner), validation), bounded)
    if kernel or row_weights is not None or needs_memory(settings, table.remote):
        raise InputError(
            "Kernels, row weights, early stopping, the pocket and random picks need the table in memory."
            " On Dask, so do penalties, tol and voting."
        )
    learner = MixedLearner(start, settings) if table.remote else new_learner(start, settings, keep)
    epochs = (MixedEpochs if table.remote else StreamedEpochs)(problem, learner)
    trained = conclude(problem, learner, *run_passes(epochs), bounded)
    unfinished = settings.keep == "auto" and trained.training.kept == "averaged"
    return _or_from_a_sample(problem, trained) if unfinished and settings.shuffle else trained


def _rows_that_train(
    problem: Problem, table: MemoryTable, settings: Settings, row_weights: np.ndarray | None
) -> tuple[Problem, np.ndarray, np.ndarray | None]:
    """The problem without weightless rows, each row's side if it is visited, and the held-out rows with theirs."""
    sides, validation = problem.question.sides_of(table.labels), None
    if settings.early_stopping:
        rows = held_out(sides, settings.validation_fraction, settings.seed)
        validation, sides = np.array([rows, sides[rows]]), sides.copy()
        sides[rows] = LEFT_OUT
    weightless = () if row_weights is None or settings.penalised else np.flatnonzero(row_weights[:, 1] == 0)
    if len(weightless):
        problem, sides = replace(problem, table=table.without(weightless)), sides.copy()
        sides[weightless] = LEFT_OUT
    if sides.max() < 0:
        raise InputError("Every row has a weight of zero.")
    return problem, sides, validation


def _or_from_a_sample(problem: Problem, trained: Trained) -> Trained:
    """Shuffling within blocks cannot undo a file that is sorted by class. An even sample can be shuffled whole,
    so its average is kept if that gets more of the sample right."""
    settings = replace(trained.training.settings, max_iter=5, keep="averaged", verbose=0)
    sample = problem.sample(_SAMPLE_CELLS // problem.table.n_columns + 1)
    batch, start = Batch(sample.X, sample.own.astype(np.int32)), np.zeros_like(trained.learner.last())
    run_passes(Epochs(batch, learner := new_learner(start, settings, "averaged")))
    model = max(trained.model, learner.kept("averaged"), key=lambda own: (own.evaluate(batch.X)[1] == sample.own).sum())
    return trained._replace(model=model)


def needs_memory(settings: Settings, remote: bool) -> bool:
    local_only = settings.penalised or settings.tolerance is not None or settings.keep == "voted"
    return (
        settings.early_stopping or settings.keep == "pocket" or settings.shuffle == "replace" or (remote and local_only)
    )
