"""Verdicts for every pair of classes, and for each class against the rest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from novikoff.loops.progress import report
from novikoff.proof.constraints import Question
from novikoff.proof.labels import plain
from novikoff.proof.table import LEFT_OUT, Table, as_table
from novikoff.separability.budget import MAX_WORK, Budget
from novikoff.separability.check import decide, require_two_classes
from novikoff.separability.printable import Printable
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict
from novikoff.separability.wording import columns_of, listed, named_rows


class VerdictTable(Printable, Mapping[Any, Verdict]):
    """Verdicts by class, or by pair of classes in sorted order. Each certificate is for the whole table."""

    def __init__(self, verdicts: dict[Any, Verdict]) -> None:
        self._verdicts = verdicts

    def __getitem__(self, key: Any) -> Verdict:
        return self._verdicts[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    @property
    def separable(self) -> bool | None:
        """Whether all of them are."""
        answers = {verdict.separable for verdict in self.values()}
        return False if False in answers else None if None in answers else True

    def cells(self, lines: Sequence[int] | None = None) -> list[list[str]]:
        rows = [["Class", "Against", "Verdict", "Witness"]]
        for verdict in self.values():
            rest, chosen = verdict.sides
            names = [listed(chosen), "the rest"] if len(rest) > 1 else [listed(rest), listed(chosen)]
            witness = "" if verdict.witness_rows is None else named_rows(verdict.witness_rows, lines, 6)
            rows.append([*names, verdict.word, witness])
        return rows

    def summary(self, lines: Sequence[int] | None = None) -> str:
        return columns_of(self.cells(lines))


def check_pairs(X: Any, y: Any = None, *, fit_intercept: bool = True, max_work: float = MAX_WORK) -> VerdictTable:
    """A verdict for every pair of classes. Each has a budget of `max_work`.

    >>> check_pairs([[0], [1], [2], [1]], list("abbc"))
    Class  Against  Verdict      Witness
    a      b        separable
    a      c        separable
    b      c        inseparable  rows 1 and 3
    """
    table = as_table(X, y)
    classes, places = plain(table.classes), range(len(table.classes))
    questions = {
        (classes[first], classes[second]): tuple({first: 0, second: 1}.get(own, LEFT_OUT) for own in places)
        for first, second in combinations(places, 2)
    }
    return _decide_all(table, questions, fit_intercept, max_work)


def check_one_vs_rest(X: Any, y: Any = None, *, fit_intercept: bool = True, max_work: float = MAX_WORK) -> VerdictTable:
    """A verdict for each class against all the others. Each has a budget of `max_work`."""
    table = as_table(X, y)
    classes = plain(table.classes)
    questions = {chosen: tuple(int(label == chosen) for label in classes) for chosen in classes}
    return _decide_all(table, questions, fit_intercept, max_work)


def _decide_all(table: Table, questions: dict[Any, tuple[int, ...]], intercept: bool, work: float) -> VerdictTable:
    require_two_classes(table.classes)
    verdicts: dict[Any, Verdict] = {}
    for key, sides in questions.items():
        verdicts[key] = decide(Problem(table, Question(sides, bool(intercept))), Budget(work))
        report("Comparing classes", len(verdicts), len(questions))
    return VerdictTable(verdicts)
