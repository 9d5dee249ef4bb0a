"""Sets equations out so that each symbol stands over its number, as large as the room allows."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pygame import FRect

from sim.ui.drawing.canvas import CENTRE, LEFT, Canvas
from sim.ui.drawing.formulas import Typeset, typeset
from sim.ui.drawing.theme import BODY, Colour, mix
from sim.views.cards import HIDDEN, Equation, Term

# In ems:
GAP = 0.24
ROW = 1.5
SYMBOL = 1.06  # A formula's letters look smaller than digits of the same size.
BASELINE = 0.3  # Below the middle of a row.
SMALLEST, MEASURED = 8.0, 20  # Points.
TYPICAL = "−0.000"
ZEROS = str.maketrans("123456789", "0" * 9)


class Lettering(NamedTuple):
    size: float
    phase: str | None = None  # The terms to light.
    inline: bool = True  # Limits go beside their operator, to save height.


def _typeset(canvas: Canvas, terms: Sequence[Term], lettering: Lettering) -> Typeset:
    parts = tuple([(term.tex, canvas.colour(term.ink or "text")) for term in terms])
    return typeset(parts, canvas.whole(lettering.size * SYMBOL), lettering.inline)


def formula_width(canvas: Canvas, terms: Sequence[Term], lettering: Lettering) -> float:
    return _typeset(canvas, terms, lettering).sprite.width / canvas.scale


def draw_formula(
    canvas: Canvas, terms: Sequence[Term], x: float, y: float, lettering: Lettering, align: float = LEFT
) -> FRect:
    sprite, baseline, _ = _typeset(canvas, terms, lettering)
    k = canvas.scale
    left = round(x * k - sprite.width * align)
    canvas.surface.blit(sprite, (left, round((y + BASELINE * lettering.size) * k) - baseline))
    return FRect(left / k, y - lettering.size * 0.4, sprite.width / k, lettering.size * 0.8)


@functools.lru_cache(maxsize=1024)
def _shape(number: str) -> str:
    """The number with each digit as 0.

    Numbers of one shape take the same room, so an equation holds still as they change.
    """
    return number.translate(ZEROS)


def _widths(canvas: Canvas, terms: Sequence[Term], lettering: Lettering) -> list[float]:
    measure, size, inline = canvas.keep(_measurer), lettering.size, lettering.inline
    return [measure(term.tex, _shape(term.number), term.phase, size, inline) for term in terms]


def _measurer(canvas: Canvas) -> Callable[[str, str, str, float, bool], float]:
    @functools.cache
    def measure(tex: str, number: str, phase: str, size: float, inline: bool) -> float:
        width = 1.7 * size if number == HIDDEN else canvas.measure(number, size)
        if not canvas.style.large_labels and phase in ("before", "error", "after"):
            width = max(width, canvas.measure(TYPICAL, size))
        if tex:  # Setting it afresh for each size that is tried would hold up a frame.
            width = max(
                width, formula_width(canvas, [Term(tex, "")], Lettering(MEASURED, None, inline)) * size / MEASURED
            )
        return width + GAP * size

    return measure


def columns_width(canvas: Canvas, terms: Sequence[Term], lettering: Lettering) -> float:
    return sum(_widths(canvas, terms, lettering))


def fitting(canvas: Canvas, rows: Sequence[Sequence[Term]], room: float, lettering: Lettering) -> Lettering:
    """The largest size, up to the lettering's own, at which each row of terms fits. It may be too small to use."""
    widest = max(columns_width(canvas, row, lettering) for row in rows)
    size = min(lettering.size, max(int(2 * lettering.size * room / widest) / 2, SMALLEST))
    # Type comes in whole pixels, so its width is not quite in proportion to its size.
    return lettering if size == lettering.size else fitting(canvas, rows, room, lettering._replace(size=size))


def _ink(canvas: Canvas, term: Term) -> Colour:
    return canvas.colour(term.ink or ("text" if term.meaning else "soft"))


def _light(canvas: Canvas, area: FRect, term: Term, lettering: Lettering) -> None:
    if lettering.phase and term.phase == lettering.phase:
        canvas.box(area, mix(canvas.theme.card, _ink(canvas, term), 0.15), 5)


def _draw_number(canvas: Canvas, term: Term, place: FRect, size: float, face: str = "regular") -> None:
    ink = _ink(canvas, term)
    if term.number == HIDDEN:
        box = place.inflate(-GAP * size, size * 1.3 - place.h)
        canvas.box(box, mix(canvas.theme.card, ink, 0.1), 5)
        canvas.box(box, ink, 5, stroke=1.2)
    canvas.text(term.number, place.centerx, place.centery, size, ink, CENTRE, face)


def draw_columns(
    canvas: Canvas, area: FRect, terms: Sequence[Term], lettering: Lettering, bold: Term | None = None
) -> None:
    """Draws the symbols along the top of the area, and their numbers along the bottom."""
    x, row = area.x, min(ROW * lettering.size, area.h / 2)
    for term, width in zip(terms, _widths(canvas, terms, lettering), strict=True):
        place = FRect(x, area.y, width, area.h)
        _light(canvas, place, term, lettering)
        if term.tex:
            draw_formula(canvas, [term], place.centerx, area.y + row / 2, lettering, CENTRE)
        face = "bold" if term is bold else "regular"
        _draw_number(canvas, term, FRect(x, area.bottom - row, place.w, row), lettering.size, face)
        if term.meaning:
            canvas.hotspot(place, tip=term.meaning)
        x = place.right


def _within(canvas: Canvas, lettering: Lettering, width: float, room: float) -> Lettering:
    """The lettering, shrunk so that something of that `width` fits the room."""
    return lettering._replace(
        size=max(min(lettering.size, int(2 * lettering.size * room / width) / 2), canvas.least, SMALLEST)
    )


def draw_symbols(canvas: Canvas, area: FRect, terms: Sequence[Term], lettering: Lettering) -> None:
    """The formula alone, set close as in a book."""
    terms = [term for term in terms if term.tex]
    lettering = _within(canvas, lettering, formula_width(canvas, terms, lettering), area.w)
    for term, (left, right) in zip(terms, _typeset(canvas, terms, lettering).spans, strict=True):
        place = FRect(area.x + left / canvas.scale, area.y, (right - left) / canvas.scale, area.h)
        _light(canvas, place.inflate(4, 0), term, lettering)
    draw_formula(canvas, terms, area.x, area.centery - (0 if lettering.inline else 0.15 * lettering.size), lettering)


def draw_numbers(canvas: Canvas, area: FRect, terms: Sequence[Term], lettering: Lettering) -> None:
    """Draws the formula's numbers alone."""
    terms = [term._replace(tex="") for term in terms]
    lettering = _within(canvas, lettering, columns_width(canvas, terms, lettering), area.w)
    x = area.x - GAP * lettering.size / 2
    for term, width in zip(terms, _widths(canvas, terms, lettering), strict=True):
        place = FRect(x, area.y, width, area.h).inflate(0, min(ROW * lettering.size - area.h, 0))
        _light(canvas, place, term, lettering)
        _draw_number(canvas, term, place, lettering.size)
        x = place.right


def draw_side_by_side(canvas: Canvas, area: FRect, equations: Sequence[Equation], lettering: Lettering) -> list[float]:
    """Draws the equations in one row, and returns where each begins."""
    widths = [columns_width(canvas, each.row, lettering) for each in equations]
    gap = min((area.w - sum(widths)) / max(len(widths) - 1, 1), 4 * lettering.size)
    starts = [*itertools.accumulate((width + gap for width in widths[:-1]), initial=area.x)]
    for equation, x in zip(equations, starts, strict=True):
        if x > area.x:
            canvas.fill(FRect(x - gap / 2, area.y + 3, 1, area.h - 6), canvas.theme.rule)
        draw_columns(canvas, FRect(x, area.y, 0, area.h), equation.row, lettering, equation.result)
    return starts


def flowing_lines(canvas: Canvas, room: float, groups: Sequence[Sequence[Term]], size: float) -> int:
    """How many lines `draw_flowing` needs."""
    lines, x = 1, 0.0
    for group in groups:
        width = sum(canvas.measure(term.number, size) for term in group)
        lines, x = (lines + 1, width) if x and x + width > room else (lines, x + width)
    return lines


def draw_flowing(canvas: Canvas, area: FRect, groups: Sequence[Sequence[Term]], size: float) -> float:
    """Numbers alone, on as many lines as they need. A group stays on one line. Returns the y below the last."""
    x, y, row = area.x, area.y, ROW * size
    for group in groups:
        widths = [canvas.measure(term.number, size) for term in group]
        if x > area.x and x + sum(widths) > area.right:
            x, y = area.x, y + row
        for term, width in zip(group, widths, strict=True):
            _draw_number(canvas, term, FRect(x, y, width, row), size)
            x += width
    return y + row


def draw_result(canvas: Canvas, area: FRect, equation: Equation, lettering: Lettering, remark: str) -> None:
    """The large last line of an equation that is worked downwards."""
    result, size = equation.result, min(lettering.size * 1.3, area.h / 1.35)
    x = canvas.text(equation.relation.number, area.x, area.centery, lettering.size, canvas.theme.soft).right + 6
    width = 3 * size if result.number == HIDDEN else canvas.measure(result.number, size, "bold") + 8
    place = FRect(x, area.y, width, area.h)
    _light(canvas, place, result, lettering)
    _draw_number(canvas, result, place, size, "bold")
    if canvas.measure(remark, BODY - 1) <= area.right - place.right - 8:
        canvas.text(remark, place.right + 8, area.centery + 1, BODY - 1, canvas.theme.soft)
