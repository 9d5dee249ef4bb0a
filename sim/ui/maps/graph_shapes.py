"""A graph's shapes in the window's type and rectangles."""

from functools import partial

from pygame import FRect

from sim.analysis.graph import shapes
from sim.analysis.graph.box import Box
from sim.numerals import plain
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import SMALL, TINY
from sim.worlds.transitions import TransitionTable

Card = shapes.Card[FRect]
Graph = shapes.Graph[FRect]


def fit_graph(
    canvas: Canvas, room: FRect, table: TransitionTable, states: list[str], actions: tuple[str, ...], numbered: bool
) -> Graph | None:
    lettering = shapes.Lettering(
        canvas.measure, partial(plain, signed=True), SMALL, card_type(canvas, 1)[0], TINY, canvas.hall
    )
    if (graph := shapes.fit_graph(lettering, Box(*room), table, states, actions, numbered)) is None:
        return None
    return Graph(
        graph.zoom,
        {state: FRect(box) for state, box in graph.nodes.items()},
        [Card(FRect(card.area), *card[1:]) for card in graph.cards],
        [(text, FRect(box)) for text, box in graph.notes],
    )


def card_type(canvas: Canvas, zoom: float) -> tuple[float, float]:
    """The sizes of an action's name and number. In the hall they fill more of the card."""
    return (12.5 * zoom, 14 * zoom) if canvas.hall else (TINY * zoom, SMALL * zoom)
