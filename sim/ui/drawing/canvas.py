"""Drawing in points, whatever the pixel size, and noting what can be clicked."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pygame
from pygame import FRect, Surface

from agents.values.model import Array
from sim.app.commands import Command
from sim.ui.drawing import fonts, sprites
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import BODY, THEMES, Colour, Theme

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
NOWHERE = (-1.0, -1.0)
LEAST_POINTS = THEMES["light"].smallest
HALL_POINTS = (600, 440)  # The hall view's width, at least, and its height.
HALL_LINES = 40  # No text there is smaller than one such part of the frame's height.


class Hotspot(NamedTuple):
    """`drag` turns a pointer position into a command, on the press (`True`) and as the pointer moves."""

    area: FRect
    command: Command | None = None
    drag: Callable[[Point, bool], Command | None] | None = None
    tip: str | None = None
    panel: int | None = None


class Line(NamedTuple):
    """The numbers behind one line of a chart."""

    panel: int | None
    name: str
    x: Array
    y: Array


class Canvas:
    def __init__(self, surface: Surface, theme: Theme, density: float = 1.0, hall: bool = False) -> None:
        """`density` is the display's pixels per point: the layout tightens before type shrinks below that."""
        self.surface, self.theme, self.density, self.hall = surface, theme, density, hall
        width, height = surface.get_size()
        roomy, tight = (min(width / w, height / h) for w, h in (theme.smallest, LEAST_POINTS))
        self.scale = min(width / HALL_POINTS[0], height / HALL_POINTS[1]) if hall else max(roomy, min(density, tight))
        self.least = math.ceil(height / HALL_LINES) / self.scale if hall else 0.0  # The size of the smallest text.
        self.area = FRect(0, 0, width / self.scale, height / self.scale)
        self.pointer: Point = NOWHERE
        self.hotspots: list[Hotspot] = []
        self.lines: list[Line] = []  # Those drawn afresh in this frame.
        self.panel: int | None = None  # The panel being drawn, which new hotspots belong to.
        self._kept: dict[Any, tuple[Any, Any]] = {}

    def pixels(self, area: FRect) -> pygame.Rect:
        k = self.scale
        x, y, width, height = area
        left, top = int(x * k + 0.5), int(y * k + 0.5)
        return pygame.Rect(left, top, int((x + width) * k + 0.5) - left, int((y + height) * k + 0.5) - top)

    def whole(self, length: float) -> int:
        return int(length * self.scale + 0.5) or 1

    # Text

    def measure(self, text: str, size: float = BODY, face: str = "regular") -> float:
        return fonts.width(text, face, int(max(size, self.least) * self.scale + 0.5)) / self.scale

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = BODY,
        colour: Colour | None = None,
        align: float = LEFT,
        face: str = "regular",
        room: float | None = None,
    ) -> FRect:
        """One line, centred on `y`. Words too wide for `room` shrink and are cut short; numbers only shrink."""
        k, least = self.scale, 0
        if self.least:
            size, least = max(size, self.least), round(self.least * k)
        room = room and int(room * k)
        sprite, width, height = fonts.fitted(text, face, size * k, colour or self.theme.text, room, least)
        left = int(x * k - width * align + 0.5)
        self.surface.blit(sprite, (left, int(y * k - height / 2 + 0.5)))
        return FRect(left / k, y - size * 0.4, width / k, size * 0.8)

    def wrap(self, text: str, room: float, size: float = BODY) -> list[str]:
        return list(fonts.wrapped(text, self.whole(max(size, self.least)), int(room * self.scale)))

    def paragraph(self, text: str, area: FRect, size: float = BODY, colour: Colour | None = None) -> float:
        """As many lines as fit the area. Returns the y below the last."""
        lines, leading = self.wrap(text, area.w, size), max(size, self.least) * 1.32
        fitting = max(int(area.h / leading), 0)
        if len(lines) > fitting > 0:
            lines[fitting - 1] = " ".join(lines[fitting - 1 :])[:300]
        for row, line in enumerate(lines[:fitting]):
            self.text(line, area.x, area.y + (row + 0.5) * leading, size, colour, room=area.w)
        return area.y + min(len(lines), fitting) * leading

    # Shapes

    def fill(self, area: FRect, colour: Colour) -> None:
        box = self.pixels(area)
        box.size = box.w or 1, box.h or 1
        sprites.fill(self.surface, box, colour)

    def box(self, area: FRect, colour: Colour, radius: float = 8, stroke: float = 0) -> None:
        box = self.pixels(area)
        if not stroke and 0 < box.w < 200 and 0 < box.h < 60:
            self.surface.blit(sprites.pill(box.w, box.h, round(radius * self.scale), colour), box)
        else:
            sprites.draw_box(self.surface, box, round(radius * self.scale), colour, self.whole(stroke) if stroke else 0)

    def stamp(self, sprite: Surface, x: float, y: float) -> None:
        width, height = sprite.get_size()
        self.surface.blit(sprite, (int(x * self.scale - width / 2 + 0.5), int(y * self.scale - height / 2 + 0.5)))

    def dot(self, x: float, y: float, radius: float, colour: Colour, opacity: float = 1.0) -> None:
        self.stamp(sprites.disc(self.whole(2 * radius), colour, round(opacity * 15) * 17), x, y)

    def icon(self, name: str, x: float, y: float, size: float, colour: Colour) -> None:
        self.stamp(sprites.shapes(self.whole(size), colour, sprites.ICONS[name]), x, y)

    def arrow(self, x: float, y: float, size: float, direction: Point, colour: Colour) -> None:
        self.stamp(sprites.arrows(self.whole(size), colour, (direction,)), x, y)

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1) -> None:
        k = self.scale
        pygame.draw.aaline(
            self.surface, colour, (start[0] * k, start[1] * k), (end[0] * k, end[1] * k), self.whole(width)
        )

    def path(self, corners: Sequence[Point], colour: Colour, width: float = 2) -> None:
        self.pixel_path([(x * self.scale, y * self.scale) for x, y in corners], colour, self.whole(width))

    def pixel_path(self, corners: Sequence[Point], colour: Colour, width: int) -> None:
        surface, line = self.surface, pygame.draw.aaline
        for start, end in itertools.pairwise(corners):
            line(surface, colour, start, end, width)

    def polygon(self, corners: Sequence[Point], colour: Colour) -> None:
        points = [(x * self.scale, y * self.scale) for x, y in corners]
        pygame.draw.polygon(self.surface, colour, points)
        pygame.draw.aalines(self.surface, colour, True, points)

    # Pointing

    def hovering(self, area: FRect) -> bool:
        return area.collidepoint(self.pointer)

    def hotspot(self, area: FRect, command: Command | None = None, **more: Any) -> None:
        self.hotspots.append(Hotspot(area, command, panel=self.panel, **more))

    def under(self, point: Point) -> Hotspot | None:
        """What was drawn last is on top, and takes the click."""
        return next((spot for spot in reversed(self.hotspots) if spot.area.collidepoint(point)), None)

    # Saving work

    def keep(self, name: str, depends_on: Any, make: Callable[[], Any]) -> Any:
        """Something costly to make, made again only when what it depends on has changed."""
        key = name, self.panel
        if key not in self._kept or self._kept[key][0] != depends_on:
            self._kept[key] = depends_on, make()
        return self._kept[key][1]

    def region(self, name: str, area: FRect, depends_on: Any, draw: Callable[[], object], hover: bool = True) -> None:
        """Draws an area, or repeats its pixels and hotspots if nothing that it depends on has changed."""
        signature = depends_on, tuple(area), self.pointer if hover and self.hovering(area) else None
        # Copying is wasted on an area that changes in every frame, so it waits for a frame that repeats.
        steady = self._kept.get((name, self.panel), (None, None))[0] == signature
        self.repeat(name, area, signature, draw, again=steady)

    def in_turn(self, name: str, area: FRect, turn: object, draw: Callable[..., object], *arguments: Any) -> None:
        """Draws an area once for each turn, and repeats it in between. With no turn, it just draws."""
        signature = turn, tuple(area), self.pointer
        self.repeat(f"{name} in turn", area, signature, lambda: draw(*arguments), again=turn is not None)

    def repeat(self, name: str, area: FRect, signature: Any, draw: Callable[[], object], again: bool) -> None:
        """Repeats the copy made under this signature. Failing that it draws, and copies if it is wanted `again`."""
        box = self.pixels(area).clip(self.surface.get_rect())
        before, kept = self._kept.get((name, self.panel), (None, None))
        if before == signature and kept is not None:
            self.surface.blit(kept[0], box)
            self.hotspots += kept[1]
            return
        first = len(self.hotspots)
        draw()
        copy = (self.surface.subsurface(box).copy(), self.hotspots[first:]) if again else None
        self._kept[name, self.panel] = signature, copy
