"""Perceptrons that finish with a proof. Names load on first use, so importing this is instant."""

from novikoff.version import __version__ as __version__
lazy from novikoff.api.audit import audit
lazy from novikoff.api.claims import Claim
lazy from novikoff.api.regression import detect_separation
lazy from novikoff.api.separability import (
    check_labellings,
    check_one_vs_rest,
    check_pairs,
    check_separability,
    max_margin,
    mistake_bound,
    rows_to_remove,
    whole_weights,
)
lazy from novikoff.api.verification import proved_claim, verify
lazy from novikoff.errors import InputError, NotSeparableError
lazy from novikoff.estimators.kernel_perceptron import KernelPerceptron
lazy from novikoff.estimators.perceptron import Perceptron
lazy from novikoff.files.documents import load_certificate, save_certificate
lazy from novikoff.files.models import load_model
lazy from novikoff.files.reader import Dataset, read_table
lazy from novikoff.regression.result import Separation
lazy from novikoff.report.page import figures, save_html
lazy from novikoff.separability.bound import MistakeBound
lazy from novikoff.separability.classes import VerdictTable
lazy from novikoff.separability.gate import ThresholdGate
lazy from novikoff.separability.labellings import Labellings
lazy from novikoff.separability.margin import MaxMargin
lazy from novikoff.separability.removal import Removal
lazy from novikoff.separability.verdict import Verdict
lazy from novikoff.training.audit_result import Audit
lazy from novikoff.training.result import Training

__all__ = [
    "Audit",
    "Claim",
    "Dataset",
    "InputError",
    "KernelPerceptron",
    "Labellings",
    "MaxMargin",
    "MistakeBound",
    "NotSeparableError",
    "Perceptron",
    "Removal",
    "Separation",
    "ThresholdGate",
    "Training",
    "Verdict",
    "VerdictTable",
    "audit",
    "check_labellings",
    "check_one_vs_rest",
    "check_pairs",
    "check_separability",
    "detect_separation",
    "figures",
    "load_certificate",
    "load_model",
    "max_margin",
    "mistake_bound",
    "proved_claim",
    "read_table",
    "rows_to_remove",
    "save_certificate",
    "save_html",
    "verify",
    "whole_weights",
]
