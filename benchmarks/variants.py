"""Times the loop with each of its options, on small and large worlds, and checks that memory stays flat.

python -m benchmarks.variants [--memory]
"""

import argparse
import time
from typing import Any

import numpy as np

from sim.run.run import Run
from sim.worlds.catalog import open_world
from sim.worlds.maze.maze import MAX_SIDE, Cell, Maze
from sim.worlds.world import World

SECONDS = 0.3
TILES = {"agent": "linear", "features": "tiles"}
VARIANTS: dict[str, dict[str, Any]] = {
    "tabular": {"agent": "tabular"},
    "tabular, SARSA": {"agent": "tabular", "rule": "sarsa"},
    "tabular, prediction": {"agent": "tabular", "rule": "prediction"},
    "tabular, lookahead": {"agent": "tabular", "rule": "prediction", "policy": "lookahead"},
    "tabular, Q(λ = 0.9)": {"agent": "tabular", "lambda": 0.9},
    "tabular, SARSA(λ = 0.9)": {"agent": "tabular", "rule": "sarsa", "lambda": 0.9},
    "tabular, replay of 8": {"agent": "tabular", "replay": True, "batch": 8},
    "binned": {"agent": "binned"},
    "quadratic": {"agent": "linear", "features": "quadratic"},
    "Fourier": {"agent": "linear", "features": "fourier"},
    "Fourier, Q(λ = 0.9)": {"agent": "linear", "features": "fourier", "lambda": 0.9},
    "tiles": TILES,
    "tiles, Q(λ = 0.9)": TILES | {"lambda": 0.9},
}


def open_field(side: int) -> Maze:
    cells = np.full((side, side), Cell.OPEN)
    cells[0, 0], cells[-1, -1] = Cell.START, Cell.EXIT
    return Maze(cells, (cells == Cell.EXIT) * 1.0)


def rate(world: World, choices: dict[str, Any]) -> float:
    """Steps per CPU second, once the run is under way."""
    run, steps, seconds = Run(world, choices), 1000, 0.0
    run.prepare()
    while seconds < SECONDS and not run.diverged:
        steps, start = 2 * steps, time.process_time()
        run.advance(steps)
        seconds = time.process_time() - start
    return np.nan if run.diverged else steps / seconds


def report_rates() -> None:
    worlds = {"4×3": open_world("classic"), "30×30": open_field(30), "300×300": open_field(MAX_SIDE)}
    worlds["Cart-pole"] = open_world("cartpole")
    print(f"{'M steps/s':<26}", *(f"{name:>10}" for name in worlds))
    for name, choices in VARIANTS.items():
        print(f"{name:<26}", *(f"{rate(world, choices) / 1e6:>10.2f}" for world in worlds.values()), flush=True)


def report_memory() -> None:
    import resource  # Windows has no such module.

    run = Run(open_world("frozenlake8"))
    for power in range(5, 10):
        run.advance(10**power - run.steps)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"{run.steps:>15,} steps: peak resident size {peak:,} (kB on Linux, bytes on macOS)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="follow the peak memory over a billion steps")
    report_memory() if parser.parse_args().memory else report_rates()


if __name__ == "__main__":
    main()
