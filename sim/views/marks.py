"""Places on a map, and the marks that the latest steps leave on them."""

from typing import NamedTuple

from sim.views.ink import Ink

Place = tuple[int, int]  # A row and a column.
Position = tuple[float, float]  # The same, where it may lie between cells.


class Spot(NamedTuple):
    """One value of a cell. Where V is learned, its action is 0."""

    row: int
    column: int
    action: int

    @property
    def place(self) -> Place:
        return self.row, self.column


class Mark(NamedTuple):
    spot: Spot
    ink: Ink
    strength: float = 1.0  # From 0 to 1.


class Outline(NamedTuple):
    place: Place
    ink: Ink
    strength: float = 1.0


class Highlight(NamedTuple):
    """A value that the last update is made of, in the colour of its term in the formula."""

    place: Place
    actions: tuple[int, ...]  # Several if they tie, and none if no one value is the term, as with an expectation.
    ink: Ink


def between(start: Position, end: Position, share: float) -> Position:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def eased(share: float) -> float:
    """Slows both ends of a share of the way, so that a move starts and ends gently."""
    return share * share * (3 - 2 * share)
