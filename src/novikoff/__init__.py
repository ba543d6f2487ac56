"""Perceptrons that finish with a proof. Names load on first use, so importing this is instant."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from novikoff.api import proved_claim as proved_claim
    from novikoff.api import verify as verify
    from novikoff.claims import Claim as Claim
    from novikoff.estimators.kernel_perceptron import KernelPerceptron as KernelPerceptron
    from novikoff.estimators.perceptron import Perceptron as Perceptron
    from novikoff.files.documents import load_certificate as load_certificate
    from novikoff.files.documents import save_certificate as save_certificate
    from novikoff.files.models import load_model as load_model
    from novikoff.files.reader import Dataset as Dataset
    from novikoff.files.reader import read_table as read_table
    from novikoff.proof.errors import InputError as InputError
    from novikoff.proof.errors import NotSeparableError as NotSeparableError
    from novikoff.regression.detect import detect_separation as detect_separation
    from novikoff.regression.result import Separation as Separation
    from novikoff.report.page import figures as figures
    from novikoff.report.page import save_html as save_html
    from novikoff.separability.bound import MistakeBound as MistakeBound
    from novikoff.separability.bound import mistake_bound as mistake_bound
    from novikoff.separability.check import check_separability as check_separability
    from novikoff.separability.classes import VerdictTable as VerdictTable
    from novikoff.separability.classes import check_one_vs_rest as check_one_vs_rest
    from novikoff.separability.classes import check_pairs as check_pairs
    from novikoff.separability.gate import ThresholdGate as ThresholdGate
    from novikoff.separability.gate import whole_weights as whole_weights
    from novikoff.separability.labellings import Labellings as Labellings
    from novikoff.separability.labellings import check_labellings as check_labellings
    from novikoff.separability.margin import MaxMargin as MaxMargin
    from novikoff.separability.margin import max_margin as max_margin
    from novikoff.separability.removal import Removal as Removal
    from novikoff.separability.removal import rows_to_remove as rows_to_remove
    from novikoff.separability.verdict import Verdict as Verdict
    from novikoff.training.audit import audit as audit
    from novikoff.training.audit_result import Audit as Audit
    from novikoff.training.result import Training as Training

__version__ = "0.1.0"

_HOMES = {
    "Audit": "training.audit_result",
    "Claim": "claims",
    "Dataset": "files.reader",
    "InputError": "proof.errors",
    "KernelPerceptron": "estimators.kernel_perceptron",
    "Labellings": "separability.labellings",
    "MaxMargin": "separability.margin",
    "MistakeBound": "separability.bound",
    "NotSeparableError": "proof.errors",
    "Perceptron": "estimators.perceptron",
    "Removal": "separability.removal",
    "Separation": "regression.result",
    "ThresholdGate": "separability.gate",
    "Training": "training.result",
    "Verdict": "separability.verdict",
    "VerdictTable": "separability.classes",
    "audit": "training.audit",
    "check_labellings": "separability.labellings",
    "check_one_vs_rest": "separability.classes",
    "check_pairs": "separability.classes",
    "check_separability": "separability.check",
    "detect_separation": "regression.detect",
    "figures": "report.page",
    "load_certificate": "files.documents",
    "load_model": "files.models",
    "max_margin": "separability.margin",
    "mistake_bound": "separability.bound",
    "proved_claim": "api",
    "read_table": "files.reader",
    "rows_to_remove": "separability.removal",
    "save_certificate": "files.documents",
    "save_html": "report.page",
    "verify": "api",
    "whole_weights": "separability.gate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'novikoff' has no attribute {name!r}")
    importlib.import_module("novikoff.adapters")
    globals()[name] = getattr(importlib.import_module(f"novikoff.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
