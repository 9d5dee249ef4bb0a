"""The way that the greedy actions lead from a maze's start, if no move slips."""

import numpy as np

from sim.settings import Settings
from sim.views.cells import CellValues
from sim.views.marks import Place
from sim.worlds.maze.maze import OFFSETS, Maze

LONGEST = 2000  # A route is followed for at most so many moves.


def greedy_route(maze: Maze, settings: Settings, cells: CellValues) -> tuple[Place, ...]:
    """The route's cells.

    It ends at an exit, a cliff, an untried cell or a tie that leads nowhere better, or where it meets itself.
    """
    if cells.preferences is None:
        return ()
    (rows, columns), live = maze.cells.shape, maze.live
    moves = maze.table(settings).outcomes[..., 0]  # The first branch of each action is the move that was meant.
    route = [divmod(int(maze.starts.argmax()), columns)]
    passed, jumps = set[Place](), {each.source for each in maze.teleports}
    while (here := route[-1]) not in passed and live[here] and cells.visited[here] and len(route) < LONGEST:
        passed.add(here)
        best = np.flatnonzero(cells.preferences[here] == cells.preferences[here].max())
        # A tie between ways that lead uphill is a choice of equally good routes. Any other is ignorance.
        onward = cells.summary.ravel()[moves[here[0] * columns + here[1], best]["next_state"]]
        if len(best) != 1 and here not in jumps and (onward <= cells.summary[here]).any():
            break
        action = int(best[0])
        move = moves[here[0] * columns + here[1], action]
        there = divmod(int(move["next_state"]), columns)
        if maze.fell(move["reward"], move["terminated"], settings.living_reward) and here not in jumps:
            (down, right), wind = OFFSETS[maze.moves[action]], maze.wind[here[1]] if maze.wind else 0
            there = min(max(here[0] + down - wind, 0), rows - 1), min(max(here[1] + right, 0), columns - 1)
        if there != here:
            route.append(there)
    return tuple(route)
