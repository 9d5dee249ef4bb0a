"""A finite world as a table: a row for each state, a column for each action, and a page at a time."""

import numpy as np
from pygame import FRect

from sim.app.panel import Panel
from sim.numerals import brief
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.drawing.zoom import zoomed
from sim.ui.maps.maze_agent import draw_face
from sim.ui.maps.playback import read_playback
from sim.ui.maps.state_details import draw_details, draw_error, update_colour
from sim.ui.maps.state_values import StateValues, state_name
from sim.ui.maps.update_terms import read_terms

LOWEST_ROW, TALLEST_ROW, HEADING = 19, 34, 18
NAME_WIDTH, ROOMY_CELL, LEAST_CELL = 74, 72, 34
HALL_ZOOM = 1.25


def draw_table(canvas: Canvas, area: FRect, panel: Panel, states: StateValues, lingering: bool) -> None:
    with zoomed(canvas, area, HALL_ZOOM if canvas.hall else 1) as (large, room):
        _draw_page(large, room, panel, states, lingering)


def _draw_page(canvas: Canvas, area: FRect, panel: Panel, states: StateValues, lingering: bool) -> None:
    """The page is the one that holds the pinned state, or else the agent. A long table is folded into blocks."""
    count, actions = states.values.shape
    last = None if panel.iteration else panel.live_run.last
    room = layout.take_bottom(area, 18, 2)[1]
    most_rows = max(int((room.h - HEADING) / LOWEST_ROW), 1)
    blocks = min(max(int((room.w + 16) / (NAME_WIDTH + actions * ROOMY_CELL + 16)), 1), -(-count // most_rows))
    rows = min(most_rows, -(-count // blocks))
    here = panel.iteration.most_changed if panel.iteration else last.state if last else panel.live_run.present
    page, pitch = rows * blocks, min((room.h - HEADING) / rows, TALLEST_ROW)
    first = (panel.pinned[1] if panel.pinned else here) // page * page
    wide = min(actions, max(int((room.w - NAME_WIDTH) / LEAST_CELL), 1))
    left = min((last.action if last and states.by_action else 0) // wide * wide, actions - wide)

    names, pointed = panel.world.actions(panel.settings) if states.by_action else ("V",), None
    for index, block in enumerate(layout.columns(room, blocks, 16)):
        listed = range(first + index * rows, min(first + (index + 1) * rows, count))
        columns = layout.columns(layout.take_right(block, block.w - NAME_WIDTH)[0], wide, 2)
        places = dict(enumerate(columns, left))
        for action, place in places.items() if listed else ():
            canvas.text(names[action], place.centerx, place.y + 7, SMALL, canvas.theme.soft, CENTRE, room=place.w - 2)
        for row, state in enumerate(listed):
            line = FRect(block.x, block.y + HEADING + row * pitch, block.w, pitch - 2)
            cells = {action: FRect(place.x, line.y, place.w, line.h) for action, place in places.items()}
            _draw_row(canvas, line, cells, panel, states, state, lingering)
            canvas.hotspot(line, ("point", (0, state)))
            if canvas.hovering(line):
                under = (
                    action for action, cell in cells.items() if canvas.hovering(cell) and states.legal[state, action]
                )
                pointed = 0, state, next(under, int(states.legal[state].argmax()))
    if page < count or wide < actions:
        _draw_pages(canvas, layout.take_bottom(area, 18)[0], panel, first, page, count, wide < actions)
    if pointed:
        draw_details(canvas, area, panel, pointed, canvas.pointer[0])


def _draw_row(
    canvas: Canvas, line: FRect, cells: dict[int, FRect], panel: Panel, states: StateValues, state: int, lingering: bool
) -> None:
    theme, y, last = canvas.theme, line.centery, panel.live_run.last
    ink = theme.accent if panel.pinned == (0, state) else theme.text if states.tried[state].any() else theme.soft
    canvas.text(state_name(panel, state), line.x + NAME_WIDTH - 8, y, SMALL, ink, RIGHT, room=NAME_WIDTH - 26)
    if state == panel.live_run.present and not panel.iteration:
        draw_face(canvas, (line.x + 8, y), 6.5, (1, 0))
    if not states.live[state]:
        whole = FRect(line.x + NAME_WIDTH, line.y, line.w - NAME_WIDTH, line.h)
        canvas.box(whole, theme.well, 4)
        canvas.text("terminal", *whole.center, TINY, theme.soft, CENTRE)
        return
    for action, cell in cells.items():
        if states.by_action and not states.legal[state, action]:
            continue
        value, tried = states.values[state, action], states.tried[state, action]
        greedy, roomy = states.by_action and states.greedy[state, action], cell.w >= ROOMY_CELL - 4
        canvas.box(cell, states.colour(theme, value, tried), 4)
        if greedy and cell.w > 50:
            canvas.icon("right", cell.x + 7, y, 7, theme.bad if states.wrong[state] else theme.text)
        if "q" in states.shown:
            number, face = brief(value, states.layers.signed), "bold" if greedy else "regular"
            x, align = (cell.centerx + 2, RIGHT) if roomy else (cell.centerx, CENTRE)
            canvas.text(number, x, y, SMALL, None if tried else theme.faint, align, face, 30)
        if roomy:
            draw_error(canvas, states, state, action, cell.centerx + 20, y, 9)
        backup = last.backup if last and (lingering or panel.motion.duration) and not panel.iteration else None
        if backup and canvas.hall and last and state == last.next_state:
            for term in read_terms(theme, panel, read_playback(panel)):
                if term.cell == state and action in term.columns:
                    canvas.box(cell.inflate(2, 2), term.colour, 5, stroke=2)
        if backup and (backup.cell, backup.column) == (state, action):
            canvas.box(cell.inflate(2, 2), update_colour(canvas, panel, backup.td_error), 5, stroke=2)


def _draw_pages(canvas: Canvas, area: FRect, panel: Panel, first: int, page: int, count: int, cut: bool) -> None:
    theme, y = canvas.theme, area.centery
    words = f"{first + 1:,}–{min(first + page, count):,} of {count:,} states" + ", some of the actions" * cut
    said = canvas.text(words, area.x + 48, y, TINY + 0.5, theme.soft)
    for x, icon, step in ((area.x + 10, "left", -page), (area.x + 32, "right", page)):
        button, to = FRect(x - 10, area.y, 20, area.h), int(np.mod(first + step, -(-count // page) * page))
        canvas.box(button, theme.rule if canvas.hovering(button) else theme.card, 5)
        canvas.icon(icon, x, y, 7, theme.text)
        canvas.hotspot(button, ("point", (0, to)), tip="Turn the page")
    if panel.pinned and not canvas.hall:
        follow = canvas.text(
            "Follow the agent", area.right, y, TINY + 0.5, theme.accent, RIGHT, room=area.right - said.right - 8
        )
        canvas.hotspot(follow.inflate(8, 10), ("point", None))
