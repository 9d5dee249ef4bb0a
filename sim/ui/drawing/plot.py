"""A small line chart."""

import math

import numpy as np
import pygame
from pygame import FRect

from agents.values.model import Array
from sim.numerals import count, plain, round_up
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import TINY, Colour, mix
from sim.views.charts import Axes, Band, Curve


class Plot:
    def __init__(self, canvas: Canvas, area: FRect, axes: Axes) -> None:
        """Draws the axes, widened to round numbers."""
        self.canvas, self.frame = canvas, _frame(canvas, area)
        size = max(abs(axes.high), 1)
        span = axes.high - axes.low if axes.high - axes.low > 1e-6 * size else size
        step = round_up(span / max(2, min(self.frame.h // 18, 5)), (1, 2, 2.5, 5, 10))
        low = math.floor(axes.low / step + 1e-9) * step
        self.axes = axes._replace(low=low, high=max(math.ceil(axes.high / step - 1e-9) * step, low + step))
        canvas.part(_draw_axes, area, self.axes, step)

    def x(self, value: Array | float) -> Array:
        return self.frame.x + self.frame.w * self.axes.across(value)

    def y(self, value: Array | float) -> Array:
        share = np.subtract(value, self.axes.low) / (self.axes.high - self.axes.low)
        return self.frame.bottom - self.frame.h * np.clip(share, -20, 20)

    def _points(self, x: Array, y: Array) -> Array:
        return np.column_stack((self.x(x), self.y(y))) * self.canvas.scale

    def draw(self, curve: Curve) -> None:
        canvas, colour = self.canvas, self.canvas.colour(curve.ink)
        if len(curve.x):
            canvas.curves.append(curve._replace(panel=canvas.panel) if curve.panel is None else curve)
        if len(curve.x) == 1:
            canvas.dot(float(self.x(curve.x[0])), float(self.y(curve.y[0])), 2, colour)
        elif len(curve.x):
            points, surface = self._points(curve.x, curve.y), canvas.surface
            if len(points) == 2:  # Given only two points, pygame's aalines draws an end differently from run to run.
                points = np.linspace(points[0], points[1], 3)
            surface.set_clip(canvas.pixels(self.frame.inflate(4, 4)))
            if canvas.style.bold:  # Segment by segment is slower, but stays even at any width.
                canvas.pixel_path(points.tolist(), colour, canvas.whole(2 if curve.bold else 1.2))
            else:
                self._draw_thin(points, colour, curve.bold)
            surface.set_clip(None)

    def _draw_thin(self, points: Array, colour: Colour, bold: bool) -> None:
        """pygame smooths thin lines only, so a bold one is a plain core between two of them."""
        surface, width = self.canvas.surface, self.canvas.whole(1.3)
        pygame.draw.aalines(surface, colour, False, points.tolist())
        if bold:
            if width > 1:
                pygame.draw.lines(surface, colour, False, (points + width / 4).tolist(), width - 1)
            pygame.draw.aalines(surface, colour, False, (points + width * 0.55).tolist())

    def shade(self, band: Band) -> None:
        x, low, high, ink = band
        shown = np.isfinite(low) & np.isfinite(high) & (np.concatenate(([0], x[:-1])) < self.axes.longest)
        if shown.sum() > 1:
            edge = np.vstack((self._points(x[shown], high[shown]), self._points(x[shown], low[shown])[::-1]))
            edge[:, 1] = edge[:, 1].clip(self.frame.top * self.canvas.scale, self.frame.bottom * self.canvas.scale)
            pygame.draw.polygon(self.canvas.surface, self.canvas.colour(ink), edge.tolist())

    def dashes(self, value: float, colour: Colour) -> None:
        y = float(self.y(value))
        for x in np.arange(self.frame.x, self.frame.right - 3, 9).tolist():
            self.canvas.fill(FRect(x, y, 4, 1), colour)


def _frame(canvas: Canvas, area: FRect) -> FRect:
    margin = 36 if canvas.least else 32  # A label that cannot shrink to fit needs more room.
    return FRect(area.x + margin, area.y + 5, area.w - margin - 2, area.h - 22)


def _draw_axes(canvas: Canvas, area: FRect, axes: Axes, step: float) -> None:
    frame, theme, ticks = _frame(canvas, area), canvas.theme, round((axes.high - axes.low) / step)
    for tick in range(ticks + 1):
        value, y = axes.low + tick * step, frame.bottom - frame.h * tick / ticks
        canvas.fill(FRect(frame.x, y, frame.w, 0.5), mix(theme.panel, theme.rule, 1 if tick == 0 else 0.6))
        if frame.h / ticks >= 12 or tick in (0, ticks):
            label = plain(value) if abs(value) < 1000 else "−" * (value < 0) + count(abs(value))
            label = label.replace("0.", ".", 1) if step < 0.01 and abs(value) < 1 else label
            canvas.text(label, frame.x - 5, y, TINY, theme.soft, RIGHT, room=30)
    below = frame.bottom + 10
    name = canvas.text(axes.unit + ", log scale" * axes.logarithmic, frame.right, below, TINY, theme.faint, RIGHT)
    if axes.logarithmic:
        marks = [10.0**power for power in range(0, int(math.log10(axes.longest)) + 1, 1 + (axes.longest > 1e5))]
    else:
        marks = list(np.arange(0, axes.longest, round_up(axes.longest / max(frame.w // 48, 2))))
    for mark in marks:
        x = float(frame.x + frame.w * axes.across(mark))
        if x < name.x - 16:
            canvas.fill(FRect(x, frame.bottom, 0.5, 3), theme.rule)
            canvas.text(count(mark), x, below, TINY, theme.soft, CENTRE)
