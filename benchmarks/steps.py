"""Times TD Lab's learning loop, statistics on, beside its peers on the same problems, and prints the ratios.

python -m benchmarks.steps [--jax-python PYTHON] [--rounds 5]

Each runs Q-learning with the same α, γ, ε, ranges and time limit, on one core, in CPU time. Compiling is not timed.
TD Lab is timed in `Run.advance`, the call behind the window and `train`, with its statistics and random tie-breaking.
The JAX and C loops keep no statistics, and take the first of equal actions. JAX works in 32-bit floats, and gets the
best of four tries: one seed or 256 at once, with or without XLA's flag for one compiled loop. With Fourier features,
JAX and NumPy take 256 cosines a step, while TD Lab and C build them from four. The steps per episode show how far each
has learned.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from gymnasium.envs.toy_text.frozen_lake import MAPS

from benchmarks.peers import gymnasium_numpy, plain_c
from benchmarks.peers.process import Job, Measure, jax_peer, start_contest
from sim.run.run import Run
from sim.worlds.catalog import open_world

SHARED = {"gamma": 0.99, "epsilon": 0.1, "initial_q": 0, "bins": 6, "order": 3, "replay": False, "lambda": 0}
LAKE = {"agent": "tabular", "alpha": 0.1, "initial_q": 1, "step_limit": 200}
CASES = {  # The world, its settings, and how many steps to time.
    "FrozenLake 8×8, tabular": ("frozenlake8", LAKE, 10**7),
    "Cart-pole, binned": ("cartpole", {"agent": "binned", "alpha": 0.1}, 10**7),
    "Cart-pole, raw linear": ("cartpole", {"agent": "linear", "features": "raw", "alpha": 0.01}, 10**7),
    "Cart-pole, Fourier": ("cartpole", {"agent": "linear", "features": "fourier", "alpha": 0.1}, 10**6),
}
ONE_LOOP = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000"


def describe(world: str, choices: dict[str, Any], steps: int) -> Job:
    """The problem in plain numbers, so that every peer is given the same one."""
    run = Run(open_world(world), SHARED | choices)
    settings, variables = run.settings, run.world.variables(run.settings)
    return run.choices | {
        "world": world,
        "choices": run.choices,
        "steps": steps,
        "model": settings.features if settings.agent == "linear" else settings.agent,
        "bins": SHARED["bins"],
        "limit": settings.step_limit,
        "low": [variable.low for variable in variables],
        "high": [variable.high for variable in variables],
        "lake": "".join(MAPS["8x8"]),
    }


def td_lab(job: Job) -> tuple[float, float]:
    run = Run(open_world(job["world"]), job["choices"])
    run.prepare()
    start = time.process_time()
    run.advance(job["steps"])
    return run.steps / (time.process_time() - start), run.steps / run.episodes


@contextmanager
def jax_peers(python: str, label: str, flags: str) -> Iterator[dict[str, Measure]]:
    with jax_peer(python, "jax_scan.py", flags) as ask:
        yield {
            f"JAX, 1 seed{label}": lambda job: ask(job | {"seeds": 1}),
            f"JAX, 256 seeds{label}": lambda job: ask(job | {"seeds": 256}),
        }


def compare(title: str, job: Job, contestants: dict[str, Measure], rounds: int) -> None:
    """The contestants take turns, so that a busy spell on the machine slows them all, and each keeps its best."""
    results = [{name: measure(job) for name, measure in contestants.items()} for _ in range(rounds)]
    best = {name: max(result[name] for result in results) for name in contestants}
    print(f"\n{title:<28}{'M steps/s':>10}{'TD Lab is':>12}{'steps/episode':>15}")
    for name, (rate, length) in best.items():
        print(f"  {name:<26}{rate / 1e6:>10.3f}{best['TD Lab'][0] / rate:>11.2f}×{length:>15.0f}", flush=True)


def main() -> None:
    options = start_contest(__doc__, "jax and gymnax")
    with ExitStack() as stack:
        contestants: dict[str, Measure] = {"TD Lab": td_lab, "Gymnasium + NumPy": gymnasium_numpy.measure}
        if options.jax_python:
            for label, flags in (("", ""), (", one loop", ONE_LOOP)):
                contestants |= stack.enter_context(jax_peers(options.jax_python, label, flags))
        if shutil.which("cc"):
            contestants["Plain C"] = plain_c.measure
        for title, case in CASES.items():
            compare(title, describe(*case), contestants, options.rounds)


if __name__ == "__main__":
    main()
