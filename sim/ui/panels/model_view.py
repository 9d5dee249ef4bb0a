"""A look inside the agent: its table's size, its weights, or its network."""

import math
from collections.abc import Hashable

import numpy as np
from pygame import FRect

from agents.values.bins import Bins
from agents.values.features.fourier import Fourier
from agents.values.features.tiles import Tiles
from agents.values.growing_table import CAPACITY, GrowingTable
from agents.values.linear import Linear
from agents.values.model import Array
from agents.values.network.network import Network
from agents.values.table import Table
from agents.values.users_linear import UsersLinear
from sim.analysis.named_weights import named_weights
from sim.app.panel import Panel
from sim.numerals import count, fixed
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.ui.maps import shading
from sim.ui.maps.slice_cells import shows_cells
from sim.ui.maps.traces_and_backups import changed_cells
from sim.ui.panels.feature_pictures import draw_lit_tiles, draw_waves

MOST_WEIGHTS = 4096  # Drawn for each action. Beyond that, every so many are.
MOST_UNITS = 10  # Drawn in each layer.
MOST_LINKS = 20  # Drawn between two layers: those that carry the most. The hall view has room for all.
RAW_HINT = "A flat plane cannot rise in the middle, so it struggles. X tries other features."


def draw_model(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    model = panel.run.model
    top, body = layout.take_top(area, 16, 3)
    if panel.motion.hidden and isinstance(model, Linear | UsersLinear | Network):
        title = "The weights"
        canvas.paragraph("They appear with the answer.", body, SMALL, canvas.theme.soft)
    elif isinstance(model, GrowingTable):
        title = f"{int(model.census['rows'][0]):,} rows"
        _draw_growth(canvas, body, panel, model)
    elif isinstance(model, Linear | Tiles):
        title = f"{panel.settings.features.title()}: {count(model.parameters().size // len(_names(panel)))} weights"
        _draw_linear(canvas, body, panel, model)
    elif isinstance(model, UsersLinear):
        weights = named_weights(panel.run)
        title = f"Your {len(weights):,} feature{'s' * (len(weights) != 1)}"
        _draw_named(canvas, body, panel, weights)
    elif isinstance(model, Network):
        title = "Network " + "–".join(str(len(layer)) for layer in _draw_network(canvas, body, panel, model))
        title += ", drawn in part" * (area.w > 200 and max(model.sizes) > MOST_UNITS)
    elif isinstance(model, Table):
        counts = getattr(model.rows, "counts", ())
        title = f"{' × '.join(map(str, counts))} bins" if counts else "A table"
        _draw_bins(canvas, body, panel, model)
    else:
        title = "Your agent"
        canvas.paragraph("The map shows what its values() returns.", body, SMALL, canvas.theme.soft)
    changed = len(changed_cells(panel)) if lingering and shows_cells(panel) and not panel.motion.hidden else 0
    canvas.text(
        f"{changed} cell{'s' * (changed > 1)} changed" if changed else title,
        top.x,
        top.centery,
        SMALL,
        face="bold",
        room=top.w,
    )
    if panel.settings.agent in ("linear", "binned") and not isinstance(model, UsersLinear):
        canvas.hotspot(area, ("next_variant",), tip="Next features or bins (X)")


def _draw_linear(canvas: Canvas, area: FRect, panel: Panel, model: Linear | Tiles) -> None:
    mapped = panel.live_run.value_map.bins is not None or panel.live_run.value_map.is_grid
    if isinstance(model, Tiles) and mapped:
        draw_lit_tiles(canvas, area, panel, model)
    elif isinstance(model, Linear) and isinstance(model.features, Fourier) and mapped:
        draw_waves(canvas, area, panel, model.features, model.weights)
    elif isinstance(model, Linear) and panel.settings.features == "raw":
        _draw_raw(canvas, area, panel, model)
    else:
        _draw_weights(canvas, area, panel, model)


def _draw_bins(canvas: Canvas, area: FRect, panel: Panel, model: Table) -> None:
    """Each variable's bins, with the one that the state is in lit."""
    theme, bins, y = canvas.theme, model.rows, area.y
    if isinstance(bins, Bins):
        observation = panel.run.model_input(panel.live_run.present)
        variables = panel.world.variables(panel.settings)[: int(area.h / 14)]
        indent = min(max((canvas.measure(each.symbol, TINY) for each in variables), default=0) + 6, 50)
        for index, variable in enumerate(variables):
            track, parts = FRect(area.x + indent, y + 3, area.w - indent, 8), bins.counts[index]
            canvas.text(variable.symbol, area.x, track.centery, TINY, theme.soft, room=indent - 4)
            for place in layout.columns(track, parts if parts <= 24 else 1, 2):
                canvas.fill(place, theme.rule)
            lit = layout.columns(track, parts, 2 * (parts <= 24))[bins.bin(index, observation[index])]
            canvas.fill(lit, theme.accent)
            y += 14
    sharing = "each shared by all the states in its bin" if area.bottom - y > 34 else "one for each bin"
    words = f"{len(model.q):,} rows, {sharing}."
    canvas.paragraph(words, FRect(area.x, y + 2, area.w, area.bottom - y - 2), SMALL - 0.5, theme.soft)


def _draw_growth(canvas: Canvas, area: FRect, panel: Panel, model: GrowingTable) -> None:
    theme, (rows, new, repeated) = canvas.theme, (int(model.census[name][0]) for name in ("rows", "new", "repeated"))
    canvas.box(FRect(area.x, area.y + 2, area.w, 6), theme.rule, 3)
    canvas.box(FRect(area.x, area.y + 2, max(area.w * rows / CAPACITY, 3), 6), theme.slip, 3)
    full = " It is full, and forgets old rows." if new > rows > 0.9 * CAPACITY else ""
    words = f"Of {count(new + repeated)} updates, {count(repeated)} found a row already there.{full}"
    words += "" if canvas.hall else " Each cell shows its newest row."
    y = canvas.paragraph(words, layout.take_top(area, 13)[1], SMALL - 0.5, None if canvas.hall else theme.soft)
    if canvas.hall:
        _draw_latest_rows(canvas, layout.take_top(area, y + 4 - area.y)[1], panel)


def _draw_latest_rows(canvas: Canvas, area: FRect, panel: Panel) -> None:
    """The states just left, newest first, each with its values if there is room."""
    theme, variables, line = canvas.theme, panel.world.variables(panel.settings), max(canvas.least + 2, 13)
    states = list(panel.live_run.value_map.path.updated)[: max(int(area.h / line) - 1, 0)]
    if not states or area.w < 44 * len(variables):
        return
    heads = [variable.name for variable in variables]
    numbers = np.array(states) * [variable.shown_scale for variable in variables]
    if area.w > 52 * (len(heads) + panel.run.columns):
        heads += [f"Q {name}" if panel.run.algorithm.by_action else name for name in _names(panel)]
        numbers = np.hstack((numbers, panel.run.values(np.array(states))))
    for column, (place, head) in enumerate(zip(layout.columns(area, len(heads), 2), heads, strict=True)):
        given = column < len(variables)
        canvas.text(head, place.right, area.y + line / 2, TINY, theme.soft, RIGHT, room=place.w)
        for row, number in enumerate(numbers[:, column].tolist(), 1):
            text, colour = fixed(number, 3 if given and place.w > 54 else 2), theme.text if given else theme.better
            canvas.text(text, place.right, area.y + line * (row + 0.5), TINY, colour, RIGHT, "mono", room=place.w)


def _updated_column(panel: Panel) -> int | None:
    last = panel.run.last
    return None if last is None or panel.live_run.greedy else panel.run.algorithm.column(last.action)


def _names(panel: Panel) -> tuple[str, ...]:
    return panel.world.actions(panel.settings) if panel.run.algorithm.by_action else ("V",)


def _draw_weights(canvas: Canvas, area: FRect, panel: Panel, model: Linear | Tiles) -> None:
    """Each action's column of W, folded into a block. The one just updated is outlined."""
    theme, names, updated = canvas.theme, _names(panel), _updated_column(panel)
    weights = model.W[:: -(-len(model.W) // MOST_WEIGHTS)]
    if isinstance(model, Tiles):
        weights = weights - panel.settings.initial_q / panel.settings.tilings
    reach = max(float(np.abs(weights).max()), 1e-12)
    levels = shading.Scale(-1, 1).levels(np.sign(weights) * np.sqrt(np.abs(weights) / reach))
    for action, (place, name) in enumerate(
        zip(layout.columns(area, len(names), 6 if len(names) < 7 else 1), names, strict=True)
    ):
        label, block = layout.take_bottom(place, 13, 3)
        block = layout.take_top(block, min(block.h, 130))[0]
        _draw_block(canvas, block, levels[:, action])
        if action == updated:
            canvas.box(block.inflate(4, 4), theme.text, 3, stroke=1.5)
        canvas.text(
            name,
            label.centerx,
            block.bottom + 10,
            SMALL,
            theme.text if action == updated else theme.soft,
            CENTRE,
            room=label.w,
        )


def _draw_block(canvas: Canvas, area: FRect, levels: Array) -> None:
    box = canvas.pixels(area)
    if box.w < 1 or box.h < 1:
        return
    square = max(1, round(math.sqrt(len(levels) * box.w / box.h)))
    across = min(range(max(1, square * 3 // 4), square * 4 // 3 + 1), key=lambda width: -len(levels) % width)
    shades = np.full(across * -(-len(levels) // across), shading.UNTRIED * shading.LEVELS + shading.LEVELS // 2)
    shades[: len(levels)] = levels
    shading.draw_shades(canvas, area, shades.reshape(-1, across))


def _draw_raw(canvas: Canvas, area: FRect, panel: Panel, model: Linear) -> None:
    """W and b themselves."""
    theme, names, updated = canvas.theme, _names(panel), _updated_column(panel)
    labels = [*(variable.symbol[:3] for variable in panel.world.variables(panel.settings)), "b"]
    numbers = np.vstack((model.W, model.b))
    line = min(max(area.h / (len(labels) + 1), 11, canvas.least + 1), 24 if canvas.hall else 15)
    shown = max(min(len(labels), int(area.h / line + 0.01) - 1), 0)
    places = layout.columns(FRect(area.x + 22, area.y, min(area.w - 22, 90 * len(names)), area.h), len(names), 1)
    for row, label in enumerate(labels[:shown]):
        canvas.text(label, area.x, area.y + line * (row + 1.5), TINY, theme.soft)
    for action, (place, name) in enumerate(zip(places, names, strict=True)):
        if action == updated:
            canvas.box(FRect(place.x, place.y, place.w, line * (shown + 1)), mix(theme.panel, theme.accent, 0.3), 4)
        canvas.text(name, place.right - 3, area.y + line / 2, TINY, theme.soft, RIGHT, room=place.w - 4)
        for row, value in enumerate(numbers[:shown, action].tolist()):
            text = fixed(value, 2 if abs(value) < 10 or place.w > 60 else 0)
            canvas.text(
                text, place.right - 3, area.y + line * (row + 1.5), TINY, align=RIGHT, face="mono", room=place.w - 3
            )


def _draw_named(canvas: Canvas, area: FRect, panel: Panel, weights: dict[Hashable, Array]) -> None:
    """A line for each of a user's features. If they do not all fit, those with the largest weights."""
    if not weights:
        return
    theme, names, numbers = canvas.theme, list(weights), np.array(list(weights.values()))
    headed = numbers.shape[1] > 1
    line = min(max(area.h / (len(names) + headed), 11, canvas.least + 1), 17)
    room = int(area.h / line + 0.01) - headed
    sizes = np.abs(numbers).max(axis=1)
    shown = sorted(np.argsort(-sizes, kind="stable")[: max(room if len(names) <= room else room - 1, 0)].tolist())
    cells, labels = layout.take_right(area, min(38 * numbers.shape[1] + 8, area.w * 0.72))
    places, reach = layout.columns(cells, numbers.shape[1], 1), max(float(sizes.max()), 1e-12)
    if headed:
        for action, (place, name) in enumerate(zip(places, _names(panel), strict=True)):
            colour = theme.text if action == _updated_column(panel) else theme.soft
            canvas.text(name, place.right - 3, area.y + line / 2, TINY, colour, RIGHT, room=place.w - 4)
    for row, index in enumerate(shown, headed):
        y, name = area.y + line * (row + 0.5), names[index]
        label = f"f[{name}]" if isinstance(name, int) else " ".join(str(name).split())
        canvas.text(label, labels.x, y, TINY, theme.soft, room=labels.w - 3)
        for place, value in zip(places, numbers[index].tolist(), strict=True):
            tint = mix(theme.panel, theme.high if value > 0 else theme.low, round(abs(value) / reach * 8) / 20)
            canvas.box(FRect(place.x, y - line / 2 + 0.5, place.w, line - 1), tint, 2)
            text = fixed(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0)
            canvas.text(text, place.right - 2, y, TINY, align=RIGHT, face="mono", room=place.w - 2)
    if hidden := len(names) - len(shown):
        y = area.y + line * (len(shown) + headed + 0.5)
        canvas.text(f"and {hidden:,} more, none larger", area.x, y, TINY, theme.soft, room=area.w)


def _draw_network(canvas: Canvas, area: FRect, panel: Panel, model: Network) -> list[Array]:
    """Units glow with their activation, and a link with the signal that it carries."""
    theme, run = canvas.theme, panel.run
    layers = model.activations(run.model_input(panel.live_run.present))
    picked = [
        np.linspace(0, len(layer) - 1, min(len(layer), MOST_UNITS, int(area.h // 8))).astype(int) for layer in layers
    ]
    spelled = canvas.hall and area.w > 300
    left, right = (52, 44) if spelled else (18, 22)
    xs = np.linspace(area.x + left, area.right - right, len(layers)).tolist()
    ys = [
        (area.y + (area.h if canvas.hall else min(area.h, 150)) * (np.arange(len(units)) + 0.5) / len(units)).tolist()
        for units in picked
    ]
    for depth, weights in enumerate(model.layer_weights()):
        signal = layers[depth][picked[depth], None] * weights[np.ix_(picked[depth], picked[depth + 1])]
        shares = signal / max(np.abs(signal).max(), 1e-12)
        for link in np.abs(shares).argsort(axis=None)[0 if canvas.hall else -MOST_LINKS :].tolist():
            (source, sink), share = divmod(link, shares.shape[1]), shares.item(link)
            colour = mix(theme.rule, theme.high if share > 0 else theme.low, min(abs(share) * 1.3, 1))
            canvas.line(
                (xs[depth], ys[depth][source]),
                (xs[depth + 1], ys[depth + 1][sink]),
                colour,
                0.9 if canvas.hall else 0.6,
            )
    for depth, (layer, units) in enumerate(zip(layers, picked, strict=True)):
        outputs = depth == len(layers) - 1
        glow = (layer == layer.max()) if outputs else np.abs(layer) / max(np.abs(layer).max(), 1e-12)
        for share, y in zip(glow[units].tolist(), ys[depth], strict=True):
            canvas.dot(
                xs[depth],
                y,
                4.4 if spelled else 3.4,
                mix(theme.faint if spelled else theme.rule, theme.text, round(share * 8) / 8),
            )
    inputs = [each.name if spelled else each.symbol[:1] for each in panel.world.variables(panel.settings)]
    results = [f"Q {name}" if spelled and run.algorithm.by_action else name[:2] for name in _names(panel)]
    for names, depth, x, align, room in ((inputs, 0, area.x, 0, left - 6), (results, -1, area.right, RIGHT, right - 6)):
        if area.h / len(picked[depth]) >= max(10, canvas.least):
            for unit, y in zip(picked[depth].tolist(), ys[depth], strict=True):
                canvas.text(names[unit], x, y, TINY, theme.soft, align, room=room if spelled else 24)
    return layers
