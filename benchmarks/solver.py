"""Times the exact solver beside bettermdptools' vectorised value iteration, and then on the largest mazes.

Run it as `python -m benchmarks.solver`, after `pip install bettermdptools`.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from bettermdptools.algorithms.planner import Planner
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

from sim.solver.solver import backup, solve
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.maze.maze import MAX_SIDE, OFFSETS, transitions

GAMMA = 0.99
PEER_THRESHOLD = 1e-12  # The peer stops once no value changes by more, which bounds its error by about 1e-10.


def fastest(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def beside_the_peer(seed: int) -> None:
    """Each side starts from its own transition table, and uses 64-bit floats."""
    rows = generate_random_map(100, seed=seed)
    table = transitions(parse_maze("\n".join(rows)), slip=2 / 3, living_reward=0)
    iterate = Planner(FrozenLakeEnv(desc=rows).P).value_iteration_vectorized
    ours, solution = fastest(partial(solve, table, GAMMA), 5)
    theirs, (peer_values, _, _) = fastest(partial(iterate, GAMMA, 3000, PEER_THRESHOLD, np.float64), 2)
    bound = np.abs(solution.q.max(axis=1) - solution.values).max() / (1 - GAMMA)
    print(
        f"100x100 lake {seed}: TD Lab {ours:.3f} s, bettermdptools {theirs:.2f} s, ratio {theirs / ours:.1f}; "
        f"our error is under {bound:.0e}, and the answers differ by {np.abs(peer_values - solution.values).max():.0e}"
    )


def labyrinth(side: int) -> str:
    """Corridors dug depth first, so that one path joins any two cells."""
    rng = np.random.default_rng(0)
    grid = np.full((side, side), "#")
    grid[0, 0], path = "S", [(0, 0)]
    while path:
        row, column = path[-1]
        around = [(row + 2 * down, column + 2 * right) for down, right in OFFSETS]
        if solid := [cell for cell in around if min(cell) >= 0 and max(cell) < side and grid[cell] == "#"]:
            path.append(cell := solid[rng.integers(len(solid))])
            grid[cell] = grid[(row + cell[0]) // 2, (column + cell[1]) // 2] = "."
        else:
            path.pop()
    grid[-1, -1] = "G"
    return "\n".join(map("".join, grid))


def largest_mazes() -> None:
    mazes = {
        "labyrinth": labyrinth(MAX_SIDE - 1),
        "lake": "\n".join(generate_random_map(MAX_SIDE, seed=0)),
        "open floor": "\n".join(generate_random_map(MAX_SIDE, p=1, seed=0)),
    }
    for name, text in mazes.items():
        maze = parse_maze(text)
        table = transitions(maze, slip=0.2, living_reward=0)
        times = [f"{fastest(partial(solve, table, gamma), 1)[0]:.2f} s at gamma {gamma}" for gamma in (0.9, 0.999, 1)]
        one_backup = fastest(partial(backup, table, np.zeros(len(table.live)), GAMMA), 5)[0]
        print(f"{len(maze.cells)}x{len(maze.cells)} {name}: {', '.join(times)}; one backup {one_backup * 1e3:.0f} ms")


if __name__ == "__main__":
    for seed in range(3):
        beside_the_peer(seed)
    largest_mazes()
