"""Times `tdlab check` on a class of ordinary scripts, against running the same scripts plainly, one after another.

python -m benchmarks.marking [STUDENTS]

Each script has a world, a rule, a length and settings drawn at random, and one in four has a mistake.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SCRIPT = """\
import gymnasium as gym
import numpy as np

env = gym.make("{world}")
Q = np.zeros((env.observation_space.n, env.action_space.n))
alpha, gamma, epsilon = {alpha}, {gamma}, {epsilon}

def choose(state):
    if np.random.rand() < epsilon:
        return env.action_space.sample()
    return np.random.choice(np.flatnonzero(Q[state] == Q[state].max()))

for episode in range({episodes}):
    state, _ = env.reset()
    action = choose(state)
    for step in range(200):
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = choose(next_state)
        target = reward if terminated else reward + gamma * {ahead}
        Q[state, action] += alpha * (target - Q[state, action])
        state, action = next_state, next_action
        if terminated or truncated:
            break
"""
EPISODES = {"FrozenLake-v1": (1000, 2000, 5000), "CliffWalking-v1": (300, 500, 1000), "Taxi-v4": (300, 500, 1000)}
MISTAKES = (("gamma * ", ""), (" - Q[state, action])", ")"), ("< epsilon", "> epsilon"), ("Q[next_state]", "Q[state]"))
TIMED_PLAINLY = 10


def script(rng: random.Random, is_wrong: bool) -> str:
    world = rng.choice(list(EPISODES))
    text = SCRIPT.format(
        world=world,
        episodes=rng.choice(EPISODES[world]),
        alpha=rng.choice((0.1, 0.3, 0.7)),
        gamma=rng.choice((0.9, 0.95, 0.99)),
        epsilon=rng.choice((0.1, 0.2)),
        ahead=rng.choice(("Q[next_state].max()", "Q[next_state][next_action]")),
    )
    return text.replace(*rng.choice(MISTAKES)) if is_wrong else text


def main(students: int) -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, f"{number:03}.py"): number % 4 == 3 for number in range(students)}
        for file, is_wrong in files.items():
            file.write_text(script(rng, is_wrong), encoding="utf-8")
        began = time.perf_counter()
        ran = subprocess.run([sys.executable, ROOT / "main.py", "check", folder, "--json"], stdout=subprocess.PIPE)
        print(f"{students} scripts were checked in {time.perf_counter() - began:.0f} s")
        results = json.loads(ran.stdout)["results"]
        marks = Counter(("wrong" if files[Path(each["file"])] else "right", each["mark"]) for each in results)
        for (truth, mark), count in sorted(marks.items(), key=str):
            print(f"{count} {truth} scripts got the mark {mark}")
        began = time.perf_counter()
        for file in list(files)[:TIMED_PLAINLY]:
            subprocess.run([sys.executable, file], capture_output=True)
        print(f"Run plainly, a script takes {(time.perf_counter() - began) / min(students, TIMED_PLAINLY):.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
