"""Numbers in an equation, written so that what is shown adds up."""

from sim.numerals import precise


def as_set(value: float) -> str:
    """With the digits that it was given, so that γ 0.9995 is not taken for 1. A measured value is rounded."""
    typed = f"{value:z.12g}"
    return typed.replace("-", "−") if len(typed.lstrip("-0.")) <= 8 else precise(value)


def bracketed(number: str) -> str:
    return f"({number})" if number.startswith("−") else number


def read(number: str) -> float:
    """What a reader would take it for."""
    return float(number.strip("()").replace("−", "-").replace("∞", "inf").replace("none", "nan"))


def equals(worked_out: float, result: str) -> str:
    """The sign before a result: ≈ if rounding has left the numbers on show a little short of it, or over."""
    decimals = len(result.partition(".")[2])
    return "=" if abs(worked_out - read(result)) <= 0.500001 * 10**-decimals else "≈"
