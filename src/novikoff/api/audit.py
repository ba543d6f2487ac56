"""The convergence proof, checked on a real run."""

from typing import Any, Literal

from novikoff.separability.budget import MAX_WORK
from novikoff.separability.check import problem_of
from novikoff.sources import as_table
from novikoff.training.audit import run_audit
from novikoff.training.audit_result import Audit
from novikoff.training.settings import Settings


def audit(
    X: Any,
    y: Any = None,
    *,
    direction: Any = None,
    margin: float | None = None,
    shuffle: bool | Literal["replace"] = False,
    max_iter: int | Literal["auto"] = "auto",
    random_state: int = 0,
    fit_intercept: bool = True,
    positive: Any = None,
    max_work: float = MAX_WORK,
) -> Audit:
    """Run the rule and check every step of the proof at every update.

    Parameters
    ----------
    direction : array-like or None
        w*, with the bias last. By default it is the best one.
    margin : float or None
        γ, in the units of X. By default it is the margin that the direction reaches.
    shuffle : bool or "replace"
        Rows in turn, shuffled for each pass, or picked at random with replacement.
    max_iter : "auto" or int
        The most passes. "auto" runs until the rule converges, repeats itself or has done a few seconds' work.
    random_state : int
        Seeds the order of the rows.

    Examples
    --------
    >>> audit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
    The theorem holds at every step: the rule converged after 18 updates, and 1/γ² allows 51.
    """
    settings = Settings(
        fit_intercept=fit_intercept, max_iter=max_iter, shuffle=shuffle, seed=random_state, max_work=max_work
    )
    return run_audit(problem_of(as_table(X, y), fit_intercept, positive), settings, direction, margin)
