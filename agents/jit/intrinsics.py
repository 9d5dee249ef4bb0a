"""Hints to the compiler. Each means just what its Python says; compiled, it also picks the fastest instructions."""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from agents.jit.decorators import inline

Number = TypeVar("Number", int, float)

unsigned: Any = np.uintp  # Numba does not check whether an unsigned index counts from the end.


def rarely(condition: bool) -> bool:
    """Returns the condition, and tells the compiler to keep the code that it guards off the usual path."""
    return condition


def either(condition: bool, yes: Number, no: Number) -> Number:
    """A choice made without a jump, which a processor would have to guess."""
    return yes if condition else no


def fma(a: float, b: float, c: float) -> float:
    """a × b + c, rounded once instead of twice: one instruction on today's processors."""
    try:
        (p, q), (r, s), (t, u) = float(a).as_integer_ratio(), float(b).as_integer_ratio(), float(c).as_integer_ratio()
        return (p * r * u + t * q * s) / (q * s * u) or a * b + c  # Fractions have no −0.
    except (OverflowError, ValueError):  # Fractions have no infinity or NaN either.
        return a * b + c


def items_of(row: Any, columns: tuple[int, ...]) -> tuple[float, ...]:
    """The start of a row, as a tuple as long as `columns`. The compiler knows that length, so loops over it unroll."""
    return tuple(row[: len(columns)].tolist())


@inline
def row_of(matrix: Any, row: int, columns: tuple[int, ...]) -> tuple[float, ...]:
    return items_of(matrix[unsigned(row)], columns)


def assume(fact: bool) -> None:
    """A promise that the compiler may build on: given an array's true length, say, it unrolls loops over it."""
    assert fact


def replaced(values: tuple[float, ...], index: int, value: float) -> tuple[float, ...]:
    """The tuple with one item changed. Unlike an array, it can stay in the processor's registers."""
    return (*values[:index], value, *values[index + 1 :])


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
