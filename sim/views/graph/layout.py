"""Where a graph's states and actions go. A few arrangements are tried, and the least tangled is kept."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.views.graph.box import Box, Size

Pair = tuple[int, int]  # A state and an action.

LOOP = 62  # How far from its state, at the usual size, an action that leads back there is put.
PLACES = (33, 21)  # Where actions may go: this many places across and down.
ALONG = np.linspace(0, 1, 12)[1:-1, None]  # Where a line is tested for what it runs into.


class Branch(NamedTuple):
    chance: float
    reward: float  # The mean reward on the way there.
    ending: str  # It says so if the move may end the episode in a state that is not terminal.


class Diagram(NamedTuple):
    leads: dict[Pair, dict[int, Branch]]  # For each state and action, the states that it can lead to.
    start: int


class Bundle(NamedTuple):
    """Actions that lead to the same states, drawn as a stack. Each row is one action, of one state or of several."""

    rows: tuple[tuple[Pair, ...], ...]
    targets: tuple[int, ...]

    @property
    def sources(self) -> list[int]:
        return [state for state, _ in self.rows[0]]


class Arrangement(NamedTuple):
    tangle: float
    nodes: dict[int, Box]
    stacks: list[Box]  # One for each bundle.


def bundle(diagram: Diagram, shared: bool) -> list[Bundle]:
    """Groups the actions into stacks.

    With `shared`, an action that does just the same in every state is drawn once for all of them.
    """
    stacks: dict[tuple[int, tuple[int, ...]], list[tuple[Pair, ...]]] = {}
    for action in sorted({action for _, action in diagram.leads}):
        leads = {state: branches for (state, taken), branches in diagram.leads.items() if taken == action}
        once = shared and len(leads) > 2 and len({tuple(each.items()) for each in leads.values()}) == 1
        for states in [list(leads)] if once else [[state] for state in leads]:
            key = -1 if once else states[0], tuple(leads[states[0]])
            stacks.setdefault(key, []).append(tuple((state, action) for state in states))
    return [Bundle(tuple(rows), targets) for (_, targets), rows in sorted(stacks.items())]


def arrange(
    room: Box, nodes: dict[int, Size], bundles: list[Bundle], stacks: list[Size], start: int, zoom: float
) -> Arrangement | None:
    """The least tangled places for the nodes and stacks, or None if something must cover something else."""
    best = None
    for shares in _patterns(nodes, bundles, stacks, start):
        for inset in (0.0, LOOP * zoom) if any(map(_is_loop, bundles)) else (0.0,):
            inner, boxes = room.inflate(-20 - 2 * inset, -28 - inset), {}
            for state, (across, down) in shares.items():
                width, height = nodes[state]
                corner = inner.x + across * (inner.w - width), inner.y + down * (inner.h - height)
                boxes[state] = Box(*corner, width, height)
            spaced = [box.inflate(6, 18) for box in boxes.values()]
            if all(box.overlaps(spaced) == 1 for box in spaced):
                limit = round(best.tangle) - 0.5 if best else math.inf  # A near tie goes to the first.
                best = _place_actions(room, boxes, bundles, stacks, zoom, limit) or best
    return best


def _patterns(
    nodes: dict[int, Size], bundles: list[Bundle], stacks: list[Size], start: int
) -> Iterator[dict[int, Size]]:
    """The arrangements to try: in columns, round a hub and in a ring.

    Each gives every state a place in the unit square.
    """
    links = [(source, target) for each in bundles for source in each.sources for target in each.targets]
    states = list(nodes)
    layers = _layers(states, links, start)

    def in_columns(layers: list[list[int]], spread: float) -> dict[int, Size]:
        """A column for each layer. Each gap is as wide as the widest thing that must fit in it."""
        gaps = [0.0]
        for left, right in itertools.pairwise(layers):
            joining = (
                width
                for each, (width, _) in zip(bundles, stacks, strict=True)
                if {*each.sources, *each.targets} & {*left} and {*each.sources, *each.targets} & {*right}
            )
            gaps.append(max(joining, default=0) * 1.5 + max(nodes[state][0] for state in left + right))
        across = (np.cumsum(gaps) / sum(gaps)).tolist() if len(layers) > 1 else [0.5]
        pitch = spread / max(max(map(len, layers)) - 1, 1)
        return {
            state: (x, 0.5 + (at - (len(layer) - 1) / 2) * pitch)
            for x, layer in zip(across, layers, strict=True)
            for at, state in enumerate(layer)
        }

    ends = sorted(set(states) - {source for source, _ in links})
    ends_last = [kept for layer in layers if (kept := [state for state in layer if state not in ends])] + [ends]
    ends_sooner = [
        [state for state in layer if state not in ends] + [state for state in following if state in ends]
        for layer, following in itertools.pairwise([*layers[:-1], []])
    ]
    for columns in (layers, ends_last, [*filter(None, ends_sooner), layers[-1]]) if ends else (layers,):
        for spread in (0.6, 1.0):
            yield in_columns(columns, spread)

    order = [state for layer in layers for state in layer]
    row = _layers(states, links + [link[::-1] for link in links], (ends or order)[-1])
    yield in_columns(row if any(start in layer for layer in row[: len(row) // 2]) else row[::-1], 0.8)

    sure = [each.targets[0] for each in bundles if len(each.targets) == 1 for _ in each.sources]
    hub = max(states, key=sure.count)  # As Baird's example is drawn: all the others above the state that they lead to.
    rest = [state for state in states if state != hub]
    yield {hub: (0.5, 1.0)} | {state: (at / max(len(rest) - 1, 1), 0.3) for at, state in enumerate(rest)}

    turns = np.pi + 2 * np.pi * np.arange(len(order)) / len(order)
    ring = np.column_stack((np.cos(turns), np.sin(turns)))
    ring = (ring - ring.min(axis=0)) / np.maximum(np.ptp(ring, axis=0), 0.1)
    yield {state: (x, y) for state, (x, y) in zip(order, ring.tolist(), strict=True)}
    if len(order) == 3:
        yield dict(zip(order, ((0.0, 0.85), (0.5, 0.0), (1.0, 0.85)), strict=True))


def _layers(states: list[int], links: list[Pair], first: int) -> list[list[int]]:
    """The states, grouped by how many steps they are from the first. Those that it never leads to come last."""
    layers, left = [[first]], set(states) - {first}
    while left:
        reached = [target for state in layers[-1] for source, target in links if source == state and target in left]
        layers.append(list(dict.fromkeys(reached)) or [min(left)])
        left -= set(layers[-1])
    return layers


def _covers(points: Array, boxes: Array, reach: Array | float) -> Array:
    """For each point, how many boxes (x, y, half width, half height) lie within reach of it."""
    x, y = points.reshape(-1, 2).T.copy()  # NumPy is many times faster when the long axis comes last.
    halves = boxes[:, 2:] + reach
    covered = (np.abs(x - boxes[:, :1]) < halves[:, :1]) & (np.abs(y - boxes[:, 1:2]) < halves[:, 1:])
    return covered.sum(axis=0).reshape(points.shape[:-1])


def _crossings(start: Array, ends: Array, segments: Array) -> Array:
    """How many segments the line to each end crosses. To share an end is not to cross."""

    def side(a: Array, b: Array, point: Array) -> Array:
        line, to = b - a, point - a
        return line[..., 0] * to[..., 1] - line[..., 1] * to[..., 0]

    first, second, end = segments[:, 0], segments[:, 1], ends[:, None]
    parted = side(start, end, first) * side(start, end, second) < -1
    return (parted & (side(first, second, start) * side(first, second, end) < -1)).sum(axis=1)


def _place_actions(
    room: Box, nodes: dict[int, Box], bundles: list[Bundle], sizes: list[Size], zoom: float, limit: float
) -> Arrangement | None:
    """Places the stacks one at a time, the largest first, each where it is nearest its states and least in the way.

    The costs are in points of length, and were chosen by eye. It gives up, with None, if a stack has no room or the
    tangle reaches the `limit`.
    """
    boxes = np.array([(*box.centre, box.w / 2, box.h / 2) for box in nodes.values()])
    index, lines = {state: at for at, state in enumerate(nodes)}, np.empty((0, 2))
    segments = np.empty((0, 2, 2))
    grid = np.stack(np.meshgrid(*(np.linspace(-0.5, 0.5, count) for count in PLACES)), axis=-1).reshape(-1, 2)
    stacks, tangle = [Box(0, 0, *size) for size in sizes], 0.0
    for at in sorted(
        range(len(bundles)), key=lambda at: (-len(bundles[at].rows), _is_loop(bundles[at]), len(bundles[at].targets))
    ):
        each, half = bundles[at], np.array(sizes[at]) / 2
        ends = sorted({*each.sources, *each.targets})
        centres = boxes[[index[state] for state in ends], :2]
        places = np.vstack((centres.mean(axis=0), centres.mean(axis=0) + grid * room.size))
        places = places[(np.abs(places - room.centre) + half <= np.array(room.size) / 2).all(axis=1)]
        places = places[_covers(places, boxes, half + 9 * zoom) == 0]
        lengths = np.linalg.norm(places[:, None] - centres, axis=2)
        if _is_loop(each):
            cost = 4 * np.abs(lengths[:, 0] - LOOP * zoom * 1.15) + 0.2 * np.abs(places[:, 0] - centres[0, 0])
        else:
            # Long curves cost a little. Those too short to hold a chance or a reward cost more.
            needed = np.array([95 if state in each.sources or len(each.targets) == 1 else 130 for state in ends])
            cost = 0.5 * np.sqrt((lengths**2).mean(axis=1)) + np.maximum(needed * zoom - lengths, 0).sum(axis=1)
        if len(each.rows) > 1 and len(ends) == 2:  # A stack is entered from one side, and left by the other.
            cost += 600 * ((places[:, :1] - centres[:, 0]).prod(axis=1) > -(half[0] ** 2))
        hopeful = tangle + cost < limit  # The costs below take most of the time, and can only add to these.
        if not hopeful.any():
            return None
        places, cost = places[hopeful], cost[hopeful]
        cost += 50 * _covers(places, boxes, half + 26 * zoom)
        cost += 25 * _covers(places, np.column_stack((lines, np.zeros_like(lines))), half + 10)
        for state, centre in zip(ends, centres, strict=True):
            others = np.delete(boxes, index[state], axis=0)
            # A curve under a node would seem to start there. A shared action's many curves cannot all keep clear.
            cost += (120 if len(each.sources) == 1 else 40) * _covers(
                centre + (places[:, None] - centre) * ALONG, others, 8
            ).sum(axis=1)
            if len(each.rows) > 1:  # A stack's outermost curves run from its corners.
                for down in (-1, 1):
                    corner = places + half * np.column_stack((np.sign(centre[0] - places[:, 0]), [down] * len(places)))
                    cost += 40 * _covers(centre + (corner[:, None] - centre) * ALONG, others, 8).sum(axis=1)
            cost += 70 * _crossings(centre, places, segments)
        best = places[cost.round(3).argmin()]
        stacks[at], tangle = stacks[at].centred_at(*best), tangle + float(cost.min())
        boxes = np.vstack((boxes, (*best, *half)))
        lines = np.vstack((lines, *(centre + (best - centre) * ALONG for centre in centres)))
        segments = np.vstack((segments, [(centre, best) for centre in centres]))
    return Arrangement(tangle, nodes, stacks) if tangle < limit else None


def _is_loop(each: Bundle) -> bool:
    return each.sources == list(each.targets) and len(each.targets) == 1
