"""An option is declared once, as a dataclass field. The command line and the API reference are built from it."""

from dataclasses import field


def option[Value](default: Value, doc: str, *flags: str, parsed_as: object = None, **details: object) -> Value:
    """A field that is also a flag, by default of its own name. `details` are keywords of Typer's `Option`.

    `parsed_as` is the type on the command line, where that takes less than Python does.
    """
    return field(default=default, doc=doc, metadata={"flags": flags, "parsed_as": parsed_as, "details": details})
