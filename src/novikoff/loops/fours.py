"""Four float64s as one value, for sparse cells and for rows that are scored side by side."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from novikoff.loops.lanes import INT32, Lanes, arrays_among, picked, repeated, widened_cells

_FOUR = Lanes(64, 4)


@intrinsic
def four_zeros(_: Any) -> Any:
    return _FOUR(), lambda *_: _FOUR.vector(None)


@intrinsic
def load_four(_: Any, array: Any, position: Any) -> Any:
    return _FOUR(array, types.intp), functools.partial(widened_cells, count=4)


@intrinsic
def gather_four(_: Any, w: Any, columns: Any, position: Any) -> Any:
    """The weights of the four columns that are listed from `position` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, places = arrays_among(context, builder, signature, arguments)
        lanes, whole = _FOUR.vector(ir.Undefined), arguments[2].type
        for k in range(4):
            column = builder.load(builder.gep(places.data, [builder.add(arguments[2], whole(k))]))
            weight = builder.load(builder.gep(weights.data, [builder.zext(column, whole)]))
            lanes = builder.insert_element(lanes, weight, INT32(k))
        return lanes

    return _FOUR(w, columns, types.intp), emit


@intrinsic
def without_first(_: Any, lanes: Any, count: Any) -> Any:
    """The first `count` lanes become zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts = repeated(builder, arguments[1], 4)
        kept = builder.icmp_signed(">=", counts.type([0, 1, 2, 3]), counts)
        return builder.select(kept, arguments[0], _FOUR.vector(None))

    return _FOUR(_FOUR, types.intp), emit


@intrinsic
def add_across(_: Any, sums: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Add the lanes of a, in order, to the first sum; those of b to the second; and so on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, a, b, c, d = arguments
        for half in [0, 1, 4, 5], [2, 3, 6, 7]:
            left, right = picked(builder, a, c, half), picked(builder, b, d, half)
            for place in [0, 4, 2, 6], [1, 5, 3, 7]:
                sums = builder.fadd(sums, picked(builder, left, right, place))
        return sums

    return _FOUR(*[_FOUR] * 5), emit
