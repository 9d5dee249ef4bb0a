"""Measures how well the default settings learn, on seeds and mazes that they were not tuned on.

python -m benchmarks.learning [targets] [cartpole] [mazes] [prediction]

`targets` prints the figures that the manual gives, and how well an agent recovers when its best path is blocked. The
other parts try each model with other rules on cart-pole, in the bundled mazes, and at predicting a given policy.

In a maze, a run is scored by the exact start value of its greedy policy. Cart-pole is solved at a mean return of 475
over 100 episodes, so episode 100 is the earliest possible.
"""

import argparse
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.learning_mazes import KINDS, best_value, blocked, greedy_value, random_maze
from sim.run.run import Run
from sim.settings import Choices
from sim.solver.policies import greedy_policy
from sim.solver.solver import policy_values
from sim.worlds.catalog import open_world
from sim.worlds.world import World

FIRST_SEED = 2000  # The defaults were tuned on lower seeds.
NEAR = 0.95  # The share of the optimal start value that counts as finding the best policy.
MODELS: dict[str, Choices] = {
    "tabular": {"agent": "tabular"},
    "binned": {"agent": "binned"},
    **{name: {"agent": "linear", "features": name} for name in ("fourier", "tiles", "quadratic", "raw")},
    "neural": {"agent": "neural"},
}
VARIANTS: dict[str, Choices] = {
    "Q-learning": {},
    "SARSA": {"rule": "sarsa"},
    "Expected SARSA": {"rule": "expected-sarsa"},
    "λ 0.8": {"lambda": 0.8},
    "SARSA, λ 0.8": {"rule": "sarsa", "lambda": 0.8},
    "replay": {"replay": True},
    "lookahead": {"rule": "prediction", "policy": "lookahead"},
}
MAZES = ("classic", "bridge", "cliff", "frozenlake", "frozenlake8", "rooms", "labyrinth")

Rows = Iterator[list[Any]]  # The first is the heading.


def runs(world: World, choices: Choices, seeds: int, **length: int) -> Iterator[Run]:
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        run = Run(world, {**choices, "seed": seed})
        run.advance(**length)
        yield run


def tally(outcomes: Any) -> str:
    return f"{np.sum(outcomes)} of {len(outcomes)}"


def classic(model: str, steps: int, gap: float, seeds: int) -> str:
    """How many seeds come within `gap` of the classic maze's best start value, and how many are there much later."""
    maze = open_world("classic")
    floor, near = best_value(maze) - gap, []
    for run in runs(maze, MODELS[model], seeds, steps=steps):
        first = greedy_value(run) >= floor
        run.advance(9 * steps)
        near.append((first, greedy_value(run) >= floor))
    first_time, later = np.transpose(near)
    return f"{tally(first_time)}; {tally(later)} at ten times the length"


def balance(choices: Choices, seeds: int, within: int, until: int) -> tuple[str, str, str]:
    """How many seeds are solved `within` so many episodes, their median, and how many of them hold `until` later."""
    world, solved_at, held = open_world("cartpole"), [], []
    for run in runs(world, choices, seeds, episodes=within):
        solved_at.append(run.solved_at or np.inf)
        if run.solved_at:
            run.advance(episodes=until - within)
            held.append(run.recent_episodes(100)["return"].mean() >= world.solved_return)
    return tally(np.isfinite(solved_at)), f"{np.median(solved_at):.0f}", tally(held)


def unseen(kind: str, gamma: float) -> str:
    """How near to the best the default agent comes, in eighteen random mazes of one kind."""
    shares, optima = [], []
    for side, seed in itertools.product((10, 15, 20), range(FIRST_SEED, FIRST_SEED + 6)):
        maze = random_maze(kind, side, gamma, seed)
        optima.append(best_value(maze))
        shares += [greedy_value(run) / optima[-1] for run in runs(maze, {}, 1, steps=5_000_000)]
    worst = f"worst {min(shares):.1%} of {optima[np.argmin(shares)]:.3f}"
    return f"{tally(np.array(shares) >= NEAR)}; median {np.median(shares):.1%}, {worst}"


def recovery(maze: Any) -> str:
    """How many trained agents find the new best policy after a wall is put across their path."""
    edited, before, after = blocked(maze), [], []
    optimum = best_value(edited)
    for run in runs(maze, {}, 30, steps=1_000_000):
        run.retune(run.choices, edited)
        before.append(greedy_value(run) / optimum)
        run.advance(200_000)
        after.append(greedy_value(run) / optimum)
    return f"{tally(np.array(after) >= NEAR)}; median {np.median(before):.0%} → {np.median(after):.0%} of {optimum:.3f}"


def targets() -> Rows:
    yield ["Case", "Target", "Measured"]
    for model, steps, gap, share, seeds in (
        ("tabular", 20_000, 0.01, 95, 200),
        ("fourier", 200_000, 0.02, 90, 40),
        ("neural", 200_000, 0.02, 90, 10),
    ):
        yield [f"Classic, {model}", f"{share}% within {gap} after {steps:,} steps", classic(model, steps, gap, seeds)]
    for model, target, seeds, within, until in (
        ("fourier", "95% solved, median 120", 100, 500, 1200),
        ("binned", "90% solved within 1,000, median 200", 200, 1000, 2000),
        ("neural", "80% solved within 500", 20, 500, 1500),
    ):
        measured = "{}, median {}; {} hold".format(*balance(MODELS[model], seeds, within, until))
        yield [f"Cart-pole, {model}", target, f"{measured} at {until:,}"]
    for kind, gamma in itertools.product(KINDS, (0.9, 0.99)):
        yield [f"Random mazes: {kind}, γ {gamma}", f"{NEAR:.0%} of optimal after 5 M steps", unseen(kind, gamma)]
    mazes = {name: open_world(name) for name in ("classic", "bridge", "frozenlake8")}
    for kind, side, gamma in ("walled", 10, 0.9), ("walled", 20, 0.99), ("pits", 10, 0.99):
        mazes[f"{kind} {side}×{side}, γ {gamma}"] = random_maze(kind, side, gamma, FIRST_SEED)
    for name, maze in mazes.items():
        yield [f"Best path blocked: {name}", "90% recover in 200,000 steps", recovery(maze)]


def cartpole() -> Rows:
    models = {"binned": 20, "fourier": 10, "tiles": 10, "quadratic": 20, "neural": 4}
    yield ["", *models]
    for name, variant in VARIANTS.items():
        cells = [
            "—"
            if model == "neural" and name not in ("SARSA", "Expected SARSA", "lookahead")
            else "{}, {}, {}".format(*balance({**MODELS[model], **variant}, seeds, 500, 1000)).replace(" of ", "/")
            for model, seeds in models.items()
        ]
        yield [name, *cells]


def mazes() -> Rows:
    worlds = [open_world(name) for name in MAZES]
    yield ["", *MAZES]
    yield ["optimal", *(f"{best_value(world):.3g}" for world in worlds)]
    variants = {
        f"tabular, {name}": variant for name, variant in VARIANTS.items() if variant and "policy" not in variant
    }
    for name, choices in (MODELS | variants).items():
        steps = 200_000 if name == "neural" else 1_000_000
        values = [
            np.median([np.nan if run.diverged else greedy_value(run) for run in runs(world, choices, 3, steps=steps)])
            for world in worlds
        ]
        yield [name, *("diverges" if np.isnan(value) else f"{value:.3g}" for value in values)]


def prediction_error(run: Run) -> float:
    """The root of the mean squared error of V, with each state weighted by its visits."""
    preferences = run.given_preferences
    assert run.table is not None and preferences is not None
    exact = policy_values(run.table, greedy_policy(preferences), run.settings.gamma)
    return float(np.sqrt(np.average((run.q[:, 0] - exact) ** 2, weights=run.visits().visits[:, 0])))


def prediction() -> Rows:
    cases = [("walk", "random"), ("classic", "random"), ("classic", "optimal"), ("rooms", "optimal")]
    cases += [("cartpole", "random"), ("cartpole", "optimal")]
    yield ["", *map(", ".join, cases)]
    for name, model in MODELS.items():
        cells = []
        for world, policy in cases:
            some = runs(open_world(world), {**model, "rule": "prediction", "policy": policy}, 3, steps=200_000)
            if world == "cartpole":
                starts = np.random.default_rng(0).uniform(-0.05, 0.05, (100, 4))
                cells.append(f"{np.median([run.values(starts).mean() for run in some]):.1f}")
            else:
                cells.append(f"{np.median([prediction_error(run) for run in some]):.3f}")
        yield [name, *cells]


def main() -> None:
    tables = {table.__name__: table for table in (targets, cartpole, mazes, prediction)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(tables)} (all)")
    parts = parser.parse_args().parts
    if unknown := set(parts) - set(tables):
        parser.error(f"there is no part called {min(unknown)}")
    for name in parts or tables:
        print(f"\n## {name}\n")
        for number, row in enumerate(tables[name]()):
            print("|", " | ".join(row), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
