"""A finite world as a table: a row for each state, a column for each action, and a page at a time."""

from functools import partial

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.maps.marks import draw_face
from sim.ui.maps.shading import colour_of
from sim.ui.maps.td_errors import draw_pill
from sim.views.marks import Spot
from sim.views.states import StateMarks, StatesView, StateValues

LOWEST_ROW, TALLEST_ROW, HEADING = 19, 34, 18
NAME_WIDTH, ROOMY_CELL, LEAST_CELL = 74, 72, 34


def draw_table(canvas: Canvas, area: FRect, table: StatesView) -> None:
    """A long table is folded into blocks."""
    states, room = table.states, layout.take_bottom(area, 18, 2)[1]
    count, actions = states.values.shape
    most_rows = max(int((room.h - HEADING) / LOWEST_ROW), 1)
    blocks = min(max(int((room.w + 16) / (NAME_WIDTH + actions * ROOMY_CELL + 16)), 1), -(-count // most_rows))
    rows = min(most_rows, -(-count // blocks))
    page, pitch = rows * blocks, min((room.h - HEADING) / rows, TALLEST_ROW)
    wide = min(actions, max(int((room.w - NAME_WIDTH) / LEAST_CELL), 1))
    first, left = table.followed.column // page * page, min(table.followed.action // wide * wide, actions - wide)

    names = states.actions if states.by_action else ("V",)
    for index, block in enumerate(layout.columns(room, blocks, 16)):
        listed = range(first + index * rows, min(first + (index + 1) * rows, count))
        places = dict(enumerate(layout.columns(layout.take_right(block, block.w - NAME_WIDTH)[0], wide, 2), left))
        for action, place in places.items() if listed else ():
            canvas.text(names[action], place.centerx, place.y + 7, SMALL, canvas.theme.soft, CENTRE, room=place.w - 2)
        for row, state in enumerate(listed):
            line = FRect(block.x, block.y + HEADING + row * pitch, block.w, pitch - 2)
            cells = {action: FRect(place.x, line.y, place.w, line.h) for action, place in places.items()}
            _draw_row(canvas, line, cells, table, state)
            canvas.map(line, partial(_locate, states, state, cells))
    if page < count or wide < actions:
        _draw_pages(
            canvas, layout.take_bottom(area, 18)[0], first, page, count, wide < actions, table.pinned is not None
        )


def _locate(states: StateValues, state: int, cells: dict[int, FRect], point: Point) -> Spot:
    under = (action for action, cell in cells.items() if cell.collidepoint(point) and states.legal[state, action])
    return Spot(0, state, next(under, int(states.legal[state].argmax())))


def _draw_row(canvas: Canvas, line: FRect, cells: dict[int, FRect], table: StatesView, state: int) -> None:
    theme, y, states = canvas.theme, line.centery, table.states
    ink = theme.accent if table.pinned == state else theme.text if states.tried[state].any() else theme.soft
    canvas.text(states.name(state), line.x + NAME_WIDTH - 8, y, SMALL, ink, RIGHT, room=NAME_WIDTH - 26)
    if table.marks and state == table.marks.present:
        draw_face(canvas, (line.x + 8, y), 6.5, (1, 0))
    if not states.live[state]:
        whole = FRect(line.x + NAME_WIDTH, line.y, line.w - NAME_WIDTH, line.h)
        canvas.box(whole, theme.well, 4)
        canvas.text("terminal", *whole.center, TINY, theme.soft, CENTRE)
        return
    for action, cell in cells.items():
        if states.legal[state, action] or not states.by_action:
            _draw_cell(canvas, cell, states, state, action)
    if table.marks:
        _draw_marks(canvas, cells, table.marks, state)


def _draw_cell(canvas: Canvas, cell: FRect, states: StateValues, state: int, action: int) -> None:
    theme, y, value, tried = canvas.theme, cell.centery, states.values[state, action], states.tried[state, action]
    greedy, roomy = states.by_action and states.greedy[state, action], cell.w >= ROOMY_CELL - 4
    canvas.box(cell, colour_of(theme, states.cells, value, tried), 4)
    if greedy and cell.w > 50:
        canvas.icon("right", cell.x + 7, y, 7, theme.bad if states.is_wrong(state) else theme.text)
    if states.cells.numbers:
        x, align = (cell.centerx + 2, RIGHT) if roomy else (cell.centerx, CENTRE)
        ink, face = theme.text if tried else theme.faint, "bold" if greedy else "regular"
        canvas.text(states.cells.written(value), x, y, SMALL, ink, align, face, 30)
    if roomy:
        draw_pill(canvas, cell.centerx + 20, y, states.pill(state, action), 9)


def _draw_marks(canvas: Canvas, cells: dict[int, FRect], marks: StateMarks, state: int) -> None:
    inks = {action: ink for place, actions, ink in marks.highlights if place[1] == state for action in actions}
    inks |= {spot.action: ink for spot, ink, _ in marks.updated if spot.column == state}
    for action in inks.keys() & cells.keys():
        canvas.box(cells[action].inflate(2, 2), canvas.colour(inks[action]), 5, stroke=2)


def _draw_pages(canvas: Canvas, area: FRect, first: int, page: int, count: int, cut: bool, pinned: bool) -> None:
    theme, y = canvas.theme, area.centery
    words = f"{first + 1:,}–{min(first + page, count):,} of {count:,} states" + ", some of the actions" * cut
    said = canvas.text(words, area.x + 48, y, TINY + 0.5, theme.soft)
    for x, icon, step in ((area.x + 10, "left", -page), (area.x + 32, "right", page)):
        button, to = FRect(x - 10, area.y, 20, area.h), (first + step) % (-(-count // page) * page)
        canvas.box(button, theme.rule if canvas.hovering(button) else theme.card, 5)
        canvas.icon(icon, x, y, 7, theme.text)
        canvas.hotspot(button, ("point", (0, to)), tip="Turn the page")
    if pinned and canvas.style.small_print:
        room = area.right - said.right - 8
        follow = canvas.text("Follow the agent", area.right, y, TINY + 0.5, theme.accent, RIGHT, room=room)
        canvas.hotspot(follow.inflate(8, 10), ("point", None))
