"""Vectors of numbers as single values, and prefetching. All the LLVM IR is here.

Numba's own vectoriser finishes every row with a scalar loop, which is most of the work on a short row.
LLVM lowers these operations to whatever vector width the processor has. None of them fuses or reorders,
except `fused` and the totals, which only estimates may use. Positions count cells from the start of the buffer.

An operation that ordinary loops use comes with the same in NumPy, which stands in for it without the compiler.
"""

import functools
import operator
from collections.abc import Callable, Iterable

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from novikoff.loops.compiler import INTERPRETED, Loop

WIDTH = 16  # Of a vector, unless its operation's name gives another.
BLOCK = 8  # Rows that are multiplied at once in 16 bits.
_I16, _I32, _I64 = map(ir.IntType, (16, 32, 64))
_INT16S, _INT32S = ir.VectorType(_I16, WIDTH), ir.VectorType(_I32, WIDTH)

type _Typed = tuple[Signature, Loop]
type _Array = cgutils.Structure


class Vector(types.Type):
    def __init__(self, dtype: types.Float, count: int = WIDTH) -> None:
        self.dtype, self.count, self.suffix = dtype, count, f"v{count}f{dtype.bitwidth}"
        self.llvm = ir.VectorType(ir.DoubleType() if dtype.bitwidth == 64 else ir.FloatType(), count)
        super().__init__(name=f"Vector_{self.suffix}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _operation(in_numpy: Loop) -> Callable[[Callable[..., _Typed]], Loop]:
    return lambda typed: in_numpy if INTERPRETED else intrinsic(typed)


def _lowered(emit: Loop) -> Loop:
    """Let `emit` take a builder and then the arguments, with arrays as structures and tuples as lists."""

    def lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]) -> ir.Value:
        def opened(kind: types.Type, value: ir.Value) -> object:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value)
            return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else value

        result = emit(builder, *map(opened, signature.args, values, strict=True))
        return context.make_tuple(builder, signature.return_type, result) if isinstance(result, list) else result

    return lower


def _call(builder: ir.IRBuilder, name: str, returns: ir.Type, *values: ir.Value, **flags: object) -> ir.Value:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values, **flags)


def _integers(values: Iterable[int]) -> ir.Constant:
    listed = list(values)
    return ir.VectorType(_I32, len(listed))(listed)


def _picked(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, places: Iterable[int]) -> ir.Value:
    return builder.shuffle_vector(left, right, _integers(places))


def _shuffled(builder: ir.IRBuilder, parts: list[ir.Value], places: Iterable[int]) -> list[ir.Value]:
    return [_picked(builder, *couple, places) for couple in zip(parts[::2], parts[1::2], strict=True)]


def _repeated(builder: ir.IRBuilder, scalar: ir.Value, count: int = WIDTH) -> ir.Value:
    empty = ir.VectorType(scalar.type, count)(ir.Undefined)
    return _picked(builder, builder.insert_element(empty, scalar, _I32(0)), empty, [0] * count)


def _address(builder: ir.IRBuilder, cells: ir.Value, position: ir.Value, count: int) -> ir.Value:
    return builder.bitcast(builder.gep(cells, [position]), ir.VectorType(cells.type.pointee, count).as_pointer())


def _read(builder: ir.IRBuilder, cells: ir.Value, position: ir.Value, count: int = WIDTH) -> ir.Value:
    return builder.load(_address(builder, cells, position, count), align=1)


def _write(builder: ir.IRBuilder, array: _Array, position: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, _address(builder, array.data, position, vector.type.count), align=1)


def _fetch(builder: ir.IRBuilder, cells: ir.Value, position: ir.Value) -> None:
    pointer = builder.bitcast(builder.gep(cells, [position]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


def _converted(builder: ir.IRBuilder, cells: ir.Value, dtype: types.Number, vector: Vector) -> ir.Value:
    """By way of float64. LLVM drops a widening that is undone."""
    wide = ir.VectorType(ir.DoubleType(), vector.count)
    if isinstance(dtype, types.Integer):
        cells = (builder.sitofp if dtype.signed else builder.uitofp)(cells, wide)
    return builder.fptrunc(builder.fpext(cells, wide), vector.llvm)


def _window(array: np.ndarray, position: int, count: int) -> np.ndarray:
    return np.lib.stride_tricks.as_strided(array, [int(position) + count], [array.itemsize])[position:]


# Loads and stores


def _loader(vector: Vector) -> Loop:
    @_operation(lambda array, position: _window(array, position, vector.count).astype(vector.dtype.name))
    def load(_: Context, array: types.Array, position: types.Integer) -> _Typed:
        def emit(builder: ir.IRBuilder, cells: _Array, at: ir.Value) -> ir.Value:
            return _converted(builder, _read(builder, cells.data, at, vector.count), array.dtype, vector)

        return vector(array, types.intp), _lowered(emit)

    return load


def read_together(dtype: types.Number) -> int:
    """A partial load fetches the memory under a multiple of this many cells."""
    return 256 // dtype.bitwidth if dtype.bitwidth >= 32 else WIDTH


def _partial_loader(width: int) -> Loop:
    """Loads of up to `count` cells and then zeros. Memory past the array is not touched."""

    @_operation(lambda array, at, count: np.r_[_window(array, at, min(count, width)), np.zeros(width)][:width])
    def load_first(_: Context, array: types.Array, position: types.Integer, count: types.Integer) -> _Typed:
        vector = Vector(types.float64, width)

        def emit(builder: ir.IRBuilder, cells: _Array, at: ir.Value, count: ir.Value) -> ir.Value:
            def wanted(first: int, length: int) -> ir.Value:
                counts = _repeated(builder, builder.trunc(count, _I32), length)
                return builder.icmp_signed("<", _integers(range(first, first + length)), counts)

            def masked(first: int, length: int) -> ir.Value:
                # Some processors fetch the memory under lanes that are not wanted, so an empty part stays at the start.
                offset = builder.select(builder.icmp_signed("<", _I64(first), count), _I64(first), _I64(0))
                pointer = _address(builder, cells.data, builder.add(at, offset), length)
                part = pointer.type.pointee
                name = f"llvm.masked.load.v{length}{part.element.intrinsic_name}.p0"
                return _call(builder, name, part, pointer, _I32(1), wanted(first, length), part(None))

            if array.dtype.bitwidth >= 32:
                length = read_together(array.dtype)
                parts = [masked(first, length) for first in range(0, width, length)]
                while len(parts) > 1:
                    parts = _shuffled(builder, parts, range(2 * parts[0].type.count))
                return _converted(builder, parts[0], array.dtype, vector)
            # Most processors mask small integers one at a time, so read on into the next row where there is one.
            stored = ir.VectorType(cells.data.type.pointee, width)
            found = cgutils.alloca_once(builder, stored)
            with builder.if_else(builder.icmp_signed("<=", builder.add(at, _I64(width)), cells.nitems)) as (room, end):
                with room:
                    whole = _read(builder, cells.data, at, width)
                    builder.store(builder.select(wanted(0, width), whole, stored(None)), found)
                with end:
                    builder.store(masked(0, width), found)
            return _converted(builder, builder.load(found), array.dtype, vector)

        return vector(array, types.intp, types.intp), _lowered(emit)

    return load_first


def _spreader(vector: Vector) -> Loop:
    """Makers of vectors with one number in every lane."""

    @_operation(lambda number: np.full(vector.count, number, vector.dtype.name))
    def spread(_: Context, number: types.Number) -> _Typed:
        return vector(vector.dtype), _lowered(lambda builder, value: _repeated(builder, value, vector.count))

    return spread


_VECTORS = *(Vector(types.float64, count) for count in (WIDTH, 8, 4)), Vector(types.float32, 8)
load, load8, load4, load8_float32 = map(_loader, _VECTORS)
spread, spread8, spread4, spread8_float32 = map(_spreader, _VECTORS)
load_first, load8_first = _partial_loader(WIDTH), _partial_loader(8)


@_operation(lambda w, columns, position: w[columns[position : position + 4]])
def gather4(_: Context, w: types.Array, columns: types.Array, position: types.Integer) -> _Typed:
    """The weights of the four columns that are listed from `position` on."""
    vector = Vector(types.float64, 4)

    def emit(builder: ir.IRBuilder, w: _Array, columns: _Array, at: ir.Value) -> ir.Value:
        weights = vector.llvm(ir.Undefined)
        for k in range(4):
            column = builder.zext(builder.load(builder.gep(columns.data, [builder.add(at, _I64(k))])), _I64)
            weights = builder.insert_element(weights, builder.load(builder.gep(w.data, [column])), _I32(k))
        return weights

    return vector(w, columns, types.intp), _lowered(emit)


@_operation(lambda array, position, vector: np.copyto(_window(array, position, len(vector)), vector))
def store(_: Context, array: types.Array, position: types.Integer, vector: Vector) -> _Typed:
    """Write a vector to a float array of its own precision."""
    return types.void(array, types.intp, Vector(array.dtype, vector.count)), _lowered(_write)


@_operation(lambda array, position: None)
def prefetch(_: Context, array: types.Array, position: types.Integer) -> _Typed:
    """Ask for a cell's cache line. Any position is safe."""
    return types.void(array, types.intp), _lowered(lambda builder, cells, at: _fetch(builder, cells.data, at))


# Arithmetic


@_operation(lambda model, vector: vector.astype(model.dtype))
def like(_: Context, model: types.Array | types.Float, vector: Vector) -> _Typed:
    """The vector at the precision of a float or an array of them."""
    narrowed = Vector(getattr(model, "dtype", model))
    return narrowed(model, vector), _lowered(lambda builder, _, values: builder.fptrunc(values, narrowed.llvm))


@_operation(np.full_like)
def filled(_: Context, model: Vector, number: types.Number) -> _Typed:
    """One number in as many lanes as the model has, and at its precision."""
    return model(model, model.dtype), _lowered(lambda builder, _, value: _repeated(builder, value, model.count))


@_operation(np.abs)
def magnitude(_: Context, vector: Vector) -> _Typed:
    name = f"llvm.fabs.{vector.suffix}"
    return vector(vector), _lowered(lambda builder, values: _call(builder, name, vector.llvm, values))


@_operation(lambda left, right, addend: left * right + addend)
def fused(_: Context, left: Vector, right: Vector, addend: Vector) -> _Typed:
    """Rounded once or twice, as the processor prefers."""
    name = f"llvm.fmuladd.{left.suffix}"
    return left(left, left, left), _lowered(lambda builder, *values: _call(builder, name, left.llvm, *values))


@_operation(np.sum)
def total(_: Context, vector: Vector) -> _Typed:
    """The sum of the lanes, in any order."""
    name, scalar = f"llvm.vector.reduce.fadd.{vector.suffix}", vector.llvm.element
    return vector.dtype(vector), _lowered(
        lambda builder, values: _call(builder, name, scalar, scalar(-0.0), values, fastmath=("reassoc",))
    )


@_operation(lambda vector, count: np.where(np.arange(len(vector)) < count, 0.0, vector))
def without_first(_: Context, vector: Vector, count: types.Integer) -> _Typed:
    """The first `count` lanes become zero."""

    def emit(builder: ir.IRBuilder, values: ir.Value, count: ir.Value) -> ir.Value:
        counts = _repeated(builder, count, vector.count)
        kept = builder.icmp_signed(">=", counts.type(list(range(vector.count))), counts)
        return builder.select(kept, values, vector.llvm(None))

    return vector(vector, types.intp), _lowered(emit)


@_operation(lambda sums, rows: functools.reduce(np.add, np.transpose(rows), sums))
def add_across(_: Context, sums: Vector, rows: types.UniTuple) -> _Typed:
    """Add the four lanes of each of four rows, in order, to that row's sum."""

    def emit(builder: ir.IRBuilder, sums: ir.Value, rows: list[ir.Value]) -> ir.Value:
        for half in [0, 1, 4, 5], [2, 3, 6, 7]:
            left, right = _shuffled(builder, rows[::2] + rows[1::2], half)
            for places in [0, 4, 2, 6], [1, 5, 3, 7]:
                sums = builder.fadd(sums, _picked(builder, left, right, places))
        return sums

    return sums(sums, rows), _lowered(emit)


@_operation(lambda number: np.float64(number).view(np.uint64))
def bits_of(_: Context, number: types.Float) -> _Typed:
    return types.uint64(types.float64), _lowered(lambda builder, value: builder.bitcast(value, _I64))


def _define(operation: Loop, emit: Loop) -> None:
    type_callable(operation)(lambda _: lambda left, right: left if isinstance(left, Vector) and left == right else None)
    lower_builtin(operation, Vector, Vector)(_lowered(emit))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)


# Comparisons and transposes, for the argmax and the screens. Neither runs without the compiler.

# Three rounds of these shuffles transpose eight vectors. Adding each round's two results gives their sums instead.
_ROUNDS = (
    ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
    ([0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)
_COLUMNS = 0, 2, 1, 3, 4, 6, 5, 7  # Where the rounds leave each column.


def _if_above(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)


def _mask(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """One bit for each lane of integers in which left < right."""
    return builder.zext(builder.bitcast(builder.icmp_signed("<", left, right), ir.IntType(left.type.count)), _I64)


def _folded(builder: ir.IRBuilder, rows: list[ir.Value], add: Loop) -> ir.Value:
    for low, high in _ROUNDS:
        rows = list(map(add, _shuffled(builder, rows, low), _shuffled(builder, rows, high), strict=True))
    return rows[0]


@intrinsic
def if_above(_: Context, left: Vector, right: Vector, then: Vector, otherwise: Vector) -> _Typed:
    """Lane by lane. A NaN is neither above nor below."""
    return left(left, left, left, left), _lowered(_if_above)


@intrinsic
def larger(_: Context, left: Vector, right: Vector) -> _Typed:
    """Lane by lane. Like `largest`, it may overlook a NaN."""
    return left(left, left), _lowered(lambda builder, *values: _if_above(builder, *values, *values))


@intrinsic
def largest(_: Context, vector: Vector) -> _Typed:
    def emit(builder: ir.IRBuilder, rest: ir.Value) -> ir.Value:
        for half in 8, 4, 2, 1:
            halves = [_picked(builder, rest, rest, range(at, at + half)) for at in (0, half)]
            rest = _if_above(builder, *halves, *halves)
        return builder.extract_element(rest, _I32(0))

    return vector.dtype(vector), _lowered(emit)


@intrinsic
def totals(_: Context, rows: types.UniTuple) -> _Typed:
    """The sum of each of eight rows of eight, in any order."""
    return rows.dtype(rows), _lowered(lambda builder, values: _folded(builder, values, builder.fadd))


@intrinsic
def transposed(_: Context, rows: types.UniTuple) -> _Typed:
    def emit(builder: ir.IRBuilder, parts: list[ir.Value]) -> list[ir.Value]:
        for low, high in _ROUNDS:
            parts = _shuffled(builder, parts, low) + _shuffled(builder, parts, high)
        return [parts[place] for place in _COLUMNS]

    return rows(rows), _lowered(emit)


@intrinsic
def store_whole(_: Context, array: types.Array, position: types.Integer, vector: Vector) -> _Typed:
    """Write small whole numbers to an integer array. Returns a mask of those that are negative."""

    def emit(builder: ir.IRBuilder, cells: _Array, at: ir.Value, values: ir.Value) -> ir.Value:
        whole = builder.fptosi(values, _INT32S)
        _write(builder, cells, at, builder.sext(whole, ir.VectorType(cells.data.type.pointee, WIDTH)))
        return _mask(builder, whole, _INT32S(None))

    return types.intp(array, types.intp, vector), _lowered(emit)


# 16-bit integers, for quantised rows. A processor multiplies four times as many of these as of float64s.


def _read_wide(builder: ir.IRBuilder, cells: ir.Value, position: ir.Value) -> ir.Value:
    return builder.sext(_read(builder, cells, position), _INT32S)


def _halves(builder: ir.IRBuilder, whole: ir.Value) -> tuple[ir.Value, ir.Value]:
    return builder.trunc(builder.lshr(whole, _INT32S([16] * WIDTH)), _INT16S), builder.trunc(whole, _INT16S)


@intrinsic
def store_rounded(_: Context, array: types.Array, position: types.Integer, vector: Vector) -> _Typed:
    """Write the whole numbers nearest to some float32s. Those that do not fit come out as any number."""

    def emit(builder: ir.IRBuilder, cells: _Array, at: ir.Value, values: ir.Value) -> None:
        aligned = builder.fadd(values, vector.llvm([1.5 * 2**23] * WIDTH))  # Its last bit is worth 1.
        _write(builder, cells, at, builder.trunc(builder.bitcast(aligned, _INT32S), _INT16S))

    return types.void(array, types.intp, vector), _lowered(emit)


@intrinsic
def store_halves(_: Context, high: types.Array, low: types.Array, position: types.Integer, vector: Vector) -> _Typed:
    """Write the whole parts of some floats, which must fit 32 bits, as their high and low halves."""

    def emit(builder: ir.IRBuilder, high: _Array, low: _Array, at: ir.Value, values: ir.Value) -> None:
        for array, half in zip((high, low), _halves(builder, builder.fptosi(values, _INT32S)), strict=True):
            _write(builder, array, at, half)

    return types.void(high, low, types.intp, vector), _lowered(emit)


@intrinsic
def add_to_halves(
    _: Context, high: types.Array, low: types.Array, row: types.Array, position: types.Integer, times: types.Integer
) -> _Typed:
    """Add a multiple of some of a row's cells, exactly. `times` is below 2**15."""

    def emit(builder: ir.IRBuilder, high: _Array, low: _Array, row: _Array, at: ir.Value, times: ir.Value) -> None:
        factors = builder.sext(_repeated(builder, builder.trunc(times, _I16)), _INT32S)
        more_high, more_low = _halves(builder, builder.mul(_read_wide(builder, row.data, at), factors))
        highs, lows = _read(builder, high.data, at), _read(builder, low.data, at)
        sums = builder.add(lows, more_low)
        carries = builder.zext(builder.icmp_unsigned("<", sums, lows), _INT16S)
        _write(builder, high, at, builder.add(builder.add(highs, more_high), carries))
        _write(builder, low, at, sums)

    return types.void(high, low, row, types.intp, types.intp), _lowered(emit)


@intrinsic
def low_dots(
    _: Context, table: types.Array, order: types.Array, visits: types.UniTuple, w: types.Array, scale: types.UniTuple
) -> _Typed:
    """Two bit masks over a block of visits: whose dot product with w is below a limit, and whose is below minus it.

    `visits` has the block's first, and perhaps that of a block to prefetch. `scale` has the limit, and how far each
    two products are shifted right, so that their sum fits 32 bits.
    """

    def emit(builder: ir.IRBuilder, table: _Array, order: _Array, visits: list, w: _Array, scale: list) -> list:
        width = builder.extract_value(table.shape, 1)
        limits, shifts = (_repeated(builder, builder.trunc(number, _I32), BLOCK) for number in scale)
        places = (builder.gep(order.data, [builder.add(first, _I64(k))]) for first in visits for k in range(BLOCK))
        rows = [builder.gep(table.data, [builder.mul(builder.zext(builder.load(at), _I64), width)]) for at in places]
        sums = [cgutils.alloca_once_value(builder, shifts.type(None)) for _ in range(BLOCK)]
        with cgutils.for_range(builder, builder.udiv(width, _I64(WIDTH))) as loop:
            column = builder.mul(loop.index, _I64(WIDTH))
            for row in rows[BLOCK:]:  # Line by line, so that arithmetic hides the wait.
                _fetch(builder, row, column)
            weights = _read_wide(builder, w.data, column)
            for row, own in zip(rows[:BLOCK], sums, strict=True):
                terms = builder.mul(_read_wide(builder, row, column), weights)
                pairs = builder.add(*(_picked(builder, terms, terms, range(odd, WIDTH, 2)) for odd in (0, 1)))
                builder.store(builder.add(builder.load(own), builder.ashr(pairs, shifts)), own)
        dots = _folded(builder, list(map(builder.load, sums)), builder.add)
        return [_mask(builder, dots, limits), _mask(builder, dots, builder.neg(limits))]

    pair = types.UniTuple(types.intp, 2)
    return pair(table, order, visits, w, pair), _lowered(emit)


@intrinsic
def lowest_bit(_: Context, mask: types.Integer) -> _Typed:
    return types.intp(types.intp), _lowered(lambda builder, bits: builder.cttz(bits, cgutils.true_bit))
