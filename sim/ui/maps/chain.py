"""A long row of states as a chart of value against state, under the row itself with the agent on it."""

import numpy as np
from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.plot import Plot
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.maps import shading
from sim.ui.maps.marks import draw_face
from sim.ui.maps.td_errors import draw_pill
from sim.views.marks import Spot
from sim.views.states import ChainMarks, ChainView, StateValues

DOTS = 9  # The width of a state at which each gets a dot of its own.


def draw_chain(canvas: Canvas, area: FRect, chain: ChainView) -> tuple[FRect, float]:
    """Draws the chain, and returns the chart's frame and how far across it the state that is pointed at lies."""
    theme, states = canvas.theme, chain.states
    heading, below = layout.take_top(area, 16, 4)
    track, chart = layout.take_top(below, 46, 8)
    chart.w -= 12
    plot = Plot(canvas, chart, chain.axes)
    width = float(plot.x(1) - plot.x(0))

    _draw_heading(canvas, heading, chain)
    _draw_track(canvas, FRect(plot.frame.x, track.y + 18, plot.frame.w, 18), plot, chain, width)
    if chain.gap:
        plot.shade(chain.gap)
    for curve in chain.curves:
        plot.draw(curve)
    for state in np.flatnonzero(states.live).tolist() if states.cells.numbers and width >= DOTS else ():
        colour = theme.accent if states.tried[state].any() else theme.faint
        canvas.dot(float(plot.x(state)), float(plot.y(states.summary[state])), 3.2, colour)
    if chain.marks:
        _draw_marks(canvas, plot, states, chain.marks, width)
        draw_face(canvas, (float(plot.x(chain.marks.agent)), track.y + 27), 8, (chain.marks.facing, 0))

    def locate(point: Point) -> Spot:
        state = int(np.clip(round((point[0] - plot.frame.x) / width), 0, len(states.live) - 1))
        return Spot(0, state, int(states.greedy[state].argmax()))

    canvas.map(below, locate)
    for state in chain.pointed:
        canvas.fill(FRect(float(plot.x(state)) - 0.5, plot.frame.y, 1, plot.frame.h), theme.soft)
    return plot.frame, float(plot.x(chain.pointed[0] if chain.pointed else 0))


def _draw_heading(canvas: Canvas, area: FRect, chain: ChainView) -> None:
    x, y = area.x, area.centery
    for words, ink in chain.legend:
        canvas.box(FRect(x, y - 1, 14, 2.5), canvas.colour(ink), 1)
        x = canvas.text(words, x + 19, y, SMALL, canvas.colour(ink)).right + 14
    if chain.distance:
        canvas.text(chain.distance, area.right, y, SMALL, canvas.theme.soft, RIGHT)


def _draw_track(canvas: Canvas, area: FRect, plot: Plot, chain: ChainView, width: float) -> None:
    """The states, coloured by value, with each one's δ under it."""
    states, count = chain.states, len(chain.states.live)
    shades = shading.levels(states.cells, states.summary) + shading.UNTRIED * chain.faded
    shades = np.where(states.live, shades, shading.WALL)
    shading.draw_shades(canvas, FRect(area.x - width / 2, area.y, width * count, area.h), shades[None, :])
    for state, reward in chain.rewards:
        canvas.text(reward, float(plot.x(state)), area.y - 9, SMALL, None, CENTRE, "bold")
    if width < DOTS:
        return
    for state in range(count):
        canvas.fill(FRect(float(plot.x(state)) - width / 2 - 0.75, area.y, 1.5, area.h), canvas.theme.panel)
    for state, way, ink in chain.arrows:
        canvas.arrow(float(plot.x(state)), area.centery, min(width - 3, 13), way, canvas.colour(ink))
    written = width >= max(24, 2.7 * canvas.least)
    for state, (text, ink) in chain.errors:
        text, size = (text, TINY - 1.5) if written else (text[0], SMALL)
        canvas.text(text, float(plot.x(state)), area.bottom + 8, size, canvas.colour(ink), CENTRE, room=width - 1)


def _draw_marks(canvas: Canvas, plot: Plot, states: StateValues, marks: ChainMarks, width: float) -> None:
    theme, frame = canvas.theme, plot.frame

    def height(value: float) -> float:
        return min(max(float(plot.y(value)), frame.top), frame.bottom)

    def on_curve(state: int) -> Point:
        return float(plot.x(state)), height(states.summary[state])

    for spot, ink, strength in marks.traces[::-1]:
        canvas.dot(*on_curve(spot.column), 2.5 + 3 * strength, canvas.colour(ink), 0.15 + 0.85 * strength)
    for x, y in map(on_curve, marks.waiting):
        if width >= DOTS:
            canvas.box(FRect(x - 6.5, y - 6.5, 13, 13), theme.text, 7, stroke=1.2)
        else:
            canvas.fill(FRect(x - 0.5, y - 9, 1, 5), theme.soft)
    for spot, ink, _ in marks.updated:
        canvas.dot(*on_curve(spot.column), 4.5, canvas.colour(ink))
    if marks.newest is None:
        return
    x, y = on_curve(marks.newest)
    if marks.target:
        target = height(marks.target[0])
        canvas.fill(FRect(x - 0.75, min(y, target), 1.5, abs(y - target)), canvas.colour(marks.target[1]))
        canvas.fill(FRect(x - 5, target - 1, 10, 2), theme.good)
    aside = 26 if x < frame.centerx else -26
    draw_pill(canvas, x + aside, min(max(y + aside / 2, frame.top + 8), frame.bottom - 8), marks.td_error, 11)
