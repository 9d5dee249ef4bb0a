"""The card of an exact sweep: its rule, and its sum in one state."""

from collections.abc import Sequence

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL
from sim.ui.panels import equation_layout
from sim.ui.panels.equation_layout import ROW, Lettering
from sim.views.cards import SweepCard, Term, TermGroup

MOST_TERMS = 4


def draw_sweep(canvas: Canvas, area: FRect, card: SweepCard) -> None:
    theme, tall, large = canvas.theme, area.h > 200, canvas.style.large_labels
    top, body = layout.take_top(area, 28 if tall else 20)
    size = LARGE + 5 if tall else LARGE + 2 if large else BODY + 1
    for terms in (card.over_actions, card.one_action) if tall else (card.over_actions + card.one_action,):
        line, body = layout.take_top(body, size * (2.5 if tall else 1.6))
        equation_layout.draw_symbols(canvas, line, terms, Lettering(size - 2 * tall, inline=not tall))
    heading = card.place if large and card.sums and canvas.measure(card.heading) > top.w else card.heading
    canvas.text(heading, top.x, top.centery, BODY, theme.soft if large else None, room=top.w)
    if not card.sums:
        canvas.paragraph(card.outcome, body, BODY, theme.soft)
    elif tall:
        foot, body = layout.take_bottom(body, 24)
        canvas.text(card.outcome, foot.x, foot.centery, SMALL, theme.soft)
        canvas.fill(FRect(body.x, body.y + 4, body.w, 1), theme.rule)
        result, body = layout.take_bottom(layout.take_top(body, 12)[1], 44)
        y = equation_layout.draw_flowing(canvas, body, *_fitted(canvas, body, [*card.sums[:-1], ()], size))
        equation_layout.draw_flowing(
            canvas, result.move(0, y - result.y), *_fitted(canvas, result, card.sums[-1:], 1.3 * size)
        )
    else:
        equation_layout.draw_flowing(canvas, body, *_fitted(canvas, body, card.sums, size))


def _fitted(canvas: Canvas, area: FRect, groups: Sequence[TermGroup], size: float) -> tuple[list[TermGroup], float]:
    """Shrinks the numbers until they fit, and failing that leaves out the last terms before the result."""
    *terms, result = groups
    kept = min(len(terms), MOST_TERMS)
    while True:
        shown = [*terms[:kept], *[(Term("", " …"),)] * (kept < len(terms)), result]
        narrow = all(sum(canvas.measure(term.number, size) for term in group) <= area.w for group in shown)
        if (
            narrow and equation_layout.flowing_lines(canvas, area.w, shown, size) * ROW * size <= area.h + 4
        ) or kept == 0:
            return shown, size
        size, kept = (size - 1, kept) if size - 1 >= max(canvas.least, 10) else (size, kept - 1)
