"""What the two classifiers share: scikit-learn's conventions for input, and how a run is reported."""

import hashlib
import numbers
import os
import pickle
import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, column_or_1d, validate_data
lazy from sklearn.metrics import accuracy_score

from novikoff.data.labels import as_column, encode
from novikoff.data.matrices import FeatureMatrix
from novikoff.data.table import MemoryTable, Table
from novikoff.errors import InputError
from novikoff.loops.threads import limited_to
from novikoff.sources import as_table, source_of
from novikoff.training.linear import FEW_ROWS, Model
from novikoff.training.result import UNFINISHED, Training
from novikoff.training.settings import RuleOptions, Settings, is_whole, require
lazy from novikoff.files.coding import Column
lazy from novikoff.files.frames import FrameSource, coded_cells

_SETTINGS = [own.name for own in fields(Settings)]
_READ_IN_PLACE = frozenset(map(np.dtype, "dfbBhHiIlL"))


def _are_positions(classes: np.ndarray) -> bool:
    """Looking up the classes 0, 1, 2... would change nothing, and take as long as scoring short rows."""
    return classes.dtype == np.intp and len(classes) > 1 and classes.tolist() == list(range(len(classes)))


@dataclass(kw_only=True, repr=False, eq=False)
class Classifier(ClassifierMixin, BaseEstimator, RuleOptions):
    """A classifier that is trained by the rule.

    Parameters
    ----------
    shuffle : bool or "replace"
        Visit the rows in turn, shuffle them for each pass, or pick them at random with replacement.
    random_state : int, RandomState or None
        Seeds the order of the rows, and the choice of any that are held out.
    class_weight : dict, "balanced" or None
        Scales the updates on each class's rows. "balanced" gives every class the same total weight.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. Of two, the second is positive.
    n_features_in_ : int
        The number of columns, once coded.
    feature_names_in_ : ndarray
        The names of the columns, if they came with any.
    stop_reason_ : str
        How training ended: "converged", "corrected", "inseparable", "undecided", "max_iter", "tol",
        "early_stopping", "stalled" or "partial_fit".
    converged_ : bool
        Whether the rule itself made a clean pass.
    n_updates_, n_iter_ : int
        The rule's updates, and its passes.
    verdict_ : Verdict, VerdictTable or None
        The proof, if the solver was asked: one for each class under "ovr", and none for a kernel.
    training_ : Training
        How the last `fit` ended, in words, and the mistakes in each pass.
    """

    random_state: int | np.random.RandomState | None = 0
    class_weight: dict[Any, float] | Literal["balanced"] | None = None

    _quick_width = -1  # Arrays this wide need no more checks than `_is_quick` makes.
    # Of the frame in partitions, or the streamed file, that it was fitted on.
    _coding: tuple[Column, ...] = field(default=(), init=False)

    def _current(self) -> Model:
        raise NotImplementedError

    def _settings(self) -> Settings:
        given, seed = vars(self), self.random_state
        seed = int(seed) if isinstance(seed, numbers.Integral) else check_random_state(seed).randint(2**31)
        return Settings(seed=seed, **{name: given[name] for name in _SETTINGS if name in given})

    def _thread_limit(self) -> AbstractContextManager[None]:
        n_jobs = getattr(self, "n_jobs", None)
        require(n_jobs is None or is_whole(n_jobs, -(2**31)), "n_jobs", n_jobs, "a whole number or None")
        return limited_to(n_jobs)

    def _cells(self, X: Any) -> FeatureMatrix:
        try:
            return FeatureMatrix(X)
        except InputError as error:
            if sparse.issparse(X) and 0 not in X.shape:  # Broken indices must not reach SciPy.
                raise
            try:  # scikit-learn's conventions fix the wording of some errors, and accept numbers spelled as text.
                X = check_array(X, accept_sparse=True, ensure_all_finite=False, estimator=self, input_name="X")
            except ValueError as theirs:
                raise InputError(f"{error}\n{theirs}") from None
            return FeatureMatrix(X)

    def _labels(self, y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if not isinstance(y, list | tuple) or (y and not np.isscalar(y[0])):
            y = np.asarray(y)
            y = column_or_1d(y, warn=True) if y.ndim != 1 or y.dtype.kind == "c" else y
        classes, labels = encode(as_column(y, n_rows))
        if classes.dtype == object and isinstance(y, list | tuple):
            classes = np.array(classes.tolist())
        if len(classes) > 2 and classes.dtype.kind == "f" and (classes % 1 != 0).any():
            check_classification_targets(classes)
        return classes, labels

    def _table(self, X: Any, y: Any) -> Table:
        if isinstance(X, Table) or source_of(X):
            return as_table(X, y)
        cells = self._cells(X)
        return MemoryTable(cells, *self._labels(y, cells.shape[0]))

    def _remember_columns(self, X: Any, n_columns: int, table: Table | None = None) -> None:
        self._coding = getattr(table, "coding", ())
        if table is not None and (isinstance(X, Table) or source_of(X)):
            names = table.names
            self.__dict__.pop("feature_names_in_", None)
            self.__dict__.update({"feature_names_in_": np.array(names, dtype=object)} if names else {})
        elif hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            validate_data(self, X, skip_check_array=True)
        self.n_features_in_ = n_columns
        self._quick_width = -1 if hasattr(self, "feature_names_in_") else n_columns

    def _checked_cells(self, X: Any) -> FeatureMatrix:
        if self._coding and hasattr(X, "columns") and (coded := coded_cells(X, self._coding)):
            return coded
        cells = self._cells(X)
        if cells.names or cells.shape[1] != self._quick_width:
            validate_data(self, X, skip_check_array=True, reset=False)
        return cells

    def _is_quick(self, X: Any) -> bool:
        return (
            type(X) is np.ndarray
            and X.ndim == 2
            and X.shape[1] == self._quick_width
            and X.dtype in _READ_IN_PLACE
            and X.flags.c_contiguous
            and 0 < len(X) <= FEW_ROWS
        )

    def _report(self, training: Training) -> None:
        training = training.detached()
        self.training_, self.verdict_, self.stop_reason_ = training, training.verdict, training.stop_reason
        self.converged_, self.n_updates_, self.n_iter_ = training.converged, training.n_updates, training.n_iter
        if training.stop_reason in UNFINISHED:
            warnings.warn(training.summary(), ConvergenceWarning, stacklevel=3)

    def _evaluate(self, X: Any, scored: bool) -> np.ndarray:
        """The scores, or else each row's class by position."""
        if self._is_quick(X):
            scores, winners, finite = self._current().evaluate(X)
            if finite:
                return scores if scored else winners
        check_is_fitted(self)
        with self._thread_limit():
            model, cells = self._current(), self._checked_cells(X)
            return model.predict(cells)[0] if scored else model.classify(cells)

    def decision_function(self, X: Any) -> np.ndarray:
        """One score per row for two classes, positive for the second; otherwise one per class."""
        if type(X) is not np.ndarray and (source := source_of(X)):
            check_is_fitted(self)
            n_classes = len(self.classes_)
            return source.map_rows(self.decision_function, np.zeros((0, n_classes) if n_classes > 2 else 0))
        scores = self._evaluate(X, True)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row. A tie goes to the class that sorts first."""
        if type(X) is not np.ndarray and (source := source_of(X)):
            check_is_fitted(self)
            return source.map_rows(self.predict, self.classes_[:0])
        winners = self._evaluate(X, False)
        if len(winners) > FEW_ROWS and _are_positions(self.classes_):
            return winners
        return self.classes_.take(winners, mode="clip")  # A stream may so far have met only one class.

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are predicted right. For a lazy or Dask frame, `y` may be a column's name.

        Parameters
        ----------
        sample_weight : array-like or None
            How much each row counts.
        """
        if type(X) is np.ndarray or not (source := source_of(X)):
            return super().score(X, y, sample_weight)
        if not isinstance(source, FrameSource):
            return accuracy_score(np.asarray(y), np.asarray(self.predict(X)), sample_weight=sample_weight)
        check_is_fitted(self)
        if sample_weight is not None:
            pairs = source.map_labelled(lambda rows, labels: (labels, self.predict(rows)), y)
            return accuracy_score(*map(np.concatenate, zip(*pairs, strict=True)), sample_weight=sample_weight)
        found = source.map_labelled(lambda rows, labels: (self.score(rows, labels), len(labels)), y)
        scores, sizes = zip(*found, strict=True)
        return float(np.average(scores, weights=sizes))

    def save_html(self, path: str | os.PathLike[str], X: Any = None, y: Any = None) -> None:
        """Write a page about the last `fit`. Given its X and y, the page also draws the rows and replays the run."""
        check_is_fitted(self, "training_")
        self.training_.save_html(path, X, y)

    def __dask_tokenize__(self) -> str:
        """Dask would know a dataclass by its fields alone, and take two fits with equal parameters for one."""
        return hashlib.sha256(pickle.dumps(self)).hexdigest()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
