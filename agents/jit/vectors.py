"""Arithmetic on long rows of numbers, in the processor's vector units."""

import math

import numpy as np

from agents.jit.decorators import inline
from agents.jit.intrinsics import either, fma, unsigned
from agents.values.model import Array

CACHE_LINE = 64
DOT_LANES, DOT_VECTORS = 8, 4
DOT_BLOCK = DOT_LANES * DOT_VECTORS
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
    products, in_blocks = left * right, len(left) // DOT_BLOCK * DOT_BLOCK
    sums = products[:in_blocks].reshape(-1, DOT_VECTORS, DOT_LANES).sum(axis=0).sum(axis=0)
    groups = products[in_blocks : len(left) // 4 * 4].reshape(-1, 4)
    return _by_halves(np.vstack(([_by_halves(sums), 0, 0, 0], groups)).sum(axis=0))


def _by_halves(sums: Array) -> float:
    while len(sums) > 1:
        sums = sums[: len(sums) // 2] + sums[len(sums) // 2 :]
    return float(sums[0])


@inline
def add_scaled(total: Array, scale: float, addend: Array, length: int) -> None:
    for i in range(length):
        total[i] = fma(scale, addend[i], total[i])


@inline
def add_to_row(matrix: Array, row: int, step: float, error: float, addend: Array, shape: tuple[int, int]) -> None:
    """matrix[row] += step × error × addend

    In a tiny matrix, adding nothing to the other rows is quicker than leaving the processor to guess the row.
    """
    rows, length = shape
    if rows * length >= SHORT:
        add_scaled(matrix[unsigned(row)], step * error, addend, length)
        return
    for each in range(rows):
        share = either(each == row, step, 0.0) * error  # The error is known last, so it comes last.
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
