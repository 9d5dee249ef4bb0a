"""Planning in a maze: the backups that a model has just made, and the queue of those to come."""

from pygame import FRect

from agents.values.backups import PLANNED
from sim.app.panel import Panel
from sim.app.step_animation import is_notable
from sim.numerals import precise
from sim.run.readings import Queued
from sim.ui.drawing.badges import badge
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.maps import updated_cell
from sim.ui.maps.grid import ARROWS, WEDGES, Grid
from sim.ui.maps.playback import Playback
from sim.ui.maps.traces_and_backups import Spot, draw_diamond

RANKED = 6
LINE = 16
HALL_ENLARGEMENT = 1.8  # The marks must be seen from the back of the room.
HALL_MARKS = 10  # Only the latest: at that size, more would hide the values.


def draw_planned(canvas: Canvas, grid: Grid, panel: Panel, playback: Playback, spot: Spot) -> None:
    """A backup that changed nothing leaves only a speck."""
    theme, place = canvas.theme, panel.live_run.value_map.place
    planned = [each for each in playback.shown if each.source == PLANNED]
    if canvas.hall:
        planned = planned[-HALL_MARKS:]
    notable = {(each.cell, each.column): each for each in planned if is_notable(each)}
    size = grid.cell * (HALL_ENLARGEMENT if canvas.hall else 1)
    for cell, column in {(each.cell, each.column) for each in planned} - notable.keys():
        canvas.icon("diamond", *spot(*place(cell), column), max(size * (0.13 if canvas.hall else 0.07), 4), theme.soft)
    for (cell, column), backup in notable.items():
        draw_diamond(canvas, spot(*place(cell), column), size * 1.25, backup.td_error)
    if (newest := playback.newest) and newest.source == PLANNED:
        colour, radius = theme.sign(newest.td_error), max(grid.cell * 0.3, 10) * (0.5 + playback.share / 2)
        canvas.dot(*spot(*place(newest.cell), newest.column), radius, colour, 0.5 - 0.3 * playback.share)
        if grid.cell >= ARROWS:
            updated_cell.outline(canvas, grid, panel, newest, colour)


def has_queue(panel: Panel) -> bool:
    return bool(panel.run.queue(1)) and not (panel.iteration or panel.live_run.greedy)


def _front(panel: Panel, playback: Playback) -> list[Queued] | None:
    """The queue is as the step left it, so it is held back until a slow step has played."""
    slow = panel.motion.phase or panel.motion.extra
    return None if slow and playback.pending else panel.run.queue(RANKED)


def _draw_rank(canvas: Canvas, rank: int, x: float, y: float, size: float) -> None:
    theme = canvas.theme
    ink, ground = (theme.well, theme.text) if rank == 1 else (theme.text, theme.well)
    canvas.stamp(badge(canvas, str(rank), size, ink, ground), x, y)


def draw_ranks(canvas: Canvas, grid: Grid, panel: Panel, playback: Playback) -> None:
    """Each stands on the edge that its move crosses."""
    if grid.cell < max(WEDGES, 2.4 * canvas.least):
        return
    for rank, (cell, action, _) in reversed(list(enumerate(_front(panel, playback) or [], 1))):
        (row, column), (dx, dy) = panel.live_run.value_map.place(cell), grid.directions[action]
        x, y = grid.centre(row + 0.4 * dy + 0.27 * dx, column + 0.4 * dx - 0.27 * dy)
        _draw_rank(canvas, rank, x, y, min(max(grid.cell * 0.14, 9), 12))


def draw_queue(canvas: Canvas, area: FRect, panel: Panel, playback: Playback) -> None:
    theme, front = canvas.theme, _front(panel, playback)
    canvas.text("Queue", area.x, area.y + 8, SMALL, face="bold")
    canvas.text("|δ|", area.right, area.y + 8, TINY, theme.soft, RIGHT)
    if not front:
        canvas.text("…", area.x, area.y + 25, SMALL, theme.soft)
        return
    names = panel.world.actions(panel.settings)
    for rank, (cell, action, priority) in enumerate(front[: int((area.h - 16) / LINE)], 1):
        y, (row, column) = area.y + 9 + LINE * rank, panel.live_run.value_map.place(cell)
        _draw_rank(canvas, rank, area.x + 7, y, 9)
        canvas.text(f"{row + 1}, {column + 1} {names[action]}", area.x + 19, y, SMALL, theme.soft, room=area.w * 0.3)
        length = area.w * 0.26 * priority / front[0].priority
        canvas.box(FRect(area.x + area.w * 0.45, y - 3, max(length, 3), 6), theme.soft, 3)
        canvas.text(precise(priority), area.right, y, SMALL, align=RIGHT, face="mono", room=area.w * 0.27)
