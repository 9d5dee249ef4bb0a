"""Pictures of a linear agent's features, over the same two variables as its map."""

import numpy as np
import pygame
from pygame import FRect

from agents.values.features.fourier import Fourier
from agents.values.features.tiles import Tiles
from agents.values.model import Array, fraction
from sim.analysis.fine_map import value_at
from sim.analysis.fourier_waves import Wave, scaled, waves_in_slice
from sim.app.panel import Panel
from sim.numerals import brief
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.maps import shading

MOST_TILES = 16
LABEL, LABEL_WIDTH, GAP = 15, 32, 6
ARRANGEMENTS = (2, 3), (1, 6), (3, 2), (1, 5), (1, 4), (2, 2), (1, 3)
SHARES = np.linspace(0, 1, 41)


def _draw_footnote(canvas: Canvas, area: FRect, words: str) -> FRect:
    """Returns the room above it."""
    lines = len(canvas.wrap(words, area.w, SMALL - 0.5))
    height = lines * max(SMALL - 0.5, canvas.least) * 1.32 + 0.1
    if height > area.h * 0.4:
        return area
    note, rest = layout.take_bottom(area, height, 3)
    canvas.paragraph(words, note, SMALL - 0.5, canvas.theme.soft)
    return rest


def _sides(panel: Panel) -> tuple[tuple[int, int], list[Array]]:
    """The variables that run across the map and up it, and their values along those sides."""
    value_map = panel.live_run.value_map
    if bins := value_map.bins:
        return value_map.axes, [value_at(bins, min(axis, len(bins.low) - 1), SHARES) for axis in value_map.axes]
    return (1, 0), [2 * SHARES - 1, 1 - 2 * SHARES]  # A maze's columns, and its rows, which run downwards.


def draw_waves(canvas: Canvas, area: FRect, panel: Panel, basis: Fourier, weights: Array) -> None:
    """The strongest of the waves that add up to the last action's value. They keep their order, slowest first."""
    live_run, algorithm = panel.live_run, panel.run.algorithm
    if not np.abs(weights).max() < shading.LARGEST:
        return
    waves = waves_in_slice(basis, weights[-1], panel.run.model_input(live_run.present), _sides(panel)[0])
    name = f"Q(s, {panel.world.actions(panel.settings)[-1]})" if algorithm.by_action else "V(s)"
    area = _draw_footnote(canvas, area, f"{name}{' here' * (len(basis.low) > 2)} is a sum of {len(waves)} such waves.")

    def side(rows: int, columns: int) -> float:
        return min((area.w + GAP) / columns - GAP, area.h / rows - LABEL)

    def merit(shape: tuple[int, int]) -> float:
        return (area.w / shape[1] >= LABEL_WIDTH) * min(side(*shape), 60) * (shape[0] * shape[1]) ** 0.4

    rows, columns = canvas.keep("rows of waves", area.size, lambda: max(ARRANGEMENTS, key=merit))
    if (size := side(rows, columns)) < 8:
        return
    strongest = sorted(waves, key=lambda wave: (-wave.weight, wave.across + wave.up))[: rows * columns]
    shown = sorted(strongest, key=lambda wave: (wave.across + wave.up, wave.up))
    for number, (wave, colours) in enumerate(zip(shown, _wave_colours(canvas, panel, basis, shown), strict=True)):
        row, column = divmod(number, columns)
        square = FRect(area.x + column * (area.w - size) / (columns - 1), area.y + row * (size + LABEL), size, size)
        small, box = pygame.Surface(colours.shape, 0, 32), canvas.pixels(square)
        pygame.surfarray.blit_array(small, colours)
        canvas.surface.blit(pygame.transform.smoothscale(small, box.size), box)
        canvas.text(f"× {brief(wave.weight)}", square.centerx, square.bottom + LABEL / 2, TINY, align=CENTRE)


def _wave_colours(canvas: Canvas, panel: Panel, basis: Fourier, waves: list[Wave]) -> Array:
    """By wave, then across and down."""
    value_map, orders = panel.live_run.value_map, [(wave.across, wave.up) for wave in waves]

    def angles() -> Array:
        across, up = (
            scaled(basis, axis, values) if axis < len(basis.low) else SHARES
            for axis, values in zip(*_sides(panel), strict=True)
        )
        return np.array([np.pi * (a * across[:, None] + u * up[::-1]) for a, u in orders], np.float32)

    phases = np.array([wave.phase for wave in waves], np.float32)[:, None, None]
    heights = np.cos(canvas.keep("waves", (value_map, orders), angles) + phases)
    return shading.packed_colours(canvas.theme)[shading.Scale(-1, 1).levels(heights)]


def draw_lit_tiles(canvas: Canvas, area: FRect, panel: Panel, model: Tiles) -> None:
    """The tile that the state lies in, in each of the shifted grids. The first grid is drawn whole."""
    theme, present, count = canvas.theme, panel.run.model_input(panel.live_run.present), len(model.shifts)
    area = _draw_footnote(canvas, area, f"A state lights {count} tile{'s' * (count > 1)}. Its value is their sum.")
    area = FRect(area.topleft, (min(area.w, 1.6 * area.h), min(area.h, area.w)))
    axes = [min(axis, len(present) - 1) for axis in _sides(panel)[0]]
    place = model.across * np.array([fraction(present[axis], model.low[axis], model.high[axis]) for axis in axes])
    width, height = area.w / model.across, area.h / model.across
    origin, height = (area.top, height) if panel.live_run.value_map.is_grid else (area.bottom, -height)
    canvas.box(area, theme.well, 4)
    for line in range(1, model.across if min(width, abs(height)) > 3 else 0):
        canvas.fill(FRect(area.x + line * width, area.y, 1, area.h), theme.rule)
        canvas.fill(FRect(area.x, origin + line * height, area.w, 1), theme.rule)
    for number, shift in enumerate(model.shifts[:: -(-count // MOST_TILES), axes]):
        column, row = (np.floor(place + shift) - shift).tolist()
        tile = FRect(area.x + column * width, origin + row * height + min(height, 0), width, abs(height)).clip(area)
        canvas.box(tile, mix(theme.well, theme.accent, 0.55 + 0.15 * (number % 4)), 0, stroke=1)
    canvas.dot(area.x + place[0] * width, origin + place[1] * height, 3.5, theme.text)
