"""Learn from rows as they arrive."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from novikoff.data.matrices import FeatureMatrix, require_finite
from novikoff.errors import InputError
from novikoff.training.batch import Batch
from novikoff.training.epochs import Epochs
from novikoff.training.learner import Learner, widening
from novikoff.training.linear import Model
from novikoff.training.result import Training
from novikoff.training.settings import Settings
from novikoff.training.train import new_learner
from novikoff.training.weighting import ClassWeight, row_weights_of

_ONLY_ROW = np.zeros(1, np.uint32)


def _keep(settings: Settings) -> str:
    return "last" if settings.keep == "auto" else settings.keep


class Stream:
    def __init__(self, learner: Learner, classes: np.ndarray) -> None:
        self.learner, self.keep = learner, _keep(learner.settings)
        self._name(classes)

    def _name(self, classes: np.ndarray) -> None:
        self.classes = classes
        self._sides = {label: np.array([side], np.int32) for side, label in enumerate(classes.tolist())}

    def __getstate__(self) -> dict[str, object]:
        return {"learner": self.learner, "keep": self.keep, "classes": self.classes}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._name(self.classes)

    @classmethod
    def new(cls, classes: np.ndarray, n_columns: int, start: np.ndarray | None, settings: Settings) -> Self:
        start = np.zeros((len(classes) if len(classes) > 2 else 1, n_columns + 1)) if start is None else start
        return cls(new_learner(start, settings, _keep(settings)), classes)

    @classmethod
    def after(cls, learner: Learner, training: Training, classes: np.ndarray) -> Self | None:
        """Carry on from a run, if what it kept is what a stream would keep."""
        if (
            training.mixed
            or training.kept != _keep(learner.settings)
            or (training.verdict is not None and training.kept == "last")
        ):
            return None
        learner.resume()
        return cls(learner, classes)

    def can_follow(self, settings: Settings) -> bool:
        return self.keep == _keep(settings) and settings.multi_class == self.learner.settings.multi_class

    def model(self) -> Model:
        return self.learner.kept(self.keep)

    def feed_known(self, X: np.ndarray, y: Any, classes: Any) -> bool:
        """The quick way in for one sound row of a known class. Says whether it took the row."""
        try:
            (label,) = y.tolist() if type(y) is np.ndarray else y
            sides = self._sides[label]
            known = classes is None or self._sides.keys() >= set(
                classes.tolist() if type(classes) is np.ndarray else classes
            )
        except KeyError, TypeError, ValueError:
            return False
        if known and len(X) == 1:
            self.learner.learn(Batch(X, sides), _ONLY_ROW)
        return known and len(X) == 1

    def feed(
        self,
        cells: FeatureMatrix,
        named: np.ndarray,
        seen: np.ndarray,
        labels: np.ndarray,
        class_weight: ClassWeight,
        sample_weight: ArrayLike | None,
    ) -> None:
        """`labels` are positions in `seen`. Any class in `named` that is new is added first."""
        if isinstance(named.tolist()[0], str) != isinstance(self.classes.tolist()[0], str):
            raise InputError("Labels must be all numbers or all text, in every batch.")
        known = self._sides.keys() >= set(named.tolist())
        classes = self.classes if known else np.union1d(self.classes, named)
        sides = np.searchsorted(classes, seen).astype(np.int32)[labels]
        batch = Batch(cells.rows(), sides, row_weights_of(classes, sides, class_weight, sample_weight), cells.names)
        require_finite(batch.X, 0, cells.names)  # A bad batch must leave the model as it was.
        if not known:
            self.learner.mix_vectors(widening(np.searchsorted(classes, self.classes), len(classes)))
            self._name(classes)
        list(Epochs(batch, self.learner).run(self.learner.n_visits, 1))
