"""The cells of a map over two variables: their colours, numbers, arrows and TD errors."""

from typing import NamedTuple

import numpy as np
from pygame import FRect

from agents.values.growing_table import GrowingTable
from sim.app.panel import Panel
from sim.numerals import brief
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import mix
from sim.ui.maps import shading
from sim.ui.maps.shading import LEVELS, MapLayers
from sim.ui.maps.td_errors import draw_pill

MOST_LABELLED = 100


class Lattice(NamedTuple):
    area: FRect
    rows: int
    columns: int
    actions: int

    def square(self, row: int, column: int) -> FRect:
        width, height = self.area.w / self.columns, self.area.h / self.rows
        return FRect(self.area.x + column * width, self.area.y + row * height, width, height)

    def spot(self, row: int, column: int, action: int) -> Point:
        square = self.square(row, column)
        return square.x + square.w * (action + 0.5) / self.actions, square.bottom - 3

    def locate(self, point: Point) -> tuple[int, int, int] | None:
        across, down = (
            (point[0] - self.area.x) / self.area.w * self.columns,
            (point[1] - self.area.y) / self.area.h * self.rows,
        )
        inside = 0 <= across < self.columns and 0 <= down < self.rows
        return (int(down), int(across), int(across % 1 * self.actions)) if inside else None


def shows_cells(panel: Panel) -> bool:
    """A continuous world's cells appear only with their numbers or their TD errors."""
    return panel.live_run.value_map.bins is None or bool(panel.shown & {"q", "td"})


def draw_colours(canvas: Canvas, lattice: Lattice, layers: MapLayers, shown: set[str]) -> None:
    levels = layers.scale.levels(layers.values) if "q" in shown else np.full(layers.values.shape, LEVELS // 2)
    shades = np.where(layers.tried, levels, shading.UNTRIED * LEVELS + levels)
    shading.draw_shades(canvas, lattice.area, shades.reshape(lattice.rows, -1))


def draw_cells(canvas: Canvas, lattice: Lattice, panel: Panel, layers: MapLayers, shown: set[str]) -> None:
    theme, blank = canvas.theme, isinstance(panel.run.model, GrowingTable)
    first = lattice.square(0, 0)
    if first.w > 8:
        for column in range(1, lattice.columns):
            canvas.fill(
                FRect(first.x + column * first.w - 1, first.y, 2 if first.w > 30 else 1, lattice.area.h), theme.panel
            )
    if first.h > 8:
        for row in range(1, lattice.rows):
            canvas.fill(
                FRect(first.x, first.y + row * first.h - 1, lattice.area.w, 2 if first.h > 14 else 1), theme.panel
            )
    if first.h >= max(11, canvas.least) and first.w >= 16 and lattice.rows * lattice.columns <= 3 * MOST_LABELLED:
        masks = None if layers.preferences is None else shading.greedy_masks(layers.preferences) * layers.visited
        for row, column in np.ndindex(lattice.rows, lattice.columns):
            if layers.visited[row, column] or not blank:
                mask = 0 if masks is None else int(masks[row, column])
                _draw_cell(canvas, lattice, panel, layers, row, column, mask, shown)


def _draw_cell(
    canvas: Canvas, lattice: Lattice, panel: Panel, layers: MapLayers, row: int, column: int, mask: int, shown: set[str]
) -> None:
    theme, square = canvas.theme, lattice.square(row, column)
    size, (x, y) = min(max(square.h * 0.42, 9.5), max(square.w / 7.4, 9.5), square.w / 5.4, 15), square.center
    values, tried = layers.values[row, column].tolist(), layers.tried[row, column].tolist()
    errors = layers.expected if layers.expected is not None else layers.td_error
    has_error = errors is not None and layers.visited[row, column]
    best = mask.bit_length() - 1 if mask and not mask & (mask - 1) else None
    pair, roomy = (
        len(values) == 2,
        size >= 9 and square.w >= 4.6 * canvas.least and lattice.rows * lattice.columns <= MOST_LABELLED,
    )

    on_surface = panel.live_run.value_map.bins is not None  # Faint ink would be lost on its full colours.
    faint = mix(theme.text, theme.neutral, 0.3) if on_surface else theme.faint

    if best is not None and "policy" in shown:
        if pair and roomy:
            canvas.icon(("left", "right")[best], x + (2 * best - 1) * (square.w / 2 - 5.5), y, 7, theme.text)
        else:
            name = panel.world.actions(panel.settings)[best]
            canvas.text(
                name,
                square.x + 4 if roomy else x,
                y,
                max(size, 9.5),
                align=0 if roomy else CENTRE,
                room=square.w * (0.34 if roomy else 0.9),
            )
    if roomy and "q" in shown:
        if pair:
            blank = isinstance(panel.run.model, GrowingTable)
            room = square.w * 0.5 - 10 - (size * 1.05 if has_error else 1)
            for action, value in enumerate(values):
                if tried[action] or not blank:
                    ink, face = theme.text if tried[action] else faint, "bold" if action == best else "regular"
                    edge = x + (2 * action - 1) * (square.w / 2 - 10)
                    canvas.text(brief(value), edge, y, size, ink, action, face, room=room)
        else:
            ink = theme.text if any(tried) else faint
            canvas.text(
                brief(layers.summary[row, column], layers.signed),
                x,
                y,
                size,
                ink,
                CENTRE,
                room=square.w * (0.3 if has_error or best is not None else 0.9),
            )
    if has_error and errors is not None and square.w >= max(40, (8 if "q" in shown else 3.5) * canvas.least):
        error, colour = errors[row, column], theme.good if layers.expected is not None else None
        small = max(min(max(size * 0.8, 8.5), square.h * 0.55), canvas.least)
        draw_pill(canvas, x if pair and roomy else square.right - small * 1.5 - 2, y, error, small, colour, terse=True)
    if layers.wrong is not None and layers.wrong[row, column]:
        canvas.box(square.inflate(-2, -2), theme.bad, 3, stroke=1.5)
