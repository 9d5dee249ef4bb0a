"""The agent in a maze: its move, a slip, and the cells that a slow update is about."""

import math

from pygame import FRect

from sim.app.panel import Panel
from sim.numerals import brief
from sim.run.last_step import LastStep
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour
from sim.ui.maps import updated_cell
from sim.ui.maps.grid import ALL_NUMBERS, ONE_NUMBER, Grid
from sim.ui.maps.maze_extras import along_arc
from sim.ui.maps.td_errors import PILLS
from sim.worlds.maze.maze import CLIFF_REWARD, Maze

BUMP = 0.22  # How far, in cells, the agent gets towards a wall.


def draw_agent(canvas: Canvas, grid: Grid, panel: Panel, lingering: bool) -> None:
    live_run, motion = panel.live_run, panel.motion
    last, here = live_run.last, grid.centre(*live_run.value_map.place(live_run.present))
    facing: Point = (0, 0)
    if panel.run.algorithm.looks_ahead and lingering:
        _draw_lookahead(canvas, grid, panel)
    if last is not None:
        if lingering or motion.duration:
            if not canvas.hall:
                updated_cell.draw_outlines(canvas, grid, panel)
            _draw_slip(canvas, grid, panel, last)
            updated_cell.draw_callout(canvas, grid, panel)
        facing = grid.directions[last.action]
        if motion.travel < 1:
            here = _on_the_way(grid, panel, last, motion.travel)
    radius = min(max(grid.cell * (0.16 if grid.cell >= ALL_NUMBERS else 0.26), 4), 24)
    lowered = grid.undivided and ("v" in panel.shown or panel.shows_route or not panel.run.algorithm.learns_policy)
    if lowered and grid.cell >= ONE_NUMBER:  # It takes the arrow's place, under the number.
        here, radius = (here[0], here[1] + grid.cell * 0.24), min(radius, grid.cell * 0.18)
    elif canvas.hall and grid.cell >= ALL_NUMBERS:
        radius = grid.cell * 0.125
    if canvas.hall and last is not None and last.terminated and live_run.present == last.next_state:
        sunk = (0.08 if lowered else 0.32) * motion.travel * (grid.cell >= ONE_NUMBER)  # Below the reward.
        here, radius = (here[0], here[1] + grid.cell * sunk), min(radius, max(grid.cell * 0.14, 4))
    draw_face(canvas, here, radius, facing)


def draw_face(canvas: Canvas, at: Point, radius: float, facing: Point) -> None:
    x, y = at
    canvas.dot(x, y, radius + max(radius * 0.14, 1.5), (14, 17, 22))
    canvas.dot(x, y, radius, (255, 255, 255))
    if radius >= 6:
        for side in (-1, 1):
            eye = x + radius * (0.33 * side + 0.2 * facing[0]), y + radius * (0.22 * facing[1] - 0.1)
            canvas.dot(*eye, radius * 0.14, (14, 17, 22))


def _on_the_way(grid: Grid, panel: Panel, last: LastStep, travel: float) -> Point:
    """A slip, or a move in the wind, sets off the way it meant to go and curves round to the way it really goes."""
    maze, place = panel.world, panel.live_run.value_map.place
    assert isinstance(maze, Maze)
    source, target = place(last.state), place(last.next_state)
    eased, swing = travel * travel * (3 - 2 * travel), math.sin(math.pi * travel)
    if teleport := next((each for each in maze.teleports if each.source == source), None):
        return grid.centre(*along_arc(teleport, eased))
    (rx, ry), (mx, my) = grid.directions[last.move], grid.directions[last.action]
    wind = maze.wind[source[1]] if maze.wind else 0
    down: float = target[0] - source[0]
    right: float = target[1] - source[1]
    fell = last.reward == CLIFF_REWARD not in (panel.settings.living_reward, maze.bump_reward) and not last.terminated
    if fell:  # It goes over the cliff, and only then appears at the start.
        down, right = min(max(ry - wind, -source[0]), grid.rows - 1 - source[0]), rx
    gets_there = down * ry + right * rx > 0
    real = 0 if gets_there else BUMP * swing
    meant = BUMP * swing if last.move != last.action else 0
    rise = eased * eased if wind and rx else eased
    return grid.centre(
        source[0] + down * rise + ry * real + my * meant, source[1] + right * eased + rx * real + mx * meant
    )


def _draw_slip(canvas: Canvas, grid: Grid, panel: Panel, last: LastStep) -> None:
    theme, (x, y) = canvas.theme, grid.centre(*panel.live_run.value_map.place(last.state))
    if last.move != last.action and panel.motion.reached("move"):
        size = min(max(grid.cell * 0.25, 12), 30)
        for action, colour in ((last.action, theme.text), (last.move, theme.slip)):
            dx, dy = grid.directions[action]
            aside = 0.27 * grid.cell * (grid.cell >= ONE_NUMBER)
            reach = max(grid.cell * 0.5, 11)
            badge = FRect(0, 0, size * 0.9, size * 0.9)
            badge.center = x + dx * reach + abs(dy) * aside, y + dy * reach - abs(dx) * aside
            _draw_badge(
                canvas, badge.clamp(grid.area.inflate(8, 8)).center, size, (dx, dy), colour, action == last.move
            )


def _draw_badge(canvas: Canvas, at: Point, size: float, direction: Point, colour: Colour, solid: bool) -> None:
    """The move that happened is solid. The one that was meant is hollow."""
    canvas.dot(*at, size * 0.45, colour)
    if not solid:
        canvas.dot(*at, size * 0.45 - 1.5, canvas.theme.well)
    canvas.arrow(*at, size * 0.58, direction, canvas.theme.well if solid else colour)


def _draw_lookahead(canvas: Canvas, grid: Grid, panel: Panel) -> None:
    """Each action is tried in turn and undone. Its r + γ V(s′) stays written on that side of the cell."""
    live_run, motion, theme = panel.live_run, panel.motion, canvas.theme
    state, table = live_run.present, live_run.run.table
    if live_run.bellman is None or table is None or not table.live[state] or motion.progress < 1:
        return
    if grid.cell < max(PILLS, 5 * canvas.least):
        return
    place, worth = live_run.value_map.place(state), live_run.bellman.preferences[state]
    (x, y), trying = grid.centre(*place), motion.pondering * len(grid.directions)
    canvas.box(grid.square(*place).inflate(-4, -4), theme.well, grid.cell / 16)
    for action, (dx, dy) in enumerate(grid.directions):
        if int(trying) == action:
            reach = 0.8 * grid.cell * math.sin(math.pi * (trying % 1))
            canvas.dot(x + dx * reach, y + dy * reach, grid.cell * 0.16, theme.text, 0.5)
        elif action < trying:
            colour, size = theme.good if worth[action] == worth.max() else theme.soft, min(max(grid.cell * 0.13, 9), 17)
            edge = x + dx * grid.cell * 0.46, y + dy * grid.cell * 0.36
            canvas.text(brief(worth[action]), *edge, size, colour, (1 + dx) / 2, "bold")
