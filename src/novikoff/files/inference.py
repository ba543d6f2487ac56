"""Type inference: from what every partition showed of a column, to the one way in which all of them are read.

Evidence adds up, so a column's format does not depend on how the rows are cut. Nothing ambiguous is guessed.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from novikoff.errors import InputError
from novikoff.files.options import ReadOptions
from novikoff.files.sheet import Cell

NANOSECONDS = {"ns": 1, "us": 1000, "ms": 1_000_000}
ANY_UNIT = "any"  # A plain number, or a duration in its own unit.
FEW_QUANTITIES = 12  # More values than this, all like "5 kg", are measurements and no categories.
_KINDS = ("number", "date", "duration", "category")
_SETTLE = "Mend it, or use --missing VALUE, --skip-lines, --categorical or --ignore."


class Format(NamedTuple):
    kind: str  # One of _KINDS.
    reading: str = ""  # A decimal mark or "integer", an order of day and month, or a duration's unit.


@dataclass
class Evidence:
    """How many of a column's cells have each trait, and the first that has it.

    A cell whose type the source declares has that kind as a trait, and any other is "unparsed". A reading that a
    cell does not fit is the trait "not READING".
    """

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, Cell] = field(default_factory=dict)
    quantities: set[str] = field(default_factory=set)  # Some values, if all are like "5 kg".
    orders: set[tuple[str, ...]] = field(default_factory=set)  # Each declared order of categories.

    def add(self, later: Evidence, offset: int) -> None:
        self.counts += later.counts
        self.first = {trait: cell.shifted(offset) for trait, cell in later.first.items()} | self.first
        self.quantities |= later.quantities if len(self.quantities) <= FEW_QUANTITIES else set()
        self.orders |= later.orders

    def fitting(self, readings: list[str]) -> list[str]:
        return [reading for reading in readings if not self.counts[f"not {reading}"]]

    def closest(self, readings: list[str]) -> str:
        return min(readings, key=lambda reading: self.counts[f"not {reading}"])


class Inference:
    """Formats for some columns. Where the evidence allows none there is a best guess, and an entry in `problems`."""

    def __init__(
        self,
        evidence: Mapping[str, Evidence],
        wanted: Mapping[str, Format],
        options: ReadOptions,
        semicolons: bool,
        may_round: bool,
    ) -> None:
        self._options, self._semicolons, self._may_round = options, semicolons, may_round
        self._marks = [options.decimal] if options.decimal else [".", ","]
        self._day_first: set[bool] = set()
        self.problems: list[InputError] = []
        kinds = {name: self._kind(own, wanted.get(name)) for name, own in evidence.items()}
        numbers = [own for name, own in evidence.items() if kinds[name] == "number"]
        # A column that reads well with either decimal mark follows those that read with only one.
        self._shown = {
            mark for own in numbers for mark in self._marks if own.fitting(self._marks) == [mark] and own.counts[mark]
        }
        self.formats = {
            name: Format(kinds[name], self._reading(own, kinds[name], wanted.get(name)))
            for name, own in evidence.items()
        }
        # Numbers that the CSV parser made have lost their spelling, which some conclusions need.
        commas_in_doubt = "." not in self._shown and not options.decimal and any(own.counts[","] for own in numbers)
        self.needs_text = any(
            own.counts["preparsed"] and (commas_in_doubt or self.formats[name] != ("number", "."))
            for name, own in evidence.items()
        )

    @property
    def day_first(self) -> bool | None:
        return next(iter(self._day_first)) if len(self._day_first) == 1 else self._options.day_first

    def _refuse(self, evidence: Evidence, trait: str, problem: str) -> None:
        if evidence.counts[trait]:
            self.problems.append(evidence.first[trait].error(problem))

    def _kind(self, evidence: Evidence, wanted: Format | None) -> str:
        counts = evidence.counts
        self._refuse(evidence, "unusable", "cells of the type {} cannot be used. Leave the column out.")
        if wanted and wanted.kind == "category":
            return "category"
        declared = sorted((kind for kind in _KINDS if counts[kind]), key=lambda kind: evidence.first[kind].line)
        if wanted and wanted.reading == ANY_UNIT:
            wanted = Format("duration" if counts["duration"] else "number")
        if wanted is None and counts["unparsed"] and declared in ([], ["number"]):
            return self._kind_of_text(evidence)
        kind = wanted.kind if wanted else next(iter(declared), "number")
        must = f"the column must hold a {kind}" if wanted else f"an earlier partition holds a {kind} there"
        for other in declared:
            if other == "category" != kind:
                parse = " See --parse-text." * (evidence.first[other].noun == "Line")
                self._refuse(evidence, other, f"{{}} is text, but {must}.{parse}")
            elif other != kind:
                self._refuse(evidence, other, f"{{}} is a {other}, but {must}.")
        if kind == "duration":
            self._refuse(evidence, "unparsed", f"{{}} has no unit of time, but {must}.")
        return kind

    def _kind_of_text(self, evidence: Evidence) -> str:
        counts = evidence.counts
        n_values = counts["unparsed"] + counts["number"]
        if 2 * counts["like a date"] > n_values:
            self._refuse(evidence, "number", f"{{}} is not a date like the others. {_SETTLE}")
            return "date"
        n_numbers = n_values - counts[f"not {evidence.closest(self._marks)}"]
        measured = len(evidence.quantities) > FEW_QUANTITIES and not (counts["no quantity"] or counts["number"])
        words = not (counts["digits"] or counts["number"]) or (5 * n_numbers < n_values and not measured)
        return "category" if words else "number"

    def _reading(self, evidence: Evidence, kind: str, wanted: Format | None) -> str:
        if kind == "duration":
            units = [unit for unit in NANOSECONDS if evidence.counts[unit]]
            return wanted.reading if wanted and wanted.reading in NANOSECONDS else next(iter(units), "ns")
        return self._number_reading(evidence) if kind == "number" else self._order(evidence) if kind == "date" else ""

    def _number_reading(self, evidence: Evidence) -> str:
        counts, mark = evidence.counts, evidence.closest(self._marks)
        self._refuse(evidence, f"not {mark}", f"{{}} is not a number like the others. {_SETTLE}")
        if counts["long text"] and not counts["fraction"]:
            self._refuse(evidence, "not integer", "{} is too long to hold exactly. Use --ignore.")
            return "integer"
        either = len(evidence.fitting(self._marks)) == 2 and counts["either mark"]
        if either and (self._semicolons or counts[","] or self._shown == {","}):
            if len(self._shown) == 1:
                mark = next(iter(self._shown))
            else:
                advice = "Name the decimal mark with --decimal . or --decimal ,"
                self._refuse(evidence, "either mark", f"{{}} is ambiguous. {advice}")
        self._refuse(evidence, "infinite", "{} is infinite. Mend it, or leave out its row or its column.")
        if not self._may_round and counts["fraction"]:
            self._refuse(evidence, "long integer", "{} is too long for a float, which another partition holds there.")
        if not (self._may_round or self._options.parse_text):
            problem = "{} has over 15 digits, which a float would round. Round the column, or cast it to floats."
            self._refuse(evidence, "long decimal", problem)
        return mark

    def _order(self, evidence: Evidence) -> str:
        if not self._may_round:
            problem = "{} goes on below a microsecond, where dates would tie. Truncate them, or subtract a start."
            self._refuse(evidence, "nanoseconds", problem)
        told = self._options.day_first
        orders = ["plain", *["day first"] * (told is not False), *["month first"] * (told is not True)]
        order, fitting = evidence.closest(orders), evidence.fitting(orders)
        self._refuse(evidence, f"not {order}", f"{{}} is not a date like the others. {_SETTLE}")
        if fitting == orders[1:] and told is None:
            self._refuse(evidence, "either order", "{} is ambiguous. Use --day-first or --month-first.")
        elif order != "plain":
            self._day_first.add(order == "day first")
        return order
