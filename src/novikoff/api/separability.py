"""Verdicts, margins and bounds."""

from typing import Any

import numpy as np

from novikoff.data.constraints import Question
from novikoff.data.labels import encode
from novikoff.data.matrices import FeatureMatrix
from novikoff.errors import InputError
from novikoff.separability.bound import MistakeBound, bound_of
from novikoff.separability.budget import MAX_WORK, Budget
from novikoff.separability.check import decide, problem_of
from novikoff.separability.classes import VerdictTable, class_verdicts
from novikoff.separability.gate import ThresholdGate, gate_of
from novikoff.separability.labellings import Labellings
from novikoff.separability.margin import MaxMargin, margin_of
from novikoff.separability.removal import Removal, removal_of
from novikoff.separability.verdict import Verdict
from novikoff.sources import as_table


def check_separability(
    X: Any, y: Any = None, *, fit_intercept: bool = True, positive: Any = None, max_work: float = MAX_WORK
) -> Verdict:
    """Prove that a plane separates the classes, or that none does.

    >>> check_separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).witness_rows
    array([0, 1, 2, 3])
    """
    return decide(problem_of(as_table(X, y), fit_intercept, positive), Budget(max_work))


def check_pairs(X: Any, y: Any = None, *, fit_intercept: bool = True, max_work: float = MAX_WORK) -> VerdictTable:
    """A verdict for every pair of classes. Each has a budget of `max_work`.

    >>> check_pairs([[0], [1], [2], [1]], list("abbc"))
    Class  Against  Verdict      Witness
    a      b        separable
    a      c        separable
    b      c        inseparable  rows 1 and 3
    """
    return class_verdicts(problem_of(as_table(X, y), fit_intercept), True, max_work)


def check_one_vs_rest(X: Any, y: Any = None, *, fit_intercept: bool = True, max_work: float = MAX_WORK) -> VerdictTable:
    """A verdict for each class against all the others. Each has a budget of `max_work`."""
    return class_verdicts(problem_of(as_table(X, y), fit_intercept), False, max_work)


def mistake_bound(
    X: Any, y: Any = None, *, fit_intercept: bool = True, positive: Any = None, max_work: float = MAX_WORK
) -> MistakeBound:
    """How many updates the perceptron can make on these rows, with γ proved to a relative 1e-6.

    >>> round(mistake_bound([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).bound)
    51
    """
    problem, budget = problem_of(as_table(X, y), fit_intercept, positive), Budget(max_work)
    return bound_of(problem, decide(problem, budget), budget)


def max_margin(
    X: Any, y: Any = None, *, fit_intercept: bool = True, positive: Any = None, max_work: float = MAX_WORK
) -> MaxMargin:
    """The hard-margin SVM, with its margin proved to a relative 1e-6 from both sides.

    Raises NotSeparableError, which holds the verdict, if there is none or the budget runs out.

    >>> max_margin([[0], [1], [5]], [0, 0, 1])
    The widest plane keeps every row 2 away (its geometric margin). It rests on rows 1 and 2.
    With 3 rows of rank 2, up to 75.0% of random labellings are separable (Cover).
    """
    return margin_of(problem_of(as_table(X, y), fit_intercept, positive), Budget(max_work))


def rows_to_remove(
    X: Any, y: Any = None, *, fit_intercept: bool = True, positive: Any = None, max_work: float = MAX_WORK
) -> Removal:
    """Bracket the fewest rows whose removal leaves the rest separable. They are often the mislabelled ones.

    Both ends are proved. A spent budget only leaves the bracket wider.

    >>> rows_to_remove([[0], [1], [2], [3], [4], [5], [6]], [0, 1, 0, 0, 1, 1, 1]).rows
    array([1])
    """
    return removal_of(problem_of(as_table(X, y), fit_intercept, positive), max_work)


def whole_weights(X: Any, y: Any = None, *, positive: Any = None, max_work: float = MAX_WORK) -> ThresholdGate:
    """Whole weights for whole-number rows: the coarsest rounding of the widest plane that still separates.

    They are small, but not proved smallest. Raises NotSeparableError if there are none.

    >>> whole_weights([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    A row is positive exactly when 1 x[0] +1 x[1] >= 2.
    """
    return gate_of(problem_of(as_table(X, y), True, positive), max_work)


def check_labellings(X: Any, labellings: Any, *, fit_intercept: bool = True, max_work: float = MAX_WORK) -> Labellings:
    """Prove many labellings of the same rows separable or not.

    Parameters
    ----------
    labellings : 2-D array-like
        One labelling in each row, which holds one of two labels for each row of X.

    Examples
    --------
    >>> from itertools import product
    >>> check_labellings(list(product([0, 1], repeat=2)), list(product([0, 1], repeat=4)))
    Separable: 14 of 16 labellings.
    """
    cells, labels = FeatureMatrix(X), np.asarray(labellings)
    if labels.ndim != 2 or labels.shape[1] != cells.shape[0] or len(labels) == 0:
        wanted = f"(number of labellings, {cells.shape[0]})"
        raise InputError(f"labellings must have the shape {wanted}, not {labels.shape}.")
    classes, sides = encode(labels.ravel())
    if len(classes) > 2:
        raise InputError(f"labellings must use two labels in all, not {len(classes)}.")
    question = Question(tuple(range(len(classes))), bool(fit_intercept))
    return Labellings(cells, classes, sides.astype(bool).reshape(labels.shape), question, max_work)
