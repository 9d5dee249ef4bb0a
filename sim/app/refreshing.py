"""Spreads the refreshing of a panel's details over frames, while its steps come too fast for anyone to read them."""

from typing import Literal

Detail = Literal["reading", "map", "equation", "charts"]
DETAILS: tuple[Detail, ...] = "reading", "map", "equation", "charts"
BEAT_SECONDS = 1 / 60
ROUND_SECONDS = len(DETAILS) * BEAT_SECONDS


def refreshes(seconds: float, detail: Detail) -> int:
    """How often the detail has been due by then. Each is due once a round, on a beat of its own."""
    return (round(seconds / BEAT_SECONDS) - DETAILS.index(detail)) // len(DETAILS)
