"""Turn a formula and a model frame into columns. Only the formula is ever evaluated, never a column's name."""

import contextlib
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, Self

import formulaic
import numpy as np
import pandas as pd
from formulaic.parser.types import Factor, Term
from formulaic.transforms import TRANSFORMS
from formulaic.utils.layered_mapping import LayeredMapping
from formulaic.utils.stateful_transforms import stateful_eval

from novikoff.data.matrices import Matrix
from novikoff.errors import InputError
from novikoff.regression.expressions import is_row_by_row, sides_of, variables_of
from novikoff.regression.response import whole_where_possible

_FEW_ROWS = 1000  # Up to here, dummies are quicker dense.
_ONE = "1\u200b"  # Stands for a column called 1, which formulaic would merge with the intercept.


def _require_levels(values: Any, levels: Sequence[Any] | None) -> None:
    """formulaic would code any other value as the reference."""
    if pd.isna(values).any():
        raise ValueError("it is missing on some rows")
    if levels is not None and not pd.Series(values).isin(levels).all():
        raise ValueError("it has a value that is not among the levels given")


def _category(values: Any, *arguments: Any, **options: Any) -> Any:
    """formulaic's C. All numbers are floats by now, and the level 1 should not read 1.0."""
    _require_levels(values, options.get("levels"))
    if values.dtype.kind == "f":
        values = pd.Series(whole_where_possible(np.asarray(values)))
    return TRANSFORMS["C"](values, *arguments, **options)


def _labels(values: Any, *, levels: Sequence[Any] | None = None) -> pd.Series:
    """C in a response, which has no contrasts."""
    _require_levels(values, levels)
    return pd.Series(values if levels is None else pd.Categorical(values, levels))


_TERM_FUNCTIONS = {"C": _category}
_RESPONSE_FUNCTIONS = {"C": _labels, "cbind": lambda *columns: np.column_stack(columns)}


class Formula:
    """`used` holds the columns that it reads, and `response_column` the response if that is just a column."""

    def __init__(self, terms: formulaic.SimpleFormula, response: str, shown: str, columns: Sequence[str]) -> None:
        self._terms, self._response, self.response_name = terms, response, shown
        factors = dict.fromkeys(factor for term in terms for factor in term.factors)
        self._lookups, self._expressions = (
            [factor.expr for factor in factors if factor.eval_method is method]
            for method in (Factor.EvalMethod.LOOKUP, Factor.EvalMethod.PYTHON)
        )
        self.response_column = next((name for name in columns if response in (name, f"`{name}`", f"C({name})")), None)
        self.in_response = {self.response_column} if self.response_column else variables_of(response or "0")
        names = self.in_response.union(self._lookups, *map(variables_of, self._expressions))
        names |= {"1"} if _ONE in names else set()
        self.used = [name for name in columns if name in names]

    @classmethod
    def given(cls, text: str | None, columns: Sequence[str], reserved: Container[str | None], intercept: bool) -> Self:
        """Without a text, every column enters as it is. Neither that nor a dot takes in the `reserved` ones."""
        free = [_ONE if name == "1" else name for name in columns if name not in reserved]
        if text is None:
            ones = [Factor("1", eval_method="literal")] * intercept
            factors = ones + [Factor(name, eval_method="lookup") for name in free]
            return cls(formulaic.Formula([Term([factor]) for factor in factors], _ordering="none"), "", "y", columns)
        with _explained("The formula cannot be read"):
            shown, response, right = sides_of(text, columns)
            taken = cls(formulaic.Formula([]), response, shown, columns).in_response
            available = [name for name in free if name.replace(_ONE, "1") not in taken]
            terms = formulaic.Formula.from_spec(
                right.replace("`1`", f"`{_ONE}`"), context={"__formulaic_variables_available__": available}
            )
            if not isinstance(terms, formulaic.SimpleFormula):
                raise InputError(f"The formula {text!r} has several parts. Write a fixed effect as + C(name).")
            if not intercept and "1" in map(str, terms):
                raise InputError("A formula says for itself whether it has an intercept. To have none, write ~ 0 + ...")
            return cls(terms, response, shown, columns)

    def require_row_by_row(self) -> None:
        """In partitions, a term that looks at other rows would mean something else in each."""
        response = [self._response] * bool(self._response and not self.response_column)
        if across := [term for term in self._expressions + response if not is_row_by_row(term)]:
            raise InputError(
                f"The term {across[0]} may depend on other rows, so it cannot be worked out a partition at a time."
                " Make it a column first, or load the table whole."
            )

    def response(self, frame: pd.DataFrame) -> pd.Series | np.ndarray:
        if self.response_column:
            return frame[self.response_column]
        values = _evaluate(self._response, frame, _RESPONSE_FUNCTIONS)
        if np.ndim(values) == 0 or len(values) != len(frame):
            raise InputError(f"The response {self.response_name} must have one value for each row.")
        return values

    def levels(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        """The values that each categorical factor takes on these rows."""
        frame = _with_one(frame)
        factors = {name: frame[name] for name in self._lookups if name in frame}
        factors |= {term: _evaluate(term, frame, _TERM_FUNCTIONS) for term in self._expressions}
        return {
            name: pd.Series(getattr(values, "__wrapped__", values)).drop_duplicates()
            for name, values in factors.items()
            if _is_categorical(values)
        }

    def columns(
        self, frame: pd.DataFrame, levels: Mapping[str, pd.Index] | None = None
    ) -> tuple[Matrix, tuple[str, ...]]:
        """The design matrix and its names. `levels` fixes those of a table of which this is one partition."""
        frame = _with_one(frame)
        coded = [name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
        for name in coded:  # An unused level would become the reference.
            frame[name] = frame[name].cat.remove_unused_categories()
        large = len(frame) > _FEW_ROWS and (coded or any(term.startswith("C(") for term in self._expressions))
        state = {name: (Factor.Kind.CATEGORICAL, {"categories": list(own)}) for name, own in (levels or {}).items()}
        output = "sparse" if large else "numpy"
        spec = formulaic.ModelSpec(self._terms, encoder_state=state, output=output, na_action="ignore")
        with _explained("The formula cannot be evaluated"):
            matrix = spec.get_model_matrix(frame, context=_TERM_FUNCTIONS)
            names = tuple(name.replace(_ONE, "1") for name in matrix.model_spec.column_names)
            return matrix.__wrapped__.astype(np.float64, copy=False), names


def _with_one(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**{_ONE: frame["1"]} if "1" in frame else {})


def _is_categorical(values: Any) -> bool:
    if hasattr(values, "__formulaic_metadata__"):
        return values.__formulaic_metadata__.kind is Factor.Kind.CATEGORICAL
    return isinstance(values, pd.Series) and values.dtype.kind == "O"


@contextlib.contextmanager
def _explained(failure: str) -> Iterator[None]:
    """A formula is the user's code, so it can fail in any way. A log of zero is reported later, with its row."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{failure}: {str(error).partition('\n')[0]}") from None


def _evaluate(expression: str, frame: pd.DataFrame, functions: Mapping[str, Any]) -> Any:
    with _explained(f"{expression} cannot be evaluated"):
        names = LayeredMapping(LayeredMapping(frame, name="data"), functions, TRANSFORMS)
        return stateful_eval(expression, names, None, None, None)
