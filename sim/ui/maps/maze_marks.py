"""The marks of the latest step in a maze, with a function for each kind."""

import math
from collections.abc import Sequence

import numpy as np
from pygame import FRect

from sim.ui.drawing import sprites
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL
from sim.ui.maps.grid import ALL_NUMBERS, ARROWS, ONE_NUMBER, WEDGES, Grid
from sim.ui.maps.marks import draw_changes, draw_diamond, draw_face, draw_traces
from sim.ui.maps.td_errors import PILLS
from sim.ui.maps.values_and_arrows import ARROW_GAP, LONGEST_ARROW
from sim.views.marks import Mark, Place, Position
from sim.views.maze import Bonuses, LookaheadMarks, MazeAgent, MazeMarks, Planning, Push, ReturnPath, Slip, Tag

BONUS_KEY = 20  # The height of the line that says what the bars of bonuses mean.
SMALL_CELL = 52  # With large labels, a tag on the edge of a smaller cell would hide what is in it.


def draw_marks(canvas: Canvas, grid: Grid, marks: MazeMarks) -> None:
    if marks.bonuses:
        _draw_bonuses(canvas, grid, marks.bonuses)
    draw_changes(canvas, marks.changes, grid.square)
    draw_traces(canvas, marks.traces, grid.corner, grid.cell * (1.5 if canvas.style.bold else 1))
    for spot, ink, _ in marks.replayed:
        draw_diamond(canvas, grid.corner(*spot), max(grid.cell * 0.12, 5), ink)
    if marks.path:
        _draw_path(canvas, grid, marks.path)
    _draw_planning(canvas, grid, marks.planning)
    _draw_pushes(canvas, grid, marks.pushes)
    if marks.lookahead:
        _draw_lookahead(canvas, grid, marks.lookahead)
    if marks.updated and grid.cell >= ARROWS:
        _draw_updated(canvas, grid, marks.updated)
    if marks.successor:
        _draw_successor(canvas, grid, marks.successor, 2.5)
    if marks.slip:
        _draw_slip(canvas, grid, marks.slip)
    if marks.callout:
        _draw_callout(canvas, grid, marks.callout, marks.callout_on_exit)
    _draw_agent(canvas, grid, marks.agent)


def _draw_agent(canvas: Canvas, grid: Grid, agent: MazeAgent) -> None:
    (x, y), cell = grid.centre(*agent.at), grid.cell
    radius = min(max(cell * (0.16 if cell >= ALL_NUMBERS else 0.26), 4), 24)
    lowered = grid.undivided and agent.under_number
    if lowered and cell >= ONE_NUMBER:
        y, radius = y + cell * 0.24, min(radius, cell * 0.18)
    elif canvas.style.large_labels and cell >= ALL_NUMBERS:
        radius = cell * 0.125
    if agent.sunk is not None:
        y += cell * (0.08 if lowered else 0.32) * agent.sunk * (cell >= ONE_NUMBER)
        radius = min(radius, max(cell * 0.14, 4))
    draw_face(canvas, (x, y), radius, agent.facing)


def _draw_updated(canvas: Canvas, grid: Grid, mark: Mark) -> None:
    """The value that a backup moved: an action's wedge, or a whole cell."""
    if grid.cell >= WEDGES and grid.by_action and not grid.undivided and grid.plan.live[mark.spot.place]:
        canvas.path(grid.wedge(*mark.spot), canvas.colour(mark.ink), 2 if grid.cell >= ONE_NUMBER else 1)
    else:
        canvas.box(grid.square(*mark.spot.place).inflate(-2, -2), canvas.colour(mark.ink), grid.cell / 14, stroke=2)


def _draw_successor(canvas: Canvas, grid: Grid, place: Place, stroke: float) -> None:
    canvas.box(grid.square(*place).inflate(-2, -2), canvas.theme.good, grid.cell / 14, stroke=stroke)


def _draw_callout(canvas: Canvas, grid: Grid, callout: Tag, on_exit: bool) -> None:
    (x, y), large = grid.centre(*callout.at), canvas.style.large_labels
    lift = grid.cell / 2 + 12 if large and grid.cell < SMALL_CELL else max(grid.cell / 2, 18)
    rise = lift if y - lift - 10 > grid.area.top else -lift
    if large and on_exit:  # It goes above the reward, since the agent is below that.
        rise = max(grid.cell * 0.34, 18)
    elif large and not grid.undivided:  # A cell's corners are clear of its four numbers.
        x += grid.cell / 2 * (1 if x + grid.cell < grid.area.right else -1)
    _draw_tag(canvas, grid, callout, (x, y - rise))


def _draw_tag(canvas: Canvas, grid: Grid, tag: Tag, at: Point) -> None:
    size = canvas.whole(15 if canvas.style.large_labels else 13)
    badge = sprites.badge(tag.text, size, canvas.theme.well, canvas.colour(tag.ink))
    place = FRect(0, 0, badge.width / canvas.scale, badge.height / canvas.scale).move_to(center=at)
    canvas.stamp(badge, *place.clamp(grid.area.x, grid.room.y, grid.area.w, grid.room.h).center)


def _draw_slip(canvas: Canvas, grid: Grid, slip: Slip) -> None:
    """The move that happened is solid. The one that was meant is hollow."""
    theme, (x, y), size = canvas.theme, grid.centre(*slip.place), min(max(grid.cell * 0.25, 12), 30)
    aside, reach = 0.27 * grid.cell * (grid.cell >= ONE_NUMBER), max(grid.cell * 0.5, 11)
    for action, rim, ground, ink in (
        (slip.meant, theme.text, theme.well, theme.text),
        (slip.moved, theme.slip, None, theme.well),
    ):
        (dx, dy), badge = grid.directions[action], FRect(0, 0, size * 0.9, size * 0.9)
        badge.center = x + dx * reach + abs(dy) * aside, y + dy * reach - abs(dx) * aside
        at = badge.clamp(grid.area.inflate(8, 8)).center
        canvas.dot(*at, size * 0.45, rim)
        if ground:
            canvas.dot(*at, size * 0.45 - 1.5, ground)
        canvas.arrow(*at, size * 0.58, (dx, dy), ink)


def _draw_lookahead(canvas: Canvas, grid: Grid, lookahead: LookaheadMarks) -> None:
    if grid.cell < max(PILLS, 5 * canvas.least):
        return
    (x, y), cell = grid.centre(*lookahead.place), grid.cell
    canvas.box(grid.square(*lookahead.place).inflate(-4, -4), canvas.theme.well, cell / 16)
    for (text, ink), (dx, dy) in zip(lookahead.worth, grid.directions, strict=False):
        edge = x + dx * cell * 0.46, y + dy * cell * 0.36
        canvas.text(text, *edge, min(max(cell * 0.13, 9), 17), canvas.colour(ink), (1 + dx) / 2, "bold")
    for dx, dy in grid.directions[len(lookahead.worth) :][:1]:
        canvas.dot(
            x + dx * lookahead.reach * cell, y + dy * lookahead.reach * cell, cell * 0.16, canvas.theme.text, 0.5
        )


def _draw_path(canvas: Canvas, grid: Grid, path: ReturnPath) -> None:
    under = (0.27 if canvas.style.large_labels else 0.14), 0.36
    (down, across), width = under if grid.undivided else grid.beside_numbers, min(max(grid.cell / 26, 1), 2.5)

    def point(at: Position) -> Point:
        return grid.centre(at[0] + down, at[1] + across)

    for start, end, ink in path.lines:
        canvas.line(point(start), point(end), canvas.colour(ink), width)
    for place, ink, _ in path.dots:
        canvas.dot(*point(place), width * 1.9, canvas.colour(ink))
    if path.last_cell:
        _draw_successor(canvas, grid, path.last_cell, 2)
    for at, text, ink in path.counts if grid.cell >= ONE_NUMBER else ():
        x, y = map(round, point(at))
        canvas.badge(text, x, y, 10 if grid.cell > 50 else 8.5, canvas.theme.well, canvas.colour(ink))
    if path.updated and path.carried:
        _draw_updated(canvas, grid, path.updated)
        canvas.dot(*point(path.carried.at), max(grid.cell * 0.3, 18), canvas.theme.good, 0.25)
        _draw_tag(canvas, grid, path.carried, point(path.carried.at))


def _draw_planning(canvas: Canvas, grid: Grid, planning: Planning) -> None:
    """A backup that changed nothing leaves only a speck. Each rank in the queue stands on the edge that it crosses."""
    size, speck = (grid.cell * 1.8, 0.13) if canvas.style.bold else (grid.cell, 0.07)
    for spot in planning.unchanged:
        canvas.icon("diamond", *grid.corner(*spot), max(size * speck, 4), canvas.theme.soft)
    for spot, ink, _ in planning.changed:
        draw_diamond(canvas, grid.corner(*spot), max(size * 0.15, 5), ink)
    if newest := planning.newest:
        radius = max(grid.cell * 0.3, 10) * (0.5 + newest.strength / 2)
        canvas.dot(*grid.corner(*newest.spot), radius, canvas.colour(newest.ink), 0.5 - 0.3 * newest.strength)
        if grid.cell >= ARROWS:
            _draw_updated(canvas, grid, newest)
    ranked = list(enumerate(planning.queued, 1)) if grid.cell >= max(WEDGES, 2.4 * canvas.least) else []
    for rank, (row, column, action) in reversed(ranked):
        dx, dy = grid.directions[action]
        x, y = grid.centre(row + 0.4 * dy + 0.27 * dx, column + 0.4 * dx - 0.27 * dy)
        draw_rank(canvas, rank, x, y, min(max(grid.cell * 0.14, 9), 12))


def _draw_bonuses(canvas: Canvas, grid: Grid, bonuses: Bonuses) -> None:
    """A move's bar lies just inside the edge that the move crosses. The key goes under the maze."""
    if grid.cell < WEDGES:
        return
    thickness, colour = max(grid.cell * (0.05 if canvas.style.bold else 0.03), 1.5), canvas.theme.good
    for row, column, action in np.argwhere(bonuses.shares > 0).tolist():
        (dx, dy), length = grid.directions[action], 0.7 * grid.cell * float(bonuses.shares[row, column, action])
        bar = FRect(0, 0, *((thickness, length) if dx else (length, thickness)))
        bar.center = grid.centre(row + 0.465 * dy, column + 0.465 * dx)
        canvas.fill(bar, colour)
    canvas.text(bonuses.key, grid.area.x, grid.area.bottom + BONUS_KEY / 2, SMALL, colour)


def draw_rank(canvas: Canvas, rank: int, x: float, y: float, size: float) -> None:
    theme = canvas.theme
    canvas.badge(str(rank), x, y, size, *((theme.well, theme.text) if rank == 1 else (theme.text, theme.well)))


def _draw_pushes(canvas: Canvas, grid: Grid, pushes: Sequence[Push]) -> None:
    for (row, column, action), chance, ink, sign in pushes if grid.cell >= ARROWS else ():
        (dx, dy), colour = grid.directions[action], canvas.colour(ink)
        length = LONGEST_ARROW * math.sqrt(max(chance, 0))
        middle, beyond = ARROW_GAP + length / 2, min(ARROW_GAP + length + 0.08, 0.5)
        canvas.arrow(*grid.centre(row + dy * middle, column + dx * middle), length * grid.cell, (dx, dy), colour)
        if sign and grid.cell >= ONE_NUMBER:
            sprite = sprites.sign(canvas.whole(min(grid.cell * 0.2, 13)), sign > 0, canvas.theme.well, colour)
            canvas.stamp(sprite, *grid.centre(row + dy * beyond, column + dx * beyond))
