"""Each weight on a world's own features, against steps."""

import numpy as np
from pygame import FRect

from sim.numerals import brief
from sim.run.run import Run
from sim.run.step_curves import own_weights
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.plot import Curve, Plot
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.drawing.zoom import zoomed

LINE = 12.5


def draw_weights_chart(canvas: Canvas, area: FRect, run: Run) -> None:
    with zoomed(canvas, area, min(max(min(area.w / 250, area.h / 160), 1), 1.5) if canvas.hall else 1) as (large, room):
        _draw_weights(large, room, run)


def _draw_weights(canvas: Canvas, area: FRect, run: Run) -> None:
    theme = canvas.theme
    heading, below = layout.take_top(area, 16, 4)
    title = canvas.text("Weights", heading.x, heading.centery, SMALL, face="bold")
    labels, chart = layout.take_right(below, 58, 6)
    by_step = {point.step: point.weights for point in run.step_curves.points} | {run.steps: own_weights(run)}
    steps, weights = np.array(list(by_step)), np.nan_to_num(list(by_step.values())).clip(-1e300, 1e300)
    weights = weights[:, : max(int((labels.h - 17) / LINE), 1)]
    largest = float(np.abs(weights).max())
    if largest >= 1e5:  # The axis has no room for such numbers.
        power = int(np.log10(largest))
        weights = weights / 10.0**power
        canvas.text(f"in units of 1e{power}", title.right + 6, heading.centery, TINY + 0.5, theme.soft)
    colours = (*theme.series, theme.good, theme.bad, theme.worse)
    curves = [Curve(steps, each, colours[at % len(colours)], name=f"w{at + 1}") for at, each in enumerate(weights.T)]
    plot = Plot(canvas, chart, curves, min(float(weights.min()), 0), float(weights.max()), "steps", compared=False)
    for curve in curves:
        plot.draw(curve)

    # Each name is level with the end of its curve, or as near as the others allow.
    order, floor = np.argsort(-weights[-1], kind="stable").tolist(), -np.inf
    for rank, at in enumerate(order):
        lowest = plot.frame.bottom - LINE * (len(order) - 1 - rank)
        floor = min(max(float(plot.y(weights[-1, at])), floor + LINE), lowest)
        canvas.text(curves[at].name, labels.x, floor, TINY, curves[at].colour, face="bold")
        canvas.text(brief(weights[-1, at]), labels.right, floor, TINY, None, RIGHT, room=34)
