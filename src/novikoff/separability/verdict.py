"""The answer to "is there a separating plane?", with its certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from novikoff.data import exact
from novikoff.data.constraints import Question, ids_of
from novikoff.data.labels import Label, plain
from novikoff.data.matrices import floats
from novikoff.data.table import LEFT_OUT
from novikoff.proof.certificate import Certificate, certify, store_ids, store_numbers
from novikoff.results import Reportable
from novikoff.separability.cover import cover
from novikoff.separability.proposals import Separator, Witness
from novikoff.separability.scanning import Problem, summarise
from novikoff.text import counted, listed, named_rows, shown


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Reportable):
    """Whether a plane separates the classes, with the proof.

    Attributes
    ----------
    separable : bool or None
        True with a plane, False with a witness, or None if the work budget ran out.
    n_rows, n_columns : int
        The size of the table, without any rows that take no part.
    classes, sides : tuple
        The classes, and those on each side. Of two sides, the last is the positive one.
    feature_names : tuple of str or None
        The columns' names, if they came with any.
    label : str or None
        The name of the labels' column, if it came with one.
    fit_intercept : bool
        Whether the plane may miss the origin.
    n_scans : int
        How often the table had been read by the end.
    certificate : dict or None
        The proof, for `verify`. There is none if it is undecided, or if only one side has rows.
    coef, intercept
        The plane: a vector and a float for two sides. For more, each has one entry per side, and the highest score
        wins.
    margin_is_tiny : bool
        Whether the margin is as small as rounding. Then only the certificate's exact weights are sure to separate.
    witness_rows, witness_weights : array or None
        Rows that cannot be separated, and weights under which their signed vectors sum to zero.
    shared_point : array or None
        A point in both classes' hulls, if the witness holds two sides and there is an intercept.
    cover_chance, rank
        The chance that random labels would be separable, and the rank of the rows with x0. Both are None if that chance
        is negligible.
    """

    separable: bool | None
    n_rows: int
    n_columns: int
    classes: tuple[Label, ...]
    sides: tuple[tuple[Label, ...], ...]
    feature_names: tuple[str, ...] | None
    fit_intercept: bool
    n_scans: int
    certificate: Certificate | None = None
    coef: Any = None
    intercept: Any = None
    margin_is_tiny: bool = False
    witness_rows: np.ndarray | None = None
    witness_weights: np.ndarray | None = None
    shared_point: np.ndarray | None = None
    rank: int | None = None
    cover_chance: float | None = None
    label: str | None = None
    _problem: Problem | None = None

    def __getstate__(self) -> dict[str, object]:
        """Where the certificate's weights are just `coef` and `intercept`, a pickle holds them once."""
        if self.separable and self.certificate and self.certificate["weights"] == self._stored_weights():
            return super().__getstate__() | {"certificate": self.certificate | {"weights": None}}
        return super().__getstate__()

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if self.separable and self.certificate and self.certificate["weights"] is None:
            self.certificate["weights"] = self._stored_weights()

    def _stored_weights(self) -> list[list[float]]:
        return np.column_stack([np.atleast_2d(self.coef), self.intercept]).tolist()

    @property
    def word(self) -> str:
        """One of "separable", "inseparable" and "undecided"."""
        return {True: "separable", False: "inseparable", None: "undecided"}[self.separable]

    def headline(self) -> str:
        """The answer in one sentence."""
        plane = "plane" if self.fit_intercept else "plane through the origin"
        if len(self.sides) > 2:
            subject, task = "set of linear scores", f"ranks the right one of {len(self.sides)} classes first"
        else:
            subject, task = plane, f"splits {listed(self.sides[1], 4)} from {listed(self.sides[0], 4)}"
        if self.separable is None:
            return f"Undecided: the work budget ran out before showing whether a {subject} {task}."
        every = f"on all {counted(self.n_rows, 'row')}"
        if self.separable:
            return f"Separable: a {subject} {task} {every}."
        return f"Not separable: no {subject} {task} {every}, so no perceptron can converge."

    def summary(self, lines: Sequence[int] | None = None) -> str:
        label = [f"The label is {shown(self.label)}."] * bool(self.label and lines is None)  # A reader has said so.
        return "\n".join([self.headline(), *label, *self.details(lines)])

    def details(self, lines: Sequence[int] | None = None) -> list[str]:
        """The sentences that follow the headline."""
        if self.separable is None:
            return ["Raise max_work (--max-work) and try again."]
        if self.witness_rows is not None:
            rows = np.unique(self.witness_rows)
            text = [f"The proof is {named_rows(rows, lines)}: these alone cannot be separated."]
            if self.shared_point is not None:
                text.append(f"A weighted average of either side's rows there is the point {self._point()}.")
            advice = "Next: check those labels, add a column that tells them apart, or accept some errors."
            return [*text, *self.cautions(), advice]
        return [*self.cautions(), "Next: the mistake bound says how long a perceptron can take on these rows."]

    def cautions(self) -> list[str]:
        """Sentences on how much the verdict means."""
        text = []
        if self.margin_is_tiny:
            text.append(
                "The margin is as small as rounding. The certificate holds exact weights; rounded to floats,"
                " they may not separate."
            )
        if self.cover_chance is not None:
            size = f"With {counted(self.n_rows, 'row')} of rank {self.rank:,}"
            if self.rank == self.n_rows:
                text.append(f"{size}, any labels would be separable, so this says nothing about yours.")
            else:
                text.append(f"{size}, up to {self.cover_chance:.1%} of random labellings are separable (Cover).")
        return text

    def _point(self) -> str:
        assert self.shared_point is not None
        names = self.feature_names or [f"x[{column}]" for column in range(self.n_columns)]
        columns = np.arange(self.n_columns) if self.n_columns <= 6 else np.flatnonzero(self.shared_point)
        parts = [f"{shown(names[column])} = {self.shared_point[column]:.6g}" for column in columns[:6]]
        return f"({', '.join(parts + ['...'] * (self.n_columns > 6))})"


def user_weights(weights: np.ndarray) -> tuple[np.ndarray, Any]:
    """Split weights into a read-only `coef` and an `intercept`."""
    weights = frozen(weights + 0.0)
    return (weights[0, :-1], float(weights[0, -1])) if len(weights) == 1 else (weights[:, :-1], weights[:, -1])


def frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _shared_point(witness: Witness, question: Question) -> np.ndarray | None:
    own, rival = witness.constraints.own, witness.constraints.rival
    if len({*own.tolist(), *rival.tolist()}) > 2 or not question.fit_intercept:
        return None
    weights = witness.weights * (own == own[0])
    return frozen((weights / weights.sum()) @ floats(witness.constraints.X)) if weights.any() else None


def _certificate(problem: Problem, answer: Witness | Separator) -> Certificate | None:
    """A claim has no empty side. A class whose rows were all left out takes no part, and one side alone is no claim."""
    table, question, (fingerprint, _, counts) = problem.table, problem.question, summarise(problem.table)
    filled = sorted({side for side, count in zip(question.sides, counts.tolist(), strict=True) if count} - {LEFT_OUT})
    places = {side: place for place, side in enumerate(filled)}
    if len(filled) < 2 or (isinstance(answer, Witness) and not places.keys() >= set(answer.constraints.rival.tolist())):
        return None
    asked = Question(tuple(places.get(side, LEFT_OUT) for side in question.sides), question.fit_intercept)
    if isinstance(answer, Witness):
        ids = ids_of(answer.constraints.rows, np.searchsorted(filled, answer.constraints.rival))
        witness = {**store_ids(ids), "weights": answer.weights.tolist()}
        return certify("inseparable", table, fingerprint, asked, witness=witness)
    weights = answer.plane.weights
    if len(filled) < question.n_sides:
        weights = exact.over_one_denominator(weights[filled])[0]
        weights = np.diff(weights, axis=0) if len(filled) == 2 else weights
    return certify("separable", table, fingerprint, asked, weights=store_numbers(weights))


def verdict_of(problem: Problem, answer: Witness | Separator | None) -> Verdict:
    table, question, (rank, chance) = problem.table, problem.question, cover(problem)
    classes = plain(table.classes)
    verdict = partial(
        Verdict,
        n_rows=problem.n_rows,
        n_columns=table.n_columns,
        classes=classes,
        sides=question.classes_by_side(classes),
        feature_names=table.names,
        label=table.label,
        fit_intercept=question.fit_intercept,
        n_scans=table.n_scans,
        rank=rank,
        cover_chance=chance,
        _problem=problem,
    )
    if answer is None:
        return verdict(None)
    if isinstance(answer, Separator):
        (coef, intercept), proof = user_weights(answer.plane.rounded), _certificate(problem, answer)
        margins, errors = (1.0, 0.0) if answer.floor > 0 else answer.plane.enclose(answer.support)
        tiny = not np.all(margins > 2 * errors)
        return verdict(True, certificate=proof, coef=coef, intercept=intercept, margin_is_tiny=tiny)
    order = np.argsort(answer.constraints.ids)
    answer = Witness(answer.constraints.take(order), answer.weights[order])
    rows, weights, point = frozen(answer.constraints.rows), frozen(answer.weights), _shared_point(answer, question)
    proof = _certificate(problem, answer)
    return verdict(False, certificate=proof, witness_rows=rows, witness_weights=weights, shared_point=point)
