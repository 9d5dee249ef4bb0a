"""Drawing in points, whatever the pixel size, and noting what can be clicked."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pygame
from pygame import FRect, Surface

from sim.app.commands import Command
from sim.ui import sprites
from sim.ui.sprites import Point
from sim.ui.theme import BODY, THEMES, Colour, Theme

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
NOWHERE = (-1.0, -1.0)
LEAST_POINTS = THEMES["light"].smallest


class Hotspot(NamedTuple):
    """`drag` turns a pointer position into a command, on the press (`True`) and as the pointer moves."""

    area: FRect
    command: Command | None = None
    drag: Callable[[Point, bool], Command | None] | None = None
    tip: str | None = None
    panel: int | None = None


class Canvas:
    def __init__(self, surface: Surface, theme: Theme, density: float = 1.0) -> None:
        """`density` is the display's pixels per point: the layout tightens before type shrinks below that."""
        self.surface, self.theme = surface, theme
        width, height = surface.get_size()
        roomy, tight = (min(width / w, height / h) for w, h in (theme.smallest, LEAST_POINTS))
        self.scale = max(roomy, min(density, tight))
        self.area = FRect(0, 0, width / self.scale, height / self.scale)
        self.pointer: Point = NOWHERE
        self.hotspots: list[Hotspot] = []
        self.panel: int | None = None  # The panel being drawn, which new hotspots belong to.
        self._kept: dict[Any, tuple[Any, Any]] = {}

    def pixels(self, area: FRect) -> pygame.Rect:
        k = self.scale
        left, top = round(area.left * k), round(area.top * k)
        return pygame.Rect(left, top, round(area.right * k) - left, round(area.bottom * k) - top)

    def whole(self, length: float) -> int:
        return max(1, round(length * self.scale))

    # Text

    def measure(self, text: str, size: float = BODY, face: str = "regular") -> float:
        return sprites.lettering(text, face, self.whole(size), self.theme.text).get_width() / self.scale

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
        """One line, centred on `y`. Text wider than `room` shrinks a little, and is then cut short."""
        k, colour = self.scale, colour or self.theme.text
        pixels = round(size * k)
        sprite = sprites.lettering(text, face, pixels, colour)
        if room is not None and sprite.get_width() > room * k:
            pixels = max(int(pixels * room * k / sprite.get_width()), round(pixels * 0.85))
            sprite = sprites.lettering(_shortened(text, sprites.font(face, pixels), room * k), face, pixels, colour)
        width, height = sprite.get_size()
        left = round(x * k - width * align)
        self.surface.blit(sprite, (left, round(y * k - height / 2)))
        return FRect(left / k, y - size * 0.4, width / k, size * 0.8)

    def wrap(self, text: str, room: float, size: float = BODY) -> list[str]:
        font, lines = sprites.font("regular", self.whole(size)), [""]
        for word in text.replace("\0", " ").split():
            longer = f"{lines[-1]} {word}".strip()
            if lines[-1] and font.size(longer)[0] > room * self.scale:
                lines.append(word)
            else:
                lines[-1] = longer
        return lines

    def paragraph(self, text: str, area: FRect, size: float = BODY, colour: Colour | None = None) -> float:
        """As many lines as fit the area. Returns the y below the last."""
        lines, leading = self.wrap(text, area.w, size), size * 1.32
        fitting = max(int(area.h / leading), 0)
        if len(lines) > fitting > 0:
            lines[fitting - 1] = " ".join(lines[fitting - 1 :])[:300]
        for row, line in enumerate(lines[:fitting]):
            self.text(line, area.x, area.y + (row + 0.5) * leading, size, colour, room=area.w)
        return area.y + min(len(lines), fitting) * leading

    # Shapes

    def fill(self, area: FRect, colour: Colour) -> None:
        box = self.pixels(area)
        pygame.draw.rect(self.surface, colour, (box.x, box.y, max(box.w, 1), max(box.h, 1)))

    def box(self, area: FRect, colour: Colour, radius: float = 8, stroke: float = 0) -> None:
        box = self.pixels(area)
        if not stroke and 0 < box.w < 200 and 0 < box.h < 60:
            self.surface.blit(sprites.pill(box.w, box.h, round(radius * self.scale), colour), box)
        else:
            sprites.draw_box(self.surface, box, round(radius * self.scale), colour, self.whole(stroke) if stroke else 0)

    def stamp(self, sprite: Surface, x: float, y: float) -> None:
        width, height = sprite.get_size()
        self.surface.blit(sprite, (round(x * self.scale - width / 2), round(y * self.scale - height / 2)))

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

    def outline(self, corners: Sequence[Point], colour: Colour, width: float = 2) -> None:
        for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
            self.line(start, end, colour, width)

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
        box = self.pixels(area).clip(self.surface.get_rect())
        signature = depends_on, tuple(box), self.pointer if hover and self.hovering(area) else None
        before, kept = self._kept.get((name, self.panel), (None, None))
        if before == signature and kept is not None:
            self.surface.blit(kept[0], box)
            self.hotspots += kept[1]
            return
        first = len(self.hotspots)
        draw()
        # Copying is wasted on an area that changes in every frame, so it waits for a frame that repeats.
        copy = (self.surface.subsurface(box).copy(), self.hotspots[first:]) if before == signature else None
        self._kept[name, self.panel] = signature, copy


def _shortened(text: str, font: pygame.font.Font, room: float) -> str:
    text = text.replace("\0", " ")
    width = font.size(text)[0]
    if width <= room:
        return text
    kept = math.floor(len(text) * room / width)
    while kept > 0 and font.size(text[:kept] + "…")[0] > room:
        kept -= 1
    return text[: max(kept, 0)].rstrip() + "…"
