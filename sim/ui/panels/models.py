"""A look inside the agent: its table's size, its weights, or its network."""

import math

import numpy as np
from pygame import FRect

from agents.values.model import Array
from sim.numerals import few_digits, fixed
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.maps import shading
from sim.ui.panels.feature_pictures import draw_lit_tiles, draw_waves
from sim.views.models import Growth, Layers, LitBins, LitTiles, ModelView, Waves, WeightBlocks, WeightTable

MOST_UNITS = 10  # Drawn in each layer.
MOST_LINKS = 20  # Drawn between two layers, unless lines are bold: those that carry the most.


def draw_model(canvas: Canvas, area: FRect, model: ModelView) -> None:
    (top, body), title = layout.take_top(area, 16, 3), model.title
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
            (_draw_ranked if picture.ranked else _draw_weights)(canvas, body, picture)
        case Layers():
            _draw_network(canvas, body, picture)
            title += ", drawn in part" * (area.w > 200 and max(map(len, picture.activations)) > MOST_UNITS)
    canvas.text(model.changed or title, top.x, top.centery, SMALL, face="bold", room=top.w)
    if model.has_variants:
        canvas.hotspot(area, ("next_variant",), tip="Next features or bins (X)")


def _draw_bins(canvas: Canvas, area: FRect, bins: LitBins) -> None:
    theme, variables, y = canvas.theme, bins.variables[: int(area.h / 14)], area.y
    indent = min(max((canvas.measure(symbol, TINY) for symbol, _, _ in variables), default=0) + 6, 50)
    for symbol, parts, lit in variables:
        track = FRect(area.x + indent, y + 3, area.w - indent, 8)
        canvas.text(symbol, area.x, track.centery, TINY, theme.soft, room=indent - 4)
        for place in layout.columns(track, parts if parts <= 24 else 1, 2):
            canvas.fill(place, theme.rule)
        canvas.fill(layout.columns(track, parts, 2 * (parts <= 24))[lit], theme.accent)
        y += 14
    sharing = "each shared by all the states in its bin" if area.bottom - y > 34 else "one for each bin"
    canvas.paragraph(
        f"{bins.rows:,} rows, {sharing}.", layout.take_top(area, y + 2 - area.y)[1], SMALL - 0.5, theme.soft
    )


def _draw_growth(canvas: Canvas, area: FRect, growth: Growth) -> None:
    theme = canvas.theme
    canvas.box(FRect(area.x, area.y + 2, area.w, 6), theme.rule, 3)
    canvas.box(FRect(area.x, area.y + 2, max(area.w * growth.filled, 3), 6), theme.slip, 3)
    ink = theme.text if canvas.style.bold else theme.soft
    y = canvas.paragraph(growth.words, layout.take_top(area, 13)[1], SMALL - 0.5, ink)

    area, line = layout.take_top(area, y + 4 - area.y)[1], max(canvas.least + 2, 13)
    rows = growth.rows[: max(int(area.h / line) - 1, 0)]
    if not len(rows) or area.w < 44 * growth.variables:
        return
    headings = growth.headings if area.w > 52 * len(growth.headings) else growth.headings[: growth.variables]
    for column, (place, heading) in enumerate(zip(layout.columns(area, len(headings), 2), headings, strict=True)):
        given = column < growth.variables
        canvas.text(heading, place.right, area.y + line / 2, TINY, theme.soft, RIGHT, room=place.w)
        for row, number in enumerate(rows[:, column].tolist(), 1):
            text, colour = fixed(number, 3 if given and place.w > 54 else 2), theme.text if given else theme.better
            canvas.text(text, place.right, area.y + line * (row + 0.5), TINY, colour, RIGHT, "mono", room=place.w)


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
    """W and b themselves."""
    theme, count = canvas.theme, len(table.actions)
    line = min(max(area.h / (len(table.names) + 1), 11, canvas.least + 1), 24 if canvas.style.zooms else 15)
    shown = max(min(len(table.names), int(area.h / line + 0.01) - 1), 0)
    for row, name in enumerate(table.names[:shown]):
        canvas.text(name, area.x, area.y + line * (row + 1.5), TINY, theme.soft)
    for action, place in enumerate(
        layout.columns(FRect(area.x + 22, area.y, min(area.w - 22, 90 * count), area.h), count, 1)
    ):
        if action == table.updated:
            canvas.box(FRect(place.x, place.y, place.w, line * (shown + 1)), mix(theme.panel, theme.accent, 0.3), 4)
        canvas.text(
            table.actions[action], place.right - 3, area.y + line / 2, TINY, theme.soft, RIGHT, room=place.w - 4
        )
        for row, value in enumerate(table.weights[:shown, action].tolist()):
            text, y = fixed(value, 2 if abs(value) < 10 or place.w > 60 else 0), area.y + line * (row + 1.5)
            canvas.text(text, place.right - 3, y, TINY, align=RIGHT, face="mono", room=place.w - 3)


def _draw_ranked(canvas: Canvas, area: FRect, table: WeightTable) -> None:
    """A line for each of a user's features. If they do not all fit, those with the largest weights."""
    theme, names, numbers = canvas.theme, table.names, table.weights
    headed = numbers.shape[1] > 1
    line = min(max(area.h / (len(names) + headed), 11, canvas.least + 1), 17)
    room = int(area.h / line + 0.01) - headed
    sizes = np.abs(numbers).max(axis=1)
    shown = sorted(np.argsort(-sizes, kind="stable")[: max(room if len(names) <= room else room - 1, 0)].tolist())
    cells, labels = layout.take_right(area, min(38 * numbers.shape[1] + 8, area.w * 0.72))
    places, reach = layout.columns(cells, numbers.shape[1], 1), max(float(sizes.max()), 1e-12)
    for action, place in enumerate(places if headed else ()):
        colour = theme.text if action == table.updated else theme.soft
        canvas.text(table.actions[action], place.right - 3, area.y + line / 2, TINY, colour, RIGHT, room=place.w - 4)
    for row, index in enumerate(shown, headed):
        y = area.y + line * (row + 0.5)
        canvas.text(names[index], labels.x, y, TINY, theme.soft, room=labels.w - 3)
        for place, value in zip(places, numbers[index].tolist(), strict=True):
            tint = mix(theme.panel, theme.high if value > 0 else theme.low, round(abs(value) / reach * 8) / 20)
            canvas.box(FRect(place.x, y - line / 2 + 0.5, place.w, line - 1), tint, 2)
            canvas.text(few_digits(value), place.right - 2, y, TINY, align=RIGHT, face="mono", room=place.w - 2)
    if hidden := len(names) - len(shown):
        y = area.y + line * (len(shown) + headed + 0.5)
        canvas.text(f"and {hidden:,} more, none larger", area.x, y, TINY, theme.soft, room=area.w)


def _draw_network(canvas: Canvas, area: FRect, network: Layers) -> None:
    """Units glow with their activation, and a link with the signal that it carries."""
    theme, layers, bold = canvas.theme, network.activations, canvas.style.bold
    picked = [
        np.linspace(0, len(each) - 1, min(len(each), MOST_UNITS, int(area.h // 8))).astype(int) for each in layers
    ]
    spelled, height = bold and area.w > 300, area.h if canvas.style.zooms else min(area.h, 150)
    left, right = (52, 44) if spelled else (18, 22)
    xs = np.linspace(area.x + left, area.right - right, len(layers)).tolist()
    ys = [(area.y + height * (np.arange(len(units)) + 0.5) / len(units)).tolist() for units in picked]
    for depth, weights in enumerate(network.weights):
        signal = layers[depth][picked[depth], None] * weights[np.ix_(picked[depth], picked[depth + 1])]
        shares = signal / max(np.abs(signal).max(), 1e-12)
        for link in np.abs(shares).argsort(axis=None)[0 if bold else -MOST_LINKS :].tolist():
            (source, sink), share = divmod(link, shares.shape[1]), shares.item(link)
            colour = mix(theme.rule, theme.high if share > 0 else theme.low, min(abs(share) * 1.3, 1))
            canvas.line(
                (xs[depth], ys[depth][source]), (xs[depth + 1], ys[depth + 1][sink]), colour, 0.9 if bold else 0.6
            )
    radius, unlit = (4.4, theme.faint) if spelled else (3.4, theme.rule)
    for depth, (layer, units) in enumerate(zip(layers, picked, strict=True)):
        glow = (layer == layer.max()) if layer is layers[-1] else np.abs(layer) / max(np.abs(layer).max(), 1e-12)
        for share, y in zip(glow[units].tolist(), ys[depth], strict=True):
            canvas.dot(xs[depth], y, radius, mix(unlit, theme.text, round(share * 8) / 8))
    for names, depth, align, room in ((network.inputs, 0, LEFT, left - 6), (network.outputs, -1, RIGHT, right - 6)):
        if area.h / len(picked[depth]) >= max(10, canvas.least):
            for unit, y in zip(picked[depth].tolist(), ys[depth], strict=True):
                name = names[unit][not spelled]
                canvas.text(name, area.x + align * area.w, y, TINY, theme.soft, align, room=room if spelled else 24)
