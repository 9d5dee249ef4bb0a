"""Formulas in TeX's notation, typeset once and then reused. Sizes here are in pixels."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import pygame
from pygame import Surface

from sim.tex.parsing import parse
from sim.ui.drawing.faces import glyph_font
from sim.ui.drawing.formula_layout import FractionBar, GlyphBox, placed
from sim.ui.drawing.theme import Colour

LEAST_DRAWN = 72  # Smaller type is drawn enlarged and then shrunk, so that symbols can sit between pixels.
MARGIN = 1


class Typeset(NamedTuple):
    sprite: Surface
    baseline: int  # From the top.
    spans: tuple[tuple[int, int], ...]  # The left and right of each part, without the space around it.


@functools.lru_cache(maxsize=256)
def typeset(parts: tuple[tuple[str, Colour], ...], pixels: int, inline: bool = False) -> Typeset:
    """The parts, each in its colour, spaced as one formula. Each must close the braces that it opens.

    `inline` suits a line of text: limits go beside their operator, and fractions are small.
    """
    rows, pixels = [parse(tex) for tex, _ in parts], max(pixels, 1)
    atoms = iter(placed(tuple(itertools.chain(*rows)), 1, inline))
    boxes, spans, end = [], [], 0.0
    for row in rows:
        own, box = list(itertools.islice(atoms, len(row))), GlyphBox()
        for x, atom in own:
            box = box.joined(atom, x)
        start, end = (own[0][0], box.width) if own else (end, end)
        boxes.append(box)
        spans.append((MARGIN + math.floor(start * pixels), MARGIN + math.ceil(end * pixels)))
    whole = functools.reduce(lambda left, right: left.joined(right, 0), boxes, GlyphBox())
    width, baseline, depth = (MARGIN + math.ceil(pixels * ems) for ems in (whole.width, whole.height, whole.depth))
    sprite = Surface((width + MARGIN, baseline + depth), pygame.SRCALPHA)
    for box, (_, colour) in zip(boxes, parts, strict=True):
        sprite.blit(_drawn(box, colour, pixels, sprite.size, baseline))
    return Typeset(sprite, baseline, tuple(spans))


def _drawn(box: GlyphBox, colour: Colour, pixels: int, size: tuple[int, int], baseline: int) -> Surface:
    zoom = math.ceil(LEAST_DRAWN / pixels)
    layer, em = Surface((size[0] * zoom, size[1] * zoom), pygame.SRCALPHA), pixels * zoom
    for mark in box.marks:
        x, y = round(MARGIN * zoom + mark.x * em), round(baseline * zoom - mark.y * em)
        if isinstance(mark, FractionBar):
            layer.fill("white", (x, y - round(mark.height * em), round(mark.width * em), round(mark.height * em)))
        else:
            stretch: Any = mark.width * em, mark.height * em  # pygame takes a pair, though its stubs do not say so.
            glyph, ink = glyph_font(mark.symbol).render(mark.symbol, "white", size=stretch)
            layer.blit(glyph, (x + ink.x, y - ink.y))
    # Only the coverage is kept from shrinking, which would darken the edges of a colour.
    shrunk = pygame.transform.smoothscale(layer, size)
    pygame.surfarray.pixels3d(shrunk)[:] = colour
    return shrunk
