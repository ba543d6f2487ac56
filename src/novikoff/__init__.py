"""Perceptrons that finish with a proof. Names load on first use, so importing this is instant."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from novikoff.estimators.perceptron import Perceptron as Perceptron
    from novikoff.proof.errors import InputError as InputError
    from novikoff.proof.verification import verify as verify
    from novikoff.separability.bound import MistakeBound as MistakeBound
    from novikoff.separability.bound import mistake_bound as mistake_bound
    from novikoff.separability.check import check_separability as check_separability
    from novikoff.separability.verdict import Verdict as Verdict

__version__ = "0.1.0"

_HOMES = {
    "InputError": "proof.errors",
    "MistakeBound": "separability.bound",
    "Perceptron": "estimators.perceptron",
    "Verdict": "separability.verdict",
    "check_separability": "separability.check",
    "mistake_bound": "separability.bound",
    "verify": "proof.verification",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'novikoff' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"novikoff.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
