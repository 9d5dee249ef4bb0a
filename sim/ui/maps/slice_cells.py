"""The cells of a map over two variables: their numbers, arrows and TD errors."""

from typing import NamedTuple

import numpy as np
from pygame import FRect

from sim.numerals import brief
from sim.ui.drawing.canvas import CENTRE, LEFT, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import mix
from sim.ui.maps.td_errors import draw_pills
from sim.views.marks import Place, Spot
from sim.views.slices import SliceMap

MOST_LABELLED = 100


class Lattice(NamedTuple):
    area: FRect
    rows: int
    columns: int
    actions: int

    def square(self, row: int, column: int) -> FRect:
        width, height = self.area.w / self.columns, self.area.h / self.rows
        return FRect(self.area.x + column * width, self.area.y + row * height, width, height)

    def foot(self, row: int, column: int, action: int) -> Point:
        square = self.square(row, column)
        return square.x + square.w * (action + 0.5) / self.actions, square.bottom - 3

    def locate(self, point: Point) -> Spot | None:
        across = (point[0] - self.area.x) / self.area.w * self.columns
        down = (point[1] - self.area.y) / self.area.h * self.rows
        inside = 0 <= across < self.columns and 0 <= down < self.rows
        return Spot(int(down), int(across), int(across % 1 * self.actions)) if inside else None


def draw_cells(canvas: Canvas, lattice: Lattice, shown: SliceMap) -> None:
    first, area, gaps = lattice.square(0, 0), lattice.area, canvas.theme.panel
    for column in range(1, lattice.columns) if first.w > 8 else ():
        canvas.fill(FRect(first.x + column * first.w - 1, first.y, 2 if first.w > 30 else 1, area.h), gaps)
    for row in range(1, lattice.rows) if first.h > 8 else ():
        canvas.fill(FRect(first.x, first.y + row * first.h - 1, area.w, 2 if first.h > 14 else 1), gaps)
    if first.h >= max(11, canvas.least) and first.w >= 16 and lattice.rows * lattice.columns <= 3 * MOST_LABELLED:
        masks = shown.values.greedy()
        for row, column in np.argwhere(shown.values.visited | (not shown.only_visited)).tolist():
            _draw_cell(canvas, lattice, shown, (row, column), masks.item(row, column))


def _draw_cell(canvas: Canvas, lattice: Lattice, shown: SliceMap, place: Place, mask: int) -> None:
    theme, square, cells = canvas.theme, lattice.square(*place), shown.values
    size, (x, y) = min(max(square.h * 0.42, 9.5), max(square.w / 7.4, 9.5), square.w / 5.4, 15), square.center
    values, tried = cells.values[place].tolist(), cells.tried[place].tolist()
    pills = cells.pills(*place, terse=True)
    best = mask.bit_length() - 1 if mask.bit_count() == 1 else None
    roomy = size >= 9 and square.w >= 4.6 * canvas.least and lattice.rows * lattice.columns <= MOST_LABELLED
    pair = roomy and len(values) == 2
    faint = mix(theme.text, theme.neutral, 0.3) if shown.relief else theme.faint  # A relief has full colours.

    if best is not None and cells.arrows and pair:
        canvas.icon(("left", "right")[best], x + (2 * best - 1) * (square.w / 2 - 5.5), y, 7, theme.text)
    elif best is not None and cells.arrows:
        left, align, room = (square.x + 4, LEFT, 0.34) if roomy else (x, CENTRE, 0.9)
        canvas.text(shown.actions[best], left, y, max(size, 9.5), align=align, room=square.w * room)
    if pair and cells.numbers:
        room = square.w * 0.5 - 10 - (size * 1.05 if pills else 1)
        for action, value in enumerate(values):
            if tried[action] or not shown.only_visited:
                ink, face = theme.text if tried[action] else faint, "bold" if action == best else "regular"
                canvas.text(brief(value), x + (2 * action - 1) * (square.w / 2 - 10), y, size, ink, action, face, room)
    elif roomy and cells.numbers:
        ink, room = theme.text if any(tried) else faint, square.w * (0.3 if pills or best is not None else 0.9)
        canvas.text(cells.written(cells.summary[place]), x, y, size, ink, CENTRE, room=room)
    if pills and square.w >= max(40, (8 if cells.numbers else 3.5) * canvas.least):
        small = max(min(max(size * 0.8, 8.5), square.h * 0.55), canvas.least)
        draw_pills(canvas, x if pair else square.right - small * 1.5 - 2, y, pills, small)
    if cells.wrong is not None and cells.wrong[place]:
        canvas.box(square.inflate(-2, -2), theme.bad, 3, stroke=1.5)
