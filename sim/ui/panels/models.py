"""A look inside the agent: its table's size, its weights, or its network."""

import math

import numpy as np
from pygame import FRect

from agents.values.model import Array
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.model_shapes import draw_bin_track, draw_links, unit_places
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.maps import shading
from sim.ui.panels.feature_pictures import draw_lit_tiles, draw_waves
from sim.views.models import Growth, Layers, LitBins, LitTiles, ModelView, Waves, WeightBlocks, WeightTable

MOST_LINKS = 20  # Unless lines are bold, only so many of the strongest links are drawn between two layers.


def draw_model(canvas: Canvas, area: FRect, model: ModelView) -> None:
    top, body = layout.take_top(area, 16, 3)
    match picture := model.picture:
        case str():
            canvas.paragraph(picture, body, SMALL, canvas.theme.soft)
        case Growth():
            _draw_growth(canvas, body, picture)
        case LitBins():
            _draw_bins(canvas, body, picture)
        case Waves():
            draw_waves(canvas, body, picture)
        case LitTiles():
            draw_lit_tiles(canvas, body, picture)
        case WeightBlocks():
            _draw_blocks(canvas, body, picture)
        case WeightTable():
            _draw_weights(canvas, body, picture)
        case Layers():
            _draw_network(canvas, body, picture)
    fits = canvas.measure(model.title + model.aside, SMALL, "bold") <= top.w
    canvas.text(model.title + model.aside * fits, top.x, top.centery, SMALL, face="bold", room=top.w)
    if model.has_variants:
        canvas.hotspot(area, ("next_variant",), tip="Next features or bins (X)")


def _draw_bins(canvas: Canvas, area: FRect, bins: LitBins) -> None:
    theme, variables, y = canvas.theme, bins.variables[: int(area.h / 14)], area.y
    indent = min(max((canvas.measure(symbol, TINY) for symbol, _, _ in variables), default=0) + 6, 50)
    for symbol, parts, lit in variables:
        track = FRect(area.x + indent, y + 3, area.w - indent, 8)
        canvas.text(symbol, area.x, track.centery, TINY, theme.soft, room=indent - 4)
        draw_bin_track(canvas, track, parts, lit)
        y += 14
    words = bins.words if area.bottom - y > 34 else bins.short_words
    canvas.paragraph(words, layout.take_top(area, y + 2 - area.y)[1], SMALL - 0.5, theme.soft)


def _draw_growth(canvas: Canvas, area: FRect, growth: Growth) -> None:
    theme = canvas.theme
    canvas.box(FRect(area.x, area.y + 2, area.w, 6), theme.rule, 3)
    canvas.box(FRect(area.x, area.y + 2, max(area.w * growth.filled, 3), 6), theme.slip, 3)
    ink = theme.text if canvas.style.bold else theme.soft
    y = canvas.paragraph(growth.words, layout.take_top(area, 13)[1], SMALL - 0.5, ink)

    area, line = layout.take_top(area, y + 4 - area.y)[1], max(canvas.least + 2, 13)
    rows = growth.rows[: max(int(area.h / line) - 1, 0)]
    if not rows or area.w < 44 * growth.variables:
        return
    headings = growth.headings if area.w > 52 * len(growth.headings) else growth.headings[: growth.variables]
    for column, (place, heading) in enumerate(zip(layout.columns(area, len(headings), 2), headings, strict=True)):
        given = column < growth.variables
        canvas.text(heading, place.right, area.y + line / 2, TINY, theme.soft, RIGHT, room=place.w)
        for row, numbers in enumerate(rows, 1):
            colour = theme.text if given else theme.better
            canvas.text(
                numbers[column], place.right, area.y + line * (row + 0.5), TINY, colour, RIGHT, "mono", room=place.w
            )


def _draw_blocks(canvas: Canvas, area: FRect, weights: WeightBlocks) -> None:
    """Each action's column of W, folded into a block. The one just updated is outlined."""
    theme, count = canvas.theme, len(weights.actions)
    for action, place in enumerate(layout.columns(area, count, 6 if count < 7 else 1)):
        block = layout.take_top(place, min(place.h - 16, 130))[0]
        _draw_block(canvas, block, weights.levels[:, action])
        if action == weights.updated:
            canvas.box(block.inflate(4, 4), theme.text, 3, stroke=1.5)
        ink = theme.text if action == weights.updated else theme.soft
        canvas.text(weights.actions[action], place.centerx, block.bottom + 10, SMALL, ink, CENTRE, room=place.w)


def _draw_block(canvas: Canvas, area: FRect, levels: Array) -> None:
    box = canvas.pixels(area)
    if box.w < 1 or box.h < 1:
        return
    square = max(1, round(math.sqrt(len(levels) * box.w / box.h)))
    across = min(range(max(1, square * 3 // 4), square * 4 // 3 + 1), key=lambda width: -len(levels) % width)
    shades = np.full(across * -(-len(levels) // across), shading.BLANK)
    shades[: len(levels)] = levels
    shading.draw_shades(canvas, area, shades.reshape(-1, across))


def _draw_weights(canvas: Canvas, area: FRect, table: WeightTable) -> None:
    """A line for each feature and a column for each action. The column that was just updated is outlined."""
    theme, count = canvas.theme, table.weights.shape[1]
    headed = count > 1
    line = min(max(area.h / (len(table.names) + headed), 11, canvas.least + 1), 24 if canvas.style.zooms else 17)
    rows, left_out = table.lines(int(area.h / line + 0.01) - headed)
    names = max((canvas.measure(row.name, TINY) for row in rows), default=0) + 6
    width = min(64 * count, max(area.w - names, min(38 * count + 8, area.w * 0.72)))
    cells = FRect(area.x + min(names, area.w - width), area.y, width, line * (len(rows) + headed))
    places = layout.columns(cells, count, 1)
    for number, row in enumerate(rows, headed):
        y = area.y + line * (number + 0.5)
        canvas.text(row.name, area.x, y, TINY, theme.soft, room=cells.x - area.x - 3)
        for place, text, share in zip(places, row.numbers, row.shares, strict=True):
            tint = mix(theme.panel, theme.high if share > 0 else theme.low, round(abs(share) * 8) / 20)
            canvas.box(FRect(place.x, y - line / 2 + 0.5, place.w, line - 1), tint, 2)
            canvas.text(text, place.right - 3, y, TINY, align=RIGHT, face="mono", room=place.w - 3)
    for action, place in enumerate(places if headed else ()):
        colour = theme.text if action == table.updated else theme.soft
        canvas.text(table.actions[action], place.right - 3, area.y + line / 2, TINY, colour, RIGHT, room=place.w - 4)
        if action == table.updated:
            canvas.box(place, theme.accent, 3, stroke=1)
    canvas.text(left_out, area.x, cells.bottom + line / 2, TINY, theme.soft, room=area.w)


def _draw_network(canvas: Canvas, area: FRect, network: Layers) -> None:
    """Units glow with their activation, and a link with the signal that it carries."""
    theme, bold = canvas.theme, canvas.style.bold
    spelled, height = bold and area.w > 300, area.h if canvas.style.zooms else min(area.h, 150)
    left, right = (52, 44) if spelled else (18, 22)
    layers = unit_places(FRect(area.x + left, area.y, area.w - left - right, height), network.glows)
    for links, sources, sinks in zip(network.links, layers, layers[1:], strict=False):
        faintest = 0 if bold else float(np.sort(np.abs(links), axis=None)[-MOST_LINKS:][0])
        draw_links(canvas, links, sources, sinks, (theme.low, theme.high), faintest, 0.9 if bold else 0.6)
    radius, unlit = (4.4, theme.faint) if spelled else (3.4, theme.rule)
    radius = min(radius, 0.42 * height / max(map(len, layers)))
    for places, glows in zip(layers, network.glows, strict=True):
        for place, glow in zip(places, glows.tolist(), strict=True):
            canvas.dot(*place, radius, mix(unlit, theme.text, round(glow * 8) / 8))
    for names, depth, align, room in ((network.inputs, 0, LEFT, left - 6), (network.outputs, -1, RIGHT, right - 6)):
        if area.h / len(names) >= max(10, canvas.least):
            for (long, short), (_, y) in zip(names, layers[depth], strict=True):
                name, x = long if spelled else short, area.x + align * area.w
                canvas.text(name, x, y, TINY, theme.soft, align, room=room if spelled else 24)
