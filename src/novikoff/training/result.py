"""How a run ended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from novikoff.results import Reportable
from novikoff.separability.bound import MistakeBound
from novikoff.separability.classes import VerdictTable
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict
from novikoff.text import counted, large
from novikoff.training.settings import Settings

_HEADLINES = {
    "converged": "Converged after {}.",
    "corrected": "The rule had not converged after {}. The rows are separable, so corrective steps finished the job.",
    "inseparable": "Stopped after {}: no perceptron can converge on these rows.",
    "undecided": "Stopped after {}, without converging or a verdict.",
    "stalled": "Stopped after {}, when the mistakes were no longer falling.",
    "max_iter": "Stopped by max_iter after {}, without converging.",
    "tol": "Stopped by tol after {}, without converging.",
    "early_stopping": "Stopped after {}, when the held-out score was no longer rising.",
    "partial_fit": "Made {} so far.",
}
UNFINISHED = ("max_iter", "stalled", "undecided")


@dataclass(frozen=True, repr=False, eq=False)
class Training(Reportable):
    """How a run of the rule ended.

    Attributes
    ----------
    stop_reason : str
        As an estimator's `stop_reason_`.
    n_updates, mistakes
        The rule's own updates, in all and in each pass. Corrective steps are not counted.
    kept : str
        Which weights the model has: "last", "averaged", "voted", "pocket" or "corrected".
    settings
        The options that the run had.
    theorem_applies : bool
        False under a penalty, a kernel, row weights or starting weights.
    verdict : Verdict, VerdictTable or None
        The proof, if the solver was asked. Under "ovr" there is one for each class.
    bounds : tuple of MistakeBound
        The theorem's bound, or one for each class under "ovr", where the command line has worked it out.
    mixed : bool
        Whether it was trained by iterative parameter mixing, for which the bound is on passes.
    """

    stop_reason: str
    n_updates: int
    mistakes: np.ndarray
    kept: str
    settings: Settings
    theorem_applies: bool
    verdict: Verdict | VerdictTable | None = None
    bounds: tuple[MistakeBound, ...] = ()
    mixed: bool = False
    _problem: Problem | None = None

    @property
    def converged(self) -> bool:
        """Whether the rule itself made a clean pass."""
        return self.stop_reason == "converged"

    @property
    def n_iter(self) -> int:
        """The number of passes."""
        return len(self.mistakes)

    def detached(self) -> Training:
        """The same result, without its hold on the training rows."""
        verdict = self.verdict
        if isinstance(verdict, VerdictTable):
            verdict = VerdictTable({key: replace(own, _problem=None) for key, own in verdict.items()})
        return replace(
            self, verdict=replace(verdict, _problem=None) if isinstance(verdict, Verdict) else verdict, _problem=None
        )

    def headline(self) -> str:
        """The answer in one sentence."""
        run = f"{counted(self.n_updates, 'update')} in {counted(self.n_iter, 'pass', 'passes')}"
        return _HEADLINES[self.stop_reason].format(run)

    def summary(self, lines: Sequence[int] | None = None) -> str:
        text = [self.headline()]
        if self.mixed:
            text.append(
                "Trained by iterative parameter mixing, for which the theorem bounds the passes, not the updates."
            )
        if len(self.bounds) == 1:
            text.append(self.bounds[0].headline())
        elif self.bounds:
            text.append(f"The theorem allows {large(sum(own.bound for own in self.bounds))} updates over all classes.")
        if self.kept in ("averaged", "voted", "pocket"):
            text.append(f"The {self.kept} weights are kept.")
        if isinstance(self.verdict, VerdictTable):
            text.append(self.verdict.summary(lines))
        elif self.verdict is not None:
            text += self.verdict.cautions() if self.verdict.separable else self.verdict.details(lines)
        if self.stop_reason == "max_iter":
            text.append('Next: raise max_iter, or leave it at "auto" to learn whether the rule can ever finish.')
        elif self.stop_reason == "stalled":
            text.append("Next: give max_iter a whole number to run for longer, or try a richer kernel.")
        return "\n".join(text)
