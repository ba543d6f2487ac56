"""Sixteen 16-bit integers as one value. A processor multiplies four times as many of these as of float64s."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from novikoff.loops.eights import folded
from novikoff.loops.lanes import INT32, WIDTH, address, arrays_among, fetch_line, picked, repeated

BLOCK = 8
_INT16, _INT64 = ir.IntType(16), ir.IntType(64)
_SHORTS, _PRODUCTS = ir.VectorType(_INT16, WIDTH), ir.VectorType(INT32, WIDTH)


def _load(builder: Any, cells: Any, position: Any, dtype: Any = types.int16) -> Any:
    """Sixteen cells, widened to 32 bits."""
    stored = ir.VectorType(ir.IntType(dtype.bitwidth), WIDTH)
    values = builder.load(builder.bitcast(builder.gep(cells, [position]), stored.as_pointer()), typ=stored, align=1)
    return (builder.sext if dtype.signed else builder.zext)(values, _PRODUCTS)


def _shorts_at(builder: Any, array: Any, position: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [position]), _SHORTS.as_pointer())


def _high_half(builder: Any, whole: Any) -> Any:
    return builder.trunc(builder.lshr(whole, _PRODUCTS([16] * WIDTH)), _SHORTS)


def _dots(builder: Any, rows: list[Any], vector: Any, dtype: Any, width: Any, shift: Any, asked: list[Any]) -> Any:
    """Up to eight rows times a vector, shifted right so as to fit 32 bits.

    Each two products are shifted before they are added. Those of up to 2,048 bytes can wait until the end.
    The rows in `asked` are prefetched line by line, so that arithmetic hides the wait.
    """
    shifts = repeated(builder, builder.trunc(shift, INT32), BLOCK)
    zeros = shifts.type(None)
    early, late = (shifts, zeros) if dtype.bitwidth > 8 else (zeros, shifts)
    sums = [cgutils.alloca_once_value(builder, zeros) for _ in range(BLOCK)]
    with cgutils.for_range(builder, builder.udiv(width, _INT64(WIDTH))) as loop:
        column = builder.mul(loop.index, _INT64(WIDTH))
        for row in asked:
            fetch_line(builder, builder.gep(row, [column]))
        factors = _load(builder, vector, column, dtype)
        for row, own in zip(rows, sums, strict=False):
            terms = builder.mul(_load(builder, row, column), factors)
            pairs = builder.add(*(picked(builder, terms, terms, range(odd, WIDTH, 2)) for odd in (0, 1)))
            builder.store(builder.add(builder.load(own), builder.ashr(pairs, early)), own)
    return folded(builder, [builder.ashr(builder.load(own), late) for own in sums], builder.add)


@intrinsic
def store_rounded(_: Any, shorts: Any, position: Any, lanes: Any) -> Any:
    """Write the whole numbers nearest to some float32 lanes. Those that do not fit come out as any number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        aligned = builder.fadd(arguments[2], lanes.vector([1.5 * 2**23] * WIDTH))  # Its last bit is worth 1.
        whole = builder.trunc(builder.bitcast(aligned, _PRODUCTS), _SHORTS)
        builder.store(whole, address(context, builder, signature, arguments, _SHORTS), align=2)

    return types.void(shorts, types.intp, lanes), emit


@intrinsic
def store_halves(_: Any, high: Any, low: Any, position: Any, lanes: Any) -> Any:
    """Write the whole parts of some lanes, which must fit 32 bits, as their high and low halves."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        whole = builder.fptosi(arguments[3], _PRODUCTS)
        halves = _high_half(builder, whole), builder.trunc(whole, _SHORTS)
        for array, half in zip(arrays_among(context, builder, signature, arguments), halves, strict=True):
            builder.store(half, _shorts_at(builder, array, arguments[2]), align=2)

    return types.void(high, low, types.intp, lanes), emit


@intrinsic
def add_to_halves(_: Any, high: Any, low: Any, position: Any, source: Any, start: Any, times: Any) -> Any:
    """Add a multiple of some cells, exactly. `times` is below 2**15."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *halves, cells = arrays_among(context, builder, signature, arguments)
        factors = builder.sext(repeated(builder, builder.trunc(arguments[5], _INT16)), _PRODUCTS)
        products = builder.mul(_load(builder, cells.data, arguments[4]), factors)
        places = [_shorts_at(builder, half, arguments[2]) for half in halves]
        highs, lows = (builder.load(place, typ=_SHORTS, align=2) for place in places)
        sums = builder.add(lows, builder.trunc(products, _SHORTS))
        carries = builder.zext(builder.icmp_unsigned("<", sums, lows), _SHORTS)
        builder.store(builder.add(builder.add(highs, _high_half(builder, products)), carries), places[0], align=2)
        builder.store(sums, places[1], align=2)

    return types.void(high, low, types.intp, source, types.intp, types.intp), emit


@intrinsic
def low_dots(_: Any, table: Any, order: Any, visit: Any, soon: Any, vector: Any, shift: Any, limit: Any) -> Any:
    """Two bit masks over a block of visits: whose dot product is below `limit`, and whose is below -limit.

    Unless `soon` is None, the rows of the block that starts there are prefetched.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cells, rows, weights = arrays_among(context, builder, signature, arguments)
        width = builder.extract_value(cells.shape, 1)

        def block_at(first: Any) -> list[Any]:
            numbers = (builder.load(builder.gep(builder.gep(rows.data, [first]), [_INT64(k)])) for k in range(BLOCK))
            return [builder.gep(cells.data, [builder.mul(builder.zext(row, _INT64), width)]) for row in numbers]

        asked = [] if soon == types.none else block_at(arguments[3])
        dots = _dots(builder, block_at(arguments[2]), weights.data, vector.dtype, width, arguments[5], asked)
        limits = repeated(builder, builder.trunc(arguments[6], INT32), BLOCK)
        below = (builder.icmp_signed("<", dots, bounds) for bounds in (limits, builder.neg(limits)))
        masks = [builder.zext(builder.bitcast(flags, ir.IntType(BLOCK)), _INT64) for flags in below]
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.intp, 2)(table, order, types.intp, soon, vector, types.intp, types.intp), emit


@intrinsic
def chosen_dots(_: Any, vectors: Any, chosen: Any, table: Any, start: Any, soon: Any, shift: Any) -> Any:
    """A tuple of chosen vectors times the cells from `start` on. Those from `soon` on are prefetched."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, cells = arrays_among(context, builder, signature, arguments)
        width = builder.extract_value(weights.shape, 1)
        row, asked = (builder.gep(cells.data, [at]) for at in arguments[3:5])
        rows = [builder.gep(weights.data, [builder.mul(k, width)]) for k in cgutils.unpack_tuple(builder, arguments[1])]
        dots = _dots(builder, rows, row, table.dtype, width, arguments[5], [asked])
        fetch_line(builder, builder.gep(asked, [builder.sub(width, _INT64(1))]))
        found = [builder.extract_element(dots, INT32(k)) for k in range(len(rows))]
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int32, len(chosen))(vectors, chosen, table, types.intp, types.intp, types.intp), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    return types.intp(types.intp), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.true_bit)
