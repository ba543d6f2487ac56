"""The kernel perceptron as a scikit-learn classifier."""

from typing import Any, Self

from novikoff.data.matrices import floats
from novikoff.data.table import MemoryTable
from novikoff.estimators.base import Classifier
from novikoff.separability.check import problem_of
from novikoff.separability.scanning import survey
from novikoff.training.kernel_learner import KernelLearner
from novikoff.training.kernels import Kernel, KernelModel, default_gamma
from novikoff.training.settings import require
from novikoff.training.train import train
from novikoff.training.weighting import row_weights_of


class KernelPerceptron(Classifier):
    """The perceptron in the space of a kernel, where it can learn curved boundaries.

    Parameters
    ----------
    kernel : "rbf", "poly", "linear" or "precomputed"
        exp(-gamma |x - y|²), (gamma x.y + coef0)^degree, x.y, or values that you supply.
    gamma : float, "scale", "auto" or None
        None means 1 for "poly" and "scale" for "rbf". The words mean what they do in scikit-learn's SVC.
    max_iter : "auto" or int
        "auto" runs until a clean pass, or until the mistakes stop falling.
    keep : "auto", "last", "averaged" or "voted"
        "auto" keeps the last weights, or the averaged ones if the run stalled.
    cache_size : float
        Megabytes of kernel values to hold at any one time.

    The other parameters, and the attributes that report the run, are those of `Perceptron`. `support_` holds the
    rows that were ever mistakes, and `dual_coef_` their weights.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> KernelPerceptron(kernel="poly", degree=2).fit(X, [0, 1, 1, 0]).predict(X)
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 1.0,
        fit_intercept: bool = True,
        max_iter: int | str = "auto",
        shuffle: bool | str = True,
        random_state: Any = 0,
        class_weight: Any = None,
        multi_class: str = "joint",
        keep: str = "auto",
        margin: float = 0.0,
        cache_size: float = 200,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings, table = self._settings(), self._table(X, y)
        problem = problem_of(table, settings.fit_intercept)
        require(isinstance(table, MemoryTable), "For a kernel, X", type(X).__name__, "in memory")
        survey(table)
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
