"""The diagnosis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from novikoff.data.labels import Label
from novikoff.proof.certificate import Certificate
from novikoff.regression.design import Design
from novikoff.results import Reportable
from novikoff.separability.scanning import Problem
from novikoff.text import columns_of, counted, listed, named_rows, shown

_MOST_LINES = 12
_OF_THE_ESTIMATE = "the maximum likelihood estimate exists", "the maximum likelihood estimate does not exist"
_OF_THE_MEAN = "the mean's coefficients are finite", "the mean's coefficients are not all finite"
_ROUNDING = (
    "That is proved of a table that differs from yours only by rounding. Yours misses some ties in its last digits,"
    " which will not stop a fit from diverging."
)
_REMEDIES = {
    "binomial": "use Firth's penalised likelihood or a weakly informative prior, merge sparse levels, or report"
    " likelihood-ratio tests and profile intervals",
    "multinomial": "use a penalised likelihood or a weakly informative prior, or merge classes or sparse levels",
    "poisson": "drop the separated rows and refit, which leaves the finite coefficients as they are, or use a penalty",
}


@dataclass(frozen=True, repr=False, eq=False)
class Separation(Reportable):
    """Whether a regression's maximum likelihood estimate exists, and if not, why.

    Attributes
    ----------
    kind : str
        "overlap" if it exists; "quasi-complete" or "complete" if not; "undecided" if the work budget ran out.
    family, response : str
        The regression's family, and the name of its response.
    classes : tuple
        The response's classes, if it has any. The first is the reference, and of two the second is the success.
    contrast : str
        In words, what the coefficients are for.
    n_rows : int
        How many rows take part.
    separated_rows : array
        The rows that some direction fits ever better. A multinomial row counts once one class is ruled out on it.
    dropped_rows : array
        The rows that were dropped for missing cells.
    coefficients : dict
        For each name, "finite", "+inf", "-inf", "undetermined" or "aliased"; or "undecided" if the budget ran out
        first.
    direction : dict or None
        A direction in which the likelihood keeps rising.
    columns, causes : tuple of str
        A minimal set of columns that, with the intercept, separates the same rows; and that in words.
    within_rounding : bool
        Whether the ties that make it quasi-complete hold only once cells move by a rounding error.
    caveat : str or None
        Set if the model has other parameters than the mean's, of which nothing is claimed.
    certificate : dict or None
        The proof of the kind and the rows, for `verify`.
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
    within_rounding: bool = False
    response: str = "y"
    classes: tuple[Label, ...] = ()
    contrast: str = ""
    caveat: str | None = None
    _problem: Problem | None = None
    _design: Design | None = None

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_design": None}

    def headline(self) -> str:
        """The answer in one sentence."""
        if self.kind == "undecided":
            return "Undecided: the work budget ran out before showing whether the estimate exists."
        rows, (exists, lacks) = counted(self.n_rows, "row"), _OF_THE_MEAN if self.caveat else _OF_THE_ESTIMATE
        if self.kind == "overlap":
            return f"Overlap: {exists} for these {rows}."
        kind = f"{self.kind.capitalize()} separation{' to within rounding' * self.within_rounding}"
        return f"{kind}, on {len(self.separated_rows):,} of {rows}: {lacks}."

    def explanation(self) -> list[str]:
        """Sentences on the causes, and on what the claim covers."""
        text = [*filter(None, [self.caveat]), *[_ROUNDING] * self.within_rounding]
        text += [f"Cause: {cause}." for cause in self.causes[:_MOST_LINES]]
        more = len(self.causes) - _MOST_LINES
        return text + [f"There are {more} more in `causes`."] * (more > 0)

    def advice(self) -> str:
        """What to do next."""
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
        text += [shown(self.contrast)] * bool(self.contrast)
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
