"""Limit the search by the work that it does, not by the clock, so that results repeat."""

import numbers

from novikoff.errors import InputError
from novikoff.progress import report

MAX_WORK = 1e12  # Roughly multiplications: a few minutes on one core.


class BudgetSpent(Exception):
    """The search ran out of work before it had a proof."""


class Budget:
    def __init__(self, max_work: float) -> None:
        if not isinstance(max_work, numbers.Real) or not max_work >= 0:
            raise InputError(f"max_work must be a number that is not negative, not {max_work!r}.")
        self.max_work: float = max_work
        self.spent: float = 0.0

    def spend(self, work: float, stage: str = "Searching for a proof") -> None:
        self.spent += work
        if self.spent > self.max_work:
            raise BudgetSpent
        report(stage)
