"""Numbers in an equation, written so that what is shown adds up."""

import math

from sim.numerals import decimals_for, fixed, significant

MOST_DIGITS_AS_SET = 7
LARGE, DIGITS_IF_LARGE = 1e5, 4  # From this size on, a number is written with an exponent and so many digits.


def in_equation(value: float, decimals: int, signed: bool = False) -> str:
    """Like `fixed`, except that a large number keeps enough digits for a reader to check the sum."""
    if LARGE <= abs(value) < math.inf:
        return ("+" if signed and value > 0 else "") + significant(value, DIGITS_IF_LARGE)
    return fixed(value, decimals, signed)


def as_set(value: float, decimals: int | None = None) -> str:
    """A setting keeps its own digits, so that γ = 0.9995 is not taken for 1. A number with many digits is rounded."""
    typed = f"{value:z.12g}"
    if len(typed.lstrip("-0.")) <= MOST_DIGITS_AS_SET:
        return typed.replace("-", "−")
    return in_equation(value, decimals_for(value) if decimals is None else decimals)


def bracketed(number: str) -> str:
    return f"({number})" if number.startswith("−") else number


def read(number: str) -> float:
    """The value that a reader would take a written number for."""
    return float(number.strip("()").replace("−", "-").replace("∞", "inf").replace("none", "nan"))


def equals(worked_out: float, result: str) -> str:
    """The sign before a result: ≈ if rounding has left the numbers on show a little short of it, or over."""
    digits, _, exponent = result.replace("none", "").partition("e")
    last_place = 10.0 ** (int(exponent) + 1 - DIGITS_IF_LARGE if exponent else -len(digits.partition(".")[2]))
    return "=" if abs(worked_out - read(result)) <= 0.500001 * last_place else "≈"
