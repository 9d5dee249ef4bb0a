"""The steps that a target is made of: those that wait for a backup, and the return as it passes along them."""

import functools
import itertools

from agents.values.backups import EXPERIENCED, KEPT
from sim.app.panel import Panel
from sim.numerals import brief
from sim.run.last_step import Backup, LastStep
from sim.ui.drawing.badges import badge
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import Colour
from sim.ui.maps import updated_cell
from sim.ui.maps.grid import ALL_NUMBERS, ONE_NUMBER, Grid
from sim.ui.maps.playback import Playback

# How far down and across from a cell's middle the path runs, to be clear of its numbers.
BESIDE_FOUR, BESIDE_ONE, UNDER_ONE = (-0.19, 0.22), (-0.04, 0.34), (0.14, 0.36)
UNDER_LARGE = (0.27, 0.36)
MOST_NUMBERED = 16
MOST_LINES = 160

Move = tuple[int, int]  # From one cell to another.


def draw_path(canvas: Canvas, grid: Grid, panel: Panel, playback: Playback) -> None:
    live_run, theme = panel.live_run, canvas.theme
    if (last := live_run.last) is None:
        return
    waiting = canvas.keep(
        "waiting", (live_run, live_run.changes, panel.run.steps), lambda: panel.run.waiting_steps(KEPT)
    )
    backups = [each for each in last.backups if each.source == EXPERIENCED]
    if not waiting and len(backups) < 2:
        return

    under = UNDER_LARGE if canvas.hall else UNDER_ONE
    down, across = under if grid.undivided else BESIDE_FOUR if grid.cell >= ALL_NUMBERS else BESIDE_ONE

    @functools.cache
    def point(cell: int) -> Point:
        row, column = live_run.value_map.place(cell)
        return grid.centre(row + down, column + across)

    backwards = not waiting and backups[0].state == last.state
    cells = [each.cell for each in backups][:: -1 if backwards else 1] + [cell for cell, _ in waiting]
    moves = list(itertools.pairwise([*cells, live_run.value_map.cell_of(last.next_state)]))
    # A move is green while it waits, and takes the colour of its δ once it has been learned from.
    colours: dict[Move, Colour] = dict.fromkeys(moves[::-1], theme.good)
    done = sum(each.source == EXPERIENCED for each in playback.shown)
    in_turn = moves[::-1] if backwards else moves
    colours.update((move, theme.sign(each.td_error)) for move, each in zip(in_turn, backups[:done], strict=False))

    width = min(max(grid.cell / 26, 1), 2.5)
    lines = {(min(move), max(move)): colour for move, colour in colours.items() if move[0] != move[1]}
    left, reached = moves[-1]
    if moves.count((left, reached)) + moves.count((reached, left)) == 1:  # A new line grows as the agent moves.
        colour = lines.pop((min(left, reached), max(left, reached)))
        canvas.line(point(left), _between(point(left), point(reached), panel.motion.travel), colour, width)
    for (start, end), colour in itertools.islice(lines.items(), MOST_LINES):
        canvas.line(point(start), point(end), colour, width)
    for cell, colour in {start: colour for (start, _), colour in reversed(colours.items())}.items():
        canvas.dot(*point(cell), width * 1.9, colour)

    if waiting and backups:
        _draw_span(canvas, grid, panel, last, [(point(start), point(end)) for start, end in moves])
    elif playback.newest and done:
        earlier, later = map(point, in_turn[done - 1])
        _draw_return(canvas, grid, panel, playback.newest, _between(later, earlier, min(2 * playback.share, 1)))


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _draw_span(canvas: Canvas, grid: Grid, panel: Panel, last: LastStep, moves: list[tuple[Point, Point]]) -> None:
    """The n steps are counted from the cell that is updated, up to the one whose value stands in for the rest."""
    theme, arrived = canvas.theme, panel.motion.travel == 1
    if arrived and not canvas.hall:
        target = grid.square(*panel.live_run.value_map.place(last.next_state))
        canvas.box(target.inflate(-2, -2), theme.good, grid.cell / 14, stroke=2)
    if len(moves) > MOST_NUMBERED or grid.cell < ONE_NUMBER:
        return
    counts: dict[Point, list[str]] = {}
    for count, (start, end) in enumerate(moves if arrived else moves[:-1], 1):
        x, y = _between(start, end, 0.5)
        counts.setdefault((round(x), round(y)), []).append(str(count))
    for at, numbers in counts.items():
        text = ",".join(numbers) if len(numbers) < 4 else f"{numbers[0]}…{numbers[-1]}"
        canvas.stamp(badge(canvas, text, 10 if grid.cell > 50 else 8.5, theme.well, theme.good), *at)


def _draw_return(canvas: Canvas, grid: Grid, panel: Panel, backup: Backup, at: Point) -> None:
    updated_cell.outline(canvas, grid, panel, backup, canvas.theme.sign(backup.td_error))
    canvas.dot(*at, max(grid.cell * 0.3, 18), canvas.theme.good, 0.25)
    updated_cell.draw_label(canvas, grid, f"G {brief(backup.target)}", at, canvas.theme.good)
