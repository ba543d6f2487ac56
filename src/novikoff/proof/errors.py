"""The errors that bad input raises."""


class InputError(ValueError):
    """The data, a file or an option cannot be used. The message names the cause and the place."""


class NotSeparableError(ValueError):
    """A margin was asked of rows that were not proved separable. `verdict` says why."""

    def __init__(self, verdict: object) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"These rows have no margin to report.\n{self.verdict}"
