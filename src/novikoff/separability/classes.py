"""Verdicts for every pair of classes, and for each class against the rest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from novikoff.data.constraints import Question
from novikoff.data.labels import Label, plain
from novikoff.data.table import LEFT_OUT, Table
from novikoff.progress import report
from novikoff.results import Printable
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide, require_two_classes
from novikoff.separability.scanning import Problem
from novikoff.separability.verdict import Verdict
from novikoff.text import columns_of, listed, named_rows

type Key = Label | tuple[Label, Label]


class VerdictTable(Printable, Mapping[Key, Verdict]):
    """Verdicts by class, or by pair of classes in sorted order. Each certificate is for the whole table."""

    def __init__(self, verdicts: dict[Key, Verdict]) -> None:
        self._verdicts = verdicts

    def __getitem__(self, key: Key) -> Verdict:
        return self._verdicts[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    @property
    def separable(self) -> bool | None:
        """Whether all of them are."""
        answers = {verdict.separable for verdict in self.values()}
        return False if False in answers else None if None in answers else True

    def cells(self, lines: Sequence[int] | None = None) -> list[list[str]]:
        """The table as rows of text, under a header."""
        rows = [["Class", "Against", "Verdict", "Witness"]]
        for verdict in self.values():
            rest, chosen = verdict.sides
            names = [listed(chosen), "the rest"] if len(rest) > 1 else [listed(rest), listed(chosen)]
            witness = "" if verdict.witness_rows is None else named_rows(verdict.witness_rows, lines, 6)
            rows.append([*names, verdict.word, witness])
        return rows

    def summary(self, lines: Sequence[int] | None = None) -> str:
        return columns_of(self.cells(lines))


def _decide_all(table: Table, questions: dict[Key, tuple[int, ...]], intercept: bool, work: float) -> VerdictTable:
    require_two_classes(table.classes)
    verdicts: dict[Key, Verdict] = {}
    for key, sides in questions.items():
        verdicts[key] = decide(Problem(table, Question(sides, bool(intercept))), Budget(work))
        report("Comparing classes", len(verdicts), len(questions))
    return VerdictTable(verdicts)


def pair_verdicts(table: Table, fit_intercept: bool, max_work: float) -> VerdictTable:
    classes, places = plain(table.classes), range(len(table.classes))
    questions: dict[Key, tuple[int, ...]] = {
        (classes[first], classes[second]): tuple({first: 0, second: 1}.get(own, LEFT_OUT) for own in places)
        for first, second in combinations(places, 2)
    }
    return _decide_all(table, questions, fit_intercept, max_work)


def one_vs_rest_verdicts(table: Table, fit_intercept: bool, max_work: float) -> VerdictTable:
    classes = plain(table.classes)
    questions: dict[Key, tuple[int, ...]] = {
        chosen: tuple(int(label == chosen) for label in classes) for chosen in classes
    }
    return _decide_all(table, questions, fit_intercept, max_work)
