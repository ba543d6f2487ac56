"""The weights as they stand, and the step that shows them more rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from novikoff.loops.class_rule import sweep_classes
from novikoff.loops.lanes import WIDTH
from novikoff.loops.norms import norms_of
from novikoff.loops.penalty import Penalty
from novikoff.loops.rule import NOTE, sweep
from novikoff.loops.screened_rule import screened_sweep
from novikoff.loops.screens import Screen
from novikoff.loops.storage import Rows, padded_zeros
from novikoff.training.batch import Batch, Ground, Updates
from novikoff.training.keepers import Keeper
from novikoff.training.linear import LinearModel
from novikoff.training.screening import Screening
from novikoff.training.settings import Settings

_NARROW_COLUMNS = 2**16  # Past this, float32 would leave too many scores in doubt.


class Learner:
    """`start` has one row per weight vector, with the bias last. Keepers and watchers see every update."""

    def __init__(self, start: np.ndarray, settings: Settings) -> None:
        self.n_visits = self.n_updates = 0
        self.keepers: dict[str, Keeper] = {}
        self.watchers: list[Callable[[Batch, Updates], None]] = []
        self.penalty: Penalty | None = None
        self._adopt(start, settings)

    def _adopt(self, weights: np.ndarray, settings: Settings) -> None:
        self.n_vectors, self.n_columns = weights.shape[0], weights.shape[1] - 1
        self.model, self.penalty = LinearModel.of(weights), None
        self._stopped: dict[int, np.ndarray] = {}
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Settings may change between batches of a stream."""
        if self.penalty is not None:
            self.model = LinearModel.of(self.last())
        self.settings, self.penalty, self._stopped = settings, None, {}
        self.joint = self.n_vectors > 1 and settings.multi_class == "joint"
        self.n_groups = 1 if self.joint else self.n_vectors  # Each group of vectors learns on its own.
        self.losses = None if settings.tolerance is None or settings.early_stopping else np.zeros(self.n_groups)
        self._rates = np.full(self.n_groups, float(settings.eta0))
        self._x0, self._margin = float(settings.fit_intercept), float(settings.margin)
        self._dots = np.zeros(self.n_vectors + WIDTH)
        if settings.penalised:
            decay = max(0.0, 1.0 - (1.0 - settings.l1_share) * settings.eta0 * settings.alpha)
            l1 = float(settings.l1_share * settings.eta0 * settings.alpha)
            norms = None if self.losses is None else norms_of(self.model.coef)
            self.penalty = Penalty(np.array([1.0, 0.0]), decay, l1, np.zeros((self.n_vectors, self.n_columns)), norms)

    def learn(self, batch: Batch, order: np.ndarray) -> np.ndarray:
        """Visit these rows. Returns the sweep's notes, whose visits count from the start of `order`."""
        self.model.lay_out(batch.sparse)
        ahead = batch.ahead(bool(self.settings.shuffle), self.n_vectors)
        ground = Ground(batch.rows, batch.sides, batch.row_weights, self.model.weights, ahead)
        notes, made = self._sweep(ground, order, batch.screening)
        if made < len(order):
            raise batch.overflow(order[made])
        self._record(batch, order, notes)
        return notes

    def screening_for(self, batch: Batch) -> Screening | None:
        if batch.sparse or self.penalty:
            return None
        plain = self.n_vectors == 1 and not self._margin and self.losses is None
        heaviest = 1.0 if batch.row_weights is None else float(batch.row_weights[:, 0].max())
        stride = float(self.settings.eta0) * heaviest if plain and (self._x0 or not self.model.intercept[0]) else None
        return Screening(batch.rows, batch.sides, self.n_vectors, self._x0, stride)

    def _gains_from_float32(self, rows: Rows) -> bool:
        return type(rows) is np.ndarray and not self.penalty and rows.shape[1] <= _NARROW_COLUMNS

    def _sweep(self, ground: Ground, order: np.ndarray, screening: Screening | None = None) -> tuple[np.ndarray, int]:
        rows, sides, row_weights, weights, ahead = ground
        notes = np.empty(len(order) * (2 if self.joint else self.n_vectors) + 1, NOTE)
        given, screen = (rows, sides, order, weights, self.model.intercept), screening and screening.screen
        options = self._rates, self._x0, self._margin, row_weights, self.penalty, self.losses, ahead, notes
        if self.n_vectors > 1:
            narrow = not screen and len(order) > 8 and self._gains_from_float32(rows)
            copy = screen or (padded_zeros(*weights.shape, dtype=np.float32) if narrow else weights)
            count, made, doubts = sweep_classes(*given, *options, copy, self.joint, self._dots)
        elif isinstance(screen, Screen):
            count, made, doubts = screened_sweep(*given, self._rates[0], self._x0, row_weights, ahead, notes, screen)
        else:
            count, made, doubts = sweep(*given, *options, screen)
        if screening and screen:
            screening.note(made, count, doubts)
        return notes[:count], made

    def _record(self, batch: Batch, order: np.ndarray, notes: np.ndarray) -> None:
        if (self.keepers or self.watchers) and len(notes):
            visits = notes["visit"].astype(np.int64)
            updates = Updates(visits + self.n_visits, order[visits], notes["vector"].copy(), notes["step"].copy())
            for see in [keeper.see for keeper in self.keepers.values()] + self.watchers:
                see(batch, updates)
        self.n_visits += len(order)
        self.n_updates += len(notes) >> self.joint

    def take_objective(self) -> np.ndarray:
        """For each group of vectors, the loss plus the penalty, summed over the visits since the last call."""
        assert self.losses is not None
        objective, self.losses[:] = self.losses.copy(), 0.0
        if self.penalty and (norms := self.penalty.norms):
            share = self.settings.l1_share
            squares, sizes = norms.totals.reshape(self.n_groups, -1, 2).sum(axis=1).T
            objective += self.settings.alpha * ((1 - share) / 2 * squares + share * sizes)
            norms.totals[:] = 0.0
        return objective

    def stop(self, group: int) -> None:
        """This class is done, while the others go on."""
        self._stopped[group], self._rates[group] = self.last()[group], 0.0

    def resume(self) -> None:
        """Let the classes that were stopped learn again."""
        if self._stopped:
            self.configure(self.settings)

    def last(self) -> np.ndarray:
        """The weights, one row per vector, with the bias last."""
        coef = self.model.coef
        if self.penalty is not None:
            (scale, owed), paid = self.penalty.state, self.penalty.paid
            if self.penalty.l1 and self.model.sparse:  # Columns that no recent row stored are behind.
                coef = np.sign(coef) * np.maximum(np.abs(coef) - (owed + np.sign(coef) * paid) / scale, 0.0)
            coef = coef * scale
        weights = np.column_stack([coef, self.model.intercept])
        for group, stopped in self._stopped.items():
            weights[group] = stopped
        return weights

    def scores(self, batch: Batch, rows: np.ndarray | None = None) -> np.ndarray:
        """Of these rows, or all, under the last weights."""
        return LinearModel.of(self.last()).evaluate(batch.X if rows is None else batch.X[rows])[0]

    def kept(self, keep: str) -> Any:
        """The model that this way of keeping weights gives."""
        if keep == "last":
            return self.model if self.penalty is None else LinearModel.of(self.last())
        return self.keepers[keep].model(self.last(), self.n_visits)

    def mix_vectors(self, mixing: np.ndarray) -> None:
        """Replace the weight vectors by these combinations of them, as a new class requires."""
        self._adopt(mixing @ self.last(), self.settings)
        for keeper in self.keepers.values():
            keeper.mix_vectors(mixing, self.joint)


def widening(old_places: np.ndarray, n_classes: int) -> np.ndarray:
    """How to mix the old vectors once the old classes stand at these places among `n_classes`.

    With two classes, either rule for many would have given the first -w and the second w.
    """
    per_class = np.zeros((n_classes, 1 if len(old_places) <= 2 else len(old_places)))
    per_class[old_places] = np.eye(len(old_places)) if len(old_places) > 2 else [[-1.0], [1.0]][: len(old_places)]
    return per_class if n_classes > 2 else per_class[1:] - per_class[:1]
