"""The Python inside a formula: where its response ends, which columns it reads, and whether it goes row by row."""

import ast
from collections.abc import Sequence

import numpy as np
from formulaic.parser.algos import tokenize
from formulaic.parser.types import Token
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names

from novikoff.errors import InputError

_ROW_BY_ROW = ("I", "C", "Q", "cbind", "abs", "exp10", "np.where", "np.clip", "np.round")
_CONTRASTS = ("Treatment", "Sum", "Helmert", "Diff", "Poly", "contr.")


def sides_of(formula: str, columns: Sequence[str]) -> tuple[str, str, str]:
    """The response as written and as Python, and the terms. Outside brackets, a + parts successes from failures."""
    operators = _outside_brackets(formula)
    tilde = next((formula.index("~", token.source_start) for token in operators if "~" in token.token), 0)
    left, right = formula[:tilde].strip(), formula[tilde + 1 :]
    if not left or not right.strip():
        raise InputError(f"The formula {formula!r} needs a response, a ~ and terms, as in 'y ~ a + C(b)'.")
    operators = _outside_brackets(left)
    signs, parts = [token.token for token in operators], [left]
    if "+" in signs and set(signs) <= set("+-*/"):
        if "+" in signs[1:]:
            raise InputError(f"The response {left} is ambiguous. Write cbind(successes, failures), or use brackets.")
        parts = [part.strip() for part in (left[: operators[0].source_start], left[operators[0].source_start :][1:])]
    parts = [f"`{part}`" if part in columns and not part.isidentifier() else part for part in parts]
    return left, parts[0] if len(parts) == 1 else f"cbind({', '.join(parts)})", right


def _outside_brackets(text: str) -> list[Token]:
    operators, depth = [], 0
    for token in tokenize(text):
        if token.kind is Token.Kind.CONTEXT:
            depth += 1 if token.token in "([" else -1
        elif token.kind is Token.Kind.OPERATOR and not depth:
            operators.append(token)
    return operators


def _parsed(expression: str) -> tuple[ast.AST, dict[str, str]]:
    """Its tree, and the names in backticks that some identifiers stand for."""
    aliases: dict[str, str] = {}
    return ast.parse(sanitize_variable_names(expression, {}, aliases), mode="eval"), aliases


def variables_of(expression: str) -> set[str]:
    """formulaic's own list misses the arguments of stateful transforms."""
    tree, aliases = _parsed(expression)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    functions = {call.func for call in calls}
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in functions}
    quoted = [argument for call in calls if ast.unparse(call.func) == "Q" for argument in call.args]
    return {aliases.get(name, name) for name in names} | {str(ast.literal_eval(name)) for name in quoted}


def is_row_by_row(expression: str) -> bool:
    """Only what is known to be. Any other function or method could look at other rows."""
    return _is_row_by_row(_parsed(expression)[0])


def _is_row_by_row(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        function = getattr(np, name[3:], None) if name.startswith("np.") else TRANSFORMS.get(name)
        elementwise = isinstance(function, np.ufunc) and not function.signature
        known = elementwise or name in _ROW_BY_ROW or name.startswith(_CONTRASTS)
        return known and all(map(_is_row_by_row, [*node.args, *node.keywords]))
    if isinstance(node, ast.Attribute):
        return ast.unparse(node.value) in ("np", "contr")
    across = isinstance(node, ast.Subscript | ast.MatMult | ast.comprehension | ast.In | ast.NotIn | ast.Starred)
    return not across and all(map(_is_row_by_row, ast.iter_child_nodes(node)))
