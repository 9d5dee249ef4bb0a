"""Each weight on a world's own features, against steps."""

import numpy as np
from pygame import FRect

from sim.numerals import brief
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.plot import Plot
from sim.ui.drawing.theme import SMALL, TINY
from sim.views.charts import WeightCurves

LINE = 12.5


def draw_weights_chart(canvas: Canvas, area: FRect, weights: WeightCurves) -> None:
    heading, below = layout.take_top(area, 16, 4)
    labels, chart = layout.take_right(below, 58, 6)
    units, axes, curves = weights.first(max(int((labels.h - 17) / LINE), 1))
    title = canvas.text("Weights", heading.x, heading.centery, SMALL, face="bold")
    if units:
        canvas.text(units, title.right + 6, heading.centery, TINY + 0.5, canvas.theme.soft)
    plot = Plot(canvas, chart, axes)
    for curve in curves:
        plot.draw(curve)

    # Each name is level with the end of its curve, or as near as the others allow.
    floor = -np.inf
    for rank, curve in enumerate(sorted(curves, key=lambda curve: -curve.y[-1])):
        lowest = plot.frame.bottom - LINE * (len(curves) - 1 - rank)
        floor = min(max(float(plot.y(curve.y[-1])), floor + LINE), lowest)
        canvas.text(curve.name, labels.x, floor, TINY, canvas.colour(curve.ink), face="bold")
        canvas.text(brief(curve.y[-1]), labels.right, floor, TINY, None, RIGHT, room=34)
