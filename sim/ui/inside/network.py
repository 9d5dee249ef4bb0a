"""A network's blocks: its replay memory, its batch, its lagged copy and its wiring."""

import numpy as np
from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import LEFT, RIGHT, Canvas
from sim.ui.drawing.model_shapes import draw_links, unit_places
from sim.ui.drawing.theme import mix
from sim.ui.inside.sheet import TYPE
from sim.views.inside import Batch, Countdown, MemoryStrip, Wiring

FAINTEST = 0.04  # A link that carries less than this share of the most is left out.


def draw_memory(canvas: Canvas, area: FRect, memory: MemoryStrip) -> None:
    """A line marks each step that ended an episode, and a dot each step that was drawn."""
    strip, below = layout.take_top(area, area.h - 9, 1)
    canvas.box(strip, canvas.theme.backdrop, 2)
    for x in np.unique(np.rint(memory.endings * (strip.w - 1))).tolist():
        canvas.fill(FRect(strip.x + x, strip.y, 1, strip.h), canvas.theme.low)
    for share in memory.drawn.tolist():
        canvas.dot(strip.x + share * strip.w, below.centery, 2, canvas.theme.text)
    canvas.hotspot(area, tip="The replay memory, oldest first. Orange marks an ending, and dots the batch")


def draw_batch(canvas: Canvas, area: FRect, batch: Batch) -> None:
    theme, (key, chart) = canvas.theme, layout.take_bottom(area, 13, 2)
    x = canvas.text("● guess", key.x, key.centery, TYPE, theme.better).right
    canvas.text("— target", x + 10, key.centery, TYPE, theme.good)
    canvas.text("this step ↑", key.right, key.centery, TYPE, theme.soft, RIGHT)
    frame = layout.take_right(chart, chart.w - max(canvas.measure(each, TYPE) for each in batch.ends) - 4)[0].inflate(
        0, -12
    )
    for text, y in zip(batch.ends, (frame.bottom, frame.top), strict=True):
        canvas.text(text, chart.x, y, TYPE, theme.soft)
    both = np.array([batch.guesses, batch.targets])
    heights, pitch = frame.bottom - frame.h * (both - both.min()) / (np.ptp(both) or 1), frame.w / len(batch.guesses)
    radius = min(max(pitch * 0.36, 1), 3.5)
    for number, (guess, target) in enumerate(heights.T.tolist()):
        x = frame.right - pitch * (len(batch.guesses) - 1 - number) - 5
        canvas.fill(FRect(x - 0.5, min(guess, target), 1, abs(guess - target)), theme.soft)
        canvas.fill(FRect(x - radius - 0.5, target - 0.75, 2 * radius + 1, 1.5), theme.good)
        canvas.dot(x, guess, radius, theme.better)


def draw_countdown(canvas: Canvas, area: FRect, countdown: Countdown) -> None:
    canvas.text(countdown.words, area.x, area.bottom - 13, TYPE, canvas.theme.good, room=area.w)
    canvas.box(FRect(area.x, area.bottom - 5, area.w, 4), canvas.theme.backdrop, 2)
    canvas.box(FRect(area.x, area.bottom - 5, max(area.w * countdown.share, 4), 4), canvas.theme.good, 2)


def draw_wiring(canvas: Canvas, area: FRect, wiring: Wiring) -> None:
    theme = canvas.theme
    colours = (theme.worse, theme.better) if wiring.backwards else (theme.low, theme.high)
    left, right = (max(canvas.measure(text, TYPE) for text, _ in each) + 9 for each in (wiring.inputs, wiring.outputs))
    layers = unit_places(FRect(area.x + left, area.y, area.w - left - right, area.h), wiring.glows)
    for links, sources, sinks in zip(wiring.links, layers, layers[1:], strict=False):
        draw_links(canvas, links, sources, sinks, colours, FAINTEST)
    radius = min(area.h / max(map(len, layers)) * 0.42, 6)
    for places, glows in zip(layers, wiring.glows, strict=True):
        for place, share in zip(places, glows.tolist(), strict=True):
            canvas.dot(*place, radius, theme.soft)
            canvas.dot(*place, radius - 1, mix(theme.backdrop, colours[share > 0], round(abs(share) * 8) / 8))
    for places, units in zip(layers[1:], wiring.hidden, strict=False):
        for place, unit in zip(places, units, strict=True):
            canvas.hotspot(FRect(place, (0, 0)).inflate(18, area.h / len(units)), zone=unit)
            if unit == wiring.pointed:
                ring = FRect(place, (0, 0)).inflate(2 * radius + 5, 2 * radius + 5)
                canvas.box(ring, theme.text, radius + 2, stroke=1.5)
    for labels, places, align in ((wiring.inputs, layers[0], LEFT), (wiring.outputs, layers[-1], RIGHT)):
        for (text, ink), (_, y) in zip(labels, places, strict=True) if area.h / len(labels) >= 10 else ():
            canvas.text(text, area.x + align * area.w, y, TYPE, canvas.colour(ink), align)
