"""Times each feature by command, from Python and in the window, at a usual size and at ten times that.

python -m benchmarks.interfaces [WORD ...]    only the features whose names hold one of the words

The usual size is 100,000 steps in a 30×30 maze, a graph of 1,000 states or a sweep of 1,000 runs. Ten times that is a
million steps in 95×95, and so on. The code is already compiled, and a command's time includes starting it. The frames
are those of `--headless`, which draws as the window does.
"""

import contextlib
import io
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.frames import random_maze
from sim import api
from sim.worlds.maze.files.maze_file import format_maze

ROOT = Path(__file__).parents[1]
WINDOW = "--headless --json --frames 200 --speed 64"


class Feature(NamedTuple):
    name: str
    command: str = ""
    python: Callable[[], Any] | None = None
    window: str = ""


def write_inputs(times: int) -> None:
    """The files that the features name, in the working folder."""
    side, states, rng = round(30 * math.sqrt(times)), 1000 * times, random.Random(times)
    maze = format_maze(random_maze(side))
    Path("maze.txt").write_text(maze, encoding="utf-8")
    Path("small.txt").write_text(format_maze(random_maze(round(12 * math.sqrt(times)))), encoding="utf-8")
    wind = " ".join(str(column % 3) for column in range(side))
    Path("windy.txt").write_text(f"wind = {wind}\n{maze}", encoding="utf-8")
    rows = [
        f"s{state}, a{action}, s{to}, 1/3, {rng.randrange(-3, 3)}"
        for state in range(states)
        for action in range(2)
        for to in rng.sample(range(states), 3)
    ]
    Path("graph.txt").write_text("\n".join(["gamma = 0.95", "state, action, next, chance, reward", *rows]), "utf-8")
    np.save("table.npy", np.random.default_rng(0).random((side * side, 4)))
    Path("near.py").write_text(example("features.md"), encoding="utf-8")
    Path("lake.py").write_text(example("homework.md").replace("2000", str(2000 * times)), encoding="utf-8")


def example(page: str) -> str:
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[0]


def learning(name: str, world: str, steps: int, **settings: Any) -> Feature:
    flags = " ".join(f"--{key.strip('_').replace('_', '-')} {value}" for key, value in settings.items())
    scene = f"--world {world} {flags}"
    return Feature(name, f"train {scene} --steps {steps}", lambda: api.make(world, **settings).train(steps), scene)


def features(times: int) -> Iterator[Feature]:
    steps, seeds = 100_000 * times, 100 * times
    for rule in ("monte-carlo", "double-q", "dyna-q", "dyna-q-plus", "prioritized-sweeping", "actor-critic"):
        yield learning(rule, "maze.txt", steps, rule=rule)
    for rule in ("batch-monte-carlo", "residual-gradient"):
        yield learning(rule, "maze.txt", steps, rule=rule)
    yield learning("lambda-return", "maze.txt", steps, rule="lambda-return", lambda_=0.8)
    yield learning("batch-td, 12×12 and 38×38", "small.txt", 100_000, rule="batch-td")
    yield Feature("exit step", "solve --world maze.txt --exit-step", lambda: api.solve("maze.txt", exit_step=True))
    yield Feature("inside view", window="--inside --world maze.txt --agent linear")
    yield Feature(
        "inside a network", window=f"--inside --world cartpole --agent neural --hidden {'64x64' if times > 1 else 64}"
    )
    yield learning("reinforce", "cartpole", steps, rule="reinforce")
    yield learning("n-step, n = 8 and 80", "walk1000", 100_000, rule="prediction", n_step=8 * times)
    yield learning("planning 50 and 500", "dyna", 10_000, rule="dyna-q", planning=50 * times)
    yield learning("true online traces", "windy.txt", steps, rule="sarsa", lambda_=0.9, traces="true-online")
    yield learning("mountain car", "mountaincar", steps)
    yield learning("network", "cartpole", steps, agent="neural")
    yield learning("graph", "graph.txt", steps)
    yield learning("own features", "maze.txt", steps, features="near.py")
    yield learning("own agent", "maze.txt", steps // 10, agent=ROOT / "assets" / "example_agent.py")
    yield Feature("solve a graph", "solve --world graph.txt --json", lambda: api.solve("graph.txt").records())
    yield Feature(
        "exact sweeps",
        "solve --world windy.txt --sweeps 100",
        lambda: api.solve("windy.txt", sweeps=100),
        "--world windy.txt --keys i",
    )
    yield Feature(
        "plot", "solve --world maze.txt --plot out.png", lambda: api.solve("maze.txt").plot().savefig("out.png")
    )
    yield Feature(
        "table file",
        "evaluate table.npy --world maze.txt",
        lambda: api.load("table.npy", world="maze.txt").evaluate(),
        "--world maze.txt --load table.npy",
    )
    yield Feature(
        "trace",
        f"train --world classic --steps {steps // 10} --trace out.csv",
        lambda: api.make("classic").train(steps // 10, trace=True).updates(),
    )
    yield Feature(
        "sweep",
        f"sweep --world cliff --seeds {seeds} --alpha 0.1:1:0.1 --x alpha --plot out.png",
        lambda: api.sweep("cliff", seeds=seeds, alpha=np.linspace(0.1, 1, 10).tolist()).records(),
    )
    yield Feature("figure 6.3", f"figure 6.3 out.png --runs {seeds // 10}")
    yield Feature("check", "check lake.py")
    yield Feature(
        "handout, 1280×720 and 3840×2160",
        f"record out.pdf --lesson tour --size {'3840x2160' if times > 1 else '1280x720'}",
    )
    yield Feature("watch", window="watch lake.py")
    yield Feature("hall view", f"record out.mp4 --hall --seconds {6 * times}", window="--hall --world maze.txt")
    yield Feature("lesson", f"record out.mp4 --lesson tour --seconds {15 * times}")


def tdlab(arguments: str) -> str:
    command = [sys.executable, str(ROOT / "main.py"), *arguments.split()]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed program has its bytecode.
    return subprocess.run(command, env=environment, capture_output=True, check=True, encoding="utf-8").stdout


def seconds(work: Callable[[], Any]) -> str:
    began = time.perf_counter()
    with contextlib.redirect_stderr(io.StringIO()):
        work()
    return f"{time.perf_counter() - began:.2f}"


def measure(feature: Feature) -> list[str]:
    return [
        seconds(lambda: tdlab(feature.command)) if feature.command else "",
        seconds(feature.python) if feature.python else "",
        f"{json.loads(tdlab(f'{feature.window} {WINDOW}'))['frame_ms']['p99']:.1f}" if feature.window else "",
    ]


def main() -> None:
    found: dict[str, list[list[str]]] = {}
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(times)
            for feature in features(times):
                if any(word in feature.name for word in sys.argv[1:] or [""]):
                    if times == 1:
                        measure(feature)  # It may have to compile.
                    found.setdefault(feature.name, []).append(measure(feature))
    print("| Usual size / ten times | Command, s | Python, s | Frame, 99th percentile, ms |\n|---|---|---|---|")
    for name, sizes in found.items():
        print(f"| {name} |", *(f"{' / '.join(filter(None, pair))} |" for pair in zip(*sizes, strict=True)))


if __name__ == "__main__":
    main()
