"""A chart: its heading, and its lines."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.plot import Plot
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.drawing.zoom import zoomed
from sim.views.charts import Chart, Lines


def draw_chart(canvas: Canvas, area: FRect, chart: Chart) -> None:
    with zoomed(canvas, area, (260, 130), 1.6) as (large, room):
        large.part(_draw_lines, _draw_heading(large, room, chart), chart.lines)


def _draw_heading(canvas: Canvas, area: FRect, chart: Chart) -> FRect:
    """Draws the title, the figures and any legend, and returns the room left below."""
    top, rest = layout.take_top(area, 18)
    x, title = top.right, chart.title if area.w > 280 else chart.short_title
    for text, ink in reversed(chart.figures):
        x = canvas.text(text, x, top.centery, SMALL, canvas.colour(ink), RIGHT).x - 10
    canvas.text(title, top.x, top.centery, SMALL, canvas.theme.soft, room=x - top.x)
    if chart.legend:
        line, rest = layout.take_top(rest, 18)
        for (name, ink), place in zip(chart.legend, layout.columns(line, len(chart.legend), 6), strict=True):
            canvas.box(FRect(place.x, place.centery - 1.5, 12, 3), canvas.colour(ink), 1)
            canvas.text(name, place.x + 16, place.centery, SMALL, canvas.colour(ink), face="bold", room=place.w - 16)
    return rest


def _draw_lines(canvas: Canvas, area: FRect, lines: Lines) -> None:
    theme, plot = canvas.theme, Plot(canvas, area, lines.axes)
    if lines.band:
        plot.shade(lines.band)
    if lines.solved is not None:
        plot.dashes(lines.solved, theme.soft if canvas.style.bold else theme.faint)
    for curve in lines.curves:
        plot.draw(curve)
    for episode, score in lines.greedy:
        canvas.dot(min(float(plot.x(episode)), area.right - 3), float(plot.y(score)), 3, theme.good)
    x, y = plot.frame.right - 2, plot.frame.bottom - 8
    for text, ink in reversed(lines.key):
        width = canvas.measure(text, TINY)
        if x - width > plot.frame.x:
            canvas.box(FRect(x - width - 3, y - 6.5, width + 6, 13), theme.panel, 3)
            x = canvas.text(text, x, y, TINY, canvas.colour(ink), RIGHT).x - 9
