"""The kernel perceptron as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from sklearn.utils import Tags

from novikoff.data.matrices import floats
from novikoff.data.table import MemoryTable
from novikoff.errors import InputError
from novikoff.estimators.base import Classifier
from novikoff.separability.check import problem_of
from novikoff.separability.scanning import summarise
from novikoff.training.kernel_learner import KernelLearner
from novikoff.training.kernels import Kernel, KernelModel, default_gamma
from novikoff.training.settings import KernelName, KernelOptions
from novikoff.training.train import train
from novikoff.training.weighting import row_weights_of


@dataclass(repr=False, eq=False)
class KernelPerceptron(Classifier, KernelOptions):
    """The perceptron in the space of a kernel, where it can learn curved boundaries.

    Parameters
    ----------
    kernel : "rbf", "poly", "linear" or "precomputed"
        exp(-gamma |x - y|²), (gamma x.y + coef0)^degree, x.y, or values that you supply.
    gamma : float, "scale", "auto" or None
        None means 1 for "poly" and "scale" for "rbf". The words mean what they do in scikit-learn's SVC.
    keep : "auto", "last", "averaged" or "voted"
        "auto" keeps the last weights, or the averaged ones if the run stalled.
    cache_size : float
        Megabytes of kernel values to hold at any one time.

    Attributes
    ----------
    support_ : ndarray
        The positions of the rows that were ever mistakes.
    dual_coef_ : ndarray
        The weight of each row in `support_`: one row for two classes, and else one for each class.
    intercept_ : ndarray
        The bias of each row of `dual_coef_`.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> KernelPerceptron(kernel="poly", degree=2).fit(X, [0, 1, 1, 0]).predict(X)
    array([0, 1, 1, 0])
    """

    kernel: KernelName = "rbf"
    _: KW_ONLY
    cache_size: float = 200

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train from zero, on a table in memory.

        Parameters
        ----------
        sample_weight : array-like or None
            Scales the updates on each row.
        """
        settings, table = self._settings(), self._table(X, y)
        problem = problem_of(table, settings.fit_intercept)
        if not isinstance(table, MemoryTable):
            raise InputError(f"For a kernel, X must be in memory, not {type(X).__name__!r}.")
        summarise(table)
        gamma = default_gamma(self.kernel, self.gamma, floats(table.cells.rows()))
        kernel = Kernel(self.kernel, self.degree, gamma, self.coef0, self.cache_size)
        weights = row_weights_of(table.classes, table.labels, self.class_weight, sample_weight)
        model, training, learner = train(problem, settings, weights, kernel=kernel)
        assert isinstance(model, KernelModel)
        assert isinstance(learner, KernelLearner)
        self._model, self.classes_, self.support_ = model, table.classes, learner.support_rows()
        self.dual_coef_ = model.dual_coef()
        self.intercept_ = self.dual_coef_.sum(axis=1) * model.x0
        self._remember_columns(X, table.n_columns, table)
        self._report(training)
        return self

    def _current(self) -> KernelModel:
        return self._model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
