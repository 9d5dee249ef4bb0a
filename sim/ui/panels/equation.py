"""The card that writes the last update out, as the book's formula above its own numbers."""

from collections.abc import Sequence

from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL
from sim.ui.panels import equation_layout
from sim.ui.panels.equation_layout import Lettering
from sim.ui.panels.sweep_card import draw_sweep
from sim.views.cards import Card, Equation, Message, Story, SweepCard, Term, UpdateCard, WorkedCard, Working, operator

TERMS_HEIGHT = 44
TALL = 240  # A card this high has room to work each equation downwards.
LARGEST = 20
HEADING = 18
ACTOR = 70  # The height of a policy's update.
PADDING = 12
STATUS_SHARE = 0.6  # A status that needs more than this share of the line is given in short.


def draw_card(canvas: Canvas, area: FRect, card: Card) -> None:
    canvas.box(area, canvas.theme.card, 10)
    inner = area.inflate(-2 * PADDING, -8)
    top, body = layout.take_top(inner, 24 if inner.h > 72 else 20)
    match card:
        case Message():
            canvas.text(card.title, top.x, top.centery, BODY, canvas.colour(card.ink), face="bold", room=top.w)
            canvas.paragraph(card.words, body.move(0, 2), SMALL, canvas.theme.soft)
        case SweepCard():
            draw_sweep(canvas, inner, card)
        case WorkedCard():
            (_draw_downwards if inner.h - 6 >= TALL else _draw_in_rows)(canvas, inner.inflate(0, -6), card)
        case UpdateCard():
            if card.mistake:
                top, body = layout.take_top(inner, max(top.h, inner.h - TERMS_HEIGHT))
                canvas.paragraph(f"First wrong update. {card.mistake}", top, SMALL, canvas.theme.slip)
                canvas.hotspot(top, tip=card.mistake)
            else:
                _draw_story(canvas, top, card.story)
            if isinstance(card.working, str):
                canvas.paragraph(card.working, body.move(0, 2), SMALL, canvas.theme.soft)
            else:
                canvas.part(_draw_working, body, card.working, bleed=(PADDING, 0))


def _draw_story(canvas: Canvas, area: FRect, story: Story) -> None:
    right, tags, y, ground = area.right, list(story.tags), area.centery, canvas.theme.card
    if status := story.status:
        text = status.short if canvas.measure(status.text, SMALL) > STATUS_SHARE * area.width else status.text
        right -= canvas.measure(text, SMALL) + 16
        place = widgets.tag(canvas, right, y, text, canvas.colour(status.ink), ground)
        if status.tip:
            canvas.hotspot(place, tip=status.tip)

    def room() -> float:
        return right - area.x - sum(canvas.measure(label, SMALL) + 22 for label, _ in tags) - 10

    while len(tags) > 1 and canvas.measure(story.short) * 0.9 > room():
        del tags[0]
    text = story.text if canvas.measure(story.text) * 0.9 <= room() else story.short
    x = canvas.text(text, area.x, y, room=room()).right + 10
    for label, ink in tags:
        x = widgets.tag(canvas, x, y, label, canvas.colour(ink), ground).right + 6


def _draw_working(canvas: Canvas, area: FRect, working: Working) -> None:
    lettering = _side_by_side(
        canvas, area, working.equations, Lettering(LARGE - 1 if area.h < 60 else LARGEST - 1, working.phase)
    )
    equation_layout.draw_side_by_side(
        canvas, area.inflate(0, min(max(46, 3.1 * lettering.size) - area.h, 0)), working.equations, lettering
    )


def _side_by_side(canvas: Canvas, area: FRect, equations: Sequence[Equation], largest: Lettering) -> Lettering:
    return equation_layout.fitting(canvas, [[term for each in equations for term in each.row]], area.w - 20, largest)


def _draw_in_rows(canvas: Canvas, area: FRect, card: WorkedCard) -> None:
    """Sets the equations side by side or one above the other, whichever lets the type be larger."""
    equations, largest = card.working.equations, Lettering(LARGEST, card.working.phase)
    beside = _side_by_side(canvas, area, equations, largest)
    stacked = equation_layout.fitting(canvas, [each.row for each in equations], area.w, largest)
    stacked = stacked._replace(size=min(stacked.size, int(area.h / (2.7 * len(equations)))))
    aside = card.prompt or " · ".join(card.notes)
    if beside.size >= max(stacked.size, canvas.least):
        _draw_across(canvas, area, equations, beside, aside)
    else:
        _draw_stacked(canvas, area, equations, stacked, aside)


def _draw_across(canvas: Canvas, area: FRect, equations: Sequence[Equation], lettering: Lettering, aside: str) -> None:
    top, body = layout.take_top(area, HEADING)
    starts = equation_layout.draw_side_by_side(
        canvas, body.inflate(0, min(3.3 * lettering.size - body.h, 0)), equations, lettering
    )
    right = top.x
    for equation, x in zip(equations, starts, strict=True):
        right = canvas.text(equation.title, x, top.centery, BODY, canvas.theme.soft).right
    _draw_aside(canvas, FRect(right, top.y, top.right - right, top.h), aside)


def _draw_aside(canvas: Canvas, area: FRect, words: str) -> None:
    if words and canvas.measure(words, SMALL) <= area.w - 10:
        canvas.text(words, area.right, area.centery, SMALL, canvas.theme.soft, RIGHT)


def _draw_stacked(canvas: Canvas, area: FRect, equations: Sequence[Equation], lettering: Lettering, aside: str) -> None:
    lettering = lettering._replace(size=max(lettering.size, canvas.least))
    if aside and area.h - HEADING >= 3 * lettering.size * len(equations):
        foot, area = layout.take_bottom(area, HEADING)
        _draw_aside(canvas, foot, aside)
    share = area.h / len(equations)
    for row, equation in enumerate(equations):
        place = FRect(area.x, area.y + row * share, area.w, share).inflate(0, min(3.1 * lettering.size - share, -4))
        if row:
            canvas.fill(FRect(area.x, area.y + row * share, area.w, 1), canvas.theme.rule)
        if equation_layout.columns_width(canvas, equation.row, lettering) <= area.w + PADDING:
            equation_layout.draw_columns(canvas, place, equation.row, lettering, equation.result)
        else:
            symbols, numbers = layout.rows(place, 2, 0)
            equation_layout.draw_symbols(canvas, symbols, equation.row, lettering)
            equation_layout.draw_numbers(canvas, numbers, equation.row, lettering)


def _draw_downwards(canvas: Canvas, area: FRect, card: WorkedCard) -> None:
    """Each equation takes three lines: its symbols, its numbers and its result. What else changed comes last."""
    theme, (equations, phase), notes = canvas.theme, card.working, list(card.notes)
    if card.policy_rule:
        foot, area = layout.take_bottom(area, ACTOR)
        _draw_actor(canvas, foot, card.policy_rule, notes.pop())
    foot, area = layout.take_bottom(area, 24 * bool(card.successor_rule) + HEADING * len(notes))
    share = area.h / 2
    lettering = Lettering(min(LARGEST, int((share - HEADING) / 5.2)), phase, inline=False)
    for row, equation in enumerate(equations):
        block = FRect(area.x, area.y + row * share, area.w, share)
        if row:
            canvas.fill(FRect(block.topleft, (block.w, 1)), theme.rule)
        top, body = layout.take_top(block.inflate(0, -10), HEADING)
        canvas.text(equation.title, top.x, top.centery, BODY, theme.soft)
        symbols, numbers, result = layout.rows(body, 3, 0)
        equation_layout.draw_symbols(canvas, symbols, equation.row, lettering)
        equation_layout.draw_numbers(canvas, numbers, (operator("="), *equation.terms), lettering)
        remark = card.prompt if equation is equations[-1] and card.prompt else equation.remark
        equation_layout.draw_result(canvas, result, equation, lettering, remark)
    if card.successor_rule:
        line, foot = layout.take_top(foot, 24)
        equation_layout.draw_formula(canvas, [Term(card.successor_rule, "")], line.x, line.centery, Lettering(BODY + 2))
    for note in notes:
        line, foot = layout.take_top(foot, HEADING)
        canvas.text(note, line.x, line.centery, BODY, theme.soft, room=line.w)


def _draw_actor(canvas: Canvas, area: FRect, rule: str, change: str) -> None:
    """The policy's own update, and what it did to the action's chance."""
    canvas.fill(FRect(area.topleft, (area.w, 1)), canvas.theme.rule)
    symbols, numbers = layout.rows(area.inflate(0, -6), 2, 0)
    equation_layout.draw_symbols(canvas, symbols, [Term(rule, "")], Lettering(LARGEST - 2))
    canvas.text(change, numbers.x, numbers.centery, LARGEST + 2, canvas.theme.better, face="bold", room=numbers.w)
