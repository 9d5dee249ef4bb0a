"""One cell in full, and what stands with it, in each of the places where details can go."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, TINY
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps.maze_marks import draw_rank
from sim.ui.maps.shading import draw_key_block
from sim.ui.panels.models import draw_model
from sim.views.details import CellTable, Details, Guide, Outcomes, Queue, StartValue
from sim.views.models import ModelView

LINE = 17
NARROWEST_COLUMN = 34
CARD_WIDTH = 196
SAMPLE, LEAST_SAMPLE = 66, 46  # The side of the cell that the guide shows, which shrinks to make room for its words.


def draw_sidebar(canvas: Canvas, area: FRect, details: Details) -> None:
    key, area = layout.take_bottom(area, 58, 4)
    area = layout.take_top(_draw_cell(canvas, area, details.cell), 11 * bool(details.cell))[1]
    if details.key:
        draw_key_block(canvas, key, details.key)
    if area.h >= 40:
        if details.cell:
            canvas.fill(FRect(area.x, area.y - 5, area.w, 1), canvas.theme.rule)
        _draw_more(canvas, area, details)


def draw_strip(canvas: Canvas, area: FRect, details: Details) -> None:
    cell, more, key = layout.columns(area, 3, max(22, area.w / 12 - 24))
    _draw_cell(canvas, cell, details.cell)
    _draw_more(canvas, more if details.cell else cell.union(more), details)
    if details.key:
        draw_key_block(canvas, key, details.key)


def draw_stack(canvas: Canvas, area: FRect, details: Details, gap: float = 0) -> None:
    _draw_more(canvas, layout.take_top(_draw_cell(canvas, area, details.cell), gap)[1], details)


def draw_card(canvas: Canvas, area: FRect, x: float, details: Details | None) -> None:
    """Draws the details on a card that lies over the area, on the side away from `x`."""
    if details is None or details.cell is None:
        return
    ways = len(details.more.bars) if isinstance(details.more, Outcomes) else 0
    card = FRect(area.x, area.y, CARD_WIDTH, min(96 + LINE * (len(details.cell.rows) + min(ways, 6)), area.h))
    if x < area.centerx:
        card.right = area.right
    canvas.box(card, canvas.theme.card, 10)
    canvas.box(card, canvas.theme.rule, 10, stroke=1)
    draw_stack(canvas, card.inflate(-22, -16), details, 4)


def draw_large(canvas: Canvas, area: FRect, details: Details) -> None:
    """Draws the details large, on a card of their own.

    In a low card the rest goes beside the cell, and not under it.
    """
    canvas.box(area, canvas.theme.card, 10)
    cell, wide = details.cell or CellTable(""), area.w > 1.7 * area.h
    usual = (560, 74) if wide else (185, 124 + LINE * max(len(cell.rows), 4))
    with zoomed(canvas, area.inflate(-24, -12), usual, 1.8) as (large, room):
        rest, values = layout.take_right(room, room.w * 0.32, 20)
        if not wide:
            rest = layout.take_top(_draw_cell(large, room, cell), 6)[1]
        elif cell.rows and cell.rows[0].text and values.w / len(cell.rows) >= 76:
            _draw_side_by_side(large, values, cell)
        else:
            _draw_cell(large, values, cell)
        if rest.h >= 40:
            _draw_more(large, rest, details)


def _draw_cell(canvas: Canvas, area: FRect, cell: CellTable | None) -> FRect:
    """Draws a line for each action, and returns the room left below."""
    if cell is None:
        return area
    theme = canvas.theme
    canvas.text(cell.title, area.x, area.y + 8, BODY, face="bold", room=area.w)
    if not cell.rows:
        return FRect(area.x, canvas.paragraph(cell.note, layout.take_top(area, 22)[1], SMALL, theme.soft), area.w, 0)
    line = min(LINE, max((area.h - 34) / (len(cell.rows) + 1) - 0.01, 12.5))
    ys = [area.y + 26 + line * row for row in range(1, min(len(cell.rows), int((area.h - 30) / line)) + 1)]
    indent = min(max(canvas.measure(name, SMALL) for name, _ in cell.rows) + 2, area.w * 0.3)
    for (name, ink), y in zip(cell.rows, ys, strict=False):
        canvas.text(name, area.x, y, SMALL, canvas.colour(ink), room=indent)
    crowded = len(cell.columns) > 4 and area.w - indent < NARROWEST_COLUMN * len(cell.columns)
    places = layout.columns(layout.take_right(area, area.w - indent)[0], len(cell.columns) - crowded, 0)
    for place, (heading, numbers, ink) in zip(places, cell.columns, strict=False):
        canvas.text(heading, place.right, area.y + 26, TINY, canvas.colour(ink), RIGHT)
        for number, tried, y in zip(numbers, cell.tried, ys, strict=False):
            colour = canvas.colour(ink if place is not places[0] else "text" if tried else "faint")
            canvas.text(number, place.right, y, SMALL, colour, RIGHT, "mono", place.w - 3)
    for (name, chance, number), y in zip(cell.chances, ys[1:], strict=False):
        _draw_bar(canvas, places[0].x + 6, y, (area.right - places[0].x - 56) * chance)
        left = canvas.text(number, area.right, y, SMALL, None, RIGHT, "mono").x
        canvas.text(name, left - 5, y, TINY, theme.soft, RIGHT)

    y = area.y + 26 + line * (len(ys) + 1)
    if cell.errors and y + 6 < area.bottom:
        sampled, expected = cell.errors
        room = area.right - canvas.text(sampled.text, area.x, y + 1, SMALL, canvas.colour(sampled.ink)).right - 6
        canvas.text(expected.text, area.right, y + 1, SMALL, canvas.colour(expected.ink), RIGHT, room=room)
        y += line
    return FRect(area.x, y - line / 2, area.w, area.bottom - y + line / 2)


def _draw_side_by_side(canvas: Canvas, area: FRect, cell: CellTable) -> None:
    """A column for each action: its value large, and its other numbers under that."""
    values, *others = cell.columns
    canvas.text(cell.title, area.x, area.y + 8, SMALL, face="bold", room=area.w)
    for row, ((name, ink), place) in enumerate(zip(cell.rows, layout.columns(area, len(cell.rows), 6), strict=True)):
        text = f"{name} {values.numbers[row]}"
        canvas.text(text, place.x, area.y + 30, LARGE, canvas.colour(ink), face="bold", room=place.w)
        for line, (heading, numbers, _) in enumerate(others[: int((area.h - 42) / 14)]):
            canvas.text(f"{heading} {numbers[row]}", place.x, area.y + 49 + 14 * line, TINY, canvas.theme.soft)


def _draw_bar(canvas: Canvas, x: float, y: float, length: float) -> None:
    canvas.box(FRect(x, y - 3, max(length, 3), 6), canvas.theme.soft, 3)


def _draw_more(canvas: Canvas, area: FRect, details: Details) -> None:
    match details.more:
        case Outcomes() as outcomes if area.h >= 28:
            _draw_outcomes(canvas, area, outcomes)
        case StartValue() as start_value:
            _draw_start_value(canvas, area, start_value)
        case Queue() as queue:
            _draw_queue(canvas, area, queue)
        case Guide() as guide:
            _draw_guide(canvas, area, guide)
        case ModelView() as model:
            draw_model(canvas, area, model)


def _draw_guide(canvas: Canvas, area: FRect, guide: Guide) -> None:
    """A sample cell, with the words under it or beside it."""
    theme, beside = canvas.theme, area.w > 2 * area.h
    width = area.w - SAMPLE - 34 if beside else area.w
    heights = [canvas.paragraph_height(text, width, SMALL) for text, _ in guide.sentences]
    side = SAMPLE if beside else min(max(area.h - 34 - sum(heights[:2]) - 6, LEAST_SAMPLE), SAMPLE)
    cell = FRect(area.x, area.y + 24, side, side)
    canvas.text("Reading a cell", area.x, area.y + 8, BODY, face="bold")
    canvas.box(cell, theme.neutral, 5)
    if guide.by_action:
        canvas.polygon([cell.center, cell.topright, cell.bottomright], theme.high)
        canvas.line(cell.topleft, cell.bottomright, theme.panel)
        canvas.line(cell.topright, cell.bottomleft, theme.panel)
    for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0))[: 4 if guide.by_action else 1]:
        canvas.text(guide.letter, cell.centerx + dx * side * 0.36, cell.centery + dy * side * 0.36, SMALL, align=CENTRE)
    canvas.badge("δ", *cell.center, SMALL, theme.better, theme.well)
    words = layout.take_right(area, width)[0] if beside else layout.take_top(area, side + 34)[1]
    for (text, ink), height in zip(guide.sentences, heights, strict=True):
        if height <= words.h + 0.01:  # Half a sentence would be worse than none.
            place, words = layout.take_top(words, height, 6)
            canvas.paragraph(text, place, SMALL, canvas.colour(ink))


def _draw_outcomes(canvas: Canvas, area: FRect, outcomes: Outcomes) -> None:
    canvas.text(outcomes.title, area.x, area.y + 8, SMALL, face="bold", room=area.w)
    line = min(LINE, max((area.h - 16) / len(outcomes.bars), 11, canvas.least * 1.15))
    for index, (label, chance, number) in enumerate(outcomes.bars[: int((area.h - 15) / line)]):
        y, size = area.y + 17 + line * (index + 0.5), SMALL if line > 13 else TINY
        canvas.text(label, area.x, y, size, canvas.theme.soft, room=area.w * 0.42)
        _draw_bar(canvas, area.x + area.w * 0.43, y, area.w * 0.32 * chance)
        canvas.text(number, area.right, y, size, align=RIGHT, face="mono")


def _draw_start_value(canvas: Canvas, area: FRect, start_value: StartValue) -> None:
    canvas.text("True value at the start", area.x, area.y + 8, SMALL, face="bold", room=area.w)
    pitch = min(18, (area.h - 16) / len(start_value.lines))
    for index, (label, (value, ink)) in enumerate(start_value.lines):
        y, size = area.y + 16 + pitch * (index + 0.5), SMALL if pitch > 13 else TINY
        canvas.text(label, area.x, y, size, canvas.theme.soft)
        canvas.text(value, area.right, y, size, canvas.colour(ink), RIGHT, "mono")


def _draw_queue(canvas: Canvas, area: FRect, queue: Queue) -> None:
    soft = canvas.theme.soft
    canvas.text("Queue", area.x, area.y + 8, SMALL, face="bold")
    canvas.text("|δ|", area.right, area.y + 8, TINY, soft, RIGHT)
    if not queue.bars:
        canvas.text("…", area.x, area.y + 25, SMALL, soft)
    for rank, (label, share, number) in enumerate(queue.bars[: int((area.h - 16) / 16)], 1):
        y = area.y + 9 + 16 * rank
        draw_rank(canvas, rank, area.x + 7, y, 9)
        canvas.text(label, area.x + 19, y, SMALL, soft, room=area.w * 0.3)
        _draw_bar(canvas, area.x + area.w * 0.45, y, area.w * 0.26 * share)
        canvas.text(number, area.right, y, SMALL, align=RIGHT, face="mono", room=area.w * 0.27)
