"""Moves the hall view's parts from their old places to their new ones."""

import numpy as np
import pygame
from pygame import FRect, Surface

from sim.ui.drawing.canvas import Canvas
from sim.ui.window.hall_layout import Places
from sim.views.marks import eased


class Glide:
    """Each part is drawn at its new size, and its picture is scaled on the way there. Others fade in or out."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._shown: Places = {}  # Where each part was last seen.
        self._goal: Places = {}
        self._start: Places = {}
        self._leaving: list[tuple[Surface, FRect]] = []

    def prepare(self, places: Places) -> None:
        """Notes where the parts are going.

        It is called before the stage is cleared, while that still holds the last frame.
        """
        canvas = self._canvas
        if places != self._goal:
            self._start, self._goal = _inked(canvas, self._shown), places
            self._leaving = [(_copy(canvas, place), place) for key, place in self._start.items() if key not in places]

    def apply(self, stage: FRect, share: float) -> None:
        """Redraws the stage with each part a share of the way to its new place."""
        canvas, self._shown = self._canvas, self._goal
        if share >= 1 or not self._start:
            return
        ends = _inked(canvas, self._goal)
        pictures = {key: _copy(canvas, place) for key, place in ends.items()}
        canvas.fill(stage, canvas.theme.panel)
        self._shown = {key: _between(self._start.get(key, place), place, eased(share)) for key, place in ends.items()}
        for picture, place in self._leaving:
            _paste(canvas, picture, place, 1 - 2 * share)
        for key, place in sorted(self._shown.items(), key=lambda item: item[0] in self._start):
            _paste(canvas, pictures[key], place, 1 if key in self._start else 2 * share - 1)


def _inked(canvas: Canvas, places: Places) -> Places:
    """Each place, cut down to what is drawn in it. Empty ones are left out."""
    inked: Places = {}
    pixels, blank = pygame.surfarray.pixels2d(canvas.surface).T, canvas.surface.map_rgb(canvas.theme.panel) & 0xFFFFFFFF
    for key, place in places.items():
        box = canvas.pixels(place).clip(canvas.surface.get_rect())
        ink = pixels[box.top : box.bottom, box.left : box.right] != blank
        rows, columns = (np.flatnonzero(ink.any(axis=axis)).tolist() for axis in (1, 0))
        if rows:
            found = box.x + columns[0], box.y + rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1
            inked[key] = FRect([length / canvas.scale for length in found])
    return inked


def _between(start: FRect, end: FRect, share: float) -> FRect:
    """A place a share of the way from one to another. It keeps the shape of `end`, so that nothing is stretched."""
    first = end.fit(start)
    x, y, width, height = (old + (new - old) * share for old, new in zip(first, end, strict=True))
    return FRect(x, y, width, height)


def _copy(canvas: Canvas, place: FRect) -> Surface:
    return canvas.surface.subsurface(canvas.pixels(place).clip(canvas.surface.get_rect())).copy()


def _paste(canvas: Canvas, picture: Surface, place: FRect, opacity: float) -> None:
    box = canvas.pixels(place)
    if opacity > 0 and box.w > 0 and box.h > 0:
        picture = picture if picture.size == box.size else pygame.transform.smoothscale(picture, box.size)
        picture.set_alpha(round(255 * opacity) if opacity < 1 else None)
        canvas.surface.blit(picture, box)
