"""Times Gymnasium worlds, a user's agent, saved runs, pacing and sweeps, on small and large inputs.

python -m benchmarks.features [gym] [learning] [agent] [saved] [pacing] [sweep]

Times are by the clock, and each is the least of a few tries, so run it on an idle machine. Compiling is not timed.
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from assets import ASSETS
from sim import api
from sim.experiments.sweep import Sweep
from sim.experiments.tally import Length
from sim.run.pacing import advance_for
from sim.run.run import Run
from sim.saving.archive import load_run, save_run
from sim.user_code.loading import load_agent
from sim.worlds.catalog import open_world
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.world import World


def fastest(work: Callable[[], Any], repeats: int = 3) -> float:
    """The seconds that the quickest of a few tries took, which is the one that other programs disturbed least."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def largest_maze() -> World:
    rows = [["."] * 300 for _ in range(300)]
    rows[0][0], rows[-1][-1] = "S", "G"
    return parse_maze("\n".join(map("".join, rows)), "300x300")


def ready(world: World, steps: int = 1, custom: type | None = None, **choices: Any) -> Run:
    run = Run(world, choices | ({"agent": "custom"} if custom else {}), custom=custom)
    run.prepare()
    run.advance(steps)
    return run


def gym() -> None:
    """Learning speed, beside the same environment stepped at random with no learning at all."""
    import gymnasium

    def bare(env: Any, actions: list[Any]) -> None:
        env.reset(seed=0)
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()

    steps = 10_000
    for id in ("FrozenLake-v1", "Taxi-v4", "Blackjack-v1", "CartPole-v1", "MountainCar-v0", "Acrobot-v1"):
        env, opening = gymnasium.make(id), fastest(partial(open_world, f"gym:{id}"))
        alone = fastest(partial(bare, env, [int(env.action_space.sample()) for _ in range(steps)]))
        learning = fastest(partial(ready(open_world(f"gym:{id}")).advance, steps))
        print(f"{id}: opens in {opening * 1e3:.0f} ms; {steps / learning:,.0f} steps/s; alone {steps / alone:,.0f}")


def learning() -> None:
    """The mean return of the last hundred episodes with default settings, for five seeds."""
    for id, episodes in (("Taxi-v4", 2000), ("MountainCar-v0", 500), ("Acrobot-v1", 300), ("Pendulum-v1", 300)):
        learners = (api.make(f"gym:{id}", seed=seed).train(episodes=episodes) for seed in range(5))
        print(f"{id}, {episodes} episodes:", *(f"{learner.returns[-100:].mean():.0f}" for learner in learners))


def agent() -> None:
    """The example agent's steps a second, and the time to read it after a step and to copy it for stepping back."""
    cls = load_agent(ASSETS / "example_agent.py")
    for world, steps in ((open_world("classic"), 1), (open_world("cartpole"), 50_000), (largest_maze(), 1_000_000)):
        run = ready(world, steps, cls)
        rate = 20_000 / fastest(partial(run.advance, 20_000))
        look = fastest(lambda run=run: (run.step(), run.values([run.state])))  # type: ignore[misc]
        rows, snapshot = len(run.handlers[0].capture().thaw().q), fastest(run.snapshot)
        print(
            f"{world.name}, {rows:,} rows: {rate:,.0f} steps/s; look {look * 1e3:.1f} ms; copy {snapshot * 1e3:.1f} ms"
        )


def saved() -> None:
    """The size of a saved run, and the time to write and to read it."""
    cartpole = open_world("cartpole")
    runs = {
        "classic": ready(open_world("classic"), 10**5),
        "cart-pole, linear": ready(cartpole, 10**5),
        "cart-pole, tabular": ready(cartpole, 10**6, agent="tabular"),
        "300x300 maze": ready(largest_maze(), 10**7),
        "a million remembered steps": ready(cartpole, 10**6, agent="binned", replay=True, replay_size=10**6),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.tdlab"
        for name, run in runs.items():
            saving, loading = fastest(partial(save_run, run, path)), fastest(partial(load_run, path))
            print(
                f"{name}: {path.stat().st_size / 1e6:.3f} MB; save {saving * 1e3:.0f} ms; load {loading * 1e3:.0f} ms"
            )


def pacing() -> None:
    """How long a call for 10 ms really takes."""
    for name in ("classic", "cartpole", "gym:Acrobot-v1"):
        run = ready(open_world(name))
        times = [1e3 * fastest(partial(advance_for, run, 0.01), 1) for _ in range(200)]
        print(f"{name}: median {np.median(times):.2f} ms; 99th percentile {np.percentile(times, 99):.2f} ms")


def sweep() -> None:
    """Many short runs against one run of as many steps, and then one core against two."""

    def once(world: World, seeds: int, episodes: int, jobs: int) -> None:
        experiment = Sweep(world, {"alpha": ["0.3", "0.6"]}, seeds, Length(episodes, "episodes"))
        experiment.prepare()
        experiment.run(jobs, threading.Event())

    cliff, short = open_world("cliff"), Sweep(open_world("cliff"), {"alpha": ["0.5"]}, 6000, Length(100, "episodes"))
    short.prepare()
    many = fastest(partial(short.run, 1, threading.Event()), 1)
    steps = sum(int(trials.outcomes["steps"].sum()) for trials in short.combinations[0].trials)
    long = Run(cliff, {"alpha": 0.5})
    long.prepare()
    one = fastest(partial(long.advance, steps), 1)
    print(f"cliff, 6,000 runs of 100 episodes: {many:.2f} s, against {one:.2f} s for one run ({many / one:.2f}x)")

    cases = ("cartpole", 10, 300), ("classic", 20, 10**5), ("classic", 5000, 500), ("gym:MountainCar-v0", 8, 500)
    for name, seeds, episodes in cases:
        one, two = (fastest(partial(once, open_world(name), seeds, episodes, jobs), 2) for jobs in (1, 2))
        print(
            f"{name}, {2 * seeds} runs of {episodes:,} episodes: {one:.2f} s, and {two:.2f} s on two ({one / two:.2f}x)"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gym, learning, agent, saved, pacing, sweep)}
    for name in sys.argv[1:] or parts:
        print(f"\n{name}")
        parts[name]()
