"""Writes the functions of `intrinsics.py`, `max`, `min` and a long dot product in LLVM's instructions."""

import functools
import math
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin, type_callable

from agents.jit.intrinsics import assume, either, fma, items_of, masked, rarely, replaced, unsigned
from agents.jit.vectors import DOT_LANES, DOT_VECTORS, vector_dot


@type_callable(unsigned)
def _type_unsigned(context: Any) -> Any:
    return lambda index: types.uintp(types.unliteral(index))


@lower_builtin(unsigned, types.Number)
def _build_unsigned(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], types.uintp)


@type_callable(rarely)
def _type_rarely(context: Any) -> Any:
    return lambda condition: types.boolean(types.boolean)


@lower_builtin(rarely, types.boolean)
def _build_rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bit = ir.IntType(1)
    expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(expect, [arguments[0], bit(0)])


@type_callable(either)
def _type_either(context: Any) -> Any:
    def signature(condition: Any, yes: Any, no: Any) -> Any:
        number = context.unify_types(types.unliteral(yes), types.unliteral(no))
        return number(types.boolean, number, number)

    return signature


@lower_builtin(either, types.boolean, types.Number, types.Number)
def _build_either(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    choice = builder.select(*arguments)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@type_callable(fma)
def _type_fma(context: Any) -> Any:
    return lambda a, b, c: types.float64(types.float64, types.float64, types.float64)


@lower_builtin(fma, types.float64, types.float64, types.float64)
def _build_fma(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fma(*arguments)


@type_callable(items_of)
def _type_items_of(context: Any) -> Any:
    def signature(row: Any, columns: Any) -> Any:
        if (row.ndim, row.layout) != (1, "C"):
            return None
        return types.UniTuple(row.dtype, len(columns))(row, columns)

    return signature


@lower_builtin(items_of, types.Array, types.BaseTuple)
def _build_items_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    items = [builder.load(cgutils.gep(builder, first, place)) for place in range(len(signature.return_type))]
    return context.make_tuple(builder, signature.return_type, items)


@type_callable(replaced)
def _type_replaced(context: Any) -> Any:
    return lambda values, index, value: values(values, types.intp, values.dtype)


@lower_builtin(replaced, types.UniTuple, types.intp, types.Number)
def _build_replaced(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, index, value = arguments
    olds = enumerate(cgutils.unpack_tuple(builder, values))
    items = [builder.select(builder.icmp_signed("==", index, index.type(place)), value, old) for place, old in olds]
    return context.make_tuple(builder, signature.return_type, items)


@type_callable(assume)
def _type_assume(context: Any) -> Any:
    return lambda fact: types.none(types.boolean)


@lower_builtin(assume, types.boolean)
def _build_assume(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.assume(arguments[0])
    return context.get_dummy_value()


@type_callable(masked)
def _type_masked(context: Any) -> Any:
    return lambda values, kept: values(values, kept) if (kept.ndim, kept.layout) == (1, "C") else None


@lower_builtin(masked, types.UniTuple, types.Array)
def _build_masked(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values = cgutils.unpack_tuple(builder, arguments[0])
    places = [ir.IntType(32)(place) for place in range(len(values))]
    numbers, flags = ir.VectorType(values[0].type, len(values)), ir.VectorType(ir.IntType(8), len(values))
    first = context.make_array(signature.args[1])(context, builder, arguments[1]).data
    kept = builder.icmp_unsigned("!=", builder.load(builder.bitcast(first, flags.as_pointer()), align=1), flags(None))
    vector = numbers(ir.Undefined)
    for place, value in zip(places, values, strict=True):
        vector = builder.insert_element(vector, value, place)
    vector = builder.select(kept, vector, numbers([-math.inf] * len(values)))
    items = [builder.extract_element(vector, place) for place in places]
    return context.make_tuple(builder, signature.return_type, items)


def _extreme(beats: Any) -> Any:
    """A stand-in for `max` or `min` of two numbers, or of one tuple."""

    def stand_in() -> None: ...

    @type_callable(stand_in)
    def type_it(context: Any) -> Any:
        def result(first: Any, second: Any = None) -> Any:
            items = first if isinstance(first, types.BaseTuple) and second is None else (first, second)
            if all(isinstance(each, types.Number) for each in items):
                return context.unify_types(*map(types.unliteral, items))
            return None

        return result

    @lower_builtin(stand_in, types.VarArg(types.Any))
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if len(arguments) == 1:
            return do_minmax(context, builder, signature.args[0], cgutils.unpack_tuple(builder, *arguments), beats)
        return do_minmax(context, builder, signature.args, arguments, beats)

    return stand_in


largest, smallest = _extreme(operator.gt), _extreme(operator.lt)


@type_callable(vector_dot)
def _type_vector_dot(context: Any) -> Any:
    def signature(left: Any, right: Any) -> Any:
        return types.float64(left, right) if left == right == types.float64[::1] else None

    return signature


@lower_builtin(vector_dot, types.Array, types.Array)
def _build_vector_dot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = [
        context.make_array(kind)(context, builder, row) for kind, row in zip(signature.args, arguments, strict=True)
    ]
    length, lane = builder.extract_value(rows[0].shape, 0), ir.IntType(32)

    def add_products(sums: list[Any], start: Any) -> Any:
        """Adds to each running sum in turn, for as long as there is enough left for all. Returns where it got to."""
        vector = sums[0].type
        stride = length.type(vector.count * len(sums))
        rounds, slots = (
            builder.udiv(builder.sub(length, start), stride),
            [cgutils.alloca_once_value(builder, s) for s in sums],
        )
        with cgutils.for_range(builder, rounds) as loop:
            for number, slot in enumerate(slots):
                first = builder.add(
                    builder.add(start, builder.mul(loop.index, stride)), length.type(number * vector.count)
                )
                places = (builder.bitcast(builder.gep(row.data, [first]), vector.as_pointer()) for row in rows)
                product = builder.fmul(*(builder.load(place, align=8, typ=vector) for place in places))
                builder.store(builder.fadd(builder.load(slot), product), slot)
        return functools.reduce(builder.fadd, map(builder.load, slots)), builder.add(start, builder.mul(rounds, stride))

    def by_halves(sums: Any) -> Any:
        while width := sums.type.count // 2:
            halves = (ir.VectorType(lane, width)(list(range(at, at + width))) for at in (0, width))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, lane(0))

    zeros, four = (ir.VectorType(ir.DoubleType(), width)([0.0] * width) for width in (DOT_LANES, 4))
    sums, done = add_products([zeros] * DOT_VECTORS, length.type(0))
    return by_halves(add_products([builder.insert_element(four, by_halves(sums), lane(0))], done)[0])
