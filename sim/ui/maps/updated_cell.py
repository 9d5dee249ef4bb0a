"""The cell that the equation is about, the one that its target comes from, and the terms of a slow update."""

from sim.app.panel import Panel
from sim.numerals import brief
from sim.run.last_step import Backup
from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour
from sim.ui.maps.grid import ARROWS, ONE_NUMBER, WEDGES, Grid
from sim.ui.maps.update_terms import Term
from sim.ui.panels.equation import phase_colour

SMALL_CELL = 52  # In the hall view, a tag on the edge of a smaller one would hide what is in it.


def outline(canvas: Canvas, grid: Grid, panel: Panel, backup: Backup, colour: Colour) -> None:
    """The value that a backup moved: an action's wedge, or a whole cell."""
    row, column = panel.live_run.value_map.place(backup.cell)
    if grid.cell >= WEDGES and panel.run.algorithm.by_action and not grid.undivided:
        canvas.path(grid.wedge(row, column, backup.column), colour, 2 if grid.cell >= ONE_NUMBER else 1)
    else:
        canvas.box(grid.square(row, column).inflate(-2, -2), colour, grid.cell / 14, stroke=2)


def draw_term(canvas: Canvas, grid: Grid, panel: Panel, term: Term) -> None:
    row, column = panel.live_run.value_map.place(term.cell)
    width = min(max(grid.cell / 14, 1.5), 3)
    if grid.undivided or len(term.columns) != 1:
        canvas.box(grid.square(row, column).inflate(-1, -1), term.colour, grid.cell / 14, stroke=width)
        return
    (x, y), (dx, dy), half = grid.centre(row, column), grid.directions[term.columns[0]], grid.cell / 2 - 2
    corners = [(x, y), *((x + (dx + side * dy) * half, y + (dy + side * dx) * half) for side in (-1, 1))]
    canvas.path([*corners, (x, y)], term.colour, width * 1.25)
    for corner in corners:
        canvas.dot(*corner, width / 2, term.colour)


def draw_outlines(canvas: Canvas, grid: Grid, panel: Panel) -> None:
    last, motion = panel.live_run.last, panel.motion
    if last is None or (backup := last.backup) is None:
        return
    if grid.cell >= ARROWS and not panel.live_run.greedy:
        colour = canvas.theme.sign(backup.td_error) if motion.reached("error") else phase_colour(canvas, "before")
        outline(canvas, grid, panel, backup, colour)
    if motion.phase in ("target", "error"):
        target = grid.square(*panel.live_run.value_map.place(last.next_state))
        canvas.box(target.inflate(-2, -2), phase_colour(canvas, "target"), grid.cell / 14, stroke=2.5)


def draw_callout(canvas: Canvas, grid: Grid, panel: Panel) -> None:
    last, phase = panel.live_run.last, panel.motion.phase
    if last is None or (backup := last.backup) is None or phase is None or phase == "move":
        return
    if canvas.hall and backup.td_error == 0:  # It would draw every eye to a step where nothing happens.
        return
    text, state = {
        "before": (f"before {brief(backup.before)}", backup.state),
        "target": (f"target {brief(backup.target)}", last.next_state),
        "error": (f"δ {brief(backup.td_error, signed=True)}", backup.state),
        "after": (f"{brief(backup.before)} → {brief(backup.after)}", backup.state),
    }[phase]
    colour = canvas.theme.sign(backup.td_error) if phase == "error" else phase_colour(canvas, phase)
    x, y = grid.centre(*panel.live_run.value_map.place(state))
    lift = grid.cell / 2 + 12 if canvas.hall and grid.cell < SMALL_CELL else max(grid.cell / 2, 18)
    rise = lift if y - lift - 10 > grid.area.top else -lift
    if canvas.hall and phase == "target" and last.terminated:  # Above the reward, since the agent is below it.
        rise = max(grid.cell * 0.34, 18)
    elif canvas.hall and not grid.undivided:  # A cell's corners are clear of its four numbers.
        x += grid.cell / 2 * (1 if x + grid.cell < grid.area.right else -1)
    draw_label(canvas, grid, text, (x, y - rise), colour)


def draw_label(canvas: Canvas, grid: Grid, text: str, at: Point, colour: Colour) -> None:
    badge = sprites.badge(text, canvas.whole(15 if canvas.hall else 13), canvas.theme.well, colour)
    half = badge.get_width() / canvas.scale / 2
    canvas.stamp(badge, min(max(at[0], grid.area.left + half), grid.area.right - half), at[1])
