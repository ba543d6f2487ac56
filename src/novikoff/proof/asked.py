"""The question that the data and the caller put. A certificate may only repeat it, or pick a standard one."""

from typing import NamedTuple

import numpy as np

from novikoff.data.constraints import BOTH, Question
from novikoff.data.labels import Label, as_number, find_class, plain
from novikoff.data.table import LEFT_OUT, Table
from novikoff.proof.certificate import Certificate, read_positions
from novikoff.proof.refutation import require


class Asked(NamedTuple):
    left_out: np.ndarray  # Ascending rows that take no part, for a reason that the checker was shown.
    sides: tuple[int, ...] | None = None  # For the table's classes. None allows any standard question.
    may_add_intercept: bool = True  # If not, x0 can only stand for a constant column.
    regression: bool = False


def question_of(certificate: Certificate, table: Table, asked: Asked) -> tuple[Question, list[int]]:
    """The certificate's question, if it is the one asked, and where each of the table's classes stands in it."""
    classes, own = list(certificate["classes"]), plain(table.classes)
    found = [find_class(label, classes) for label in own]
    positions = [position for position in found if position is not None]
    require(len(own) == len(classes) == len(set(positions)), "it is for other classes")
    sides = tuple(read_positions(certificate["sides"], max(2, len(classes)), BOTH).tolist())
    if len(sides) != len(classes) or type(certificate["fit_intercept"]) is not bool:
        raise ValueError("expected one side per class, and true or false for the intercept")
    in_order = positions == sorted(positions)
    require(in_order or (BOTH not in sides and _is_sorted(own, positions)), "its classes are out of order")
    if asked.sides is None:
        require(_is_standard(sides), "its sides are not all classes, a pair, or one against the rest")
    else:  # A regression's sides follow the order of the classes, and a chosen class keeps its side in any order.
        require(asked.sides == (sides if asked.regression else tuple(sides[at] for at in positions)), _OTHER_SIDES)
    _require_same_rows(read_positions(certificate["left_out"], table.n_rows), asked.left_out)
    return Question(sides, certificate["fit_intercept"]), positions


_OTHER_SIDES = "it sets other classes against each other"


def _is_sorted(labels: tuple[Label, ...], positions: list[int]) -> bool:
    """A file sorts "9" before "10", Python after, and a category as declared. Either sorting gives the same claim."""
    texts = [str(labels[place]) for place in np.argsort(positions)]
    numbers = [number for number in map(as_number, texts) if number is not None]
    return texts == sorted(texts) or (len(numbers) == len(texts) and numbers == sorted(numbers))


def _is_standard(sides: tuple[int, ...]) -> bool:
    taking_part = [side for side in sides if side != LEFT_OUT]
    return taking_part == list(range(len(taking_part))) or sorted(sides) == [0] * (len(sides) - 1) + [1]


def _require_same_rows(claimed: np.ndarray, excused: np.ndarray) -> None:
    require(
        np.isin(claimed, excused).all(),
        "it leaves out rows for no reason that the checker was given; name them, or give the weights",
    )
    require(np.isin(excused, claimed).all(), "it takes in rows that were to be left out")
