"""The colours that stand for a map's numbers, and the key to them."""

import functools

import numpy as np
import pygame
from pygame import FRect

from agents.values.model import Array
from sim.numerals import plain
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY, Colour, Theme, mix
from sim.views.cells import LEVELS, CellValues, ColourKey, Scale

TRIED, UNTRIED, BETTER, WORSE, WRONG, WALL = range(0, 6 * LEVELS, LEVELS)  # A shade is one of these tints plus a level.
BLANK = UNTRIED + LEVELS // 2


@functools.cache
def colours(theme: Theme) -> list[Colour]:
    """The colour of each shade."""
    shares = np.linspace(-1, 1, LEVELS).tolist()
    ramp = [mix(theme.neutral, theme.high if share > 0 else theme.low, abs(share)) for share in shares]
    blank = mix(theme.panel, theme.neutral, 0.35)
    tints = ((blank, 0.0), (blank, 0.8), (theme.better, 0.7), (theme.worse, 0.7), (theme.bad, 0.9), (theme.wall, 1.0))
    return [mix(colour, tint, share) for tint, share in tints for colour in ramp]


@functools.cache
def packed_colours(theme: Theme) -> Array:
    """The colour of each shade, as a pixel of a 32-bit surface."""
    surface = pygame.Surface((1, 1), 0, 32)
    return np.array([surface.map_rgb(colour) for colour in colours(theme)]).astype(np.uint32)


def levels(cells: CellValues, values: Array) -> Array:
    """Each value's level of colour. While values are not shown, every cell is neutral."""
    return cells.scale.levels(values) if cells.numbers else np.full(values.shape, LEVELS // 2)


def colour_of(theme: Theme, cells: CellValues, value: float, tried: bool = True) -> Colour:
    level = _level(cells.scale, float(value)) if cells.numbers else LEVELS // 2
    return colours(theme)[(TRIED if tried else UNTRIED) + level]


@functools.lru_cache(maxsize=1024)
def _level(scale: Scale, value: float) -> int:
    return int(scale.levels(np.array([value]))[0])


def draw_shades(canvas: Canvas, area: FRect, shades: Array) -> None:
    """Stretches a table of shades over an area. One finer than the pixels is thinned."""
    box = canvas.pixels(area)
    if box.w > 0 and box.h > 0:
        shades = shades[:: max(shades.shape[0] // box.h, 1), :: max(shades.shape[1] // box.w, 1)]
        small = pygame.Surface(shades.shape[::-1], 0, 32)
        pygame.surfarray.blit_array(small, packed_colours(canvas.theme)[shades].T)
        canvas.surface.blit(pygame.transform.scale(small, box.size), box)


def _draw_ramp(canvas: Canvas, area: FRect, scale: Scale) -> None:
    """Values are evenly spaced along each half, so a colour can be read off between the marks."""
    values = np.interp(np.linspace(0, 2, LEVELS), range(3), scale.marks)
    draw_shades(canvas, area, scale.levels(values)[None, :])


def draw_key_block(canvas: Canvas, area: FRect, key: ColourKey) -> None:
    """The title, the colour bar with its numbers under it, and the colours of δ."""
    canvas.text(key.title, area.x, area.y + 7, SMALL, canvas.theme.soft)
    canvas.part(_draw_ramp, FRect(area.x, area.y + 17, area.w, 7), key.scale)
    for label, align in zip(key.scale.labels(), (LEFT, CENTRE, RIGHT), strict=True):
        canvas.text(label, area.x + align * area.w, area.y + 33, TINY, canvas.theme.soft, align)
    draw_error_key(canvas, area.x, area.y + 52, key, SMALL if area.w > 160 else TINY + 0.5)


def draw_key_line(canvas: Canvas, area: FRect, key: ColourKey, longest: float = 70) -> float:
    """Draws the title and the colour bar on one line, and returns where they end."""
    soft, y, high = canvas.theme.soft, area.centery, plain(key.scale.high)
    x = canvas.text(key.title, area.x, y, TINY + 0.5, soft).right + 8
    x = canvas.text(plain(key.scale.marks[0]), x, y, TINY, soft).right + 4
    ramp = FRect(x, y - 3.5, max(min(longest, area.right - x - canvas.measure(high, TINY) - 4), 10), 7)
    canvas.part(_draw_ramp, ramp, key.scale)
    return canvas.text(high, ramp.right + 4, y, TINY, soft).right


def draw_error_key(canvas: Canvas, x: float, y: float, key: ColourKey, size: float = TINY + 0.5) -> None:
    for text, ink in key.errors:
        x = canvas.text(text, x, y, size, canvas.colour(ink)).right + 8
