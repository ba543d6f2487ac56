"""Weight policies: ways to keep other weights than the last. Each works from the updates alone."""

from abc import ABC, abstractmethod

import numpy as np

from novikoff.data.matrices import Matrix, stack
from novikoff.loops.replay import add_rows
from novikoff.loops.storage import padded_copy
from novikoff.training.batch import Batch, Updates, joined
from novikoff.training.kernels import Kernel, KernelModel
from novikoff.training.linear import LinearModel, Model, errors_of


class WeightPolicy(ABC):
    def __init__(self, start: np.ndarray, joint: bool, x0: float) -> None:
        self.joint, self.x0 = joint, x0

    @abstractmethod
    def see(self, batch: Batch, updates: Updates) -> None: ...

    @abstractmethod
    def model(self, last: np.ndarray, n_visits: int) -> Model: ...

    @abstractmethod
    def mix_vectors(self, mixing: np.ndarray, joint: bool) -> None: ...


class Sums:
    """Weights to which updates can be added."""

    def __init__(self, start: np.ndarray, x0: float) -> None:
        self._start, self._x0, self._steps = start[:, -1].copy(), x0, np.zeros(len(start))
        self._width, self._coef = start.shape[1] - 1, padded_copy(start[:, :-1])

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_coef": self._coef[:, : self._width]}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._coef = padded_copy(self._coef)

    def add(self, batch: Batch, updates: Updates) -> None:
        add_rows(batch.rows, updates.rows, updates.vectors, updates.steps, self._coef, self._steps)

    def weights(self) -> np.ndarray:
        return np.column_stack([self._coef[:, : self._width], self._start + self._x0 * self._steps])


class Average(WeightPolicy):
    """The mean of the weights after each visit. It lags the last weights by each update, times the share of
    visits that came before it, so only updates cost anything and sparse rows stay sparse."""

    def __init__(self, start: np.ndarray, joint: bool, x0: float) -> None:
        super().__init__(start, joint, x0)
        self._lag = Sums(np.zeros_like(start), x0)

    def see(self, batch: Batch, updates: Updates) -> None:
        self._lag.add(batch, updates._replace(steps=updates.steps * updates.visits))

    def model(self, last: np.ndarray, n_visits: int) -> LinearModel:
        return LinearModel.of(last - self._lag.weights() / max(n_visits, 1))

    def mix_vectors(self, mixing: np.ndarray, joint: bool) -> None:
        self._lag = Sums(mixing @ self._lag.weights(), self.x0)


class Pocket(WeightPolicy):
    """Gallant's pocket with its ratchet: weights go in if they had a longer run of right answers than those
    in the pocket, and also get fewer of the batch's rows wrong. The last weights need only do the second."""

    def __init__(self, start: np.ndarray, joint: bool, x0: float) -> None:
        super().__init__(start, joint, x0)
        self._current, self._pocket = Sums(start, x0), start.copy()
        n_groups = 1 if joint else len(start)
        self._longest, self._since = np.zeros(n_groups, np.int64), np.zeros(n_groups, np.int64)
        self._batch: Batch | None = None

    def see(self, batch: Batch, updates: Updates) -> None:
        if batch is not self._batch:
            self._batch, self._fewest = batch, self._errors(batch, self._pocket)
        for group in range(len(self._longest)):
            own, done = updates if self.joint else updates.take(updates.vectors == group), 0
            vectors = np.s_[:] if self.joint else np.s_[group : group + 1]
            runs = np.diff(own.visits, prepend=self._since[group] - 1) - 1
            for place in np.flatnonzero(runs > self._longest[group]).tolist():
                if runs[place] > self._longest[group]:
                    self._current.add(batch, own.take(np.s_[done:place]))
                    done, weights = place, self._current.weights()
                    if (errors := self._errors(batch, weights)[group]) < self._fewest[group]:
                        self._pocket[vectors] = weights[vectors]
                        self._fewest[group], self._longest[group] = errors, runs[place]
            self._current.add(batch, own.take(np.s_[done:]))
            self._since[group] = own.visits[-1] + 1 if len(own.visits) else self._since[group]

    def _errors(self, batch: Batch, weights: np.ndarray) -> np.ndarray:
        wrong = errors_of(LinearModel.of(weights).evaluate(batch.X)[0], batch.sides, self.joint)
        return (batch.sides >= 0) * (1.0 if batch.row_weights is None else batch.row_weights[:, 0]) @ wrong

    def model(self, last: np.ndarray, n_visits: int) -> LinearModel:
        if self._batch is None:
            return LinearModel.of(last)
        better = self._errors(self._batch, last) <= self._fewest
        return LinearModel.of(np.where(better[:, None], last, self._pocket))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_batch": None}  # A pickled model must not carry the training rows.

    def mix_vectors(self, mixing: np.ndarray, joint: bool) -> None:
        pocket = mixing @ self._pocket
        Pocket.__init__(self, mixing @ self._current.weights(), joint, self.x0)
        self._pocket = pocket


class Ballots(WeightPolicy):
    """Every update, with its row: all that a vote needs."""

    def __init__(self, start: np.ndarray, joint: bool, x0: float) -> None:
        super().__init__(start, joint, x0)
        self._rows: list[Matrix] = []
        self._updates: list[Updates] = []
        self._n_rows, self._batch_id = 0, object()

    def see(self, batch: Batch, updates: Updates) -> None:
        if batch.token is not self._batch_id:
            self._batch_id, self._places = batch.token, np.full(len(batch.sides), -1)
        new = np.unique(updates.rows[self._places[updates.rows] < 0])
        self._places[new] = self._n_rows + np.arange(len(new))
        self._n_rows += len(new)
        self._rows.append(batch.X[new])
        self._updates.append(updates._replace(rows=self._places[updates.rows]))

    def model(self, last: np.ndarray, n_visits: int) -> Model:
        if not self._updates:
            return LinearModel.of(last)
        self._rows, self._updates = [stack(self._rows)], [joined(self._updates)]
        return KernelModel(Kernel(), self._rows[0], self._updates[0], n_visits, len(last), self.joint, self.x0, "voted")

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_batch_id": None, "_places": None}

    def mix_vectors(self, mixing: np.ndarray, joint: bool) -> None:
        self.joint = joint
        for place, updates in enumerate(self._updates):
            old, new = np.nonzero(mixing.T[updates.vectors])
            updates = updates.take(old)
            steps = updates.steps * mixing[new, updates.vectors]
            self._updates[place] = updates._replace(vectors=new.astype(np.int32), steps=steps)


POLICIES: dict[str, type[WeightPolicy]] = {"averaged": Average, "pocket": Pocket, "voted": Ballots}
