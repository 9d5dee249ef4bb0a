"""A small finite world as a graph: states are nodes, and each action is a card on the curves that leave its state."""

import numpy as np
import pygame
from pygame import FRect

from agents.values.backups import EXPERIENCED, POLICY
from agents.values.model import Array
from sim.analysis.graph.layout import Pair
from sim.analysis.graph.shapes import along
from sim.app.commands import Command
from sim.app.panel import Panel
from sim.numerals import brief
from sim.ui.drawing.badges import badge
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY, Colour, mix
from sim.ui.maps.graph_shapes import Card, Graph, card_type, fit_graph
from sim.ui.maps.maze_agent import draw_face
from sim.ui.maps.playback import read_playback
from sim.ui.maps.state_details import draw_details, draw_error, update_colour
from sim.ui.maps.state_values import StateValues, state_name
from sim.ui.maps.update_terms import is_outshone, read_terms
from sim.ui.panels.equation import phase_colour

MOST_MARKS = 60
TAKEN = 9  # The width of the band along the last step.
THIN, BOLD, CERTAIN = 1.1, 2.6, 5.0  # The widths of an action's curves: any, the greedy one, one that is always taken.


def graph_for(canvas: Canvas, room: FRect, panel: Panel, states: StateValues) -> Graph | None:
    """None if the world has no table of transitions, or is too large to draw in this room."""
    table, numbered = panel.run.table, states.by_action or states.chances is not None
    if table is None:
        return None

    def fit() -> Graph | None:
        names = [state_name(panel, state) for state in range(len(table.live))]
        return fit_graph(canvas, room, table, names, panel.world.actions(panel.settings), numbered)

    return canvas.keep("graph", (panel.world, id(table), tuple(room), numbered), fit)


def draw_graph(canvas: Canvas, room: FRect, panel: Panel, graph: Graph, states: StateValues, lingering: bool) -> None:
    theme, last = canvas.theme, None if panel.iteration else panel.live_run.last
    marked = bool(lingering or panel.motion.duration) and not (canvas.hall and is_outshone(panel))
    taken = graph.card(last.state, last.action) if last and marked else None
    if last and taken and last.next_state in taken.leaving and panel.motion.reached("move"):
        for curve in (taken.arriving[last.state], taken.leaving[last.next_state]):  # Beneath, so greed still shows.
            _draw_ribbon(canvas, curve, mix(theme.panel, theme.accent, 0.42), TAKEN * graph.zoom)
    # A card may stand for one action of several states, and be the best in only some of them.
    choices = {pair: card for card in graph.cards for pair in card.pairs}
    for pair, card in sorted(choices.items(), key=lambda choice: _strength(choice[0], states)):
        strength = _strength(pair, states)
        width = THIN + strength * ((BOLD if states.chances is None else CERTAIN) - THIN)
        width = width if len(card.pairs) == 1 else THIN + strength * 0.4
        wrong = strength and states.wrong[pair[0]]
        weakest = theme.soft if card is taken else mix(theme.panel, theme.faint, 0.9)
        colour = theme.bad if wrong else mix(weakest, theme.text, strength)
        leaving = [*card.leaving.values()] if pair == _strongest(card, states) else []
        _draw_curves(canvas, card.arriving[pair[0]], leaving, colour, width, graph.zoom)
    for text, area in graph.notes:
        canvas.box(area, theme.panel, 5)
        canvas.text(text, *area.center, TINY * graph.zoom, theme.soft, CENTRE)
    for card in graph.cards:
        _draw_card(canvas, panel, card, states, graph.zoom)
    if panel.iteration is None and panel.live_run.greedy is None:
        _draw_updates(canvas, panel, graph, states, marked)
    if pinned := panel.pinned and graph.nodes.get(panel.pinned[1]):
        ring = pinned.inflate(6, 6) if canvas.hall else pinned
        _outline(canvas, ring, theme.text, ring.h / 2)
    for state, area in graph.nodes.items():
        _draw_node(canvas, panel, state, area, states, graph.zoom)
    if panel.iteration is None:
        _draw_agent(canvas, panel, graph)

    def pin(point: Point, pressed: bool) -> Command | None:
        return ("point", found[:2]) if pressed and (found := _locate(graph, states, point)) else None

    canvas.hotspot(room, drag=pin)
    pointed = _locate(graph, states, canvas.pointer)
    draw_details(canvas, room, panel, pointed, pinned.centerx if pinned and not pointed else canvas.pointer[0])


def _locate(graph: Graph, states: StateValues, point: Point) -> tuple[int, int, int] | None:
    """The map's row and column, and the action."""
    for state, area in graph.nodes.items():
        if area.collidepoint(point):
            return 0, state, int((states.greedy[state] * 2 + states.legal[state]).argmax())
    return next(((0, *card.pairs[0]) for card in graph.cards if card.area.collidepoint(point)), None)


def _strength(pair: Pair, states: StateValues) -> float:
    """From 0 to 1: a learned policy's chance of the action, or else whether it is greedy. A tie is drawn weakly."""
    state, action = pair
    if states.chances is not None and "policy" in states.shown:
        return float(states.chances[state, action])
    return float(states.greedy[state, action]) * (1 if states.greedy[state].sum() == 1 else 0.25)


def _strongest(card: Card, states: StateValues) -> Pair:
    return max(card.pairs, key=lambda pair: _strength(pair, states))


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


def _draw_card(canvas: Canvas, panel: Panel, card: Card, states: StateValues, zoom: float) -> None:
    theme, area, (state, action) = canvas.theme, card.area, _strongest(card, states)
    name, greedy = panel.world.actions(panel.settings)[action], states.greedy[state, action]
    tried, face = not states.by_action or states.tried[state, action], "bold" if greedy else "regular"
    ground = states.colour(theme, states.values[state, action], tried) if states.by_action else theme.neutral
    name_size, number_size = card_type(canvas, zoom)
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
    pill = tried and (states.td_error is not None or states.expected is not None)
    if "q" in states.shown:
        x, align = (middle - 2 * zoom, RIGHT) if pill or card.fanned else (middle, CENTRE)
        number = brief(states.values[state, action], states.layers.signed)
        canvas.text(number, x, y, number_size, ink, align, face, 30 * zoom)
    draw_error(canvas, states, state, action, middle + 18 * zoom, y, 9.5 * zoom)


def _draw_node(canvas: Canvas, panel: Panel, state: int, area: FRect, states: StateValues, zoom: float) -> None:
    theme, name, (x, y) = canvas.theme, state_name(panel, state), area.center
    if not states.live[state]:
        canvas.box(area, theme.well, 8 * zoom)
        canvas.box(area, theme.faint, 8 * zoom, stroke=1.2)
        canvas.box(area.inflate(-7 * zoom, -7 * zoom), theme.faint, 5 * zoom, stroke=1.2)
        canvas.text(name, x, y, SMALL * zoom, theme.soft, CENTRE, room=area.w - 11 * zoom)
        return
    tried, numbered = bool(states.tried[state].any()), "q" in states.shown
    canvas.box(area, theme.soft, area.h / 2)
    canvas.box(area.inflate(-2.5, -2.5), states.colour(theme, states.summary[state], tried), area.h / 2)
    canvas.text(name, x, y - 7 * zoom * numbered, SMALL * zoom, None, CENTRE, "bold", area.w - 10 * zoom)
    if numbered:
        number = brief(states.summary[state], states.layers.signed)
        canvas.text(number, x, y + 7 * zoom, SMALL * zoom, None if tried else theme.soft, CENTRE, room=area.w - 10)
    if not states.by_action:
        draw_error(canvas, states, state, 0, x, area.bottom + 2 * zoom, 9.5 * zoom)
    table = panel.run.table
    if table and state in table.starts and len(table.starts) < states.live.sum():
        canvas.stamp(badge(canvas, "start", 9 * zoom, theme.panel, theme.soft), x, area.top - 2 * zoom)


def _outline(canvas: Canvas, area: FRect, colour: Colour, radius: float) -> None:
    canvas.box(area.inflate(6, 6), colour, radius + 3, stroke=3 if canvas.hall else 2)


def _draw_updates(canvas: Canvas, panel: Panel, graph: Graph, states: StateValues, marked: bool) -> None:
    """Traces, the steps that wait to be learned from, and each value that the last step moved."""
    theme, run, last, zoom = canvas.theme, panel.run, panel.live_run.last, graph.zoom

    def holder(state: int, action: int) -> tuple[FRect, float]:
        card = graph.card(state, action) if states.by_action else None
        return (card.area, 7 * zoom) if card else (graph.nodes[state], graph.nodes[state].h / 2)

    for state, action in run.waiting_steps(MOST_MARKS):
        area, radius = holder(state, action)
        _outline(canvas, area, theme.faint, radius)
    for state, action, strength in run.trail(MOST_MARKS):
        canvas.dot(*holder(state, action)[0].topleft, (2 + 2.5 * strength) * zoom, theme.good, 0.15 + 0.85 * strength)
    if last is None or not marked:
        return
    for cell, columns, colour in read_terms(theme, panel, read_playback(panel)) if canvas.hall else ():
        area, radius = holder(cell, columns[0]) if len(columns) == 1 else (graph.nodes[cell], graph.nodes[cell].h / 2)
        _outline(canvas, area, colour, radius)
    for backup in (each for each in states.backups[-MOST_MARKS:] if each.source != POLICY):
        area, radius = holder(backup.cell, backup.column)
        if backup.source == EXPERIENCED:
            _outline(canvas, area, update_colour(canvas, panel, backup.td_error), radius)
        else:
            canvas.icon("diamond", *area.topright, 13 * zoom, theme.well)
            canvas.icon("diamond", *area.topright, 9 * zoom, theme.sign(backup.td_error))
    if not canvas.hall and panel.motion.phase in ("target", "error") and (target := graph.nodes.get(last.next_state)):
        _outline(canvas, target, phase_colour(canvas, "target"), target.h / 2 if states.live[last.next_state] else 8)


def _draw_agent(canvas: Canvas, panel: Panel, graph: Graph) -> None:
    """It rests on a node's shoulder, clear of the name."""

    def seat(state: int) -> Point:
        node = graph.nodes[state]
        return node.right + (3 * graph.zoom if canvas.hall else -1), node.top + node.h * 0.14

    last, travel, present = panel.live_run.last, panel.motion.travel, panel.live_run.present
    card = graph.card(last.state, last.action) if last and travel < 1 else None
    if last and card and last.next_state in card.leaving:
        way = seat(last.state), card.arriving[last.state], card.leaving[last.next_state], seat(last.next_state)
        x, y = along(np.vstack(way), travel * travel * (3 - 2 * travel)).tolist()
        draw_face(canvas, (x, y), 9 * graph.zoom, (0, 0))
    elif present in graph.nodes:
        draw_face(canvas, seat(present), 9 * graph.zoom, (0, 0))
