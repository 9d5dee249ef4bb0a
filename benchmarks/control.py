"""How well each control algorithm learns with its defaults, on seeds that they were not tuned on.

python -m benchmarks.control
"""

from typing import Any

import numpy as np

from agents.catalog import RULES, description
from benchmarks.learning_mazes import best_value
from sim.run.exact_values import greedy_start_value
from sim.run.run import Run
from sim.worlds.catalog import open_world

SEEDS = range(2000, 2100)
NEAR = 0.03
CASES: dict[str, dict[str, Any]] = {rule: {"rule": rule} for rule in RULES if not description(rule).predicts} | {
    "4-step sarsa": {"rule": "sarsa", "n_step": 4},
    "softmax q-learning": {"explore": "softmax"},
}


def greedy_value(run: Run) -> float:
    """The exact worth of the best action by its values, or of the likeliest by its policy."""
    assert run.table is not None
    preferences = run.values(np.arange(len(run.q)), "π") if run.algorithm.learns_policy else run.q
    return greedy_start_value(run.table, run.settings.gamma, preferences)


def near_optimal(choices: dict[str, Any], seeds: range, lengths: tuple[int, ...]) -> list[int]:
    """How many seeds are near the optimum in the classic maze, after each of these numbers of steps."""
    world, counts = open_world("classic"), [0] * len(lengths)
    goal = best_value(world) - NEAR
    for seed in seeds:
        run = Run(world, choices | {"seed": seed})
        for place, length in enumerate(lengths):
            run.advance(length - run.steps)
            counts[place] += greedy_value(run) >= goal
    return counts


def solved_at(rule: str, seed: int) -> int | None:
    """The episode at which cart-pole is solved, if within 1,000."""
    run = Run(open_world("cartpole"), {"rule": rule, "seed": seed})
    while run.episodes < 1000 and not run.solved_at and not run.diverged:
        run.advance(episodes=50)
    return run.solved_at


def main() -> None:
    print(f"Of {len(SEEDS)} seeds, those within {NEAR} of optimal in classic after 20,000 and 200,000 steps")
    for name, choices in CASES.items():
        print(f"{name:24}", *near_optimal(choices, SEEDS, (20_000, 200_000)), flush=True)
    print("Those that solve cart-pole, and their median episode")
    for rule in "actor-critic", "reinforce", "monte-carlo":
        solved = list(filter(None, (solved_at(rule, seed) for seed in SEEDS)))
        print(f"{rule:24}", len(solved), np.median(solved), flush=True)


if __name__ == "__main__":
    main()
