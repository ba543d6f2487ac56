"""What a run of the rule can be asked to do."""

import math
import numbers
from dataclasses import dataclass, field
from typing import Literal, get_args

from novikoff.errors import InputError
from novikoff.options import option
from novikoff.separability.budget import MAX_WORK

MultiClass = Literal["joint", "ovr"]
Keep = Literal["auto", "last", "averaged", "voted", "pocket"]
PenaltyName = Literal["l2", "l1", "elasticnet"]
KernelName = Literal["linear", "poly", "rbf", "precomputed"]
_CHOICES = {
    "fit_intercept": (True, False),
    "shuffle": (True, False, "replace"),
    "multi_class": get_args(MultiClass),
    "keep": get_args(Keep),
    "penalty": (None, *get_args(PenaltyName)),
    "early_stopping": (True, False),
}


def require(valid: object, name: str, value: object, wanted: str) -> None:
    if not valid:
        raise InputError(f"{name} must be {wanted}, not {value!r}.")


def is_whole(value: object, least: int) -> bool:
    """Plain types are named first, here and below, since a check against an abstract one is slow."""
    return isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool) and int(value) >= least


def is_finite(value: object) -> bool:
    return isinstance(value, (float, int, numbers.Real)) and math.isfinite(value)


# The estimators inherit their parameters from the next four classes, and keep scikit-learn's repr and equality.
@dataclass(kw_only=True, repr=False, eq=False)
class RuleOptions:
    """For the rule in any space."""

    fit_intercept: bool = option(True, "With no intercept the plane meets the origin.", "--intercept/--no-intercept")
    max_iter: int | Literal["auto"] = option(
        "auto",
        "Run the rule alone, for at most this many passes. By default it runs until it converges or stalls.",
        parsed_as=int | None,
        metavar="N",
        min=1,
    )
    shuffle: bool | Literal["replace"] = option(
        True, "Shuffle the rows for each pass, or visit them in turn.", parsed_as=bool
    )
    multi_class: MultiClass = option("joint", "Train all classes together, or each against the rest.")
    keep: str = option("auto", "Which weights to keep. By default the ending decides.", parsed_as=Keep)
    margin: float = option(0.0, "Update until every signed score exceeds this.")


@dataclass(kw_only=True, repr=False, eq=False)
class UpdateOptions(RuleOptions):
    """For each update of a linear model, in a run or in a stream."""

    eta0: float = option(1.0, "The size of a step.")
    penalty: PenaltyName | None = option(None, "Shrink the weights at each visit: l2, l1 or elasticnet.")
    alpha: float = option(1e-4, "The penalty's strength.")
    l1_ratio: float = option(0.15, "The share of L1 in elasticnet.")


@dataclass(kw_only=True, repr=False, eq=False)
class LinearOptions(UpdateOptions):
    """For a whole run of a linear model."""

    tol: float | None = option(None, "Stop when the loss improves by less than this.")
    early_stopping: bool = option(False, "Stop when a held-out score stalls.")
    validation_fraction: float = option(0.1, "The share that early stopping holds out.")
    n_iter_no_change: int = option(5, "Passes to wait for an improvement.")
    verbose: int = field(default=0, doc="Above 0, print a line for each pass.")
    max_work: float = option(MAX_WORK, "The solver's budget, in multiplications.", metavar="N", show_default="1e12")


@dataclass(kw_only=True, repr=False, eq=False)
class KernelOptions:
    degree: int = option(3, "The power of the poly kernel.")
    gamma: float | Literal["scale", "auto"] | None = option(
        None, 'By default 1 for poly, and for rbf the "scale" of scikit-learn\'s SVC.', parsed_as=float | None
    )
    coef0: float = option(1.0, "The constant in the poly kernel.")


@dataclass(kw_only=True, unsafe_hash=True)
class Settings(LinearOptions):
    """The options of one run, checked. Change them with `dataclasses.replace`, which checks them again."""

    seed: int = option(0, "Seeds the order and the held-out rows.", metavar="N", min=0)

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
