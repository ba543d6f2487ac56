"""Write docs/api.md from the docstrings: `python docs/make_api.py`.

A parameter or attribute is described in a NumPy-style section of its owner's docstring, or by the `doc` of its
dataclass field. Parameters that many functions share are described once, in the docstring of `novikoff.api`.
"""

import dataclasses
import functools
import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import novikoff
import novikoff.api
from novikoff.files.models import StoredModel
from novikoff.files.options import ReadOptions

PAGE = Path(__file__).with_name("api.md")
UNDESCRIBED = "UNDESCRIBED"
_SAME_PARAMETERS = {novikoff.read_table: ReadOptions, novikoff.verify: novikoff.proved_claim}
_SECTION = re.compile(r"^(\w[\w ]*)\n---+\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\*{0,2}\w+(?:, \w+)*)(?: ?: (.*))?\n((?: +.*\n)+)", re.MULTILINE)
_EXAMPLE = re.compile(r"^>>> (?:.+\n?)+", re.MULTILINE)
type Entries = dict[str, str]  # The description, by name.


def _parsed(docstring: str | None) -> tuple[str, Entries]:
    """The prose with its examples, and the entries under Parameters and Attributes."""
    text = inspect.cleandoc(docstring or "") + "\n"
    prose, *sections = _SECTION.split(text)
    entries = {}
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Attributes"):
            for names, kind, words in _ENTRY.findall(body):
                description = f"*{kind}.* " * bool(kind) + " ".join(words.split())
                entries |= dict.fromkeys(names.lstrip("*").split(", "), description)
            body = _ENTRY.sub("", body)
        prose += body
    prose = _EXAMPLE.sub(lambda example: f"```pycon\n{example[0]}```\n", prose)
    return re.sub(r"\n{3,}", "\n\n", prose).strip(), entries


def _our_bases(owner: type) -> list[type]:
    return [base for base in reversed(owner.__mro__) if base.__module__.startswith("novikoff")]


def _entries(owner: Any) -> Entries:
    """A class inherits descriptions, and a docstring overrules a field's `doc`."""
    if not isinstance(owner, type):
        borrowed = _entries(_SAME_PARAMETERS[owner]) if owner in _SAME_PARAMETERS else {}
        return borrowed | _parsed(inspect.getdoc(owner))[1]
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    found = {field.name: field.doc for field in fields if field.doc}
    for base in _our_bases(owner):
        found |= _parsed(base.__doc__)[1]
    return found


def _table(title: str, names: Iterable[str], entries: Entries) -> Iterator[str]:
    """Neighbours with one description share a row."""
    rows: list[tuple[list[str], str]] = []
    for name in names:
        description = (entries.get(name) or UNDESCRIBED).replace("|", r"\|")
        if not rows or rows[-1][1] != description:
            rows.append(([], description))
        rows[-1][0].append(f"`{name}`")
    if rows:
        lines = (f"| {', '.join(own)} | {text} |" for own, text in rows)
        yield "\n".join([f"| {title} | Meaning |", "|---|---|", *lines])


def _call(name: str, function: Callable[..., Any], shared: Entries) -> Iterator[str]:
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [own.replace(annotation=own.empty) for own in signature.parameters.values() if own.name != "self"]
    bare = inspect.Signature(parameters).format(max_width=100 - len(name))
    yield f"```python\n{name}{bare.replace('1000000000000.0', '1e12')}\n```"
    yield _parsed(inspect.getdoc(function))[0] or UNDESCRIBED
    entries = _entries(function)
    names = [own.name for own in parameters if own.name in entries or own.name not in shared]
    yield from _table("Parameter", names, entries)


def _fitted_attributes(estimator: type) -> list[str]:
    fitted = estimator().fit(pd.DataFrame({"x": [0, 1]}), [0, 1])
    return sorted(name for name in vars(fitted) if name.endswith("_"))


def _class(name: str, owner: type, shared: Entries) -> Iterator[str]:
    entries = _entries(owner)
    if hasattr(owner, "fit"):
        yield from _call(name, owner, {})
        attributes = _fitted_attributes(owner)
    else:
        yield _parsed(owner.__doc__)[0] or UNDESCRIBED
        assigned = [key for base in _our_bases(owner) for key in base.__static_attributes__]
        attributes = [*getattr(owner, "__dataclass_fields__", ()), *assigned]
    members = {key: member for base in _our_bases(owner) for key, member in vars(base).items() if key[0] != "_"}
    for key, member in members.items():
        if isinstance(member, property | functools.cached_property):
            attributes.append(key)
            entries.setdefault(key, " ".join((inspect.getdoc(member) or "").split()))
    yield from _table("Attribute", [key for key in dict.fromkeys(attributes) if key[0] != "_"], entries)
    for key, member in members.items():
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield f"### {name}.{key}"
            yield from _call(key, getattr(owner, key), shared)


def page() -> str:
    shared = _entries(novikoff.api)
    public = {name: getattr(novikoff, name) for name in novikoff.__all__} | {"StoredModel": StoredModel}
    names = sorted(public, key=lambda name: (isinstance(public[name], type), name))
    # A heading that repeats, as Audit does after audit, has a numbered anchor.
    anchors = [name.lower() + "-1" * (name[0].isupper() and name.lower() in public) for name in names]
    blocks = [
        "# API reference",
        "`python docs/make_api.py` writes this page from the docstrings. Every name is in the package `novikoff`,"
        " except `StoredModel`, which `load_model` returns.",
        ",\n".join(f"[`{name}`](#{anchor})" for name, anchor in zip(names, anchors, strict=True)),
        "## Shared parameters",
        "These mean the same wherever an entry below does not describe them.",
        *_table("Parameter", shared, shared),
    ]
    for name in names:
        blocks += [f"## {name}", *(_class if isinstance(public[name], type) else _call)(name, public[name], shared)]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
