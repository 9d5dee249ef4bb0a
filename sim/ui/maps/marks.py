"""Marks that several kinds of map share: the agent's face, traces, and the cells that an update changed."""

from collections.abc import Callable, Sequence

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, mix
from sim.views.ink import Ink
from sim.views.marks import Mark, Outline, between


def draw_face(canvas: Canvas, at: Point, radius: float, facing: Point) -> None:
    x, y = at
    canvas.dot(x, y, radius + max(radius * 0.14, 1.5), (14, 17, 22))
    canvas.dot(x, y, radius, (255, 255, 255))
    if radius >= 6:
        for side in (-1, 1):
            eye = x + radius * (0.33 * side + 0.2 * facing[0]), y + radius * (0.22 * facing[1] - 0.1)
            canvas.dot(*eye, radius * 0.14, (14, 17, 22))


def draw_traces(canvas: Canvas, traces: Sequence[Mark], point: Callable[[int, int, int], Point], size: float) -> None:
    """Traces that are near each other are joined by dots."""
    later, near = None, size * (1.5 if canvas.style.bold else 2.2)
    for spot, ink, strength in traces:
        at, colour = point(*spot), canvas.colour(ink)
        if later and abs(later[0] - at[0]) + abs(later[1] - at[1]) < near:
            for share in (0.25, 0.5, 0.75):
                canvas.dot(*between(at, later, share), max(size * 0.02, 1), colour, strength * 0.8)
        canvas.dot(*at, max(size * (0.03 + 0.045 * strength), 2), colour, 0.15 + 0.85 * strength)
        later = at


def draw_diamond(canvas: Canvas, at: Point, size: float, ink: Ink, rim: float = 3) -> None:
    """Draws the mark of a backup from a step that was not really taken just now."""
    canvas.icon("diamond", *at, size + rim, canvas.theme.well)
    canvas.icon("diamond", *at, size, canvas.colour(ink))


def draw_changes(canvas: Canvas, changes: Sequence[Outline], square: Callable[[int, int], FRect]) -> None:
    """The brighter a cell's outline, the more it changed."""
    for place, ink, strength in changes:
        area, share = square(*place), round(8 * strength) / 8
        colour = mix(canvas.theme.neutral, canvas.colour(ink), 0.3 + 0.7 * share)
        canvas.box(area.inflate(-2, -2), colour, min(area.h / 14, 6), stroke=1 + (share > 0.5 and area.h > 24))


def draw_trouble(canvas: Canvas, area: FRect, trouble: str) -> FRect:
    """Draws what is wrong with the world at the foot of the area, and returns the room left above."""
    if trouble:
        note, area = layout.take_bottom(area, 34, 2)
        canvas.paragraph(trouble, note, SMALL, canvas.theme.slip)
    return area
