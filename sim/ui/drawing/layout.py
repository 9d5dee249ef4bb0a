"""Where everything goes, in points."""

from typing import NamedTuple

from pygame import FRect

MARGIN = 12
PADDING = 14
GAP = 10
WIDE = 900  # A panel this wide puts its numbers beside the world, not under it.
CAPTION_HEIGHT = 84


class Screen(NamedTuple):
    header: FRect
    panels: list[FRect]
    footer: FRect


class Rooms(NamedTuple):
    head: FRect
    world: FRect
    equation: FRect
    rest: FRect  # For the charts and the sliders.


def take_top(area: FRect, height: float, gap: float = 0) -> tuple[FRect, FRect]:
    """Splits an area into so much of its top, and what is left."""
    return FRect(area.x, area.y, area.w, height), FRect(area.x, area.y + height + gap, area.w, area.h - height - gap)


def take_bottom(area: FRect, height: float, gap: float = 0) -> tuple[FRect, FRect]:
    rest, taken = take_top(area, area.h - height - gap, gap)
    return taken, rest


def take_right(area: FRect, width: float, gap: float = 0) -> tuple[FRect, FRect]:
    return FRect(area.right - width, area.y, width, area.h), FRect(area.x, area.y, area.w - width - gap, area.h)


def columns(area: FRect, count: int, gap: float = GAP) -> list[FRect]:
    width = (area.w - gap * (count - 1)) / count
    return [FRect(area.x + index * (width + gap), area.y, width, area.h) for index in range(count)]


def rows(area: FRect, count: int, gap: float = GAP) -> list[FRect]:
    height = (area.h - gap * (count - 1)) / count
    return [FRect(area.x, area.y + index * (height + gap), area.w, height) for index in range(count)]


def screen(area: FRect, panels: int, captioned: bool) -> Screen:
    header, rest = take_top(area, 44)
    footer, rest = take_bottom(rest, CAPTION_HEIGHT if captioned else 40)
    return Screen(header, columns(rest.inflate(-2 * MARGIN, 0), panels, MARGIN), footer)


def rooms(panel: FRect) -> Rooms:
    """A panel's rooms. They do not depend on how much is shown, so nothing moves when the user pauses."""
    head, body = take_top(FRect(panel.x + PADDING, panel.y + 10, panel.w - 2 * PADDING, panel.h - 20), 50, 6)
    roomy = panel.h >= 600
    if panel.w >= WIDE:
        rest, body = take_right(body, 400 if panel.w > 1100 else 320, 20)
        equation, world = take_bottom(body, 104 if roomy else 92, GAP)
    else:
        rest, body = take_bottom(body, max(min(panel.h * 0.165, 200), 108) if roomy else 100, 6)
        equation, world = take_bottom(body, 86 if roomy else 72, GAP if roomy else 6)
    return Rooms(head, world, equation, rest)
