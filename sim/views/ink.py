"""Colours by what they mean. A theme says how each one looks."""

from typing import Literal, NamedTuple

Plain = Literal["text", "soft", "faint", "panel", "neutral", "accent", "better", "worse", "good", "bad", "slip"]


class Series(NamedTuple):
    """The colour of one of several curves."""

    number: int


class Blend(NamedTuple):
    start: "Ink"
    end: "Ink"
    share: float


Ink = Plain | Series | Blend
SERIES = tuple(map(Series, range(5)))
COMPARED = SERIES[0], SERIES[1], SERIES[3]  # For a lesson's several panels, whose curves may share a chart.


class Label(NamedTuple):
    text: str
    ink: Ink = "text"


def sign_ink(td_error: float) -> Ink:
    return "better" if td_error > 0 else "worse" if td_error < 0 else "soft"


def estimate_ink(number: int) -> Ink:
    """The ink for one of several estimates of the same values, such as Double Q's two."""
    return Blend("text", SERIES[2 + number % 2], 0.55)
