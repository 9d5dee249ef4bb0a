"""Random mazes, and edits that block a best path, for the learning benchmark."""

from dataclasses import replace

import numpy as np

from sim.run.exact_values import greedy_start_value
from sim.run.run import Run
from sim.solver.solver import solve, start_value
from sim.worlds.maze.maze import Cell, Maze
from sim.worlds.world import World

# The share of cells that are walls, and that are fire pits.
KINDS = {"sparse": (0.05, 0.02), "walled": (0.28, 0.02), "pits": (0.08, 0.15)}
# A share of the optimum means nothing when the best plan is to stay clear of every exit and earn 0.
WORTHWHILE = 0.005


def best_value(world: World) -> float:
    settings = world.resolve({})
    table = world.table(settings)
    assert table is not None
    return start_value(table, solve(table, settings.gamma).values)


def greedy_value(run: Run) -> float:
    """The exact start value of the run's greedy policy, which breaks ties at random."""
    assert run.table is not None
    return greedy_start_value(run.table, run.settings.gamma, run.q)


def random_maze(kind: str, side: int, gamma: float, seed: int) -> Maze:
    """The start and the goal are in opposite corners."""
    rng = np.random.default_rng([seed, side])
    walls, pits = KINDS[kind]
    while True:
        cells = rng.choice([Cell.WALL, Cell.EXIT, Cell.OPEN], (side, side), p=[walls, pits, 1 - walls - pits])
        rewards = np.where(cells == Cell.EXIT, -1.0, 0.0)
        cells[-1, 0], rewards[-1, 0] = Cell.START, 0.0
        cells[0, -1], rewards[0, -1] = Cell.EXIT, 1.0
        maze = Maze(cells, rewards, header={"gamma": gamma})
        if best_value(maze) >= WORTHWHILE:
            return maze


def with_wall(maze: Maze, state: int) -> Maze:
    cells = maze.cells.copy()
    cells.flat[state] = Cell.WALL
    return replace(maze, cells=cells)


def blocked(maze: Maze) -> Maze:
    """The maze with one more wall: the one that costs the most, yet leaves the goal worth reaching."""
    edits = [with_wall(maze, int(state)) for state in np.flatnonzero(maze.cells == Cell.OPEN)]
    values = np.array([best_value(edit) for edit in edits])
    return edits[np.where(values >= WORTHWHILE, values, np.inf).argmin()]
