"""Drawing in points, whatever the pixel size, and noting what can be clicked."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import pygame
from pygame import FRect, Surface

from sim.ui.drawing import fonts, sprites
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.style import DESK, Style
from sim.ui.drawing.theme import BODY, THEMES, Colour, Theme, colour_of
from sim.views.charts import Curve
from sim.views.controls import Command
from sim.views.ink import Ink
from sim.views.marks import Spot
from sim.views.memo import Memo, same
from sim.views.screen import Pointed, Zone

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
NOWHERE = (-1.0, -1.0)
LEADING = 1.32  # The distance between a paragraph's lines, in sizes of type.
LEAST_POINTS = THEMES["light"].smallest
MOST_PARTS = 100  # So many parts are kept for repeating. No frame has more.

Result = TypeVar("Result")
Views = TypeVarTuple("Views")
# It turns the pointer's place into a command, on the press (`True`) and as it moves.
Drag = Callable[[Point, bool], Command | None]
Locate = Callable[[Point], Spot | None]


class Hotspot(NamedTuple):
    area: FRect
    command: Command | None = None
    drag: Drag | None = None
    tip: str | None = None
    panel: int | None = None
    locate: Locate | None = None  # On a map, the cell under a point.
    zone: Zone | None = None


class Drawn(NamedTuple):
    """What a part of the frame last showed."""

    shown: object = None
    pixels: Surface | None = None
    hotspots: Sequence[Hotspot] = ()
    repeated: bool = False


class Canvas:
    def __init__(self, surface: Surface, theme: Theme, density: float = 1.0, style: Style = DESK) -> None:
        """`density` is the display's pixels per point: the layout tightens before type shrinks below that."""
        self.surface, self.theme, self.density, self.style = surface, theme, density, style
        width, height = surface.get_size()
        roomy, tight = (min(width / w, height / h) for w, h in (style.points or theme.smallest, LEAST_POINTS))
        self.scale = max(roomy, min(density, tight))
        self.least = math.ceil(height / style.lines) / self.scale if style.lines else 0.0  # The smallest text's size.
        self.area = FRect(0, 0, width / self.scale, height / self.scale)
        self.pointer: Point = NOWHERE
        self.hotspots: list[Hotspot] = []
        self.curves: list[Curve] = []  # The curves that have been drawn afresh in this frame.
        self.panel: int | None = None  # The panel being drawn, which new hotspots belong to.
        self._memos: dict[int | None, Memo] = defaultdict(Memo)  # By panel.
        self._parts: dict[object, Drawn] = {}  # The one drawn longest ago comes first.

    def pixels(self, area: FRect) -> pygame.Rect:
        k = self.scale
        x, y, width, height = area
        left, top = int(x * k + 0.5), int(y * k + 0.5)
        return pygame.Rect(left, top, int((x + width) * k + 0.5) - left, int((y + height) * k + 0.5) - top)

    def whole(self, length: float) -> int:
        """A length in whole pixels, and at least one."""
        return int(length * self.scale + 0.5) or 1

    def colour(self, ink: Ink) -> Colour:
        return colour_of(self.theme, ink)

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
        """Draws one line, centred on `y`.

        Words too wide for `room` shrink and are cut short, but numbers only shrink.
        """
        k, least = self.scale, 0
        if not text:
            return FRect(x, y, 0, 0)
        if self.least:
            size, least = max(size, self.least), round(self.least * k)
        room = room and int(room * k)
        sprite, width, height = fonts.fitted(text, face, size * k, colour or self.theme.text, room, least)
        left = int(x * k - width * align + 0.5)
        self.surface.blit(sprite, (left, int(y * k - height / 2 + 0.5)))
        return FRect(left / k, y - size * 0.4, width / k, size * 0.8)

    def wrap(self, text: str, room: float, size: float = BODY) -> list[str]:
        return list(fonts.wrapped(text, self.whole(max(size, self.least)), int(room * self.scale)))

    def paragraph_height(self, text: str, width: float, size: float = BODY) -> float:
        """The height of an area that `paragraph` needs for all of the text."""
        return len(self.wrap(text, width, size)) * max(size, self.least) * LEADING + 0.1

    def paragraph(self, text: str, area: FRect, size: float = BODY, colour: Colour | None = None) -> float:
        """Draws as many lines as fit the area, and returns the y below the last."""
        lines, leading = self.wrap(text, area.w, size), max(size, self.least) * LEADING
        fitting = max(int(area.h / leading), 0)
        if len(lines) > fitting > 0:
            lines[fitting - 1] = " ".join(lines[fitting - 1 :])[:300]
        for row, line in enumerate(lines[:fitting]):
            self.text(line, area.x, area.y + (row + 0.5) * leading, size, colour, room=area.w)
        return area.y + min(len(lines), fitting) * leading

    def badge(self, text: str, x: float, y: float, size: float, colour: Colour, ground: Colour) -> None:
        """Draws text on a pill."""
        self.stamp(sprites.badge(text, self.whole(max(size, self.least)), colour, ground), x, y)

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

    def map(self, area: FRect, locate: Locate, drag: Drag | None = None) -> None:
        """Lets the cells of a map be pointed at. Unless it has a `drag` of its own, a click pins one."""

        def pin(point: Point, pressed: bool) -> Command | None:
            return ("point", spot.place) if pressed and (spot := locate(point)) else None

        self.hotspot(area, drag=drag or pin, locate=locate)

    def pointed(self) -> Pointed | None:
        if not (under := self.under(self.pointer)):
            return None
        spot = under.locate(self.pointer) if under.locate else None
        zone = next((each.zone for each in self.hotspots if each.zone and self.hovering(each.area)), None)
        return Pointed(under.panel, spot, zone) if spot or zone else None

    def under(self, point: Point) -> Hotspot | None:
        """The hotspot under a point. What was drawn last is on top, and takes the click."""
        spots = reversed(self.hotspots) if self.area.collidepoint(point) else ()
        return next((spot for spot in spots if spot.area.collidepoint(point)), None)

    # Saving work

    def keep(self, make: Callable[["Canvas", *Views], Result], *views: *Views) -> Result:
        """Makes something costly that drawing needs, or returns the last one if it was made from the same views."""
        return self._memos[self.panel].once_for((self.scale, views), make, self, *views)

    def part(
        self, draw: Callable[["Canvas", FRect, *Views], object], area: FRect, *views: *Views, bleed: Point = (0, 0)
    ) -> None:
        """Draws views in an area, or repeats its pixels and hotspots if the same were last drawn there."""
        box = self.pixels(area.inflate(bleed)).clip(self.surface.get_rect())
        shown = self.panel, self.pointer if self.hovering(area.inflate(bleed)) else None, views
        last = self._parts.pop(key := (draw, *box), Drawn())
        repeated, pixels, first = same(shown, last.shown), None, len(self.hotspots)
        if repeated and last.pixels:
            self.surface.blit(pixels := last.pixels, box)
            self.hotspots += last.hotspots
        else:
            draw(self, area, *views)
            if repeated or last.repeated:  # Copying is wasted on a part that changes in every frame.
                pixels = self.surface.subsurface(box).copy()
        self._parts[key] = Drawn(shown, pixels, self.hotspots[first:], repeated)
        if len(self._parts) > MOST_PARTS:
            del self._parts[next(iter(self._parts))]
