"""Eight float32s as one value, and the shuffles that turn eight rows' cells into one lane for each row."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from novikoff.loops.lanes import Lanes, picked, widened_cells

_EIGHT = Lanes(32, 8)
# Three rounds of these shuffles transpose eight vectors. Adding each round's two results gives their sums instead.
_ROUNDS = (
    ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)
_COLUMNS = 0, 2, 1, 3, 4, 6, 5, 7  # Where the rounds leave each column.


def _shuffled(builder: Any, parts: list[Any], places: list[int]) -> list[Any]:
    return [picked(builder, *couple, places) for couple in zip(parts[::2], parts[1::2], strict=True)]


def folded(builder: Any, parts: list[Any], add: Any) -> Any:
    """One vector of the sums of eight."""
    for halves in _ROUNDS:
        parts = list(map(add, *(_shuffled(builder, parts, half) for half in halves), strict=True))
    return parts[0]


@intrinsic
def eight_zeros(_: Any) -> Any:
    return _EIGHT(), lambda *_: _EIGHT.vector(None)


@intrinsic
def load_eight(_: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fptrunc(widened_cells(context, builder, signature, arguments, 8), _EIGHT.vector)

    return _EIGHT(array, types.intp), emit


@intrinsic
def totals(_: Any, rows: Any) -> Any:
    """The sum of each of eight rows, in any order."""
    return _EIGHT(rows), lambda _, builder, __, values: folded(
        builder, cgutils.unpack_tuple(builder, values[0]), builder.fadd
    )


@intrinsic
def transposed(_: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, arguments[0])
        for low, high in _ROUNDS:
            parts = _shuffled(builder, parts, low) + _shuffled(builder, parts, high)
        return context.make_tuple(builder, rows, [parts[place] for place in _COLUMNS])

    return rows(rows), emit
