"""Times short jobs by the clock, from the command to its exit, on first use and later, beside a plain script.

Run it as `python -m benchmarks.short_jobs`. Each figure is the least of three runs.
"""

import os
import subprocess
import sys
import tempfile
import time

PLAIN_SCRIPT = """
import gymnasium, numpy as np
env, rng, q = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0), np.zeros((16, 4))
state, _ = env.reset(seed=0)
for _ in range(5000):
    action = int(rng.integers(4) if rng.random() < 0.1 else q[state].argmax())
    after, reward, ended, cut, _ = env.step(action)
    q[state, action] += 0.1 * (reward + 0.99 * q[after].max() * (not ended) - q[state, action])
    state = env.reset()[0] if ended or cut else after
"""
JOBS = {
    "A plain Gymnasium script, 5,000 steps": ["-c", PLAIN_SCRIPT],
    "train on a maze, 5,000 steps": ["main.py", "train", "--world", "classic", "--steps", "5000"],
    "The same from Python": ["-c", "import sim.api; sim.api.make('classic').train(5000).q"],
    "train on cart-pole, 20 episodes": ["main.py", "train", "--world", "cartpole", "--episodes", "20"],
}


def seconds(arguments: list[str], cache: str) -> float:
    began, environment = time.perf_counter(), os.environ | {"TDLAB_CACHE_DIR": cache}
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def first_and_later(arguments: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        return seconds(arguments, cache), seconds(arguments, cache)


def main() -> None:
    print(f"{'':<40}{'first use':>10}{'later':>10}")
    for name, arguments in JOBS.items():
        first, later = map(min, zip(*(first_and_later(arguments) for _ in range(3)), strict=True))
        print(f"{name:<40}{first:>8.2f} s{later:>8.2f} s", flush=True)


if __name__ == "__main__":
    main()
