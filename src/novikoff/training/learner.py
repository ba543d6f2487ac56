"""The weights as they stand, and the step that shows them more rows."""

from collections.abc import Callable

import numpy as np

from novikoff.loops.class_rule import sweep_classes
from novikoff.loops.compiler import INTERPRETED
from novikoff.loops.norms import norms_of
from novikoff.loops.penalty import Penalty
from novikoff.loops.rule import LOG_ENTRY, Chunk, Rule, sweep
from novikoff.loops.screened_rule import screened_sweep
from novikoff.loops.simd import WIDTH
from novikoff.loops.storage import padded_zeros
from novikoff.training.batch import Batch, Updates
from novikoff.training.linear import LinearModel, Model
from novikoff.training.policies import WeightPolicy
from novikoff.training.screening import Screening
from novikoff.training.settings import Settings

_NARROW_COLUMNS = 2**16  # Past this, float32 would leave too many scores within its error bound.


class Learner:
    """`start` has one row per weight vector, with the bias last. Policies and watchers see every update."""

    def __init__(self, start: np.ndarray, settings: Settings) -> None:
        self.n_visits = self.n_updates = 0
        self.policies: dict[str, WeightPolicy] = {}
        self.watchers: list[Callable[[Batch, Updates], None]] = []
        self.model = LinearModel.of(start)
        self._adopt(settings)

    def _adopt(self, settings: Settings) -> None:
        """Take up these settings, with the weights of `model`."""
        self.settings, self.n_vectors, self._stopped = settings, self.model.shape[0], dict[int, np.ndarray]()
        self.joint = self.n_vectors > 1 and settings.multi_class == "joint"
        self.n_groups = 1 if self.joint else self.n_vectors  # Each group of vectors learns on its own.
        self._dots, penalty = np.zeros(self.n_vectors + WIDTH), None
        losses = None if settings.tolerance is None or settings.early_stopping else np.zeros(self.n_groups)
        if settings.penalised:
            decay = max(0.0, 1.0 - (1.0 - settings.l1_share) * settings.eta0 * settings.alpha)
            l1 = float(settings.l1_share * settings.eta0 * settings.alpha)
            norms = None if losses is None else norms_of(self.model.coef)
            penalty = Penalty(np.array([1.0, 0.0]), decay, l1, np.zeros(self.model.shape), norms)
        rates = np.full(self.n_groups, float(settings.eta0))
        self.rule = Rule(rates, float(settings.fit_intercept), float(settings.margin), penalty, losses)

    def configure(self, settings: Settings) -> None:
        """Settings may change between batches of a stream."""
        if self.rule.penalty is not None:
            self.model = LinearModel.of(self.last())
        self._adopt(settings)

    def __getstate__(self) -> dict[str, object]:
        """Only a stream's learner is pickled, and it needs nothing for `tol`."""
        kept = {name: getattr(self, name) for name in ("n_visits", "n_updates", "policies", "model", "settings")}
        return kept | {"penalty": self.rule.penalty and self.rule.penalty._replace(norms=None)}

    def __setstate__(self, state: dict) -> None:
        self.n_visits, self.n_updates, self.model = state["n_visits"], state["n_updates"], state["model"]
        self.policies, self.watchers = state.get("policies", state.get("keepers", {})), []  # As 0.1.0 had it.
        self._adopt(state["settings"])
        self.rule = self.rule._replace(penalty=state["penalty"])

    def learn(self, batch: Batch, order: np.ndarray, screening: Screening | None = None) -> np.ndarray:
        """Visit these rows. Returns the log of updates, whose visits count from the start of `order`."""
        self.model.lay_out(batch.sparse)
        screening = screening if screening and screening.screen else None
        chunk = batch.chunk(order, bool(self.settings.shuffle), self.n_vectors, screening is not None)
        return self._sweep(batch, order, chunk, self.model.weights, screening)

    def screening_for(self, batch: Batch) -> Screening | None:
        rates, x0, margin, penalty, losses = self.rule
        plain = self.n_vectors == 1 and not (margin or penalty) and losses is None
        if INTERPRETED or batch.sparse or not plain or (self.model.intercept[0] and not x0):
            return None
        heaviest = 1.0 if batch.row_weights is None else batch.row_weights[:, 0].max()
        return Screening(batch.X, batch.sides, x0, float(rates[0] * heaviest))

    def _sweep(
        self, batch: Batch, rows: np.ndarray, chunk: Chunk, weights: np.ndarray, screening: Screening | None = None
    ) -> np.ndarray:
        """`rows` are those of the batch that the chunk visits."""
        log = np.empty(len(rows) * (2 if self.joint else self.n_vectors) + 1, LOG_ENTRY)
        given = chunk, self.rule, weights, self.model.intercept, log
        if self.n_vectors > 1:
            narrow = len(rows) > 8 and type(chunk.X) is np.ndarray and chunk.X.shape[1] <= _NARROW_COLUMNS
            copy = padded_zeros(*weights.shape, dtype=np.float32) if narrow and not self.rule.penalty else weights
            count, made = sweep_classes(*given, copy, self._dots)
        elif screening:
            count, made, unsettled = screened_sweep(*given, screening.screen)
            screening.record(made, count, unsettled)
        else:
            count, made = sweep(*given)
        if made < len(rows):
            raise batch.overflow(rows[made])
        log = log[:count]
        if (self.policies or self.watchers) and count:
            visits = log["visit"].astype(np.int64)
            updates = Updates(visits + self.n_visits, rows[visits], log["vector"].copy(), log["step"].copy())
            for see in [policy.see for policy in self.policies.values()] + self.watchers:
                see(batch, updates)
        self.n_visits += made
        self.n_updates += count >> self.joint
        return log

    def take_objective(self) -> np.ndarray:
        """For each group of vectors, the loss plus the penalty, summed over the visits since the last call."""
        losses, penalty = self.rule.losses, self.rule.penalty
        assert losses is not None
        objective, losses[:] = losses.copy(), 0.0
        if penalty and (norms := penalty.norms):
            share = self.settings.l1_share
            squares, sizes = norms.totals.reshape(self.n_groups, -1, 2).sum(axis=1).T
            objective += self.settings.alpha * ((1 - share) / 2 * squares + share * sizes)
            norms.totals[:] = 0.0
        return objective

    def stop(self, group: int) -> None:
        """This class is done, while the others go on."""
        self._stopped[group], self.rule.rates[group] = self.last()[group], 0.0

    def resume(self) -> None:
        """Let the classes that were stopped learn again."""
        if self._stopped:
            self.configure(self.settings)

    def last(self) -> np.ndarray:
        """The weights, one row per vector, with the bias last."""
        coef = self.model.coef
        if penalty := self.rule.penalty:
            (scale, owed), paid = penalty.state, penalty.paid
            if penalty.l1 and self.model.sparse:  # Columns that no recent row stored are behind.
                coef = np.sign(coef) * np.maximum(np.abs(coef) - (owed + np.sign(coef) * paid) / scale, 0.0)
            coef = coef * scale
        weights = np.column_stack([coef, self.model.intercept])
        for group, stopped in self._stopped.items():
            weights[group] = stopped
        return weights

    def scores(self, batch: Batch, rows: np.ndarray | None = None) -> np.ndarray:
        """Of these rows, or all, under the last weights."""
        return LinearModel.of(self.last()).evaluate(batch.X if rows is None else batch.X[rows])[0]

    def kept(self, keep: str) -> Model:
        """The model that this way of keeping weights gives."""
        if keep == "last":
            return self.model if self.rule.penalty is None else LinearModel.of(self.last())
        return self.policies[keep].model(self.last(), self.n_visits)

    def mix_vectors(self, mixing: np.ndarray) -> None:
        """Replace the weight vectors by these combinations of them, as a new class requires."""
        self.model = LinearModel.of(mixing @ self.last())
        self._adopt(self.settings)
        for policy in self.policies.values():
            policy.mix_vectors(mixing, self.joint)


def widening(old_places: np.ndarray, n_classes: int) -> np.ndarray:
    """How to mix the old vectors once the old classes stand at these places among `n_classes`.

    With two classes, either rule for many would have given the first -w and the second w.
    """
    per_class = np.zeros((n_classes, 1 if len(old_places) <= 2 else len(old_places)))
    per_class[old_places] = np.eye(len(old_places)) if len(old_places) > 2 else [[-1.0], [1.0]][: len(old_places)]
    return per_class if n_classes > 2 else per_class[1:] - per_class[:1]
