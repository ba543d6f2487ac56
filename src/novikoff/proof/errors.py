"""The errors that bad input raises."""

from typing import Any


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message names the cause and the place."""


class MissingCells(InputError):
    """`rows` holds the positions of the rows that have a missing cell."""

    def __init__(self, rows: Any) -> None:
        super().__init__(rows)
        self.rows = rows

    def __str__(self) -> str:
        named = ", ".join(map(str, self.rows[:12])) + f" and {len(self.rows) - 12:,} more" * (len(self.rows) > 12)
        return (
            f'Cells are missing (NaN) in row{"s" * (len(self.rows) > 1)} {named}. Fill them in, or pass missing="drop".'
        )


class NotSeparableError(ValueError):
    """A margin was asked of rows that were not proved separable. `verdict` says why."""

    def __init__(self, verdict: object) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"These rows have no margin to report.\n{self.verdict}"
