"""A maze's wind, teleports and coming change, on one clear layer that lies over its cells and under their numbers."""

import math
from itertools import pairwise

import numpy as np
import pygame
from pygame import Surface

from sim.ui.drawing import fonts, sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import TINY, Colour
from sim.ui.maps.grid import Grid
from sim.views.marks import Place
from sim.views.maze import Ground, Jump, MazePlan

SMALLEST_MARKED = 11  # A cell's size in points, below which only the arcs and a tint are drawn.
SMALLEST_LABELLED = 34
MOST_STREAKS = 3


def draw_extras(canvas: Canvas, grid: Grid, bare: bool) -> None:
    """Draws the layer. `bare` cells have no numbers or arrows to keep clear of."""
    box, plan = canvas.pixels(grid.area), grid.plan
    if (any(plan.wind) or plan.jumps or plan.changing) and box.w > 0 and box.h > 0:
        canvas.surface.blit(canvas.keep(_layer, plan, box.size, bare), box)


def _layer(canvas: Canvas, plan: MazePlan, size: tuple[int, int], bare: bool) -> Surface:
    layer, cell = Surface(size, pygame.SRCALPHA), size[0] / plan.live.shape[1]
    _draw_wind(canvas, layer, plan, cell, bare)
    _draw_coming_change(canvas, layer, plan, cell)
    for jump in plan.jumps:
        _draw_jump(canvas, layer, jump, cell, bare)
    return layer


def _draw_wind(canvas: Canvas, layer: Surface, plan: MazePlan, cell: float, bare: bool) -> None:
    """The stronger the wind, the more chevrons. They fill bare cells, and otherwise keep to a corner."""
    theme, points = canvas.theme, cell / canvas.scale
    for column, push in enumerate(plan.wind):
        if not push:
            continue
        left, right = round(column * cell), round((column + 1) * cell)
        layer.fill((*theme.text, 7 * min(abs(push), MOST_STREAKS)), (left, 0, right - left, layer.height))
        if points < SMALLEST_MARKED:
            continue
        streak = _streak(round(cell), push, theme.series[2] if bare else theme.text, canvas.scale, bare)
        layer.fblits([(streak, (left, round(row * cell))) for row in np.flatnonzero(plan.live[:, column]).tolist()])
        if points >= SMALLEST_LABELLED:
            label = fonts.render(str(abs(push)), "bold", canvas.whole(max(TINY, canvas.least)), theme.soft)
            layer.blit(label, label.get_rect(center=(left + 0.14 * cell, layer.height - 0.14 * cell)))


def _streak(cell: int, push: int, colour: Colour, scale: float, bare: bool) -> Surface:
    count = min(abs(push), MOST_STREAKS)
    across, lowest, size = (0.5, 0.4 + 0.1 * count, 2.4) if bare else (0.84, 0.86, 1)

    def draw(large: Surface, k: int) -> None:
        side, way = cell * k, math.copysign(1, push)
        for index in range(count):
            x, y, half = across * side, (lowest - 0.085 * size * index) * side, 0.065 * size * side
            tilt = way * half / 2
            corners = (x - half, y + tilt), (x, y - tilt), (x + half, y + tilt)
            pygame.draw.lines(large, (*colour, 220 if bare else 120), False, corners, round(1.6 * size * scale * k))

    return sprites.smooth((cell, cell), colour, draw)


def _draw_coming_change(canvas: Canvas, layer: Surface, plan: MazePlan, cell: float) -> None:
    """Each cell that will change is dashed. The first of each kind says when, and into what."""
    theme, dashes = canvas.theme, _dashes(max(round(cell), 1), canvas.theme.pole, canvas.scale)
    layer.fblits([(dashes, (round(column * cell), round(row * cell))) for row, column in plan.changing])
    for at, text, _ in plan.change_notes if cell / canvas.scale >= SMALLEST_LABELLED else ():
        row, column = map(int, at)
        badge = sprites.badge(text, canvas.whole(max(TINY, canvas.least)), theme.pole, theme.well)
        place = badge.get_rect(midbottom=((column + 0.5) * cell, row * cell + canvas.whole(4)))
        walls = np.pad(plan.ground[row] == Ground.WALL, 1)  # A wall beside it has no numbers to hide.
        if walls[column + 2]:
            place.midleft = round((column + 1.04) * cell), round((row + 0.5) * cell)
        elif walls[column]:
            place.midright = round((column - 0.04) * cell), round((row + 0.5) * cell)
        layer.blit(badge, place.clamp(layer.get_rect()))


def _dashes(cell: int, colour: Colour, scale: float) -> Surface:
    def draw(large: Surface, k: int) -> None:
        near, far, width = 0.05 * cell * k, 0.95 * cell * k, round(1.4 * scale * k)
        for start, end in np.linspace(near, far, 10).reshape(-1, 2).tolist():
            for edge in (near, far):
                pygame.draw.line(large, colour, (start, edge), (end, edge), width)
                pygame.draw.line(large, colour, (edge, start), (edge, end), width)

    return sprites.smooth((cell, cell), colour, draw)


def _draw_jump(canvas: Canvas, layer: Surface, jump: Jump, cell: float, bare: bool) -> None:
    theme, colour = canvas.theme, canvas.theme.series[2]

    def pixel(row: float, column: float) -> Point:
        return (column + 0.5) * cell, (row + 0.5) * cell

    # Evenly spaced dots, which grow towards the far end and keep out of the middles of the two cells.
    path = [pixel(*jump.along(share)) for share in np.linspace(0, 1, 1500).tolist()]
    travelled = 0.0
    for index, (before, at) in enumerate(pairwise(path)):
        travelled += math.dist(before, at)
        if travelled >= 7 * canvas.scale and min(math.dist(at, path[0]), math.dist(at, path[-1])) > 0.4 * cell:
            dot, travelled = sprites.disc(canvas.whole(2 + 2.2 * index / len(path)), colour, 170), 0.0
            layer.blit(dot, dot.get_rect(center=at))

    def mark(place: Place, badge: Surface) -> None:
        aside = badge.get_rect(topright=((place[1] + 0.95) * cell, (place[0] + 0.05) * cell))
        layer.blit(badge, badge.get_rect(center=pixel(*place)) if bare else aside)

    ring = sprites.ring(max(round(cell), 1), canvas.whole(1.5), colour)
    layer.blit(ring, ring.get_rect(center=pixel(*jump.source)))
    if cell / canvas.scale >= SMALLEST_LABELLED:
        size = canvas.whole(max(TINY, canvas.least, bare * 0.32 * cell / canvas.scale))
        mark(jump.target, sprites.badge(jump.letter.lower(), size, colour, theme.well))
        mark(jump.source, sprites.badge(jump.letter, size, theme.well, colour))
        reward = sprites.badge(jump.reward, size, colour, theme.well)
        x, y = pixel(*jump.along(0.5))
        if canvas.style.large_labels and not bare:  # Large numbers leave only the cells' corners free.
            x, y = round(x / cell) * cell, round(y / cell) * cell
        layer.blit(reward, reward.get_rect(center=(x, y)).clamp(layer.get_rect()))
