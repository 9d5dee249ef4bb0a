"""Hints to the compiler. Each means just what its Python says; compiled, it also picks the fastest instructions.

Those instructions are in `compiler/intrinsic_code.py`.
"""

import math
from typing import Any, TypeVar

from agents.jit.decorators import inline

Number = TypeVar("Number", int, float)


def unsigned(index: float) -> int:
    """An index that is known not to count from the end, so that compiled code need not ask."""
    assert index >= 0
    return int(index)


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
    return tuple((row if len(row) == len(columns) else row[: len(columns)]).tolist())


@inline
def row_of(matrix: Any, row: int, columns: tuple[int, ...]) -> tuple[float, ...]:
    return items_of(matrix[unsigned(row)], columns)


def assume(fact: bool) -> None:
    """A promise that the compiler may build on: given an array's true length, say, it unrolls loops over it."""
    assert fact


def replaced(values: tuple[float, ...], index: int, value: float) -> tuple[float, ...]:
    """The tuple with one item changed. Unlike an array, it can stay in the processor's registers."""
    return (*values[:index], value, *values[index + 1 :])


def masked(values: tuple[float, ...], kept: Any) -> tuple[float, ...]:
    """The values, with −∞ wherever the row `kept` is false."""
    return tuple(value if keep else -math.inf for value, keep in zip(values, kept, strict=True))
