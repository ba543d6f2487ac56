"""The perceptron as a scikit-learn classifier."""

import operator
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from novikoff.data.matrices import dense
from novikoff.errors import InputError
from novikoff.estimators.base import Classifier
from novikoff.separability.bound import MistakeBound
from novikoff.separability.check import problem_of
from novikoff.separability.classes import VerdictTable
from novikoff.training.endings import bounds_of
from novikoff.training.kernels import KernelModel
from novikoff.training.linear import LinearModel, Model
from novikoff.training.settings import LinearOptions, UpdateOptions, require
from novikoff.training.stream import Stream
from novikoff.training.train import train
from novikoff.training.weighting import row_weights_for

_options_of = operator.itemgetter(*(own.name for own in fields(UpdateOptions) if own.name != "max_iter"))


@dataclass(kw_only=True, repr=False, eq=False)
class Perceptron(Classifier, LinearOptions):
    """A drop-in for scikit-learn's `Perceptron` that says how its training ended.

    It takes all of scikit-learn's parameters.

    Parameters
    ----------
    max_iter : "auto" or int
        "auto" runs the rule until a clean pass, and lets the solver decide if it stalls. A whole number runs
        the rule alone for at most that many passes.
    multi_class : "joint" or "ovr"
        Raise the true class and lower its best rival, or train each class against the rest.
    keep : "auto", "last", "averaged", "voted" or "pocket"
        "auto" keeps the last weights, or the averaged ones where the solver finds no separator.
    n_jobs : int or None
        The most threads that score and check rows. None sets no limit.
    warm_start : bool
        Whether `fit` starts from the current weights.

    Attributes
    ----------
    t_ : float
        One more than the number of visits to rows.

    Examples
    --------
    >>> Perceptron(shuffle=False).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).training_.headline()
    'Converged after 18 updates in 9 passes.'
    """

    n_jobs: int | None = None
    warm_start: bool = False

    # None while the stream holds newer weights; a pair after `sparsify`.
    _model: Any = field(default=None, init=False)
    _stream: Stream | None = field(default=None, init=False)
    _stream_key: tuple[object, ...] = field(default=(), init=False)  # The options that the stream has.

    def fit(self, X: Any, y: Any, coef_init: Any = None, intercept_init: Any = None, sample_weight: Any = None) -> Self:
        """Train from zero, from the given weights, or under `warm_start` from the current ones.

        Parameters
        ----------
        coef_init, intercept_init : array-like or None
            The weights to start from, shaped like `coef_` and `intercept_`.
        sample_weight : array-like or None
            Scales the updates on each row.
        """
        settings, table = self._settings(), self._table(X, y)
        problem = problem_of(table, settings.fit_intercept)
        if self.warm_start and self.__sklearn_is_fitted__():
            coef_init = self.coef_ if coef_init is None else coef_init
            intercept_init = self.intercept_ if intercept_init is None else intercept_init
        start = _starting_weights(problem.question.n_vectors, table.n_columns, coef_init, intercept_init)
        weights = row_weights_for(table, self.class_weight, sample_weight)
        with self._thread_limit():
            self._model, training, learner = train(problem, settings, weights, start)
        self._remember_columns(X, table.n_columns, table)
        self.classes_, self.t_ = table.classes, learner.n_visits + 1.0
        self._stream = Stream.after(learner, training, table.classes)
        self._stream_key = _options_of(self.__dict__)
        self._report(training)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One pass over these rows, from the weights as they stand. Labels not seen before become new classes.

        Parameters
        ----------
        classes : array-like or None
            Labels to make room for before they come.
        sample_weight : array-like or None
            Scales the updates on each row.
        """
        stream, state = self._stream, self.__dict__
        plain = stream and sample_weight is None and self.class_weight is None and self._is_quick(X)
        if not (plain and self._stream_key == _options_of(state) and stream and stream.feed_known(X, y, classes)):
            with self._thread_limit():
                stream = self._feed(X, y, classes, sample_weight)
        if self.stop_reason_ != "partial_fit":
            self.converged_, self.stop_reason_, self.verdict_, self.n_iter_ = False, "partial_fit", None, 1
            state.pop("training_", None)
        self._model, self.n_updates_, self.t_ = None, stream.learner.n_updates, stream.learner.n_visits + 1.0
        return self

    def _feed(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Stream:
        require(not self.early_stopping, "For partial_fit, early_stopping", self.early_stopping, "False")
        require(self.class_weight != "balanced", "For partial_fit, class_weight", "balanced", "a dict or None")
        fitted, settings = self.__sklearn_is_fitted__(), self._settings()
        cells = self._checked_cells(X) if fitted else self._cells(X)
        seen, labels = self._labels(y, cells.shape[0])
        named = seen if classes is None else np.union1d(seen, self._labels(classes, len(classes))[0])
        stream = self._stream
        if stream is None or not stream.can_follow(settings):
            start = np.column_stack([dense(self.coef_), self.intercept_]) if fitted else None
            stream = Stream.new(self.classes_ if fitted else named, cells.shape[1], start, settings)
        elif _options_of(vars(stream.learner.settings)) != _options_of(self.__dict__):
            stream.learner.configure(settings)
        stream.feed(cells, named, seen, labels, self.class_weight, sample_weight)
        if not fitted:
            self._remember_columns(X, cells.shape[1])
            self.stop_reason_ = ""
        self._stream, self._stream_key, self.classes_ = stream, _options_of(self.__dict__), stream.classes
        return stream

    def mistake_bound(self, X: Any, y: Any) -> MistakeBound | dict[Any, MistakeBound] | None:
        """The most updates that `fit` could have made on these rows, one bound per class under "ovr".

        None if the theorem did not apply to the last fit: under a penalty, row weights or starting weights.
        """
        check_is_fitted(self, "training_")
        if not self.training_.theorem_applies:
            return None
        settings = self._settings()
        with self._thread_limit():
            bounds = bounds_of(problem_of(self._table(X, y), settings.fit_intercept), settings)
        return bounds[0] if len(bounds) == 1 else dict(zip(self.classes_.tolist(), bounds, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        """Weights that the stream or the verdict holds too are stored only there."""
        state, model = dict(super().__getstate__()), self._model
        if isinstance(model, LinearModel) and _same(model, self._second_copy()):
            state["_model"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not self.__sklearn_is_fitted__():
            self._model = self._second_copy()

    def _second_copy(self) -> Model | None:
        """The stream's weights, or else the planes of the proof."""
        if self._stream is not None:
            return self._stream.model()
        verdict = getattr(self, "verdict_", None)
        verdicts = list(verdict.values()) if isinstance(verdict, VerdictTable) else [verdict]
        planes = [own for own in verdicts if own is not None and own.separable]
        if len(planes) < len(verdicts):
            return None
        return LinearModel(np.vstack([own.coef for own in planes]), np.hstack([own.intercept for own in planes]))

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None or self._stream is not None

    def _current(self) -> Model:
        model = self._model
        if model is None and self._stream is not None:
            model = self._model = self._stream.model()
        return LinearModel(dense(model[0]), model[1]) if type(model) is tuple else model

    def _weights(self) -> tuple[Any, np.ndarray]:
        check_is_fitted(self)
        if type(self._model) is tuple:
            return self._model
        model = self._current()
        if isinstance(model, KernelModel):  # A vote is not linear. Its average is the nearest thing that is.
            dual = model.dual_coef()
            return dual @ model.support, dual.sum(axis=1) * model.x0
        assert isinstance(model, LinearModel)
        return model.coef, model.intercept

    @property
    def coef_(self) -> Any:
        """The weights: one row for two classes, and else one for each class. They can be set and edited."""
        return self._weights()[0]

    @coef_.setter
    def coef_(self, coef: Any) -> None:
        coef = coef if sparse.issparse(coef) else np.atleast_2d(coef)
        fits = self.__sklearn_is_fitted__() and len(self.intercept_) == coef.shape[0]
        self._replace_weights(coef, self.intercept_ if fits else np.zeros(coef.shape[0]))

    @property
    def intercept_(self) -> np.ndarray:
        """The bias of each row of `coef_`."""
        return self._weights()[1]

    @intercept_.setter
    def intercept_(self, intercept: Any) -> None:
        intercept = np.atleast_1d(intercept)
        coef = self.coef_ if self.__sklearn_is_fitted__() else np.zeros((len(intercept), 1))
        self._replace_weights(coef, np.broadcast_to(intercept, coef.shape[:1]))

    def _replace_weights(self, coef: Any, intercept: np.ndarray) -> None:
        self._model = (coef, np.array(intercept)) if sparse.issparse(coef) else LinearModel(coef, intercept)
        self._stream, self.n_features_in_ = None, coef.shape[1]
        self._quick_width = -1 if hasattr(self, "feature_names_in_") else coef.shape[1]
        self.__dict__.setdefault("stop_reason_", "")

    @property
    def threshold_(self) -> np.ndarray:
        """What the weighted sum must exceed: minus the bias."""
        return 0.0 - self.intercept_

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix, which is smaller when most weights are zero."""
        require(self.keep != "voted", "For sparsify, keep", self.keep, "another choice")
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Undo `sparsify`."""
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self


def _same(model: LinearModel, other: Model | None) -> bool:
    pairs = ((getattr(model, name), getattr(other, name)) for name in ("coef", "intercept"))
    return isinstance(other, LinearModel) and all(np.array_equal(*pair) for pair in pairs)


def _starting_weights(n_vectors: int, n_columns: int, coef: Any, intercept: Any) -> np.ndarray:
    start = np.zeros((n_vectors, n_columns + 1))
    if coef is not None:
        coef = np.atleast_2d(coef.toarray() if sparse.issparse(coef) else coef)
        require(coef.shape == (n_vectors, n_columns), "The shape of coef_init", coef.shape, f"{n_vectors, n_columns}")
        start[:, :-1] = coef
    if intercept is not None:
        require(np.size(intercept) == n_vectors, "The length of intercept_init", np.size(intercept), f"{n_vectors}")
        start[:, -1] = np.ravel(intercept)
    if not np.isfinite(start).all():
        raise InputError("coef_init and intercept_init must be finite.")
    return start
