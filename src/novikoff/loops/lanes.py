"""Sixteen floats as one value, and prefetching.

Numba's own vectoriser finishes every row with a scalar loop, which is most of the work on a short row.
LLVM lowers these operations to whatever vector width the processor has. None of them fuses or reorders,
except `fused` and `total`, which only estimates may use. Positions count cells from the start of the buffer.
"""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from novikoff.loops.compiler import inlined

WIDTH = 16
INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, bitwidth: int, count: int = WIDTH) -> None:
        self.bitwidth = bitwidth
        self.vector = ir.VectorType(ir.DoubleType() if bitwidth == 64 else ir.FloatType(), count)
        self.suffix = f"v{count}f{bitwidth}"
        super().__init__(name=f"Lanes_{self.suffix}")


_LANES = Lanes(64)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def _call(builder: Any, name: str, returns: Any, arguments: list[Any], **flags: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **flags)


def picked(builder: Any, left: Any, right: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(INT32, len(places))(list(places)))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        places = range(2 * parts[0].type.count)
        parts = [picked(builder, low, high, places) for low, high in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def repeated(builder: Any, scalar: Any, count: int = WIDTH) -> Any:
    empty = ir.VectorType(scalar.type, count)(ir.Undefined)
    return picked(builder, builder.insert_element(empty, scalar, INT32(0)), empty, [0] * count)


def fetch_line(builder: Any, cell: Any) -> None:
    pointer = builder.bitcast(cell, ir.IntType(8).as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), [pointer, INT32(0), INT32(3), INT32(1)])


def address(context: Any, builder: Any, signature: Any, arguments: Any, target: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), target.as_pointer())


def arrays_among(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    typed = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in typed if isinstance(kind, types.Array)]


def _widen(builder: Any, cells: Any, dtype: Any) -> Any:
    wide = ir.VectorType(ir.DoubleType(), cells.type.count)
    if isinstance(dtype, types.Integer):
        return (builder.sitofp if dtype.signed else builder.uitofp)(cells, wide)
    return cells if dtype.bitwidth == 64 else builder.fpext(cells, wide)


def widened_cells(context: Any, builder: Any, signature: Any, arguments: Any, count: int = WIDTH) -> Any:
    dtype = signature.args[0].dtype
    stored = ir.VectorType(context.get_data_type(dtype), count)
    cells = builder.load(address(context, builder, signature, arguments, stored), typ=stored, align=1)
    return _widen(builder, cells, dtype)


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    """Sixteen cells, widened to float64."""
    return _LANES(array, types.intp), widened_cells


def read_together(dtype: Any) -> int:
    """`load_first` fetches the memory under a multiple of this many cells."""
    return 256 // dtype.bitwidth if dtype.bitwidth >= 32 else WIDTH


@intrinsic
def load_first(_: Any, array: Any, position: Any, count: Any) -> Any:
    """Up to `count` cells and then zeros. Memory past the array is not touched."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), WIDTH)
        pointer, count = address(context, builder, signature, arguments, stored), builder.trunc(arguments[2], INT32)

        def wanted(first: int, length: int) -> Any:
            lanes = ir.VectorType(INT32, length)(list(range(first, first + length)))
            return builder.icmp_signed("<", lanes, repeated(builder, count, length))

        def masked(first: int, length: int) -> Any:
            # Some processors fetch the memory under lanes that are not wanted, so an empty part stays at the start.
            offset = builder.select(builder.icmp_signed("<", INT32(first), count), INT32(first), INT32(0))
            part = ir.VectorType(stored.element, length)
            cells = builder.bitcast(
                builder.gep(builder.bitcast(pointer, stored.element.as_pointer()), [offset]), part.as_pointer()
            )
            name = f"llvm.masked.load.v{length}{part.element.intrinsic_name}.p0"
            return _call(builder, name, part, [cells, INT32(1), wanted(first, length), part(None)])

        if array.dtype.bitwidth >= 32:
            length = read_together(array.dtype)
            return _widen(
                builder, _joined(builder, [masked(at, length) for at in range(0, WIDTH, length)]), array.dtype
            )
        # Most processors mask small integers one at a time, so read on into the next row where there is one.
        size = context.make_array(array)(context, builder, arguments[0]).nitems
        fits = builder.icmp_signed("<=", builder.add(arguments[1], size.type(WIDTH)), size)
        cells = cgutils.alloca_once(builder, stored)
        with builder.if_else(fits) as (room, end):
            with room:
                whole = builder.load(pointer, typ=stored, align=1)
                builder.store(builder.select(wanted(0, WIDTH), whole, stored(None)), cells)
            with end:
                builder.store(masked(0, WIDTH), cells)
        return _widen(builder, builder.load(cells), array.dtype)

    return _LANES(array, types.intp, types.intp), emit


@intrinsic
def like(_: Any, model: Any, lanes: Any) -> Any:
    """The lanes at the precision of a float or an array of them. LLVM drops a widening that this undoes."""
    narrowed = Lanes(getattr(model, "dtype", model).bitwidth)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[1] if narrowed == lanes else builder.fptrunc(arguments[1], narrowed.vector)

    return narrowed(model, lanes), emit


@inlined
def load_own(array: Any, position: int) -> Any:
    """Sixteen floats at the array's own precision."""
    return like(array, load(array, position))


@intrinsic
def store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    """Write the lanes to a float array of their own precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address(context, builder, signature, arguments, lanes.vector), align=1)

    return types.void(array, types.intp, Lanes(array.dtype.bitwidth, lanes.vector.count)), emit


@intrinsic
def store_whole(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    """Write lanes that hold small whole numbers to an integer array. Returns whether any is negative."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = lanes.vector.count
        whole = builder.fptosi(arguments[2], ir.VectorType(INT32, count))
        stored = builder.sext(whole, ir.VectorType(context.get_data_type(array.dtype), count))
        builder.store(stored, address(context, builder, signature, arguments, stored.type), align=1)
        signs = builder.bitcast(builder.icmp_signed("<", whole, whole.type(None)), ir.IntType(count))
        return builder.icmp_unsigned("!=", signs, signs.type(0))

    return types.boolean(array, types.intp, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Ask for a cell's cache line. Any position is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fetch_line(builder, address(context, builder, signature, arguments, ir.IntType(8)))

    return types.void(array, types.intp), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""
    return _LANES(types.float64), lambda context, builder, signature, values: repeated(builder, values[0])


@intrinsic
def filled(_: Any, model: Any, number: Any) -> Any:
    """Like `spread`, in as many lanes as the model has, and at its precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return repeated(builder, arguments[1], model.vector.count)

    return model(model, getattr(types, f"float{model.bitwidth}")), emit


@intrinsic
def magnitude(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fabs.{lanes.suffix}", lanes.vector, list(arguments))

    return lanes(lanes), emit


@intrinsic
def fused(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend, rounded once or twice as the processor prefers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.{left.suffix}", left.vector, list(arguments))

    return left(left, left, left), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, in any order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, scalar = f"llvm.vector.reduce.fadd.{lanes.suffix}", lanes.vector.element
        return _call(builder, name, scalar, [scalar(-0.0), arguments[0]], fastmath=("reassoc",))

    return getattr(types, f"float{lanes.bitwidth}")(lanes), emit


def _if_above(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane. A NaN is neither above nor below."""
    return left(left, left, left, left), lambda context, builder, signature, values: _if_above(builder, *values)


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """Lane by lane. Like `largest`, it may overlook a NaN."""
    return left(left, left), lambda context, builder, signature, values: _if_above(builder, *values, *values)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rest = arguments[0]
        for half in 8, 4, 2, 1:
            halves = [picked(builder, rest, rest, range(at, at + half)) for at in (0, half)]
            rest = _if_above(builder, *halves, *halves)
        return builder.extract_element(rest, INT32(0))

    return getattr(types, f"float{lanes.bitwidth}")(lanes), emit


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: left if isinstance(left, Lanes) and left == right else None)
    lower_builtin(operation, Lanes, Lanes)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
