"""Every control algorithm in every finite world, with its defaults, on seeds that they were not tuned on.

python -m benchmarks.survey [names of algorithms or worlds, to survey only those]

The worlds are the bundled finite ones and four classic tables: RiverSwim, a recycling robot, the gambler and walk-on.
A seed learns if, after a million steps, the exact start value of its greedy policy is within 5% of the best. A pair
of an algorithm and a world passes if at least 9 of its 10 seeds learn, or else name the cause in their report.

The gambler is the hardest. Q-learning overrates its noisy values there, where Double Q does not. Dyna's model keeps
only one outcome of a bet, and prioritized sweeping counts too few tries to tell close bets apart on some seeds.
"""

import argparse
import threading
from collections import Counter
from typing import Any

from agents.catalog import RULES, description
from benchmarks.classic_tables import TABLES
from sim.api.report import report_on
from sim.api.training import Training
from sim.run.run import Run
from sim.settings import Choices
from sim.worlds.catalog import WORLDS, open_world
from sim.worlds.world import World

SEEDS = range(3000, 3010)  # Tuning used those below 1000.
STEPS = 1_000_000
TOLERANCE = 0.05  # The share of the best start value by which the greedy policy's exact value may fall short.
ENOUGH = 9
LEARNS, UNEXPLAINED = "learns", "no cause named"
ALGORITHMS: dict[str, Choices] = {rule: {"rule": rule} for rule in RULES if not description(rule).predicts} | {
    "4-step-sarsa": {"rule": "sarsa", "n_step": 4},
    "sarsa-lambda": {"rule": "sarsa", "lambda": 0.8},
    "q-lambda": {"rule": "q-learning", "lambda": 0.8},
}


def finite_worlds() -> dict[str, World]:
    bundled = {name: world for name in WORLDS if (world := open_world(name)).shape}
    return bundled | {name: write() for name, write in TABLES.items()}


def outcome(world: World, choices: Choices, steps: int = STEPS) -> str:
    """`LEARNS` if the run comes near the best, and otherwise the cause that its report names."""
    settings = world.resolve(choices)
    if settings.agent in settings.algorithm.misfits:  # Prioritized sweeping cannot use Baird's features.
        choices = {**choices, "agent": "tabular"}
    training = Training(Run(world, choices))
    training.learn(steps, None, threading.Event())
    report: dict[str, Any] = report_on(training, False, lambda note: None)
    if report["diverged"]:
        return "diverges"
    best = report["optimal_value"]
    return LEARNS if report["greedy_value"] >= best - TOLERANCE * abs(best) else report["cause"] or UNEXPLAINED


def main() -> None:
    worlds, totals = finite_worlds(), Counter[str]()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*ALGORITHMS, *worlds]))
    names = parser.parse_args().names
    if unknown := set(names) - {*ALGORITHMS, *worlds}:
        parser.error(f"there is no algorithm or world called {min(unknown)}")
    print(f"The pairs in which fewer than {ENOUGH} of {len(SEEDS)} seeds get within {TOLERANCE:.0%} in {STEPS:,} steps")
    for algorithm in [name for name in ALGORITHMS if name in names] or ALGORITHMS:
        for name in [name for name in worlds if name in names] or worlds:
            found = Counter(outcome(worlds[name], {**ALGORITHMS[algorithm], "seed": seed}) for seed in SEEDS)
            explained = found.total() - found[UNEXPLAINED] >= ENOUGH
            totals["learn" if found[LEARNS] >= ENOUGH else "name the cause" if explained else "fall short"] += 1
            if found[LEARNS] < ENOUGH:
                counts = "; ".join(f"{count} {what}" for what, count in found.most_common())
                print(f"{algorithm:22}{name:13}{counts}", flush=True)
    print(f"Of {totals.total()} pairs,", ", ".join(f"{count} {what}" for what, count in totals.most_common()))


if __name__ == "__main__":
    main()
