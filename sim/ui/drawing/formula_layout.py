"""Places a formula's symbols, by a short form of TeX's rules. Lengths are in ems, and y rises from the baseline."""

import functools
from typing import NamedTuple

import pygame.freetype

from sim.tex.parsing import Accent, Atom, Fenced, Fraction, Group, Root, Row
from sim.ui.drawing.faces import glyph_font

EM = 1000  # Symbols are measured at this many pixels.
AXIS, RULE, GAP = 0.255, 0.05, 0.13  # The height of a minus sign, a bar's thickness, and the room beside a bar.
SCRIPT, SMALLEST = 0.7, 0.55
THIN, MEDIUM, THICK = 3 / 18, 4 / 18, 5 / 18
LARGE = ("∑", "∏", "∫")


class Glyph(NamedTuple):
    symbol: str
    x: float
    y: float
    width: float  # The size of its type across, which for a stretched bracket is less than its size upwards.
    height: float


class FractionBar(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class GlyphBox(NamedTuple):
    width: float = 0
    height: float = 0
    depth: float = 0
    marks: tuple[Glyph | FractionBar, ...] = ()

    def joined(self, other: "GlyphBox", x: float, y: float = 0) -> "GlyphBox":
        moved = tuple(mark._replace(x=mark.x + x, y=mark.y + y) for mark in other.marks)
        height, depth = max(self.height, other.height + y), max(self.depth, other.depth - y)
        return GlyphBox(max(self.width, x + other.width), height, depth, self.marks + moved)

    def centred(self, other: "GlyphBox", y: float = 0) -> "GlyphBox":
        return self.joined(other, (self.width - other.width) / 2, y)


def placed(row: Row, size: float, inline: bool) -> list[tuple[float, GlyphBox]]:
    """Each atom's box, and where it starts. `inline` keeps a formula low enough for a line of text."""
    boxes, x, before = [], 0.0, None
    for atom in row:
        if (kind := atom.kind) == "space":
            boxes.append((x, GlyphBox()))
            x += atom.size * size
            continue
        if kind == "binary" and before not in ("ordinary", "closing"):
            kind = "ordinary"  # A sign, as in = −1.
        x += _space(before, kind, in_script=size < 1) * size
        boxes.append((x, box := _with_scripts(atom, size, inline)))
        x, before = x + box.width, kind
    return boxes


def _space(before: str | None, after: str, in_script: bool) -> float:
    pair = {before, after}
    if before is None or before == "opening" or after in ("closing", "punctuation") or pair == {"relation"}:
        return 0
    if pair & {"relation", "binary"}:
        return 0 if in_script else THICK if "relation" in pair else MEDIUM
    if before == "punctuation":
        return 0 if in_script else THIN
    return THIN if after == "operator" or (before == "operator" and after != "opening") else 0


def _row(row: Row, size: float, inline: bool) -> GlyphBox:
    whole = GlyphBox()
    for x, box in placed(row, size, inline):
        whole = whole.joined(box, x)
    return whole


def _with_scripts(atom: Atom, size: float, inline: bool) -> GlyphBox:
    box, small = _body(atom, size, inline), max(size * SCRIPT, SMALLEST)
    sub, sup = _row(atom.sub, small, True), _row(atom.sup, small, True)
    if atom.limits and not inline:
        stack = GlyphBox(max(box.width, sub.width, sup.width)).centred(box)
        stack = stack.centred(sub, -box.depth - GAP * size - sub.height) if atom.sub else stack
        box = stack.centred(sup, box.height + GAP * size + sup.depth) if atom.sup else stack
        return box.joined(_text("′" * atom.primes, size), box.width)
    edge, primes = box.width, _text("′" * atom.primes, size)
    drop, rise = max(0.17 * size, box.depth - 0.08 * size), max(0.38 * size, box.height - 0.3 * size)
    if atom.sub and atom.sup:
        drop = max(drop, 0.25 * size, sub.height + sup.depth + GAP * size - rise)
    box = box.joined(primes, edge - 0.03 * size, 0.04 * size) if atom.primes else box
    box = box.joined(sup, box.width + 0.02 * size, rise) if atom.sup else box
    box = box.joined(sub, edge, -drop) if atom.sub else box
    return box._replace(width=box.width + 0.04 * size) if atom.sub or atom.sup else box


def _body(atom: Atom, size: float, inline: bool) -> GlyphBox:
    match atom.body:
        case Group(inside):
            return _row(inside, size, inline)
        case Fraction(above, below, small):
            inner = max(size * SCRIPT, SMALLEST) if small or inline else size
            return _fraction(_row(above, inner, True), _row(below, inner, True), size)
        case Accent(mark, under):
            return _accented(mark, _row(under, size, inline), size)
        case Root(under):
            return _root(_row(under, size, inline), size)
        case Fenced(left, inside, right):
            box = _row(inside, size, inline)
            stretch = max(1, 2.2 * max(box.height - AXIS * size, box.depth + AXIS * size) / size)
            whole = _on_axis(left, size, stretch**0.4, stretch)
            whole = whole.joined(box, whole.width)
            return whole.joined(_on_axis(right, size, stretch**0.4, stretch), whole.width)
    if atom.body in LARGE and not inline:
        return _on_axis(atom.body, size, 1.2, 1.2)
    return _text(atom.body, size) if atom.size == 1 else _on_axis(atom.body, size, atom.size**0.4, atom.size)


def _fraction(above: GlyphBox, below: GlyphBox, size: float) -> GlyphBox:
    bar = _bar(max(above.width, below.width) + 0.1 * size, size)
    box = GlyphBox(bar.width + 0.2 * size).centred(bar, (AXIS - RULE / 2) * size)
    box = box.centred(above, (AXIS + GAP) * size + above.depth)
    return box.centred(below, (AXIS - GAP) * size - below.height)


def _accented(mark: str, box: GlyphBox, size: float) -> GlyphBox:
    if mark == "\u0304":
        return box.joined(_bar(max(box.width - 0.16 * size, 0), size), 0.14 * size, box.height + 0.09 * size)
    ink, _ = _measured(mark)
    x = box.width / 2 + (0.05 - ink.centerx / EM) * size
    return box.joined(_text(mark, size)._replace(width=0), x, box.height + (0.06 - (ink.y - ink.h) / EM) * size)


def _root(box: GlyphBox, size: float) -> GlyphBox:
    top, sign = max(box.height, 0.5 * size) + GAP * size, _measured("√")[0]
    across, upwards = 0.65 * size, (top + box.depth + 0.1 * size) * EM / sign.h
    whole = GlyphBox(0, top, box.depth + 0.1 * size, (Glyph("√", 0, top - sign.y / EM * upwards, across, upwards),))
    edge = sign.right / EM * across - 0.02 * size
    return whole.joined(_bar(box.width + 0.1 * size, size), edge, top - RULE * size).joined(box, edge + 0.04 * size)


def _bar(width: float, size: float) -> GlyphBox:
    return GlyphBox(width, RULE * size, 0, (FractionBar(0, 0, width, RULE * size),))


def _on_axis(symbol: str, size: float, across: float, upwards: float) -> GlyphBox:
    if not symbol:
        return GlyphBox()
    ink, advance = _measured(symbol)
    across, upwards, axis = across * size, upwards * size, AXIS * size
    half = ink.h / EM * upwards / 2
    glyph = Glyph(symbol, 0, axis + half - ink.y / EM * upwards, across, upwards)
    return GlyphBox(advance * across, axis + half, half - axis, (glyph,))


def _text(text: str, size: float) -> GlyphBox:
    box = GlyphBox()
    for symbol in text:
        ink, advance = _measured(symbol)
        glyph = Glyph(symbol, 0, 0, size, size)
        box = box.joined(GlyphBox(advance * size, ink.y / EM * size, (ink.h - ink.y) / EM * size, (glyph,)), box.width)
    return box


@functools.lru_cache(maxsize=1024)
def _measured(symbol: str) -> tuple[pygame.Rect, float]:
    """The ink, whose y is its height above the baseline, and how far the symbol moves the pen."""
    font = glyph_font(symbol)
    ink, (metrics,) = font.get_rect(symbol, size=EM), font.get_metrics(symbol, size=EM)
    return ink, max(metrics[4] if metrics else 0, ink.right) / EM
