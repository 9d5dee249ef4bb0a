"""Paints a continuous world's values, with the line where the greedy action changes and the recent path."""

import functools
import itertools

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.values.model import Array
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, Colour, mix
from sim.ui.maps import shading
from sim.views.cells import Scale
from sim.views.slices import Relief, Trajectory

# Where an action's name may go. The order is fixed, so that a name stays put while its region holds it.
SPOTS = [(0.84, 0.84), (0.16, 0.16), (0.16, 0.84), (0.84, 0.16)]
SPOTS += [(x, y) for x in (0.5, 0.67, 0.33, 0.84, 0.16) for y in (0.84, 0.16, 0.67, 0.33, 0.5)]
FEW_BLOCKS = 100  # With no more blocks than this, each can be ruled off, and can hold an action's name.
FADES = 8  # The shades of the recent path.
TANGLED = 400  # A line of more pieces than this is drawn thin and pale.


def draw_relief(canvas: Canvas, area: FRect, relief: Relief, scale: Scale) -> None:
    box = canvas.pixels(area)
    if box.w < 1 or box.h < 1:
        return
    colours = shading.packed_colours(canvas.theme)[np.where(relief.known, scale.levels(relief.heights), shading.BLANK)]
    picture = canvas.keep(_blank, box.size)
    if relief.stepped:
        columns = relief.across.searchsorted((np.arange(box.w) + 0.5) / box.w) - 1
        rows = relief.up.searchsorted(1 - (np.arange(box.h) + 0.5) / box.h) - 1
        colours[:, columns].take(rows, axis=0, out=pygame.surfarray.pixels2d(picture).T, mode="clip")
        if canvas.style.bold and colours.size <= FEW_BLOCKS:  # Neighbours of like value must still read as blocks.
            for x in relief.across[1:-1].tolist():
                picture.fill(canvas.theme.panel, (round(x * box.w), 0, 1, box.h))
            for y in relief.up[1:-1].tolist():
                picture.fill(canvas.theme.panel, (0, round((1 - y) * box.h), box.w, 1))
    else:
        small = Surface(colours.shape[::-1], 0, 32)
        pygame.surfarray.blit_array(small, colours[::-1].T)
        pygame.transform.smoothscale(small, box.size, picture)
    if relief.boundary is not None:
        _draw_boundary(canvas, picture, relief.boundary, relief.stepped)
    canvas.surface.blit(picture, box)
    _draw_action_names(canvas, area, relief)


def _blank(canvas: Canvas, size: tuple[int, int]) -> Surface:
    return Surface(size, 0, 32)


def _draw_boundary(canvas: Canvas, picture: Surface, pieces: Array, stepped: bool) -> None:
    (width, height), tangled = picture.get_size(), len(pieces) > TANGLED
    thickness, ink = canvas.whole(0.7 if tangled else 1.5), mix(canvas.theme.text, canvas.theme.neutral, 0.5 * tangled)
    ends = pieces * (width, -height) + (0, height)
    if stepped:
        corners = np.concatenate((ends.min(axis=1), ends.max(axis=1)), axis=1).round().astype(int)
        corners[:, 2:] += thickness - corners[:, :2]
        corners[:, :2] -= thickness // 2
        for bar in corners.tolist():
            pygame.draw.rect(picture, ink, bar)
    else:
        for start, end in (ends - 0.5).tolist():
            pygame.draw.aaline(picture, ink, start, end, thickness)


def _draw_action_names(canvas: Canvas, area: FRect, relief: Relief) -> None:
    taken: list[FRect] = []
    for region in relief.regions:
        for name in region.names:
            size = canvas.measure(name, SMALL) + 10, max(SMALL, canvas.least) + 4
            if tag := _place_within(area, size, relief, region.holds, taken):
                canvas.box(tag, canvas.theme.panel, tag.h / 2)
                canvas.text(name, *tag.center, SMALL, align=CENTRE)
                taken.append(tag)
                break


def _place_within(area: FRect, size: Point, relief: Relief, region: Array, taken: list[FRect]) -> FRect | None:
    tag, spots = FRect((0, 0), size), SPOTS
    if tag.w > area.w / 2 or tag.h > area.h / 3 or not region.any():
        return None
    if relief.stepped and region.size <= FEW_BLOCKS:
        middles = [(edges[1:] + edges[:-1]) / 2 for edges in (relief.across, relief.up)]
        spots = SPOTS + [(middles[0].item(column), middles[1].item(row)) for row, column in np.argwhere(region)]
    for x, y in spots:
        tag.center = area.x + x * area.w, area.bottom - y * area.h
        tag.clamp_ip(area.inflate(-2, -2))
        core = tag.inflate(-6, -6)
        columns = _span(relief, relief.across, (core.left - area.x) / area.w, core.w / area.w)
        rows = _span(relief, relief.up, (area.bottom - core.bottom) / area.h, core.h / area.h)
        if region[rows, columns].all() and tag.collidelist(taken) < 0:
            return tag
    return None


def _span(relief: Relief, places: Array, start: float, length: float) -> slice:
    """The samples that decide a stretch of the map."""
    first, last = places.searchsorted((start, start + length)).tolist()
    return slice(max(first - 1, 0), last + (not relief.stepped))


@functools.cache
def _path_inks(new: Colour, old: Colour) -> list[Colour]:
    return [mix(new, old, 0.7 * (part / (FADES - 1)) ** 2) for part in range(FADES)]


def draw_trajectory(canvas: Canvas, area: FRect, trajectory: Trajectory) -> None:
    """Older steps are paler. The dot for the present state waits at the edge if the state is beyond it."""
    surface, box, width = canvas.surface, canvas.pixels(area), canvas.whole(1.3)
    places = trajectory.places * (area.w, -area.h) + area.bottomleft
    inks = _path_inks(canvas.theme.better, canvas.theme.neutral)
    reach, line = FRect(box).inflate(8 * canvas.scale, 8 * canvas.scale), pygame.draw.aaline
    fades = (trajectory.ages * FADES).astype(int).tolist()
    surface.set_clip(box)
    for fade, (start, end) in zip(fades, itertools.pairwise((places * canvas.scale).tolist()), strict=True):
        if ends := reach.clipline(start, end):
            line(surface, inks[fade], *ends, width)
    surface.set_clip(None)
    x, y = places[-1].clip(area.topleft, area.bottomright).tolist()
    canvas.dot(x, y, 6, canvas.theme.panel)
    canvas.dot(x, y, 4.6, canvas.colour(trajectory.ink))
