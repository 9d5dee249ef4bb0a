"""The line that shows where a maze's greedy actions lead."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sim.ui.drawing.canvas import Canvas
from sim.ui.maps.grid import ONE_NUMBER, Grid
from sim.views.marks import Place, Position


def draw_route(canvas: Canvas, grid: Grid, route: Sequence[Place]) -> None:
    if len(route) < 2:
        return
    down, across = (0, 0) if grid.cell < ONE_NUMBER else (0.24, 0) if grid.undivided else grid.beside_numbers
    jumps, places = {each.source: each for each in grid.plan.jumps}, list[Position](route[:1])
    for here, there in pairwise(route):
        places += [jumps[here].along(share / 16) for share in range(1, 17)] if here in jumps else [there]
    points = [grid.centre(row + down, column + across) for row, column in places]
    width, end = min(max(grid.cell * 0.1, 1.5), 5), points.pop()
    while len(points) > 1 and math.dist(points[-1], end) < grid.cell * 0.6:
        points.pop()
    way = np.subtract(end, points[-1]) / (math.dist(points[-1], end) or 1)
    # It stops short of the cell's middle, where an exit's reward is written.
    tip = end - way * grid.cell * (0.3 + way[1] * down)
    neck, wing = tip - way * width * 2.6, way[::-1] * (-1, 1) * width * 1.7
    points.append((float(neck[0]), float(neck[1])))
    for colour, stroke in ((canvas.theme.panel, width * 1.7), (canvas.theme.text, width)):
        canvas.path(points, colour, stroke)
        for corner in points[:-1]:
            canvas.dot(*corner, stroke * 0.4, colour)
    canvas.polygon(np.array([tip, neck + wing, neck - wing]).tolist(), canvas.theme.text)
