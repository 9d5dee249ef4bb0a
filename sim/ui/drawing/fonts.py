"""Text, rendered once and then reused. Sizes here are in pixels."""

import functools
import re
import unicodedata

import pygame
from pygame import Surface

from sim.ui.drawing import faces, shaping
from sim.ui.drawing.text_runs import broken, starts_right_to_left
from sim.ui.drawing.theme import Colour

UNDRAWABLE = ("Cc", "Cs", "Zl", "Zp")  # Control characters, stray halves of a character, and line breaks.
SMALL = 10  # Up to this size, kerning pushes a decimal point before a 1 or a 7 into the digit on its left.
TIGHT_POINT = re.compile(r"(?<=\d)\.(?=[17])")


@functools.lru_cache(maxsize=128)
def font(face: str, pixels: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(faces.FACES[face], max(pixels, 1))


def drawable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(each) in UNDRAWABLE else each for each in text)


def _legible(text: str, face: str, pixels: int) -> str:
    return TIGHT_POINT.sub("\N{HAIR SPACE}.", text) if pixels <= SMALL and face in ("regular", "bold") else text


def _in_one_font(text: str, face: str) -> bool:
    return text.isascii() or all(faces.has(faces.FACES[face], each) for each in text if not each.isascii())


@functools.lru_cache(maxsize=3000)
def render(text: str, face: str, pixels: int, colour: Colour) -> Surface:
    text, chosen = _legible(drawable(text), face, pixels), font(face, pixels)
    if _in_one_font(text, face):
        # SDL refuses to draw text that has no width, such as a lone accent.
        return chosen.render(text, True, colour) if width(text, face, pixels) else Surface((0, chosen.get_height()))
    ink, baseline = shaping.line(text, face, pixels, colour, starts_right_to_left(text), pictures={})
    # Text is placed by its middle, so a taller script gets as much more room below as above.
    top = chosen.get_ascent() - baseline
    more = max(0, -top, top + ink.height - chosen.get_height())
    sprite = Surface((ink.width, chosen.get_height() + 2 * more), pygame.SRCALPHA)
    sprite.blit(ink, (0, top + more))
    return sprite


@functools.lru_cache(maxsize=3000)
def width(text: str, face: str, pixels: int) -> int:
    text = _legible(drawable(text), face, pixels)
    if _in_one_font(text, face):
        return font(face, pixels).size(text)[0]
    return shaping.width(text, face, pixels)


@functools.lru_cache(maxsize=3000)
def fitted(
    text: str, face: str, size: float, colour: Colour, room: int | None, least: int = 0
) -> tuple[Surface, int, int]:
    """Text no wider than `room` and no smaller than `least`, with its width and height."""
    pixels = int(size + 0.5)
    sprite = render(text, face, pixels, colour)
    if room is not None and sprite.width > room:
        fitting = int(pixels * room / sprite.width)
        if text.strip("+−.e0123456789k"):
            fitting = max(fitting, round(pixels * 0.85), least)
            text = _shortened(text, face, fitting, room)
        elif fitting < least:  # A number with digits missing would be a lie.
            text, fitting = "", least
        sprite = render(text, face, fitting, colour)
    return sprite, sprite.width, sprite.height


def _shortened(text: str, face: str, pixels: int, room: int) -> str:
    whole = width(text, face, pixels)
    if whole <= room:
        return text
    kept = len(text) * room // max(whole, 1)
    while kept > 0 and width(text[:kept] + "…", face, pixels) > room:
        kept -= 1
    return text[: max(kept, 0)].rstrip() + "…"


@functools.lru_cache(maxsize=64)
def wrapped(text: str, pixels: int, room: int) -> tuple[str, ...]:
    text = " ".join(drawable(text).split())
    lines = broken(text, room, lambda start, end: width(text[start:end], "regular", pixels))
    return tuple(text[start:end] for start, end in lines)
