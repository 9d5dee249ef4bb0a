"""A small finite world as a graph: states are nodes, and each action is a card on the curves that leave its state."""

from functools import partial

import numpy as np
import pygame
from pygame import FRect

from agents.values.model import Array
from sim.numerals import plain
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY, Colour, mix
from sim.ui.maps.marks import draw_diamond, draw_face
from sim.ui.maps.shading import colour_of
from sim.ui.maps.td_errors import draw_pill
from sim.views.graph import shapes
from sim.views.graph.box import Box
from sim.views.graph.layout import Diagram, Pair
from sim.views.ink import Ink
from sim.views.marks import Spot, eased
from sim.views.states import StateMarks, StatesView, StateValues

TAKEN = 9  # The width of the band along the last step.
THIN, BOLD, CERTAIN = 1.1, 2.6, 5.0  # The widths of an action's curves: any, the greedy one, one that is always taken.

PlacedCard = shapes.ActionCard[FRect]
PlacedGraph = shapes.Graph[FRect]


def fitted_graph(canvas: Canvas, room: FRect, view: StatesView) -> PlacedGraph | None:
    """The graph laid out for this room, or None if the world has no diagram or is too large to draw there."""
    states, numbered = view.states, view.states.by_action or view.states.chances is not None
    return view.diagram and canvas.keep(_fit, room, view.diagram, states.names, states.actions, numbered)


def _fit(
    canvas: Canvas,
    room: FRect,
    diagram: Diagram,
    names: tuple[str, ...] | None,
    actions: tuple[str, ...],
    numbered: bool,
) -> PlacedGraph | None:
    sizes = SMALL, _card_type(canvas, 1)[0], TINY
    lettering = shapes.GraphLettering(canvas.measure, partial(plain, signed=True), *sizes, canvas.style.large_labels)
    if (graph := shapes.fit_graph(lettering, Box(*room), diagram, names, actions, numbered)) is None:
        return None
    return PlacedGraph(
        graph.zoom,
        {state: FRect(box) for state, box in graph.nodes.items()},
        [PlacedCard(FRect(card.area), *card[1:]) for card in graph.cards],
        [(text, FRect(box)) for text, box in graph.notes],
    )


def _card_type(canvas: Canvas, zoom: float) -> tuple[float, float]:
    """The sizes of an action's name and number."""
    return (12.5 * zoom, 14 * zoom) if canvas.style.large_labels else (TINY * zoom, SMALL * zoom)


def draw_graph(canvas: Canvas, room: FRect, graph: PlacedGraph, view: StatesView) -> None:
    theme, states, marks = canvas.theme, view.states, view.marks
    taken = graph.card(*marks.move[:2]) if marks and marks.move and marks.taken else None
    for curve in _way(graph, marks) if marks and marks.followed else ():  # It lies beneath, so that greed still shows.
        _draw_ribbon(canvas, curve, mix(theme.panel, theme.accent, 0.42), TAKEN * graph.zoom)
    # A card may stand for one action of several states, and be the best in only some of them.
    choices = {pair: card for card in graph.cards for pair in card.pairs}
    for pair, card in sorted(choices.items(), key=lambda choice: states.strength(*choice[0])):
        strength = states.strength(*pair)
        width = THIN + strength * (0.4 if len(card.pairs) > 1 else (BOLD if states.chances is None else CERTAIN) - THIN)
        weakest = theme.soft if card is taken else mix(theme.panel, theme.faint, 0.9)
        colour = theme.bad if strength and states.is_wrong(pair[0]) else mix(weakest, theme.text, strength)
        leaving = [*card.leaving.values()] if pair == _strongest(card, states) else []
        _draw_curves(canvas, card.arriving[pair[0]], leaving, colour, width, graph.zoom)
    for text, area in graph.notes:
        canvas.box(area, theme.panel, 5)
        canvas.text(text, *area.center, TINY * graph.zoom, theme.soft, CENTRE)
    for card in graph.cards:
        _draw_card(canvas, card, states, graph.zoom)
    if marks:
        _draw_marks(canvas, graph, states, marks)
    if view.pinned in graph.nodes:
        ring = graph.nodes[view.pinned].inflate((6, 6) if canvas.style.bold else (0, 0))
        _outline(canvas, ring, ring.h / 2, "text")
    for state, area in graph.nodes.items():
        _draw_node(canvas, area, states, state, graph.zoom)
        if state in view.starts:
            canvas.badge("start", area.centerx, area.top - 2 * graph.zoom, 9 * graph.zoom, theme.panel, theme.soft)
    if marks:
        _draw_agent(canvas, graph, marks)
    canvas.map(room, partial(_locate, graph, states))


def _locate(graph: PlacedGraph, states: StateValues, point: Point) -> Spot | None:
    for state, area in graph.nodes.items():
        if area.collidepoint(point):
            return Spot(0, state, int((states.greedy[state] * 2 + states.legal[state]).argmax()))
    return next((Spot(0, *card.pairs[0]) for card in graph.cards if card.area.collidepoint(point)), None)


def _way(graph: PlacedGraph, marks: StateMarks) -> tuple[Array, ...]:
    """The two curves that the last move ran along."""
    card = marks.move and graph.card(*marks.move[:2])
    if not (marks.move and card and marks.move.next_state in card.leaving):
        return ()
    return card.arriving[marks.move.state], card.leaving[marks.move.next_state]


def _strongest(card: PlacedCard, states: StateValues) -> Pair:
    return max(card.pairs, key=lambda pair: states.strength(*pair))


def _draw_curves(
    canvas: Canvas, arriving: Array, leaving: list[Array], colour: Colour, width: float, zoom: float
) -> None:
    head = (7 + 1.2 * width) * zoom
    _draw_ribbon(canvas, arriving, colour, width * zoom)
    for curve in leaving:
        tip = curve[-1]
        before = curve[np.hypot(*(curve - tip).T) > head]
        back = (before[-1] if len(before) else curve[0]) - tip
        back *= head / max(float(np.hypot(*back)), 1e-9)
        wing = back[::-1] * (-0.42, 0.42)
        if len(before):
            _draw_ribbon(canvas, np.vstack((before, tip + back * 0.9)), colour, width * zoom)
        canvas.polygon(np.array([tip, tip + back + wing, tip + back - wing]).tolist(), colour)


def _draw_ribbon(canvas: Canvas, curve: Array, colour: Colour, width: float) -> None:
    """pygame smooths thin lines only, so a thick curve is several of them side by side, under a pixel apart."""
    steps = np.diff(curve, axis=0)
    steps = np.vstack((steps[:1], steps))
    aside = steps[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    half = max(width * canvas.scale - 1, 0) / 2
    offsets = np.linspace(-half, half, int(half * 4) + 1)[:, None, None]
    for strand in (curve * canvas.scale + aside * offsets).tolist():
        pygame.draw.aalines(canvas.surface, colour, False, strand if len(strand) > 2 else [*strand, strand[-1]])


def _draw_card(canvas: Canvas, card: PlacedCard, states: StateValues, zoom: float) -> None:
    theme, area, (state, action) = canvas.theme, card.area, _strongest(card, states)
    name, face = states.actions[action], "bold" if states.greedy[state, action] else "regular"
    tried, (name_size, number_size) = not states.by_action or states.tried[state, action], _card_type(canvas, zoom)
    ground = colour_of(theme, states.cells, states.values[state, action], tried) if states.by_action else theme.neutral
    canvas.box(area, ground, 7 * zoom)
    if not states.by_action and states.chances is None:
        canvas.text(name, *area.center, name_size, theme.text, CENTRE, face, area.w - 6)
        return
    ink, y = theme.text if tried else theme.soft, area.centery + (0 if card.fanned else 7.5 * zoom)
    if card.fanned:
        canvas.text(name, area.x + 7 * zoom, y, name_size, ink, face=face, room=area.w - 78 * zoom)
    else:
        canvas.text(name, area.centerx, y - 16 * zoom, name_size, ink, CENTRE, face, area.w - 8)
    middle = area.right - 37 * zoom if card.fanned else area.centerx - zoom
    if not states.by_action and states.chances is not None:
        canvas.text(f"{states.chances[state, action]:.0%}", middle, y, number_size, ink, CENTRE, face)
        return
    pill = states.pill(state, action)
    if states.cells.numbers:
        x, align = (middle - 2 * zoom, RIGHT) if pill or card.fanned else (middle, CENTRE)
        canvas.text(states.cells.written(states.values[state, action]), x, y, number_size, ink, align, face, 30 * zoom)
    draw_pill(canvas, middle + 18 * zoom, y, pill, 9.5 * zoom)


def _draw_node(canvas: Canvas, area: FRect, states: StateValues, state: int, zoom: float) -> None:
    theme, name, (x, y) = canvas.theme, states.name(state), area.center
    if not states.live[state]:
        canvas.box(area, theme.well, 8 * zoom)
        canvas.box(area, theme.faint, 8 * zoom, stroke=1.2)
        canvas.box(area.inflate(-7 * zoom, -7 * zoom), theme.faint, 5 * zoom, stroke=1.2)
        canvas.text(name, x, y, SMALL * zoom, theme.soft, CENTRE, room=area.w - 11 * zoom)
        return
    tried, numbered, value = bool(states.tried[state].any()), states.cells.numbers, states.summary[state]
    canvas.box(area, theme.soft, area.h / 2)
    canvas.box(area.inflate(-2.5, -2.5), colour_of(theme, states.cells, value, tried), area.h / 2)
    canvas.text(name, x, y - 7 * zoom * numbered, SMALL * zoom, None, CENTRE, "bold", area.w - 10 * zoom)
    if numbered:
        ink = theme.text if tried else theme.soft
        canvas.text(states.cells.written(value), x, y + 7 * zoom, SMALL * zoom, ink, CENTRE, room=area.w - 10)
    if not states.by_action:
        draw_pill(canvas, x, area.bottom + 2 * zoom, states.pill(state, 0), 9.5 * zoom)


def _outline(canvas: Canvas, area: FRect, radius: float, ink: Ink) -> None:
    canvas.box(area.inflate(6, 6), canvas.colour(ink), radius + 3, stroke=3 if canvas.style.bold else 2)


def _draw_marks(canvas: Canvas, graph: PlacedGraph, states: StateValues, marks: StateMarks) -> None:
    zoom = graph.zoom

    def holder(state: int, *actions: int) -> tuple[FRect, float]:
        """The card or the node that shows these values, and the radius of its corners."""
        card = graph.card(state, *actions) if states.by_action and len(actions) == 1 else None
        return (card.area, 7 * zoom) if card else (graph.nodes[state], graph.nodes[state].h / 2)

    for _, state, action in marks.waiting:
        _outline(canvas, *holder(state, action), "faint")
    for spot, ink, strength in marks.traces:
        corner = holder(*spot[1:])[0].topleft
        canvas.dot(*corner, (2 + 2.5 * strength) * zoom, canvas.colour(ink), 0.15 + 0.85 * strength)
    for (_, state), actions, ink in marks.highlights:
        _outline(canvas, *holder(state, *actions), ink)
    for spot, ink, _ in marks.updated:
        _outline(canvas, *holder(*spot[1:]), ink)
    for spot, ink, _ in marks.planned:
        draw_diamond(canvas, holder(*spot[1:])[0].topright, 9 * zoom, ink, 4 * zoom)
    if marks.successor in graph.nodes:
        node = graph.nodes[marks.successor]
        _outline(canvas, node, node.h / 2 if states.live[marks.successor] else 8, "good")


def _draw_agent(canvas: Canvas, graph: PlacedGraph, marks: StateMarks) -> None:
    """Draws the agent at a node's top right corner, clear of the name, or on its way between two nodes."""

    def seat(state: int) -> Point:
        node = graph.nodes[state]
        return node.right + (3 * graph.zoom if canvas.style.large_labels else -1), node.top + node.h * 0.14

    if marks.move and marks.travel < 1 and (curves := _way(graph, marks)):
        way = np.vstack((seat(marks.move.state), *curves, seat(marks.move.next_state)))
        draw_face(canvas, tuple(shapes.along(way, eased(marks.travel)).tolist()), 9 * graph.zoom, (0, 0))
    elif marks.present in graph.nodes:
        draw_face(canvas, seat(marks.present), 9 * graph.zoom, (0, 0))
