"""The shapes that a model's small picture shares with the inside view: a track of bins, and a network's links."""

from collections.abc import Sequence

import numpy as np
from pygame import FRect

from agents.values.model import Array
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour, mix

MOST_DIVIDED = 24  # More bins than this have no gaps between them.


def draw_bin_track(canvas: Canvas, track: FRect, bins: int, lit: int) -> None:
    places = layout.columns(track, bins, 1.5 * (bins <= MOST_DIVIDED))
    for place in places if bins <= MOST_DIVIDED else [track]:
        canvas.fill(place, canvas.theme.rule)
    canvas.fill(places[lit], canvas.theme.accent)


def unit_places(area: FRect, layers: Sequence[Array]) -> list[list[Point]]:
    """The layers run from the area's left edge to its right, and each spreads its units over the whole height."""
    return [
        [(x, area.y + area.h * (unit + 0.5) / len(layer)) for unit in range(len(layer))]
        for x, layer in zip(np.linspace(area.left, area.right, len(layers)).tolist(), layers, strict=True)
    ]


def draw_links(
    canvas: Canvas,
    links: Array,
    sources: list[Point],
    sinks: list[Point],
    colours: tuple[Colour, Colour],
    faintest: float,
    width: float | None = None,
) -> None:
    """`colours` are for negative and positive links. Without a `width`, stronger links are wider. They lie on top."""
    for link in np.abs(links).argsort(axis=None).tolist():
        (source, sink), share = divmod(link, links.shape[1]), links.item(link)
        if abs(share) >= faintest:
            colour = mix(canvas.theme.rule, colours[share > 0], min(abs(share) * 1.3, 1))
            canvas.line(sources[source], sinks[sink], colour, width or 0.6 + abs(share))
