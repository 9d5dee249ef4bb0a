"""A small line chart."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame
from pygame import FRect

from agents.values.model import Array
from sim.numerals import count, plain, round_up
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas, Line
from sim.ui.drawing.theme import TINY, Colour, mix

LOGARITHMIC_RATIO = 30  # Curves whose lengths differ this much would hide each other on an even axis.
LENGTHS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # An axis holds still at one of these while a curve grows along it.


class Curve(NamedTuple):
    x: Array
    y: Array
    colour: Colour
    bold: bool = True
    name: str = ""


def extent(curves: Sequence[Curve], *also: float) -> tuple[float, float]:
    """The range to show. A first plunge far below zero and the rest of a curve is left off the chart."""
    lows, highs = list(also), list(also)
    for curve in curves:
        if len(curve.y):
            later, top = float(curve.y[len(curve.y) // 8 :].min()), float(curve.y.max())
            lows.append(max(float(curve.y.min()), later - (top - later)))
            highs.append(top)
    low, high = min(lows, default=0.0), max(highs, default=1.0)
    return min(low, 0.0), max(high, 0.0) if low == high else high


class Plot:
    def __init__(
        self,
        canvas: Canvas,
        area: FRect,
        curves: Sequence[Curve],
        low: float,
        high: float,
        unit: str,
        compared: bool = True,
    ) -> None:
        """`compared` curves belong to different runs, and may differ greatly in length."""
        self.canvas = canvas
        margin = 36 if canvas.hall else 32  # There, a label cannot shrink to fit.
        self.frame = FRect(area.x + margin, area.y + 5, area.w - margin - 2, area.h - 22)
        lengths = [float(curve.x[-1]) for curve in curves if len(curve.x)]
        self.longest = round_up(max([*lengths, 10]), LENGTHS)
        self.logarithmic = compared and any(length * LOGARITHMIC_RATIO < self.longest for length in lengths)
        size = max(abs(high), 1)
        span = high - low if high - low > 1e-6 * size else size
        step = round_up(span / max(2, min(self.frame.h // 18, 5)), (1, 2, 2.5, 5, 10))
        self.low = math.floor(low / step + 1e-9) * step
        self.high = max(math.ceil(high / step - 1e-9) * step, self.low + step)
        axes = self.low, self.high, step, self.longest, self.logarithmic, unit
        canvas.region(f"axes {area.topleft}", area, axes, lambda: self._draw_axes(step, unit), hover=False)

    def x(self, value: Array | float) -> Array:
        share = (
            np.log(np.maximum(value, 1)) / math.log(self.longest)
            if self.logarithmic
            else np.divide(value, self.longest)
        )
        return self.frame.x + self.frame.w * np.minimum(share, 1)

    def y(self, value: Array | float) -> Array:
        return self.frame.bottom - self.frame.h * np.clip(
            np.subtract(value, self.low) / (self.high - self.low), -20, 20
        )

    def _draw_axes(self, step: float, unit: str) -> None:
        canvas, frame, theme = self.canvas, self.frame, self.canvas.theme
        ticks = round((self.high - self.low) / step)
        for tick in range(ticks + 1):
            value, y = self.low + tick * step, frame.bottom - frame.h * tick / ticks
            canvas.fill(FRect(frame.x, y, frame.w, 0.5), mix(theme.panel, theme.rule, 1 if tick == 0 else 0.6))
            if frame.h / ticks >= 12 or tick in (0, ticks):
                label = plain(value) if abs(value) < 1000 else "−" * (value < 0) + count(abs(value))
                label = label.replace("0.", ".", 1) if step < 0.01 and abs(value) < 1 else label
                canvas.text(label, frame.x - 5, y, TINY, theme.soft, RIGHT, room=30)
        below = frame.bottom + 10
        name = canvas.text(
            f"{unit}, log scale" if self.logarithmic else unit, frame.right, below, TINY, theme.faint, RIGHT
        )
        if self.logarithmic:
            marks = [10.0**power for power in range(0, int(math.log10(self.longest)) + 1, 1 + (self.longest > 1e5))]
        else:
            marks = list(np.arange(0, self.longest, round_up(self.longest / max(frame.w // 48, 2))))
        for mark in marks:
            x = float(self.x(mark))
            if x < name.x - 16:
                canvas.fill(FRect(x, frame.bottom, 0.5, 3), theme.rule)
                canvas.text(count(mark), x, below, TINY, theme.soft, CENTRE)

    def _points(self, x: Array, y: Array) -> Array:
        return np.column_stack((self.x(x), self.y(y))) * self.canvas.scale

    def draw(self, curve: Curve) -> None:
        if len(curve.x):
            self.canvas.lines.append(Line(self.canvas.panel, curve.name, curve.x, curve.y))
        if len(curve.x) == 1:
            self.canvas.dot(float(self.x(curve.x[0])), float(self.y(curve.y[0])), 2, curve.colour)
        elif len(curve.x):
            points, surface = self._points(curve.x, curve.y), self.canvas.surface
            if len(points) == 2:  # Given only two points, pygame's aalines draws an end differently from run to run.
                points = np.linspace(points[0], points[1], 3)
            surface.set_clip(self.canvas.pixels(self.frame.inflate(4, 4)))
            pygame.draw.aalines(surface, curve.colour, False, points.tolist())
            if self.canvas.hall:  # Segment by segment is slower, but stays even at any width.
                self.canvas.pixel_path(points.tolist(), curve.colour, self.canvas.whole(2 if curve.bold else 1.2))
            elif curve.bold:  # pygame smooths thin lines only, so a thick one is a plain core between two of them.
                width = self.canvas.whole(1.3)
                if width > 1:
                    pygame.draw.lines(surface, curve.colour, False, (points + width / 4).tolist(), width - 1)
                pygame.draw.aalines(surface, curve.colour, False, (points + width * 0.55).tolist())
            surface.set_clip(None)

    def shade(self, x: Array, low: Array, high: Array, colour: Colour) -> None:
        shown = np.isfinite(low) & np.isfinite(high) & (np.concatenate(([0], x[:-1])) < self.longest)
        if shown.sum() > 1:
            edge = np.vstack((self._points(x[shown], high[shown]), self._points(x[shown], low[shown])[::-1]))
            edge[:, 1] = edge[:, 1].clip(self.frame.top * self.canvas.scale, self.frame.bottom * self.canvas.scale)
            pygame.draw.polygon(self.canvas.surface, colour, edge.tolist())

    def dashes(self, value: float, colour: Colour) -> None:
        y = float(self.y(value))
        for x in np.arange(self.frame.x, self.frame.right - 3, 9).tolist():
            self.canvas.fill(FRect(x, y, 4, 1), colour)
