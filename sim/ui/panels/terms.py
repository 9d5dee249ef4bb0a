"""The pieces that an equation is written with."""

from typing import NamedTuple

from sim.numerals import precise
from sim.ui.drawing.theme import Colour

HIDDEN = "?"


class Term(NamedTuple):
    """A symbol, and the number that it stands for. Either may be missing."""

    tex: str
    number: str
    colour: Colour | None = None
    phase: str = ""  # When a slow update lights it.
    meaning: str = ""  # In words, for the pointer. Operators have none.


class Equation(NamedTuple):
    title: str
    result: Term
    relation: Term
    terms: tuple[Term, ...]
    remark: str = ""


def operator(sign: str) -> Term:
    return Term(sign, sign)


TIMES = Term("", "×")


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
