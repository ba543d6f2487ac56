"""What a run of the rule can be asked to do."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, Literal

from novikoff.errors import InputError
from novikoff.separability.budget import MAX_WORK

_CHOICES = {
    "fit_intercept": (True, False),
    "shuffle": (True, False, "replace"),
    "multi_class": ("joint", "ovr"),
    "keep": ("auto", "last", "averaged", "voted", "pocket"),
    "penalty": (None, "l2", "l1", "elasticnet"),
    "early_stopping": (True, False),
}


def require(valid: Any, name: str, value: Any, wanted: str) -> None:
    if not valid:
        raise InputError(f"{name} must be {wanted}, not {value!r}.")


def is_whole(value: Any, least: int) -> bool:
    """Plain types are named first, here and below, since a check against an abstract one is slow."""
    return isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool) and int(value) >= least


def is_finite(value: Any) -> bool:
    return isinstance(value, (float, int, numbers.Real)) and math.isfinite(value)


@dataclass(frozen=True)
class Settings:
    """The names are those of `Perceptron`."""

    fit_intercept: bool = True
    max_iter: int | Literal["auto"] = "auto"
    shuffle: bool | Literal["replace"] = True
    seed: int = 0
    eta0: float = 1.0
    margin: float = 0.0
    multi_class: str = "joint"
    keep: str = "auto"
    penalty: str | None = None
    alpha: float = 1e-4
    l1_ratio: float = 0.15
    tol: float | None = None
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    verbose: int = 0
    max_work: float = MAX_WORK

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if (hasattr(value, "__len__") and not isinstance(value, str)) or value not in choices:
                require(False, name, value, f"one of {choices}")
        require(self.max_iter == "auto" or is_whole(self.max_iter, 1), "max_iter", self.max_iter, '"auto" or from 1')
        require(is_whole(self.seed, 0) and self.seed < 2**64, "The seed", self.seed, "from 0 to 2**64 - 1")
        require(is_whole(self.n_iter_no_change, 1), "n_iter_no_change", self.n_iter_no_change, "a whole number from 1")
        require(is_finite(self.eta0) and self.eta0 > 0, "eta0", self.eta0, "a positive number")
        for name, value in ("margin", self.margin), ("alpha", self.alpha), ("tol", self.tol or 0):
            require(is_finite(value) and value >= 0, name, value, "a number that is not negative")
        require(is_finite(self.l1_ratio) and 0 <= self.l1_ratio <= 1, "l1_ratio", self.l1_ratio, "from 0 to 1")
        share = self.validation_fraction
        require(is_finite(share) and 0 < share < 1, "validation_fraction", share, "between 0 and 1")
        require(not self.penalised or self.keep in ("auto", "last"), "With a penalty, keep", self.keep, '"last"')

    @property
    def penalised(self) -> bool:
        return self.penalty is not None and self.alpha > 0

    @property
    def l1_share(self) -> float:
        return {"l2": 0.0, "l1": 1.0}.get(self.penalty or "l2", self.l1_ratio)

    @property
    def tolerance(self) -> float | None:
        """A run that cannot end by converging falls back on scikit-learn's default."""
        needed = self.early_stopping or (self.penalised and self.max_iter == "auto")
        return 1e-3 if self.tol is None and needed else self.tol

    @property
    def automatic(self) -> bool:
        """Whether the run goes on until it converges or stalls."""
        return self.max_iter == "auto" and self.tolerance is None
