"""Times short jobs and first uses by the clock, from the command to its exit, beside a plain Gymnasium script.

python -m benchmarks.short_jobs [--against FOLDER]    FOLDER holds another release, which is timed in the same run

A first use starts with an empty cache of machine code, and a later one with what the first use left there. The
commands take turns, and each keeps its best round.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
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
# The default window, on a screen in memory, until both of its agents have their machine code.
FULL_SPEED = """
import os; os.environ["SDL_VIDEODRIVER"] = "dummy"
from sim.app.launch import launch
from sim.ui.window import display, session
app = launch((), simulated=False)
def frames():
    while not all(panel.run.kernels.ready for panel in app.panels):
        yield []
    os._exit(0)
display.show(display.open_window((1280, 720)), session.Session(app, session.blank_surface((1, 1))), frames())
"""
COMMANDS = {
    "5,000 steps on the lake, by `train`": "train --world frozenlake --steps 5000",
    "The same with `--headless`": "--world frozenlake --headless --speed 10000 --frames 10",
    "20 episodes of cart-pole": "train --world cartpole --episodes 20",
    "A million steps in a maze": "train --world classic --steps 1e6",
    "A million steps of cart-pole": "train --world cartpole --steps 1e6",
    "2,000 steps with a network": "train --world cartpole --agent neural --steps 2000",
    "A sweep of 60 runs": "sweep --world cliff --seeds 20 --alpha 0.1,0.3,0.5",
}
JOBS = {
    "A plain Gymnasium script, 5,000 steps on the lake": ["-c", PLAIN_SCRIPT],
    "The same by `sim.api`": ["-c", "import sim.api; sim.api.make('frozenlake').train(5000).q"],
    **{name: ["main.py", *command.split()] for name, command in COMMANDS.items()},
    "The window's wait for full speed": ["-c", FULL_SPEED],
}


def seconds(arguments: list[str], tree: Path, cache: str) -> float:
    """An installed program has its bytecode, so this one may write it too."""
    environment = os.environ | {"TDLAB_CACHE_DIR": cache, "PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=tree, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def first_and_later(arguments: list[str], trees: list[Path]) -> list[float]:
    times = []
    for tree in trees:
        with tempfile.TemporaryDirectory() as cache:
            times += [seconds(arguments, tree, cache) for _ in range(2)]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="a checkout of another release")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    trees = [ROOT, *filter(None, [options.against and options.against.resolve()])]
    print("| Seconds | First use | Later |" + " The other release: first use | Later |" * bool(options.against))
    print("|---" * (1 + 2 * len(trees)) + "|")
    for name, arguments in JOBS.items():
        rounds = [first_and_later(arguments, trees) for _ in range(options.rounds)]
        print(f"| {name} |", *(f"{min(times):.2f} |" for times in zip(*rounds, strict=True)), flush=True)


if __name__ == "__main__":
    main()
