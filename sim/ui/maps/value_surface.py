"""Paints a continuous world's values, with the line where the greedy action changes and the recent path."""

import functools
import itertools
import math

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.values.bins import Bins
from agents.values.growing_table import GrowingTable
from agents.values.model import Array
from sim.analysis.fine_map import Samples, share_of
from sim.analysis.greedy_boundary import boundary, greedy_actions
from sim.analysis.recent_path import REACH
from sim.app.panel import Panel
from sim.numerals import round_up
from sim.run.exact_values import across
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, Colour, mix
from sim.ui.maps import shading
from sim.ui.maps.scenes.between_steps import state_on_screen
from sim.ui.maps.shading import LEVELS, Scale
from sim.ui.maps.slice_cells import shows_cells
from sim.ui.panels.equation import phase_colour
from sim.worlds.control.cartpole import CartPole

# Where an action's name may go. The order is fixed, so that a name stays put while its region holds it.
SPOTS = [(0.84, 0.84), (0.16, 0.16), (0.16, 0.84), (0.84, 0.16)]
SPOTS += [(x, y) for x in (0.5, 0.67, 0.33, 0.84, 0.16) for y in (0.84, 0.16, 0.67, 0.33, 0.5)]
MOST_BLOCKS_NAMED = 100  # With no more than this, the middle of any block will do.
MOST_NAMED = 5
FADES = 8  # The shades of the recent path.
TANGLED = 400  # A line of more pieces than this is drawn thin and pale.


def samples_of(panel: Panel) -> Samples:
    """The fine map, or failing that the cells."""
    value_map = panel.live_run.value_map
    if value_map.fine and value_map.fine.samples:
        return value_map.fine.samples
    rows, columns = value_map.shape
    preferences = value_map.q if panel.run.algorithm.by_action else value_map.policy
    if isinstance(panel.run.model, GrowingTable):  # A cell's rows have no greedy action in common.
        preferences = None
    q, preferences = (each if each is None else value_map.on_map(each)[::-1] for each in (value_map.q, preferences))
    assert q is not None
    return Samples(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1), True, q, preferences)


def shows_cost(panel: Panel) -> bool:
    return getattr(panel.world, "shows_cost", False)


def shows_boundary(panel: Panel) -> bool:
    """Lines would strike out the cells' numbers, so those have arrows instead."""
    return "policy" in panel.shown and not shows_cells(panel) and samples_of(panel).preferences is not None


def _heights(panel: Panel) -> Array:
    best = across(np.maximum, samples_of(panel).values)
    return -best if shows_cost(panel) else best


def surface_scale(panel: Panel) -> Scale:
    """Round numbers that span the maps of all the panels on this task. A cost's scale runs backwards."""
    heights = [_heights(each) for each in (panel, *panel.compared)]
    low, high = min(float(each.min()) for each in heights), max(float(each.max()) for each in heights)
    low, high = max(low, -shading.LARGEST), min(high, shading.LARGEST)
    if (isinstance(panel.world, CartPole) or shows_cost(panel)) and high > 0:  # No true value there is negative.
        low = 0.0
    if high - low <= abs(high) * 1e-9:
        reach = max(1.0, abs(low) / 1000)
        low, high = low - reach, high + reach
    else:
        step = round_up(max(high - low, abs(high) / 50, 0.1) / 7)
        low = math.floor(low / step + 0.3) * step
        high = max(math.ceil(high / step - 0.3) * step, low + step)
    return Scale(high, low) if shows_cost(panel) else Scale(low, high)


def draw_surface(canvas: Canvas, area: FRect, panel: Panel, scale: Scale) -> None:
    box, samples, value_map = canvas.pixels(area), samples_of(panel), panel.live_run.value_map
    if box.w < 1 or box.h < 1:
        return
    shades = scale.levels(_heights(panel))
    if isinstance(panel.run.model, GrowingTable) or not value_map.passes:
        known = value_map.on_map(value_map.visited)[::-1] if samples.stepped and not value_map.fine else False
        shades = np.where(known, shades, shading.UNTRIED * LEVELS + LEVELS // 2)
    colours = shading.packed_colours(canvas.theme)[shades]
    picture = canvas.keep("surface", box.size, lambda: Surface(box.size, 0, 32))
    if samples.stepped:
        columns = samples.across.searchsorted((np.arange(box.w) + 0.5) / box.w) - 1
        rows = samples.up.searchsorted(1 - (np.arange(box.h) + 0.5) / box.h) - 1
        colours[:, columns].take(rows, axis=0, out=pygame.surfarray.pixels2d(picture).T, mode="clip")
        if canvas.hall and shades.size <= MOST_BLOCKS_NAMED:  # Neighbours of like value must still read as blocks.
            for x in samples.across[1:-1].tolist():
                picture.fill(canvas.theme.panel, (round(x * box.w), 0, 1, box.h))
            for y in samples.up[1:-1].tolist():
                picture.fill(canvas.theme.panel, (0, round((1 - y) * box.h), box.w, 1))
    else:
        small = Surface(shades.shape[::-1], 0, 32)
        pygame.surfarray.blit_array(small, colours[::-1].T)
        pygame.transform.smoothscale(small, box.size, picture)
    if shows_boundary(panel):
        _draw_boundary(canvas, picture, samples)
    canvas.surface.blit(picture, box)


def _draw_boundary(canvas: Canvas, picture: Surface, samples: Samples) -> None:
    pieces, (width, height), ink = boundary(samples), picture.get_size(), canvas.theme.text
    thickness = canvas.whole(0.7 if len(pieces) > TANGLED else 1.5)
    ink = mix(ink, canvas.theme.neutral, 0.5) if len(pieces) > TANGLED else ink
    ends = pieces * (width, -height) + (0, height)
    if samples.stepped:
        corners = np.concatenate((ends.min(axis=1), ends.max(axis=1)), axis=1).round().astype(int)
        corners[:, 2:] += thickness - corners[:, :2]
        corners[:, :2] -= thickness // 2
        for bar in corners.tolist():
            pygame.draw.rect(picture, ink, bar)
    else:
        for start, end in (ends - 0.5).tolist():
            pygame.draw.aaline(picture, ink, start, end, thickness)


def draw_action_names(canvas: Canvas, area: FRect, panel: Panel) -> None:
    """Each action's name, somewhere that it is the only greedy action."""
    samples, names = samples_of(panel), panel.world.actions(panel.settings)
    if samples.preferences is None or len(names) > MOST_NAMED:
        return
    best = greedy_actions(samples.preferences)
    alone = best & (across(np.add, best.astype(np.int8)) == 1)[..., None]
    taken: list[FRect] = []
    for action, name in enumerate(names):
        for words in (f"push {name}", name) if isinstance(panel.world, CartPole) else (name,):
            size = canvas.measure(words, SMALL) + 10, max(SMALL, canvas.least) + 4
            if tag := _place_within(area, size, samples, alone[..., action], taken):
                canvas.box(tag, canvas.theme.panel, tag.h / 2)
                canvas.text(words, *tag.center, SMALL, align=CENTRE)
                taken.append(tag)
                break


def _place_within(area: FRect, size: Point, samples: Samples, region: Array, taken: list[FRect]) -> FRect | None:
    tag, spots = FRect((0, 0), size), SPOTS
    if tag.w > area.w / 2 or tag.h > area.h / 3 or not region.any():
        return None
    if samples.stepped and region.size <= MOST_BLOCKS_NAMED:
        middles = [(edges[1:] + edges[:-1]) / 2 for edges in (samples.across, samples.up)]
        spots = SPOTS + [(middles[0].item(column), middles[1].item(row)) for row, column in np.argwhere(region)]
    for x, y in spots:
        tag.center = area.x + x * area.w, area.bottom - y * area.h
        tag.clamp_ip(area.inflate(-2, -2))
        core = tag.inflate(-6, -6)
        columns = _span(samples, samples.across, (core.left - area.x) / area.w, core.w / area.w)
        rows = _span(samples, samples.up, (area.bottom - core.bottom) / area.h, core.h / area.h)
        if region[rows, columns].all() and tag.collidelist(taken) < 0:
            return tag
    return None


def _span(samples: Samples, places: Array, start: float, length: float) -> slice:
    """The samples that decide a stretch of the map."""
    first, last = places.searchsorted((start, start + length)).tolist()
    return slice(max(first - 1, 0), last + (not samples.stepped))


def _places(area: FRect, cells: Bins, axes: tuple[int, int], states: Array) -> Array:
    places = np.full((len(states), 2), 0.5)
    for side, axis in enumerate(axes):
        if axis < states.shape[1]:
            places[:, side] = share_of(cells, axis, states[:, axis])
    return places * (area.w, -area.h) + area.bottomleft


@functools.cache
def _path_inks(new: Colour, old: Colour) -> list[Colour]:
    return [mix(new, old, 0.7 * (part / (FADES - 1)) ** 2) for part in range(FADES)]


def _draw_steps(canvas: Canvas, area: FRect, places: Array) -> None:
    """Older steps are paler."""
    surface, around, width = canvas.surface, canvas.surface.get_clip(), canvas.whole(1.3)
    inks, box = _path_inks(canvas.theme.better, canvas.theme.neutral), canvas.pixels(area)
    reach, line = FRect(box).inflate(8 * canvas.scale, 8 * canvas.scale), pygame.draw.aaline
    surface.set_clip(box.clip(around))
    for step, (start, end) in enumerate(itertools.pairwise((places * canvas.scale).tolist()), 2):
        if ends := reach.clipline(start, end):
            line(surface, inks[(len(places) - step) * FADES // REACH], *ends, width)
    surface.set_clip(around)


def draw_path(canvas: Canvas, area: FRect, panel: Panel, cells: Bins) -> None:
    """The episode's latest steps, and a dot for the present state, which waits at the edge if it is beyond it."""
    theme, live_run = canvas.theme, panel.live_run
    path, axes = live_run.value_map.path, live_run.value_map.axes
    if live_run.greedy and not live_run.stepping:
        path.note(live_run.greedy)

    earlier = [] if shows_cells(panel) else list(path.states)[:-1]
    places = _places(area, cells, axes, np.array([*earlier, state_on_screen(panel)]))
    _draw_steps(canvas, area, places)
    now = places[-1].tolist()
    x, y = min(max(now[0], area.left), area.right), min(max(now[1], area.top), area.bottom)
    canvas.dot(x, y, 6, theme.panel)
    canvas.dot(x, y, 4.6, phase_colour(canvas, panel.motion.phase or "") if panel.motion.phase else theme.text)
