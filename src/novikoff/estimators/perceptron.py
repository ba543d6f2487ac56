"""The perceptron as a scikit-learn classifier."""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from novikoff.proof.matrices import Cells
from novikoff.proof.table import as_table
from novikoff.separability.budget import MAX_WORK
from novikoff.separability.check import problem_of
from novikoff.training.model import LinearModel, winners
from novikoff.training.settings import Settings
from novikoff.training.train import train


class Perceptron(ClassifierMixin, BaseEstimator):
    """A perceptron that says how its training ended."""

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        max_iter: Any = "auto",
        shuffle: Any = True,
        eta0: float = 1.0,
        random_state: Any = 0,
        max_work: float = MAX_WORK,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.eta0 = eta0
        self.random_state = random_state
        self.max_work = max_work

    def fit(self, X: Any, y: Any) -> Self:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        settings = Settings(self.fit_intercept, self.max_iter, self.shuffle, seed, self.eta0, self.max_work)
        problem = problem_of(as_table(X, y), self.fit_intercept)
        model, training = train(problem, settings)
        validate_data(self, X, skip_check_array=True)
        self.classes_, self.coef_, self.intercept_ = problem.table.classes, model.coef, model.intercept
        self.training_, self.verdict_, self.stop_reason_ = training, training.verdict, training.stop_reason
        self.converged_, self.n_updates_, self.n_iter_ = (
            training.converged,
            training.n_updates,
            training.n_iter,
        )
        if training.stop_reason in ("max_iter", "undecided"):
            warnings.warn(training.summary(), ConvergenceWarning, stacklevel=2)
        return self

    @property
    def threshold_(self) -> np.ndarray:
        return -self.intercept_

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        cells = Cells(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        return LinearModel(self.coef_, self.intercept_).scores(cells)

    def decision_function(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_.take(winners(self._scores(X)))
