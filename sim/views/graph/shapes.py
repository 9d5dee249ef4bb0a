"""A graph's shapes, worked out once for each size of panel: its nodes, its actions' cards and the curves between."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from agents.values.model import Array
from sim.views.graph.box import Box, Size
from sim.views.graph.layout import Arrangement, Bundle, Diagram, Pair, arrange, bundle

MOST_STATES, MOST_BUNDLES, MOST_CURVES = 14, 20, 60
ZOOMS, LARGE_ZOOMS = (1.45, 1.2, 1.0, 0.86), (1.9, 1.65, 1.45, 1.25, 1.05)
FAN = 3  # More parallel actions than this get a line each, and not two.
SHARES = np.linspace(0, 1, 25)[:, None]


Area = TypeVar("Area")  # A Box, or whatever rectangle it is drawn with.


class GraphLettering(NamedTuple):
    measure: Callable[..., float]  # The width of a text, given it, its size and perhaps "bold".
    reward: Callable[[float], str]
    state: float  # Sizes of type.
    action: float
    note: float
    large: bool = False  # Whether the type fills more of each card, to be read from afar.


class ActionCard(NamedTuple, Generic[Area]):
    """An action. Its curves are rows of points."""

    area: Area
    pairs: tuple[Pair, ...]
    arriving: dict[int, Array]  # A curve from each state that has the action.
    leaving: dict[int, Array]  # A curve to each state that it can lead to.
    fanned: bool


class Graph(NamedTuple, Generic[Area]):
    zoom: float
    nodes: dict[int, Area]
    cards: list[ActionCard[Area]]
    notes: list[tuple[str, Area]]  # Chances and rewards, on the curves that they belong to.

    def card(self, state: int, action: int) -> ActionCard[Area] | None:
        return next((each for each in self.cards if (state, action) in each.pairs), None)


def fit_graph(
    lettering: GraphLettering,
    room: Box,
    diagram: Diagram,
    names: Sequence[str] | None,
    actions: tuple[str, ...],
    numbered: bool,
) -> Graph[Box] | None:
    """The graph at the largest size that fits, or None if it is too much to show.

    A `numbered` action has room for a number and a δ.
    """
    if len(bundles := bundle(diagram, shared=not numbered)) > MOST_BUNDLES:
        return None
    shown = sorted({state for each in bundles for state in (*each.sources, *each.targets)})
    curves = sum(len(each.rows) * (len(each.sources) + len(each.targets)) for each in bundles)
    if not 0 < len(shown) <= MOST_STATES or curves > MOST_CURVES:
        return None
    roomy, fitting = min(room.w / 500, room.h / 290), []
    zooms, largest = (LARGE_ZOOMS, max(1.7 * roomy, 1.25)) if lettering.large else (ZOOMS, max(roomy, 1))
    for zoom in [each for each in zooms if each <= largest]:
        high = (46 if len(shown) < 7 else 38) * zoom
        widths = {
            state: lettering.measure(names[state] if names else str(state), lettering.state * zoom, "bold") + 16 * zoom
            for state in shown
        }
        nodes = {state: (min(max(width, high), 104 * zoom), high) for state, width in widths.items()}
        sizes = [_stack_size(lettering, each, actions, numbered, zoom, room.h) for each in bundles]
        if found := arrange(room, nodes, bundles, sizes, diagram.start, zoom):
            fitting.append((found.tangle / zoom**3, zoom, found))  # Larger type is worth a little more tangle.
        if len(fitting) == 2:
            break
    if not fitting:
        return None
    _, zoom, found = min(fitting)
    found = _facing_as_named(room, found, bundles, actions)
    stacks = zip(bundles, found.stacks, strict=True)
    cards = [card for each, stack in stacks for card in _cards(each, stack, found.nodes, zoom, room)]
    return Graph(zoom, found.nodes, cards, _notes(lettering, room, diagram, found.nodes, cards, zoom))


def _facing_as_named(room: Box, found: Arrangement, bundles: list[Bundle], actions: tuple[str, ...]) -> Arrangement:
    """Mirrors a graph in which an action called "left" would lead to the right."""
    agreement = sum(
        {"left": -1, "right": 1}.get(actions[action], 0)
        * (found.nodes[target].centre[0] - found.nodes[state].centre[0])
        for each in bundles
        for row in each.rows
        for state, action in row
        for target in each.targets
    )
    if agreement >= 0:
        return found

    def mirrored(box: Box) -> Box:
        return box.centred_at(2 * room.centre[0] - box.centre[0], box.centre[1])

    nodes = {state: mirrored(box) for state, box in found.nodes.items()}
    return Arrangement(found.tangle, nodes, list(map(mirrored, found.stacks)))


def _stack_size(
    lettering: GraphLettering, each: Bundle, actions: tuple[str, ...], numbered: bool, zoom: float, most: float
) -> Size:
    rows, size = len(each.rows), lettering.action * zoom
    name = min(max(lettering.measure(actions[row[0][1]], size, "bold") for row in each.rows), 76 * zoom)
    if numbered and rows <= FAN:
        return max(name + 14 * zoom, 72 * zoom), 39 * zoom * rows
    beside = (80 if lettering.large else 84) if numbered else 20
    return name + beside * zoom, min(25 * zoom, max((most - 4) / rows, 17 * zoom)) * rows


def _unit(vector: Array) -> Array:
    return vector / max(float(np.hypot(*vector)), 1e-9)


def _cards(each: Bundle, stack: Box, nodes: dict[int, Box], zoom: float, room: Box) -> list[ActionCard[Box]]:
    """The cards of one stack.

    A curve runs through each, from the side that faces its state to the side that faces where it leads.
    """
    source = np.mean([nodes[state].centre for state in each.sources], axis=0)
    onward = [nodes[state].centre for state in each.targets if [state] != each.sources]
    way = _unit(np.mean(onward, axis=0) - source) if onward else _unit(stack.centre - source)[::-1] * (-1, 1)
    if onward and len(each.rows) > 1:
        way = np.array([1.0 if way[0] >= 0 else -1.0, 0.0])
    middle = np.mean([node.centre for node in nodes.values()], axis=0)
    cards, pitch = [], stack.h / len(each.rows)
    for at, pairs in enumerate(each.rows):
        area = Box(stack.x, stack.y + at * pitch, stack.w, pitch).inflate(0, -min(4 * zoom, pitch / 9))
        if len(pairs) > 1:  # So many curves meet here that they are clearer straight.
            arriving = {state: _spoke(area, nodes[state], -4)[::-1] for state in each.sources}
            leaving = {state: _spoke(area, nodes[state], 4) for state in each.targets}
        elif onward and (len(each.targets) > 1 or len(each.rows) == 1):
            home = _unit(source - area.centre)
            aside = home[::-1] * (-1, 1)
            aside *= 1 if aside @ (np.array(area.centre) - middle) > 0 else -1  # A way back keeps to the outside.
            arriving = {state: _curve(room, area, _unit(home - way), nodes[state])[::-1] for state in each.sources}
            leaving = {}
            for state in each.targets:
                heading = _unit(np.subtract(nodes[state].centre, area.centre))
                lean = 1.5 * aside if state in each.sources else way * (len(onward) == 1)
                leaving[state] = _curve(
                    room, area, _unit(heading + lean), nodes[state], 0.75 if state in each.sources else 0.4
                )
        else:
            arriving = {state: _curve(room, area, -way, nodes[state])[::-1] for state in each.sources}
            leaving = {state: _curve(room, area, way, nodes[state]) for state in each.targets}
        cards.append(ActionCard(area, pairs, arriving, leaving, len(each.rows) > FAN))
    return cards


def _spoke(card: Box, node: Box, aside: float) -> Array:
    """A straight line from a card to a node, which ends a little to one side of the node's middle."""
    offset = _unit(np.subtract(node.centre, card.centre))[::-1] * (-aside, aside)
    return _up_to(card.centre + (node.centre + offset - card.centre) * SHARES, node)


def _curve(room: Box, card: Box, way: Array, node: Box, swing: float = 0.4) -> Array:
    """A Bézier curve that sets off one way from a card's rim, and ends at a node's."""
    reach = float((np.array(card.size) / 2 / np.maximum(np.abs(way), 1e-9)).min()) - 4
    start, end = card.centre + way * reach, np.array(node.centre)
    bend = start + way * swing * min(float(np.hypot(*(end - start))), 2.4 * abs((end - start) @ way) + 60)
    bend = bend.clip(np.subtract(room[:2], 8), np.add(room[:2], room.size) + 8)
    return _up_to((1 - SHARES) ** 2 * start + 2 * SHARES * (1 - SHARES) * bend + SHARES**2 * end, node)


def _up_to(curve: Array, node: Box) -> Array:
    """The part of a curve before it meets a node, which is a rectangle with round ends."""
    offsets = np.abs(curve - node.centre)
    clear = np.hypot(np.maximum(offsets[:, 0] - (node.w - node.h) / 2, 0), offsets[:, 1]) - node.h / 2 - 3
    met = max(int((clear < 0).argmax()), 1)
    rim = curve[met - 1] + (curve[met] - curve[met - 1]) * clear[met - 1] / (clear[met - 1] - clear[met])
    return np.vstack((curve[: max(met - 1, 1)], rim))


def along(curve: Array, share: float) -> Array:
    """The point that lies a share of the way along a curve."""
    lengths = np.concatenate(([0], np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum()))
    return np.array([np.interp(share * lengths[-1], lengths, curve[:, axis]) for axis in (0, 1)])


def _notes(
    lettering: GraphLettering,
    room: Box,
    diagram: Diagram,
    nodes: dict[int, Box],
    cards: list[ActionCard[Box]],
    zoom: float,
) -> list[tuple[str, Box]]:
    """The chances and rewards to write on the curves.

    A note with no room is left out, since pointing at the action gives it.
    """
    taken, notes = [each.inflate(10, 8) for each in nodes.values()] + [each.area for each in cards], []
    for card in (each for each in cards if not each.fanned):
        leads = diagram.leads[card.pairs[0]]
        alike = len(leads) > FAN and len(set(leads.values())) == 1 and not any(each.ending for each in leads.values())
        for target, (chance, reward, ending) in list(leads.items())[: 1 if alike else None]:
            likelihood = f"{chance:.0%}" + " each" * alike if len(leads) > 1 else ""
            pay = f"r {lettering.reward(reward)}" if reward else ""
            text = ", ".join(filter(None, (likelihood, pay, ending)))
            area = Box(0, 0, lettering.measure(text, lettering.note * zoom) + 6, 13 * zoom)
            spots = [(share, lift) for lift in (0, -1, 1, -2, 2) for share in (0.5, 0.4, 0.6, 0.3, 0.7, 0.1)]
            for share, lift in spots if text else ():
                area = area.centred_at(*np.add(along(card.leaving[target], share), (0, lift * area.h)))
                short = np.hypot(*(card.leaving[target][-1] - card.leaving[target][0])) < area.w + 24
                if not area.overlaps(taken) and room.contains(area) and (lift or not short):
                    taken.append(area)
                    notes.append((text, area))
                    break
    return notes
