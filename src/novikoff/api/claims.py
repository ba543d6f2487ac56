"""What a certificate that was checked proves, in full."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from novikoff.data.labels import Label, plain
from novikoff.data.table import LEFT_OUT
from novikoff.proof.evidence import Evidence
from novikoff.regression.design import Design
from novikoff.regression.terms import column_names
from novikoff.results import Printable
from novikoff.text import in_runs, listed, shown

WEIGHTLESS, NAMED = "a weight of zero", "named by the caller"
_CONSTANT = "constant, so it adds nothing to the intercept"
_MOST_LISTED = 200
_MISSING, _ALIASED = "a missing cell", "a combination of earlier columns, to within {:.2g}"


@dataclass(frozen=True, repr=False, eq=False)
class Claim(Printable):
    """What a certificate proves. As a condition, it is true exactly when the certificate holds.

    Attributes
    ----------
    holds : bool
        Whether it does. If not, nothing else is claimed.
    reason : str or None
        Why it fails.
    claim : str
        "separable", "inseparable", or for a regression "separation".
    kind : str
        The same, or for a regression "overlap", "quasi-complete" or "complete".
    family, contrast : str or None
        A regression's family, and in words what its coefficients are for.
    label : str or None
        The name of the labels' column, or of the response.
    classes, sides : tuple
        The classes, and those on each side.
    columns : tuple of str
        The columns that take part.
    fit_intercept : bool
        Whether there is an intercept.
    n_rows : int
        How many rows take part.
    separated_rows : array or None
        A regression's separated rows.
    left_out_rows, left_out_lines : dict
        The rows that take no part, by their reason. For a file, the second has their lines, and those that the reader
        left out.
    left_out_columns : dict
        The reason for each column that takes no part.
    within_rounding : dict
        If it names any columns, the claim is about a table in which their cells have moved by at most the amount given.
    """

    holds: bool
    reason: str | None = None
    claim: str | None = None
    kind: str | None = None
    family: str | None = None
    label: str | None = None
    classes: tuple[Label, ...] = ()
    sides: tuple[tuple[Label, ...], ...] = ()
    contrast: str | None = None
    columns: tuple[str, ...] = ()
    fit_intercept: bool | None = None
    n_rows: int = 0
    separated_rows: np.ndarray | None = None
    left_out_rows: Mapping[str, np.ndarray] = field(default_factory=dict)
    left_out_columns: Mapping[str, str] = field(default_factory=dict)
    within_rounding: Mapping[str, float] = field(default_factory=dict)
    left_out_lines: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.holds

    def in_file(self, lines: Any, rows: Mapping[str, np.ndarray], columns: Mapping[str, str]) -> Claim:
        """With what the reader left out before the checker saw the table.

        Parameters
        ----------
        rows, columns : dict
            The `left_out_rows` and `left_out_columns` of the `Dataset`.
        """
        if not self.holds:
            return self
        own = {reason: np.array([lines[row] for row in found]) for reason, found in self.left_out_rows.items()}
        by_line = {reason: found for reason, found in {**rows, **own}.items() if len(found)}
        return replace(self, left_out_lines=by_line, left_out_columns={**columns, **self.left_out_columns})

    def summary(self, lines: Sequence[int] | None = None) -> str:
        if not self.holds:
            return shown(self.reason)
        noun, absent = ("row", self.left_out_rows) if lines is None else ("line", self.left_out_lines)
        text = [f"The certificate holds. {self._statement()}"]
        text += [f"The label is {shown(self.label)}."] * bool(self.label and not self.family)
        text += [shown(self.contrast)] * bool(self.contrast)
        if self.separated_rows is not None and 0 < len(self.separated_rows) < self.n_rows:
            rows = self.separated_rows if lines is None else [lines[row] for row in self.separated_rows]
            text.append(f"Separated: {in_runs(noun, rows, _MOST_LISTED)}.")
        text.append(f"Rows: {self.n_rows:,} take part." if absent else f"Rows: all {self.n_rows:,}.")
        text += [f"Left out, {reason}: {in_runs(noun, rows, _MOST_LISTED)}." for reason, rows in absent.items()]
        intercept = "with an intercept" if self.fit_intercept else "without an intercept"
        text.append(f"Columns: {listed(self.columns, _MOST_LISTED)}, {intercept}.")
        for reason in dict.fromkeys(self.left_out_columns.values()):
            names = [name for name, own in self.left_out_columns.items() if own == reason]
            text.append(f"Left out, {reason}: column{'s' * (len(names) > 1)} {listed(names, _MOST_LISTED)}.")
        if moves := listed((f"{name} by {most:.2g}" for name, most in self.within_rounding.items()), _MOST_LISTED):
            text.append(f"That is proved of a table in which cells of these columns have moved, at most: {moves}.")
        return "\n".join(text)

    def _statement(self) -> str:
        if self.family is None:
            return f"It proves these {self.kind}: {' | '.join(listed(side, _MOST_LISTED) for side in self.sides)}."
        kind = "overlap" if self.kind == "overlap" else f"{self.kind} separation"
        rounding = ", to within rounding," * bool(self.within_rounding)
        return f"It proves {kind}{rounding} in a {self.family} regression of {shown(self.label)}."


def claim_of(evidence: Evidence, excused: Mapping[str, np.ndarray], design: Design | None = None) -> Claim:
    """Names come from the table, never from the certificate."""
    certificate, table, question = evidence.certificate, evidence.table, evidence.question
    classes = tuple(plain(table.classes)[place] for place in np.argsort(evidence.positions[:-1]))
    names = column_names(table) if design else table.names or [f"x[{column}]" for column in range(table.n_columns)]
    absent = {**excused, "a class outside the pair": _rows_without_a_side(evidence)}
    if design:
        absent = {_MISSING: design.dropped_rows} | {reason: design.user_rows(rows) for reason, rows in absent.items()}
    return Claim(
        holds=True,
        claim=certificate["claim"],
        kind=certificate["kind" if design else "claim"],
        family=design.family if design else None,
        label=table.label,
        classes=classes,
        sides=question.classes_by_side(classes),
        contrast=design.contrast() if design else None,
        columns=tuple(name for column, name in enumerate(names) if column not in evidence.aliased),
        fit_intercept=question.fit_intercept,
        n_rows=int(evidence.class_sizes[np.array(question.sides) != LEFT_OUT].sum()),
        separated_rows=design.user_rows(_separated_rows(evidence)) if design else None,
        left_out_rows={reason: rows for reason, rows in absent.items() if len(rows)},
        left_out_columns={
            names[column]: _ALIASED.format(most) if most else _CONSTANT for column, most in evidence.aliased.items()
        },
        within_rounding={names[column]: amount for column, amount in evidence.moved.items()},
    )


def _separated_rows(evidence: Evidence) -> np.ndarray:
    if (separated := evidence.certificate["separated"]) == "all":
        return np.delete(np.arange(evidence.table.n_rows), evidence.asked.left_out)
    return np.unique(np.array(separated["rows"], np.int64))


def _rows_without_a_side(evidence: Evidence) -> np.ndarray:
    idle = np.flatnonzero(evidence.question.sides_of(evidence.positions[:-1]) == LEFT_OUT)
    if len(idle) == 0:
        return idle
    rows = evidence.table.scan(lambda block: np.flatnonzero(np.isin(block.labels, idle)) + block.start, np.concatenate)
    return np.setdiff1d(rows, evidence.asked.left_out, assume_unique=True)
