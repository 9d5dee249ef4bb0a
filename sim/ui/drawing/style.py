"""How the same views are drawn for someone at a desk, and for the back of a hall."""

from typing import NamedTuple


class Style(NamedTuple):
    points: tuple[int, int] | None = None  # The frame's least width, and its height. Otherwise the theme says.
    lines: int = 0  # If given, no text is smaller than one such part of the frame's height.
    zooms: bool = False  # A part's type and lines grow with the room that it is given.
    bold: bool = False  # Lines and marks are thick.
    large_labels: bool = False  # Numbers fill their cells, and take the place of icons.
    small_print: bool = True  # Keys and scales are shown wherever there is room for them.


DESK = Style()
HALL = Style(points=(600, 440), lines=40, zooms=True, bold=True, large_labels=True, small_print=False)
