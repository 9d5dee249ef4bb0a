"""Pictures of a linear agent's features, over the same two variables as its map."""

import pygame
from pygame import FRect

from sim.numerals import brief
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.maps import shading
from sim.views.cells import Scale
from sim.views.models import LitTiles, Waves

LABEL, LABEL_WIDTH, GAP = 15, 32, 6
ARRANGEMENTS = (2, 3), (1, 6), (3, 2), (1, 5), (1, 4), (2, 2), (1, 3)


def _draw_footnote(canvas: Canvas, area: FRect, words: str) -> FRect:
    """Draws words at the foot of the area, if they leave enough of it, and returns the room above them."""
    height = canvas.paragraph_height(words, area.w, SMALL - 0.5)
    if height > area.h * 0.4:
        return area
    note, rest = layout.take_bottom(area, height, 3)
    canvas.paragraph(words, note, SMALL - 0.5, canvas.theme.soft)
    return rest


def draw_waves(canvas: Canvas, area: FRect, waves: Waves) -> None:
    """Draws as many waves as fit, with the slowest first."""
    area = _draw_footnote(canvas, area, waves.words)

    def side(rows: int, columns: int) -> float:
        return min((area.w + GAP) / columns - GAP, area.h / rows - LABEL)

    def merit(shape: tuple[int, int]) -> float:
        return (area.w / shape[1] >= LABEL_WIDTH) * min(side(*shape), 60) * (shape[0] * shape[1]) ** 0.4

    rows, columns = max(ARRANGEMENTS, key=merit)
    if (size := side(rows, columns)) < 8:
        return
    shown = sorted(waves.waves[: rows * columns], key=lambda wave: (wave.across + wave.up, wave.up))
    pictures = shading.packed_colours(canvas.theme)[Scale(-1, 1).levels(waves.heights(shown))]
    for number, (wave, colours) in enumerate(zip(shown, pictures, strict=True)):
        row, column = divmod(number, columns)
        square = FRect(area.x + column * (area.w - size) / (columns - 1), area.y + row * (size + LABEL), size, size)
        small, box = pygame.Surface(colours.shape, 0, 32), canvas.pixels(square)
        pygame.surfarray.blit_array(small, colours)
        canvas.surface.blit(pygame.transform.smoothscale(small, box.size), box)
        canvas.text(f"× {brief(wave.weight)}", square.centerx, square.bottom + LABEL / 2, TINY, align=CENTRE)


def draw_lit_tiles(canvas: Canvas, area: FRect, tiles: LitTiles) -> None:
    """Draws the first tiling whole, and the lit tile of each tiling over it."""
    theme, area = canvas.theme, _draw_footnote(canvas, area, tiles.words)
    area = FRect(area.topleft, (min(area.w, 1.6 * area.h), min(area.h, area.w)))
    width, height = area.w / tiles.across, area.h / tiles.across
    origin, height = (area.top, height) if tiles.downwards else (area.bottom, -height)
    canvas.box(area, theme.well, 4)
    for line in range(1, tiles.across if min(width, abs(height)) > 3 else 0):
        canvas.fill(FRect(area.x + line * width, area.y, 1, area.h), theme.rule)
        canvas.fill(FRect(area.x, origin + line * height, area.w, 1), theme.rule)
    for number, (column, row) in enumerate(tiles.corners.tolist()):
        tile = FRect(area.x + column * width, origin + row * height + min(height, 0), width, abs(height)).clip(area)
        canvas.box(tile, mix(theme.well, theme.accent, 0.55 + 0.15 * (number % 4)), 0, stroke=1)
    canvas.dot(area.x + tiles.state[0] * width, origin + tiles.state[1] * height, 3.5, theme.text)
