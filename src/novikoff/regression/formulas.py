"""Turn a formula and a data frame into columns. Only the formula is ever evaluated, never a column's name."""

import re
from typing import Any

import formulaic
import narwhals as nw
import numpy as np
import pandas as pd
from formulaic.parser.types import Factor, Term

from novikoff.proof.errors import InputError
from novikoff.proof.matrices import EXACT_INTEGERS

_NAME = r"\s*(`[^`]+`|[^\W\d][\w.]*)\s*"


def as_pandas(data: Any) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame | dict):
        try:
            frame = nw.from_native(data, eager_only=True)
        except TypeError:
            raise InputError(f"data must be a data frame, not {type(data).__name__}.") from None
        data = {column.name: column.to_numpy() for column in frame.iter_columns()}
    return pd.DataFrame(data, copy=False).rename(columns=str).reset_index(drop=True)


class Model:
    """What a formula asks for. Without one, every column enters as it is."""

    def __init__(self, formula: str | None, data: pd.DataFrame, fit_intercept: bool = True) -> None:
        self.data, self.left, self.response_name = data, list[Any](), "y"
        if formula is None:
            self.right = _lookups(list(data.columns), fit_intercept)
            return
        sides = re.fullmatch(r"((?:`[^`]*`|[^~`])+)~(.+)", formula, re.DOTALL)
        if not sides or not sides[1].strip():
            raise InputError(f"The formula {formula!r} needs a response, a ~ and terms, as in 'y ~ a + C(b)'.")
        self.response_name = left = sides[1].strip()
        pair = re.fullmatch(rf"cbind\(({_NAME[3:]}),(.+)\)", left) or re.fullmatch(rf"({_NAME})\+(.+)", left)
        parts = [pair[1], pair[3]] if pair else [left]
        self.left = [self._parse(f"0 + {part}" if re.fullmatch(_NAME, part) else f"0 + I({part})") for part in parts]
        taken = set().union(*(part.required_variables for part in self.left))
        self.right = self._parse(sides[2], [name for name in data.columns if name not in taken])

    def _parse(self, text: str, available: list[str] | None = None) -> Any:
        try:
            return formulaic.Formula.from_spec(text, context={"__formulaic_variables_available__": available or []})
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise InputError(f"The formula cannot be read: {str(error).splitlines()[0]}") from None

    def used(self) -> pd.DataFrame:
        names = set().union(*(part.required_variables for part in [*self.left, self.right]))
        factors = " ".join(factor.expr for term in self.right for factor in term.factors)
        return self.data[[name for name in self.data.columns if name in names or f"Q({name!r})" in factors]]

    def response(self, rows: pd.DataFrame) -> np.ndarray:
        columns = []
        for part in self.left:
            name = part[0].factors[0].expr
            columns.append(rows[name].to_numpy() if name in rows else _evaluate(part, rows, "numpy")[0][:, -1])
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def fix_columns(self, rows: pd.DataFrame) -> tuple[str, ...]:
        """Code all later rows as these are coded, whichever levels they happen to hold."""
        self.right = _model_matrix(self.right, rows, "numpy").model_spec
        return tuple(self.right.column_names)

    def columns(self, rows: pd.DataFrame) -> tuple[Any, tuple[str, ...]]:
        for name, column in rows.items():
            if column.dtype.kind in "iu" and max(int(column.max()), -int(column.min())) > EXACT_INTEGERS:
                raise InputError(
                    f"Column {name!r} has integers past 2**53, which a formula would round. Subtract an offset."
                )
        coded = any(dtype.kind not in "biuf" for dtype in rows.dtypes) or "C(" in str(self.right)
        return _evaluate(self.right, rows, "sparse" if coded and len(rows) > 1000 else "numpy")


def _lookups(names: list[str], intercept: bool) -> Any:
    factors = [Factor("1", eval_method="literal")] * intercept + [Factor(name, eval_method="lookup") for name in names]
    return formulaic.Formula([Term([factor]) for factor in factors], _ordering="none")


def _evaluate(formula: Any, rows: pd.DataFrame, output: str) -> tuple[Any, tuple[str, ...]]:
    matrix = _model_matrix(formula, rows, output)
    return matrix.__wrapped__.astype(np.float64, copy=False), tuple(matrix.model_spec.column_names)


def _model_matrix(formula: Any, rows: pd.DataFrame, output: str) -> Any:
    rows = rows.astype({name: "category" for name, dtype in rows.dtypes.items() if dtype.kind not in "biuf"})
    try:
        with np.errstate(all="ignore"):  # A log of zero is reported later, with its row and column.
            return formula.get_model_matrix(rows, context={}, output=output, na_action="ignore")
    except (formulaic.errors.FormulaicError, TypeError, ValueError) as error:
        raise InputError(f"The formula cannot be evaluated: {str(error).splitlines()[0]}") from None
