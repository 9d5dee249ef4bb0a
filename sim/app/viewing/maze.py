"""A maze's view: its plan and the numbers on its cells."""

import numpy as np

from agents.values.bins import Bins
from sim.app.panel import Panel
from sim.app.sources.playback import other_estimates
from sim.app.viewing import step_marks
from sim.app.viewing.greedy_route import greedy_route
from sim.app.viewing.looking import Looking, cell_values, trouble
from sim.app.viewing.maze_marks import maze_marks
from sim.numerals import plain
from sim.views.cells import CellValues
from sim.views.marks import Outline
from sim.views.maze import Ground, Jump, MazeCells, MazePlan, MazeView, Push, Tag
from sim.worlds.maze.maze import CLIFF_REWARD, LETTERS, OFFSETS, Cell, Maze
from sim.worlds.world import coordinates

MOST_LIVELY = 300  # While steps are still animated, only a maze this small is read afresh in every frame.


def maze_view(looking: Looking, maze: Maze) -> MazeView:
    panel, playback = looking.panel, looking.source.playback()
    turn = panel.turn("map") if maze.cells.size > MOST_LIVELY or not panel.motion.duration else None
    values = panel.memo.once_for(turn, cell_values, looking.source)
    if not looking.detailed:  # A map full of zeros would hide the few numbers that matter.
        live_run = panel.live_run
        states = live_run.present, (live_run.last or live_run.active).state
        values = values._replace(zeros_in=tuple(map(live_run.value_map.place, states)))
    cells, marks, mistake = MazeCells(panel.memo(plan_of, maze), values, "v" in panel.shown), None, None
    if panel.settings.exit_step:
        cells = cells._replace(valued_exits=np.argwhere(maze.cells == Cell.EXIT))
    if panel.shows_route:
        cells = cells._replace(route=panel.memo(greedy_route, maze, panel.settings, values))
    if playback:
        marks = maze_marks(looking, playback, maze, cells)
        estimates = other_estimates(panel, playback).values() if looking.source.by_action else ()
        cells = cells._replace(
            values=_without(marks.pushes, values),
            estimates=tuple(panel.live_run.value_map.on_map(each).copy() for each in estimates),
            blocks=_blocks(panel, maze),
            highlights=step_marks.highlights(looking, playback),
        )
        mistake = None if panel.live_run.greedy else panel.live_run.first_mistake()
    outlines = (
        mistake and mistake.update and Outline(panel.live_run.value_map.place(mistake.update.state), "slip"),
        looking.pointed and Outline(looking.pointed.place, "soft"),
        *(Outline(place, "text") for place in panel.pointed_at),
    )
    paint = (panel.brush.tool, panel.brush.size) if panel.brush else None
    return MazeView(cells, tuple(filter(None, outlines)), marks, trouble(panel), paint)


def plan_of(maze: Maze) -> MazePlan:
    exits = maze.cells == Cell.EXIT
    best = maze.rewards[exits].max() if exits.any() else 0
    is_goal = (maze.rewards > 0) | ((maze.rewards == best) & (best < 0))  # If all exits cost, the cheapest is the goal.
    ground = np.select(
        [maze.cells == Cell.WALL, maze.cells == Cell.CLIFF, exits & is_goal, exits & (maze.rewards < 0), exits],
        [Ground.WALL, Ground.CLIFF, Ground.GOAL, Ground.PIT, Ground.HOLE],
        Ground.FLOOR,
    )
    step, changing = maze.changes[0] if maze.changes else (0, {})
    first_of_kind = {kind: place for place, (kind, _) in sorted(changing.items(), reverse=True)}
    return MazePlan(
        ground=ground,
        live=maze.live,
        rewards=np.where(maze.cells == Cell.CLIFF, CLIFF_REWARD, maze.rewards),
        starts=np.argwhere(maze.starts & (not maze.starts_anywhere)),
        directions=tuple((float(OFFSETS[move][1]), float(OFFSETS[move][0])) for move in maze.moves),
        wind=maze.wind,
        jumps=tuple(
            Jump(each.source, each.target, letter, plain(each.reward, signed=True))
            for each, letter in zip(maze.teleports, LETTERS, strict=False)
        ),
        changing=tuple(changing),
        change_notes=tuple(
            Tag(place, f"{'opens' if kind == Cell.OPEN else Cell(kind).name.lower()} at {step:,}")
            for kind, place in first_of_kind.items()
        ),
    )


def _without(pushes: tuple[Push, ...], values: CellValues) -> CellValues:
    """The values without the chances that are being pushed.

    Those change in every frame, so they are drawn as marks instead.
    """
    if values.chances is None or not pushes:
        return values
    chances = values.chances.copy()
    chances[tuple(zip(*(push.spot for push in pushes), strict=True))] = 0
    return values._replace(chances=chances)


def _blocks(panel: Panel, maze: Maze) -> tuple[tuple[int, ...], ...]:
    bins = getattr(panel.run.model, "rows", None)
    return panel.memo(_block_edges, bins, maze.cells.shape) if isinstance(bins, Bins) else ()


def _block_edges(bins: Bins, shape: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    numbers = ([bins.bin(axis, at) for at in coordinates((count,)).ravel()] for axis, count in enumerate(shape))
    return tuple((0, *(np.flatnonzero(np.diff(each)) + 1).tolist()) for each in numbers)
