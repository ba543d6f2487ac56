"""How a check fails."""


class Refuted(Exception):
    """The certificate does not hold for this table. The message says why."""

    def sentence(self) -> str:
        return f"The certificate does not hold: {self}."


class Damaged(Refuted):
    def sentence(self) -> str:
        return f"The certificate is damaged ({self})."


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refuted(otherwise)
