"""What a map's cells show, and the colours that stand for their numbers."""

import functools
from typing import NamedTuple

import numpy as np
import pygame
from pygame import FRect

from agents.values.model import Array
from sim.app.panel import Panel
from sim.numerals import plain, round_up
from sim.run.exact_values import across
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.theme import TINY, Colour, Theme, mix
from sim.worlds.maze.maze import Maze

LEVELS = 128
LARGEST = 1e300  # A diverged agent's values may be so large that the distance between two of them overflows.
TRIED, UNTRIED, BETTER, WORSE, WRONG, WALL = range(6)  # The ways that a level can be tinted.


class Scale(NamedTuple):
    """Colours run evenly from `low` to `high`, unless some values lie far below.

    Then the orange half reaches down to `least` on a logarithmic curve, and the blue half stays as it was.
    """

    low: float
    high: float
    least: float | None = None

    @property
    def marks(self) -> tuple[float, float, float]:
        """The values at the colour bar's left end, middle and right end."""
        return self.low if self.least is None else self.least, (self.low + self.high) / 2, self.high

    def levels(self, values: Array) -> Array:
        bottom, middle, top = self.marks
        shares = values.clip(min(bottom, top), max(bottom, top))  # Worked on in place: this runs in every frame.
        shares -= middle
        shares *= 1 / (top - middle)
        if self.least is not None:
            below = shares < 0
            shares[below] = -np.log1p(-shares[below]) / np.log1p((middle - bottom) / (top - middle))
        shares *= (LEVELS - 1) / 2
        shares += LEVELS / 2
        return shares.astype(np.intp)


class MapLayers(NamedTuple):
    """Arrays by the map's row and column, and then by action where they have a third axis."""

    title: str
    values: Array  # What is coloured and written: Q, V, or their error.
    summary: Array  # One of them for each cell.
    preferences: Array | None  # What the arrows follow.
    tried: Array
    visited: Array
    td_error: Array | None
    expected: Array | None
    wrong: Array | None
    signed: bool
    scale: Scale
    version: object
    chances: Array | None = None  # Of each action, if the run learns a policy.


def read_layers(panel: Panel) -> MapLayers:
    """Panels that are compared share a scale, so that a colour means one value in all of them."""
    layers = _own_layers(panel)
    if not panel.compared:
        return layers
    backwards = layers.scale.low > layers.scale.high
    alike = [layers.scale] + [
        other.scale
        for other in map(_own_layers, panel.compared)
        if other.signed == layers.signed and (other.scale.low > other.scale.high) == backwards
    ]
    ends = [end for scale in alike for end in (scale.low, scale.high)]
    low, high, least = min(ends), max(ends), min(scale.marks[0] for scale in alike)
    return layers._replace(scale=Scale(high, low) if backwards else Scale(low, high, least if least < low else None))


def _own_layers(panel: Panel) -> MapLayers:
    live_run, shown = panel.live_run, panel.shown
    value_map, bellman, on_map = live_run.value_map, live_run.bellman, live_run.value_map.on_map
    if panel.iteration:
        q, best = on_map(panel.iteration.q), on_map(panel.iteration.values)
        known, version = np.ones(q.shape, bool), (panel.iteration, panel.iteration.sweeps, sorted(shown))
        scale = _grid_scale(panel, q, best, known[..., 0]) if value_map.is_grid else _even_scale(panel, q, known)
        title, arrows = f"Q by {panel.iteration.title.lower()}", on_map(panel.iteration.arrows)
        return MapLayers(title, q, best, arrows, known, known[..., 0], None, None, None, False, scale, version)

    letter, by_action = panel.run.algorithm.learns, panel.run.algorithm.by_action
    q, best, visited = on_map(value_map.q), on_map(value_map.best), on_map(value_map.visited)
    tried, chances = on_map(value_map.tried), None if value_map.policy is None else on_map(value_map.policy)
    layers = MapLayers(
        title="Q-value" if by_action and not (value_map.is_grid and "v" in shown) else "Value V",
        values=q,
        summary=best,
        preferences=on_map(bellman.preferences) if bellman else q if by_action else chances,
        tried=tried,
        visited=visited,
        td_error=on_map(value_map.td_error) if "td" in shown else None,
        expected=on_map(bellman.latest_expected) if bellman and "expected" in shown else None,
        wrong=None,
        signed=False,
        scale=_grid_scale(panel, q, best, visited) if value_map.is_grid else _even_scale(panel, q, tried),
        version=(value_map, value_map.readings, sorted(shown)),
        chances=chances,
    )
    if getattr(panel.world, "shows_cost", False):
        return _as_cost(panel, layers)
    if bellman and live_run.exact and "exact" in shown:
        reach = round_up((layers.scale.high - layers.scale.low) / 10)
        return layers._replace(
            title=f"{letter} − exact {letter}",
            values=on_map(bellman.error),
            summary=on_map(bellman.largest_error),
            wrong=on_map(bellman.wrong) & visited,
            signed=True,
            scale=Scale(-reach, reach),
        )
    return layers


def _as_cost(panel: Panel, layers: MapLayers) -> MapLayers:
    """−max Q, one number a cell. Its scale runs backwards, so that orange still means worse."""
    cost = -layers.summary
    low, high, _ = _even_scale(panel, cost, layers.visited)
    values, tried = cost[..., None], layers.visited[..., None]
    return layers._replace(title="Cost-to-go", values=values, summary=cost, tried=tried, scale=Scale(high, low))


def overlays(panel: Panel, layers: MapLayers) -> set[str]:
    """None until the agent has been read: before that, its values are not known."""
    if not panel.live_run.value_map.passes:
        return set()
    return panel.shown | {"q"} if layers.signed or "v" in panel.shown else panel.shown


def _grid_scale(panel: Panel, q: Array, best: Array, visited: Array) -> Scale:
    """Fitted to each cell's best value, so that a few terrible moves do not wash out the way to the goal."""
    scale, least = _even_scale(panel, best, visited), max(float(q.min()), -LARGEST)
    if isinstance(panel.world, Maze):  # Values head for the worst exit's, and the colours should hold still meanwhile.
        least = min(least, float(panel.world.rewards.min()))
    if least >= scale.low - (scale.high - scale.low) / 10:
        return scale
    step = round_up((scale.high - least) / 20)
    return scale._replace(least=float(np.floor(least / step + 1e-6) * step))


def _even_scale(panel: Panel, values: Array, tried: Array) -> Scale:
    """Centred on zero in a graph, and where a maze has a prize. Elsewhere it stretches over the values in view."""
    world = panel.world
    if isinstance(world, Maze) and (prize := float(world.rewards.max())) > 0:
        reach = max(prize, round_up(min(float(values.max()), LARGEST) / 1.5))
        return Scale(-reach, reach)
    seen = values[tried] if tried.any() else values
    seen = seen[seen > -np.inf] if seen.max() > -np.inf else np.zeros(1)  # An action that a state lacks has no colour.
    low, high = np.clip((seen.min(), seen.max()), -LARGEST, LARGEST).tolist()
    if world.state_names:  # Blue is a gain and orange a loss, however the values grow.
        reach = round_up(max(-low, high) or 1.0)
        return Scale(-reach, reach)
    if low == high:
        reach = max(1.0, abs(low) / 1000)  # Adding 1 to a huge number would leave it as it was.
        return Scale(low - reach, low + reach)
    if isinstance(world, Maze):  # These are each cell's best. Orange is left for the moves that are far worse.
        low -= high - low
    if not isinstance(world, Maze) and (spare := abs(high) / 10 - (high - low)) > 0:  # Near ties must look alike.
        low, high = low - spare / 2, high + spare / 2
    step = round_up(max(high - low, abs(high) / 50, 0.1) / 12)
    low = np.floor(low / step) * step
    return Scale(float(low), float(max(np.ceil(high / step) * step, low + step)))


def greedy_masks(preferences: Array) -> Array:
    """A bit for each action that is best. Where all are equal, none."""
    best, actions = across(np.maximum, preferences), preferences.shape[-1]
    masks = sum((preferences[..., action] == best).astype(np.int64) << action for action in range(actions))
    return np.where(masks == (1 << actions) - 1, 0, masks)


@functools.cache
def colours(theme: Theme) -> list[Colour]:
    """For each tint and level, at `tint * LEVELS + level`."""
    shares = np.linspace(-1, 1, LEVELS).tolist()
    ramp = [mix(theme.neutral, theme.high if share > 0 else theme.low, abs(share)) for share in shares]
    blank = mix(theme.panel, theme.neutral, 0.35)
    tints = ((blank, 0.0), (blank, 0.8), (theme.better, 0.7), (theme.worse, 0.7), (theme.bad, 0.9), (theme.wall, 1.0))
    return [mix(colour, tint, share) for tint, share in tints for colour in ramp]


@functools.cache
def packed_colours(theme: Theme) -> Array:
    """The same, as the pixels of a 32-bit surface."""
    surface = pygame.Surface((1, 1), 0, 32)
    return np.array([surface.map_rgb(colour) for colour in colours(theme)]).astype(np.uint32)


def draw_shades(canvas: Canvas, area: FRect, shades: Array) -> None:
    """Stretches a table of colour numbers over an area. One finer than the pixels is thinned."""
    box = canvas.pixels(area)
    if box.w > 0 and box.h > 0:
        shades = shades[:: max(shades.shape[0] // box.h, 1), :: max(shades.shape[1] // box.w, 1)]
        small = pygame.Surface(shades.shape[::-1], 0, 32)
        pygame.surfarray.blit_array(small, packed_colours(canvas.theme)[shades].T)
        canvas.surface.blit(pygame.transform.scale(small, box.size), box)


def draw_ramp(canvas: Canvas, area: FRect, scale: Scale) -> None:
    """Values are evenly spaced along each half, so a colour can be read off between the marks."""

    def draw() -> None:
        values = np.interp(np.linspace(0, 2, LEVELS), range(3), scale.marks)
        draw_shades(canvas, area, scale.levels(values)[None, :])

    canvas.region("ramp", area, scale, draw, hover=False)


def draw_legend(canvas: Canvas, area: FRect, scale: Scale) -> None:
    """The colour bar, with its numbers under it."""
    draw_ramp(canvas, FRect(area.x, area.y, area.w, 7), scale)
    for value, align in zip(scale.marks, (LEFT, CENTRE, RIGHT), strict=True):
        label = plain(value, signed=scale.low == -scale.high)
        canvas.text(label, area.x + align * area.w, area.y + 16, TINY, canvas.theme.soft, align)
