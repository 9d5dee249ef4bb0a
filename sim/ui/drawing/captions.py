"""Draws a caption: wrapped lines of words in any script, with formulas among them."""

import bisect
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence

import pygame
from pygame import FRect, Surface

from sim.tex.captions import pieces, tex_of, words_of
from sim.ui.drawing import fonts, shaping
from sim.ui.drawing.canvas import CENTRE, LEFT, Canvas
from sim.ui.drawing.formulas import typeset
from sim.ui.drawing.text_runs import broken, starts_right_to_left
from sim.ui.drawing.theme import Colour

ABOVE, BELOW = 1.02, 0.3  # A line's least room on each side of its baseline, in ems.
FORMULA_SIZE = 1.14  # The mathematical letters are smaller than Inter's.


def draw_caption(
    canvas: Canvas,
    caption: str,
    area: FRect,
    sizes: Sequence[float],
    colour: Colour | None = None,
    align: float = LEFT,
) -> FRect:
    """Draws at the first of `sizes` that fits, or else shrunk to fit, and returns the area that it covers.

    LEFT starts at the top, on the side where the caption's script starts. CENTRE centres it both ways.
    """
    box = canvas.pixels(area)
    pixels = tuple(canvas.whole(size) for size in sizes)
    sprite, across = _fitted(caption, pixels, (max(box.w, 1), max(box.h, 1)), colour or canvas.theme.text, align)
    x, y = box.x + round((box.w - sprite.width) * across), box.y + round((box.h - sprite.height) * align)
    canvas.surface.blit(sprite, (x, y))
    return FRect([length / canvas.scale for length in (x, y, *sprite.size)])


@functools.lru_cache(maxsize=8)
def _fitted(
    caption: str, sizes: tuple[int, ...], room: tuple[int, int], colour: Colour, align: float
) -> tuple[Surface, float]:
    """The picture, and how far across its room it goes."""
    text, formulas = _with_stand_ins(caption)
    across = 1 - align if starts_right_to_left(text) else align
    for pixels in sizes:
        sprite = _stacked(_lines(text, formulas, pixels, room[0], colour, even=align == CENTRE), pixels, across)
        if sprite.width <= room[0] and sprite.height <= room[1]:
            return sprite, across
    return pygame.transform.smoothscale(sprite, sprite.get_rect().fit((0, 0), room).size), across


def _with_stand_ins(caption: str) -> tuple[str, dict[str, str]]:
    """The caption with one character in place of each formula, and the TeX that each of those stands for."""
    text, formulas, spare = "", {}, _spare_characters(caption)
    for stretch, is_formula in pieces(caption):
        if is_formula:
            formulas[stand_in := next(spare)] = tex_of(stretch)
            text += stand_in
        else:
            text += fonts.drawable(words_of(stretch))
    return re.sub(" +", " ", text).strip().replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"), formulas


def _spare_characters(caption: str) -> Iterator[str]:
    """Symbols with no direction of their own, so that a formula takes its place from the words around it."""
    for symbol in map(chr, range(ord("─"), 0x10000)):
        if unicodedata.bidirectional(symbol) == "ON" and not unicodedata.mirrored(symbol) and symbol not in caption:
            yield symbol


def _lines(
    text: str, formulas: dict[str, str], pixels: int, room: int, colour: Colour, even: bool
) -> list[shaping.Piece]:
    """A picture of each line.

    `even` lines are as narrow as they can be without needing another, so that no word is left alone.
    """
    pictures = {
        stand_in: shaping.Piece(*typeset(((tex, colour),), round(pixels * FORMULA_SIZE), True)[:2])
        for stand_in, tex in formulas.items()
    }
    right_to_left, cuts = starts_right_to_left(text), str.maketrans(dict.fromkeys(pictures, "\n"))

    def width(start: int, end: int) -> int:
        words = sum(fonts.width(words, "regular", pixels) for words in text[start:end].translate(cuts).split("\n"))
        return words + sum(pictures[each].sprite.width for each in text[start:end] if each in pictures)

    if even and (count := len(broken(text, room, width))) > 1:
        rooms = range(max(width(*word.span()) for word in re.finditer("[^ ]+", text)), room, pixels)
        fitting = bisect.bisect_left(rooms, True, key=lambda each: len(broken(text, each, width)) <= count)
        room = min([*rooms[fitting:], room])
    return [
        shaping.line(text[start:end], "regular", pixels, colour, right_to_left, pictures)
        for start, end in broken(text, room, width)
    ]


def _stacked(lines: list[shaping.Piece], pixels: int, across: float) -> Surface:
    y, tops = 0, []
    for sprite, baseline in lines:
        y += max(baseline, round(ABOVE * pixels))
        tops.append(y - baseline)
        y += max(sprite.height - baseline, int(BELOW * pixels))
    whole = Surface((max(line.sprite.width for line in lines), y), pygame.SRCALPHA)
    for line, top in zip(lines, tops, strict=True):
        whole.blit(line.sprite, (round((whole.width - line.sprite.width) * across), top))
    return whole
