"""What a run of the rule can be asked to do."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, Literal

from novikoff.proof.errors import InputError
from novikoff.separability.budget import MAX_WORK


def require(valid: Any, name: str, value: Any, wanted: str) -> None:
    if not valid:
        raise InputError(f"{name} must be {wanted}, not {value!r}.")


def is_whole(value: Any, least: int) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= least


def is_finite(value: Any) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


@dataclass(frozen=True)
class Settings:
    fit_intercept: bool = True
    max_iter: int | Literal["auto"] = "auto"
    shuffle: bool | Literal["replace"] = True
    seed: int = 0
    eta0: float = 1.0
    max_work: float = MAX_WORK

    def __post_init__(self) -> None:
        require(self.fit_intercept in (True, False), "fit_intercept", self.fit_intercept, "True or False")
        valid = self.max_iter == "auto" or is_whole(self.max_iter, 1)
        require(valid, "max_iter", self.max_iter, '"auto" or a whole number from 1')
        require(self.shuffle in (True, False, "replace"), "shuffle", self.shuffle, 'True, False or "replace"')
        require(is_whole(self.seed, 0) and self.seed < 2**64, "the seed", self.seed, "from 0 to 2**64 - 1")
        require(is_finite(self.eta0) and self.eta0 > 0, "eta0", self.eta0, "a positive number")
