"""Arithmetic on matrices of 32-bit floats. Compiled, each function is vector code from `compiler/`.

The order of every sum is fixed, so finite numbers give the same result on any processor, in any batch, compiled or not.
The items of a row must lie side by side, except in a product's `left`.
"""

import numpy as np

from agents.values.model import Array

LANES = 16  # So many numbers make one vector.


def product(out: Array, left: Array, right: Array, start: Array) -> None:
    """out ← start + left × right, for the rows of `out` and the columns that it shares with `right`.

    Any of them may be a single row. A single row of `start` is added to every row.
    """
    out, left, start = np.atleast_2d(out, left, start)
    rows, columns = len(out), min(out.shape[1], right.shape[1])
    total = start[:rows, :columns]
    for k in range(len(right)):
        total = _fma(left[:rows, k, None], right[k, :columns], total)
    out[:, :columns] = total


def rectified_product(out: Array, left: Array, right: Array, start: Array) -> None:
    """out ← max(0, start + left × right)"""
    product(out, left, right, start)
    written = out[..., : right.shape[1]]
    written[written < 0] = 0


def gated_product(out: Array, left: Array, right: Array, gates: Array) -> None:
    """out ← left × right where `gates` is above 0, and 0 elsewhere."""
    product(out, left, right, np.zeros_like(gates))
    written = out[:, : right.shape[1]]
    written[~(gates[:, : right.shape[1]] > 0)] = 0


def inner_products(out: Array, left: Array, right: Array, start: Array) -> None:
    """out ← start + left × rightᵀ, where `right` has few rows. `start` is one row, and `out` has 64 bits.

    Each lane of a vector keeps a running sum. The lanes are then added by halves.
    """
    sums = np.zeros((len(out), len(right), LANES), np.float32)
    for first in range(0, right.shape[1], LANES):
        lanes = min(LANES, right.shape[1] - first)
        part = slice(first, first + lanes)
        sums[..., :lanes] = _fma(left[:, None, part], right[:, part], sums[..., :lanes])
    while half := sums.shape[2] // 2:
        sums = sums[..., :half] + sums[..., half:]
    out[:] = sums[..., 0].astype(float) + start


def transpose(out: Array, matrix: Array) -> None:
    """`out` must have room for both sides rounded up to whole vectors. What lands in that margin means nothing."""
    out[: matrix.shape[1], : len(matrix)] = matrix.T


def same_bits(left: Array, right: Array) -> bool:
    """Whether `right` begins with the same bits as the whole row `left`."""
    return left.tobytes() == right[: len(left)].tobytes()


def copy_row(out: Array, row: Array) -> None:
    out[: len(row)] = row


def whole_vectors(length: int) -> int:
    return -(-length // LANES) * LANES


def _fma(a: Array, b: Array, c: Array) -> Array:
    """a × b + c, rounded once. In 64 bits the product is exact, but the sum may not be.

    An inexact sum is therefore made odd, so that it cannot pass for a tie (Boldo and Melquiond, 2008).
    """
    exact = a.astype(float) * b
    total = exact + c
    rounded = total.astype(np.float32)
    if not ((total.view(np.int64) << 36 == 0) & (total != rounded)).any():  # A tie's last 28 bits are all 0.
        return rounded
    share = total - exact
    lost = (exact - (total - share)) + (c - share)
    to_move = (np.abs(lost) > 0) & (total.view(np.int64) & 1 == 0)
    return np.where(to_move, np.nextafter(total, np.copysign(np.inf, lost)), total).astype(np.float32)
