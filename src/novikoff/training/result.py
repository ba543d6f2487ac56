"""How a run ended."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from novikoff.separability.bound import MistakeBound
from novikoff.separability.verdict import Verdict
from novikoff.separability.wording import Printable, counted


@dataclass(frozen=True, repr=False, eq=False)
class Training(Printable):
    """`n_updates` and `mistakes` (per pass) count the rule's own updates, never corrective steps."""

    stop_reason: str
    n_updates: int
    mistakes: np.ndarray
    verdict: Verdict | None = None
    bound: MistakeBound | None = None

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def n_iter(self) -> int:
        return len(self.mistakes)

    def headline(self) -> str:
        run = f"{counted(self.n_updates, 'update')} in {counted(self.n_iter, 'pass', 'passes')}"
        return {
            "converged": f"Converged after {run}.",
            "corrected": f"The rule had not converged after {run}. The rows are separable, so corrective"
            " steps finished the job.",
            "inseparable": f"Stopped after {run}: no perceptron can converge on these rows.",
            "undecided": f"Stopped after {run}, without converging.",
            "max_iter": f"Stopped by max_iter after {run}, without converging.",
        }[self.stop_reason]

    def summary(self, lines: Sequence[int] | None = None) -> str:
        text = [self.headline()]
        if self.bound is not None:
            text.append(self.bound.headline())
        if self.verdict is not None:
            text += self.verdict.cautions() if self.verdict.separable else self.verdict.details(lines)
        if self.stop_reason == "max_iter":
            text.append('Next: leave max_iter at "auto" to learn whether the rule is slow or can never finish.')
        return "\n".join(text)
