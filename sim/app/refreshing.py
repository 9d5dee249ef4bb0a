"""Spreads the refreshing of a panel's details over frames, while its steps come too fast for anyone to read them."""

from typing import Literal

Detail = Literal["reading", "map", "inside", "equation", "charts", "verdict", "figures"]
BEAT_SECONDS = 1 / 60
HURRIED_SECONDS = 4 * BEAT_SECONDS  # A step shorter than this is too fast to read.
# A beat is one frame's time. Each detail has a period in beats, and the beat on which it is first due. Numbers stay for
# longer than pictures, or they would be a blur.
SCHEDULE: dict[Detail, tuple[int, int]] = {
    "reading": (4, 0),
    "map": (4, 1),
    "inside": (8, 1),
    "equation": (8, 2),
    "charts": (4, 3),
    "verdict": (8, 4),
    "figures": (8, 6),
}


def refreshes(seconds: float, detail: Detail) -> int:
    """How many times the detail has been due, up to that time."""
    period, first = SCHEDULE[detail]
    return (round(seconds / BEAT_SECONDS) - first) // period
