"""The diagnosis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from novikoff.proof.certificate import Certificate
from novikoff.separability.printable import Reportable
from novikoff.separability.scanning import Problem
from novikoff.separability.wording import columns_of, counted, listed, named_rows, shown

_MOST_LINES = 12
_REMEDIES = {
    "binomial": "use Firth's penalised likelihood or a weakly informative prior, merge sparse levels, or report"
    " likelihood-ratio tests and profile intervals",
    "multinomial": "use a penalised likelihood or a weakly informative prior, or merge classes or sparse levels",
    "poisson": "drop the separated rows and refit, which leaves the finite coefficients as they are, or use a penalty",
}


@dataclass(frozen=True, repr=False, eq=False)
class Separation(Reportable):
    """Whether the maximum likelihood estimate exists. It does exactly when `kind` is "overlap".

    `coefficients` gives each name "finite", "+inf", "-inf", "undetermined" or "aliased"; or "undecided" if the
    budget ran out first. The likelihood keeps rising along `direction`. `columns` is a minimal set that, with
    the intercept, separates the same rows. A multinomial row is separated if some class is ruled out on it.
    """

    kind: str
    family: str
    n_rows: int
    separated_rows: np.ndarray
    dropped_rows: np.ndarray
    coefficients: Mapping[str, str]
    direction: Mapping[str, float] | None = None
    columns: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    certificate: Certificate | None = None
    _problem: Problem | None = None

    def headline(self) -> str:
        if self.kind == "undecided":
            return "Undecided: the work budget ran out before showing whether the estimate exists."
        if self.kind == "overlap":
            return f"Overlap: the maximum likelihood estimate exists for these {counted(self.n_rows, 'row')}."
        return (
            f"{self.kind.capitalize()} separation, on {len(self.separated_rows):,} of {counted(self.n_rows, 'row')}:"
            " the maximum likelihood estimate does not exist."
        )

    def explanation(self) -> list[str]:
        text = [f"Cause: {cause}." for cause in self.causes[:_MOST_LINES]]
        return text + [f"There are {len(self.causes) - len(text)} more in `causes`."] * (len(self.causes) > len(text))

    def advice(self) -> str:
        if self.kind == "undecided":
            return "Raise max_work (--max-work) and try again."
        if self.kind == "overlap":
            return "Next: fit as usual. The estimate can still be imprecise where the data are sparse."
        return (
            "Any estimate, standard error or Wald p-value reported for a coefficient that is not finite only shows"
            f" where the fit stopped.\nNext: check that no column encodes the response; then {_REMEDIES[self.family]}."
        )

    def summary(self, lines: Sequence[int] | None = None) -> str:
        text = [self.headline(), *self.explanation()]
        if 0 < len(self.separated_rows) < self.n_rows:
            text.append(f"Separated: {named_rows(self.separated_rows, lines)}.")
        if len(self.dropped_rows):
            text.append(f"Dropped for missing cells: {named_rows(self.dropped_rows, lines)}.")
        if len(self.coefficients) <= _MOST_LINES:
            rows = [[shown(name), status] for name, status in self.coefficients.items()]
            text.append(f"\n{columns_of([['Coefficient', 'Estimate'], *rows])}\n")
        else:
            for status in dict.fromkeys(self.coefficients.values()):
                names = [name for name, own in self.coefficients.items() if own == status]
                text.append(
                    f"{counted(len(names), 'coefficient')} {status}: {listed(names, 4 if status == 'finite' else 12)}."
                )
        return "\n".join([*text, self.advice()])
