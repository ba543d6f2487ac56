"""Verdicts for every pair of classes, and for each class against the rest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from operator import itemgetter

from novikoff.data.labels import Label, plain
from novikoff.progress import report
from novikoff.results import Printable
from novikoff.separability.budget import Budget
from novikoff.separability.check import decide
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


def class_verdicts(joint: Problem, in_pairs: bool, max_work: float) -> VerdictTable:
    """For every pair of the joint problem's classes, or else for each against the rest."""
    classes, verdicts = plain(joint.table.classes), dict[Key, Verdict]()
    choices = list(combinations(range(len(classes)), 1 + in_pairs))
    for chosen in choices:
        question = joint.question.pair(*chosen) if in_pairs else joint.question.against_the_rest(*chosen)
        verdicts[itemgetter(*chosen)(classes)] = decide(Problem(joint.table, question), Budget(max_work))
        report("Comparing classes", len(verdicts), len(choices))
    return VerdictTable(verdicts)
