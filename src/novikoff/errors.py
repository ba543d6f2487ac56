"""The errors that bad input raises."""


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message names the cause and the place."""


class RowError(InputError):
    """About one row. Where the message has {row}, it says "row 3", or to someone with a file "line 5"."""

    def __init__(self, message: str, row: int) -> None:
        super().__init__(message, int(row))
        self.row = int(row)

    def naming(self, place: str) -> InputError:
        return InputError(self.args[0].replace("{row}", place, 1))

    def __str__(self) -> str:
        return str(self.naming(f"row {self.row}"))


class MissingCells(InputError):
    """Some rows have a missing cell, and were not to be dropped."""


class FamilyError(InputError):
    """The response is not one that the regression's family can have."""


class FamilyRowError(FamilyError, RowError):
    """The same, because of one row."""


class NotSeparableError(ValueError):
    """A margin was asked of rows that were not proved separable.

    Attributes
    ----------
    verdict : Verdict
        Says why.
    """

    def __init__(self, verdict: object) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"These rows have no margin to report.\n{self.verdict}"
