"""A small finite world as a graph: states are nodes, and each action is a card on the curves that leave its state."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.textpath import text_to_path
from matplotlib.typing import ColorType

from agents.values.model import Array
from sim.analysis.diagram import diagram_of
from sim.plots.colours import INK, SOFT, WALL, ZERO, shades
from sim.plots.finite_values import FiniteValues, Show
from sim.plots.fonts import font_for
from sim.plots.lettering import signed, write, written
from sim.views.graph.box import Box
from sim.views.graph.shapes import ActionCard, Graph, GraphLettering, fit_graph

ROOMS = Box(0, 0, 760, 420), Box(0, 0, 1100, 640)  # In points. The second is for a graph that overflows the first.
STATE, ACTION, NOTE = 12, 10.5, 10.5  # These are sizes of type, in points.
WEAK = "#a3abb6"
BEST_LINE: dict[str, Any] = {"color": INK, "linewidth": 1.8, "zorder": 2}
OTHER_LINE: dict[str, Any] = {"color": WEAK, "linewidth": 0.9, "zorder": 1}
MARGIN = 10
# These are the places to try for a label around a node, as steps right and down.
AROUND = (0, -1), (-1, 0), (0, 1), (1, 0), (-0.7, -0.85), (0.7, -0.85), (-0.7, 0.85), (0.7, 0.85)


def laid_out_graph(shown: FiniteValues, show: Show) -> Graph[Box] | None:
    """Places the nodes and cards. It gives None if the world has no table of transitions, or is too large to draw."""
    if shown.table is None or (diagram := diagram_of(shown.table)) is None:
        return None
    names, lettering = _names(shown), GraphLettering(_width, signed, STATE, ACTION, NOTE)
    fits = (fit_graph(lettering, room, diagram, names, shown.actions, _numbered(shown, show)) for room in ROOMS)
    return next(filter(None, fits), None)


def graph_size(graph: Graph[Box]) -> tuple[float, float]:
    """The picture's width and height in inches."""
    width, height = np.ptp(_corners(graph), axis=0) / graph.zoom / 72
    return max(width, 4.5), height + 0.6


def draw_graph(ax: Axes, graph: Graph[Box], shown: FiniteValues, show: Show) -> None:
    assert shown.table is not None
    zoom, live, names = graph.zoom, shown.table.live, _names(shown)
    q = shown.q if _numbered(shown, show) else None
    numbers = np.concatenate((shown.values[live], () if q is None else q[live][~np.isneginf(q[live])]))
    scale, texts = shades(numbers), dict(zip(map(repr, numbers), written(numbers), strict=True))
    chosen = shown.greedy if show.arrows and not shown.predicts else None
    for card in graph.cards:
        pair = card.pairs[0]
        # A card may stand for one action of several states, and be the best in only some of them.
        best_in = {state for state, action in card.pairs if chosen is not None and chosen[state, action]}
        greedy = bool(best_in)
        _draw_curves(ax, card, best_in, zoom)
        fill = ZERO if q is None else scale.to_rgba(q[pair])
        _draw_box(ax, card.area, 6 * zoom, fill, INK if greedy else WEAK, 1.3 if greedy else 0.6)
        number = None if q is None else texts[repr(q[pair])]
        _label(ax, card.area, shown.actions[pair[1]], number, ACTION * zoom, greedy, beside=card.fanned)
    for state, box in graph.nodes.items():
        fill = WALL if not live[state] else scale.to_rgba(shown.values[state]) if show.values else ZERO
        _draw_box(ax, box, box.h / 2, fill, INK, 1)
        number = texts[repr(shown.values[state])] if show.values and live[state] else None
        _label(ax, box, names[state], number, STATE * zoom, True, ink=INK if live[state] else "white")
        if state in shown.table.starts and len(shown.table.starts) < live.sum():
            write(ax, *_start_label(graph, box).centre, "start", NOTE * zoom, color=SOFT, style="italic")
    ground = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0}
    for text, box in graph.notes:
        write(ax, *box.centre, text, NOTE * zoom, color=SOFT, bbox=ground)
    (left, top), (right, bottom) = _corners(graph)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()


def _numbered(shown: FiniteValues, show: Show) -> bool:
    return show.values and shown.q is not None and not shown.predicts


def _names(shown: FiniteValues) -> list[str]:
    return list(shown.world.state_names or map(str, range(len(shown.values))))


def _width(text: str, size: float, weight: str = "normal") -> float:
    font = font_for(text, FontProperties(size=size, weight=weight))
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def _curves(graph: Graph[Box]) -> list[Array]:
    return [curve for card in graph.cards for curve in (*card.arriving.values(), *card.leaving.values())]


def _boxes(graph: Graph[Box]) -> list[Box]:
    return [*graph.nodes.values(), *(card.area for card in graph.cards), *(box for _, box in graph.notes)]


def _start_label(graph: Graph[Box], node: Box) -> Box:
    """Above its node, or else on the first side or corner that is least in the way of curves and boxes."""
    size = NOTE * graph.zoom
    label, (x, y) = Box(0, 0, _width("start", size) + size / 2, 1.2 * size), node.centre
    points = np.vstack([np.linspace(curve[:-1], curve[1:], 8).reshape(-1, 2) for curve in _curves(graph)])
    across, down = (node.w + label.w) / 2 + 1, (node.h + label.h) / 2 + 1
    places = [label.centred_at(x + right * across, y + below * down) for right, below in AROUND]
    others = [box for box in _boxes(graph) if box != node]

    def crossings(place: Box) -> tuple[int, int]:
        return place.overlaps(others), (abs(points - place.centre) < np.array(place.size) / 2 + 2).all(axis=1).sum()

    return min(places, key=crossings)


def _corners(graph: Graph[Box]) -> Array:
    boxes = _boxes(graph) + [_start_label(graph, box) for box in graph.nodes.values()]
    points = np.vstack(_curves(graph) + [np.array([(x, y), (x + w, y + h)]) for x, y, w, h in boxes])
    return np.array([points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN])


def _draw_curves(ax: Axes, card: ActionCard[Box], best_in: set[int], zoom: float) -> None:
    for state, curve in card.arriving.items():
        ax.plot(*curve.T, **(BEST_LINE if state in best_in else OTHER_LINE))
    line, head = (BEST_LINE, 9 * zoom) if best_in else (OTHER_LINE, 7.5 * zoom)
    for curve in card.leaving.values():
        tip, before = curve[-1], curve[np.hypot(*(curve - curve[-1]).T) > head]
        back = (before[-1] if len(before) else curve[0]) - tip
        back *= head / max(float(np.hypot(*back)), 1e-9)
        wing = back[::-1] * (-0.4, 0.4)
        ax.add_patch(
            Polygon([tip, tip + back + wing, tip + back - wing], facecolor=line["color"], lw=0, zorder=line["zorder"])
        )
        ax.plot(*np.vstack((before, tip + back * 0.9)).T, **line)


def _draw_box(ax: Axes, box: Box, radius: float, fill: ColorType | Array, edge: str, width: float) -> None:
    shape = f"round,pad=0,rounding_size={radius}"
    ax.add_patch(FancyBboxPatch(box[:2], *box.size, shape, facecolor=fill, edgecolor=edge, lw=width, zorder=3))


def _label(
    ax: Axes, box: Box, name: str, number: str | None, size: float, bold: bool, beside: bool = False, ink: str = INK
) -> None:
    """A text that is too long for its box is written smaller."""
    (x, y), weight = box.centre, "bold" if bold else "normal"
    across, down = (0, 0) if number is None else (box.w / 4, 0) if beside else (0, size * 0.62)

    def fitted(text: str) -> float:
        return size * min(1, (box.w - 2 * across - size) / max(_width(text, size, weight), 1))

    write(ax, x - across, y - down, name, fitted(name), weight=weight, color=ink)
    if number is not None:
        write(ax, x + across, y + down, number, fitted(number))
