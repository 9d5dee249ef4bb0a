"""Arithmetic on long rows of numbers, in the processor's vector units."""

import functools
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from agents.jit.decorators import inline
from agents.jit.intrinsics import either, fma, unsigned
from agents.values.model import Array

CACHE_LINE = 64
LANES, VECTORS = 8, 4
BLOCK = LANES * VECTORS
SHORT = 16  # A row this short has mostly just been written, a number at a time, and is quickest read so.


@inline
def dot(left: Array, right: Array, length: int) -> float:
    """left · right. The `length` of `left` is given apart, since a loop unrolls where its length is a constant.

    The order of the sums is written out. Left to the compiler, it would change with the code around the call.
    """
    whole = length // 4 * 4
    if length < SHORT:
        a, b, c, d = 0.0, -0.0, -0.0, -0.0  # Adding to −0 is free: it changes nothing.
        for group in range(length // 4):
            i = unsigned(4 * group)
            a, b = a + left[i] * right[i], b + left[i + unsigned(1)] * right[i + unsigned(1)]
            c, d = (
                c + left[i + unsigned(2)] * right[i + unsigned(2)],
                d + left[i + unsigned(3)] * right[i + unsigned(3)],
            )
        total = (a + c) + (b + d)
    else:
        total = vector_dot(left, right)
    for rest in range(length % 4):
        total += left[unsigned(whole + rest)] * right[unsigned(whole + rest)]
    return total


def vector_dot(left: Array, right: Array) -> float:
    """Sums products over whole blocks, with a running sum for each place in a block, and then over groups of four."""
    products, in_blocks = left * right, len(left) // BLOCK * BLOCK
    sums = products[:in_blocks].reshape(-1, VECTORS, LANES).sum(axis=0).sum(axis=0)
    groups = products[in_blocks : len(left) // 4 * 4].reshape(-1, 4)
    return _by_halves(np.vstack(([_by_halves(sums), 0, 0, 0], groups)).sum(axis=0))


def _by_halves(sums: Array) -> float:
    while len(sums) > 1:
        sums = sums[: len(sums) // 2] + sums[len(sums) // 2 :]
    return float(sums[0])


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

    zeros, four = (ir.VectorType(ir.DoubleType(), width)([0.0] * width) for width in (LANES, 4))
    sums, done = add_products([zeros] * VECTORS, length.type(0))
    return by_halves(add_products([builder.insert_element(four, by_halves(sums), lane(0))], done)[0])


@inline
def add_scaled(total: Array, scale: float, addend: Array, length: int) -> None:
    for i in range(length):
        total[i] = fma(scale, addend[i], total[i])


@inline
def add_to_row(matrix: Array, row: int, scale: float, addend: Array, shape: tuple[int, int]) -> None:
    """In a tiny matrix, adding nothing to the other rows is quicker than leaving the processor to guess the row."""
    rows, length = shape
    if rows * length >= SHORT:
        add_scaled(matrix[unsigned(row)], scale, addend, length)
        return
    for each in range(rows):
        share = either(each == row, scale, 0.0)
        for i in range(length // 2):  # By halves, each of which is too short to be turned into vector code.
            matrix[each][i] = fma(share, addend[i], matrix[each][i])
        for i in range(length // 2, length):
            matrix[each][i] = fma(share, addend[i], matrix[each][i])


def aligned_zeros(*shape: int, dtype: type = float) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    room: Array = np.zeros(size + CACHE_LINE, dtype)
    first = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[first : first + size].reshape(shape)
