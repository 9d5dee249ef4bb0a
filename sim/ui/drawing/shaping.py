"""Draws a line that needs several fonts or directions. SDL's HarfBuzz shapes each run. Sizes are in pixels."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

import pygame
from pygame import Surface

from sim.ui.drawing import faces
from sim.ui.drawing.text_runs import TextRun, from_the_left, runs, starts_right_to_left
from sim.ui.drawing.theme import Colour

EMOJI_HEIGHT = 1.15  # In ems.


class Piece(NamedTuple):
    sprite: Surface
    baseline: int  # From the top.


def line(
    text: str, face: str, pixels: int, colour: Colour, right_to_left: bool, pictures: Mapping[str, Piece]
) -> Piece:
    """Draws one line, as high as its ink. A character that is a key of `pictures` is replaced by that picture."""
    pieces: list[Piece] = []
    for are_pictures, characters in itertools.groupby(from_the_left(text, right_to_left), pictures.__contains__):
        if are_pictures:
            pieces += [pictures[each] for each in characters]
        else:
            pieces += [_shaped(run, pixels, colour) for run in runs("".join(characters), face)]
    above = max((piece.baseline for piece in pieces), default=0)
    below = max((piece.sprite.height - piece.baseline for piece in pieces), default=0)
    sprite, x = Surface((sum(piece.sprite.width for piece in pieces), above + below), pygame.SRCALPHA), 0
    for piece in pieces:
        sprite.blit(piece.sprite, (x, above - piece.baseline))
        x += piece.sprite.width
    return Piece(sprite, above)


def width(text: str, face: str, pixels: int) -> int:
    return sum(_size(run, pixels)[0] for run in runs(from_the_left(text, starts_right_to_left(text)), face))


@functools.lru_cache(maxsize=32)
def _font(file: str, pixels: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(file, max(pixels, 1))


def _set_up(run: TextRun, pixels: int) -> pygame.font.Font:
    font = _font(run.file, pixels)
    # Every run is given from the left. HarfBuzz knows from the script when to join its letters from the right.
    font.set_script(run.script)
    return font


@functools.lru_cache(maxsize=1024)
def _size(run: TextRun, pixels: int) -> tuple[int, int]:
    across, down = _set_up(run, pixels).size(run.text)
    scale = 1 if faces.opened(run.file).scalable else EMOJI_HEIGHT * pixels / down  # Emoji are pictures of one size.
    return round(across * scale), round(down * scale)


def _shaped(run: TextRun, pixels: int, colour: Colour) -> Piece:
    font, size = _set_up(run, pixels), _size(run, pixels)
    if not size[0]:
        return Piece(Surface((0, 0)), 0)
    sprite, baseline = font.render(run.text, True, colour), font.get_ascent()
    if not faces.opened(run.file).scalable:
        sprite, baseline = pygame.transform.smoothscale(sprite, size), round(0.8 * size[1])
    ink = sprite.get_bounding_rect()
    if not ink.h:
        return Piece(Surface((sprite.width, 0)), 0)
    return Piece(sprite.subsurface(0, ink.y, sprite.width, ink.h), baseline - ink.y)
