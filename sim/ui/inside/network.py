"""A network's blocks: its replay memory, its batch, its lagged copy and its wiring."""

import numpy as np
from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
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
    negative, positive = (theme.worse, theme.better) if wiring.backwards else (theme.low, theme.high)
    left, right = (max(canvas.measure(text, TYPE) for text, _ in each) + 9 for each in (wiring.inputs, wiring.outputs))
    xs = np.linspace(area.x + left, area.right - right, len(wiring.glows)).tolist()
    ys = [(area.y + area.h * (np.arange(len(each)) + 0.5) / len(each)).tolist() for each in wiring.glows]
    for depth, links in enumerate(wiring.links):
        for link in np.abs(links).argsort(axis=None).tolist():
            (source, sink), share = divmod(link, links.shape[1]), links.item(link)
            if abs(share) >= FAINTEST:
                colour = mix(theme.rule, positive if share > 0 else negative, min(abs(share) * 1.3, 1))
                canvas.line(
                    (xs[depth], ys[depth][source]), (xs[depth + 1], ys[depth + 1][sink]), colour, 0.6 + abs(share)
                )
    radius = min(area.h / max(map(len, ys)) * 0.42, 6)
    for x, heights, glows in zip(xs, ys, wiring.glows, strict=True):
        for y, share in zip(heights, glows.tolist(), strict=True):
            canvas.dot(x, y, radius, theme.soft)
            canvas.dot(
                x, y, radius - 1, mix(theme.backdrop, positive if share > 0 else negative, round(abs(share) * 8) / 8)
            )
    for x, heights, units in zip(xs[1:], ys[1:], wiring.hidden, strict=False):
        for y, unit in zip(heights, units, strict=True):
            place = FRect(x - 9, y - area.h / len(units) / 2, 18, area.h / len(units))
            canvas.hotspot(place, zone=unit)
            if unit == wiring.pointed:
                canvas.box(
                    FRect(x, y, 0, 0).inflate(2 * radius + 5, 2 * radius + 5), theme.text, radius + 2, stroke=1.5
                )
    for labels, heights, align in ((wiring.inputs, ys[0], 0), (wiring.outputs, ys[-1], RIGHT)):
        for (text, ink), y in zip(labels, heights, strict=True) if area.h / len(labels) >= 10 else ():
            canvas.text(text, area.x + align * area.w, y, TYPE, canvas.colour(ink), align)
