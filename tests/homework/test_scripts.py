"""An ordinary script runs unchanged, and its steps and its table are recorded however it keeps them."""

import ast
import json
import sys

import numpy as np
import pytest

from sim.homework.recording.records import WORLD
from sim.homework.recording.script_recorder import ScriptRecorder
from sim.homework.running.instrumenting import HOOKS, instrumented
from sim.homework.running.script import Script, StopScript
from sim.user_code.errors import AgentError

START = """
import sys, time, gymnasium as gym, numpy as np
from collections import defaultdict
env = gym.make("FrozenLake-v1", is_slippery=False, render_mode="human")
"""


def run(folder, text, recorder=None, start=START):
    recorder = recorder or ScriptRecorder()
    (folder / "script.py").write_text(start + text, encoding="utf-8")
    Script(folder / "script.py").run_script(recorder)
    recorder.end()
    return recorder


@pytest.mark.parametrize(
    ("table", "entry"),
    [
        ("np.zeros((16, 4), np.float32)", "t[s, a]"),
        ("np.zeros((16, 4))", "t[s][a]"),
        ("np.zeros((4, 16))", "t[a, s]"),
        ("np.zeros((4, 4, 4))", "t[divmod(s, 4) + (a,)]"),
        ("np.zeros((16, 4))", "row = t[s]; row[a]"),
        ("[[0] * 4 for _ in range(16)]", "t[s][a]"),
        ("defaultdict(float)", "t[s, a]"),
        ("defaultdict(lambda: np.zeros(4))", "t[str(s)][a]"),
        ("defaultdict(lambda: [0] * 4)", "row = t[s]; row[a]"),
        ("{s: dict.fromkeys(range(4), 0) for s in range(16)}", "t[s][a]"),
    ],
)
def test_a_write_names_its_state_and_action_and_is_made_as_the_script_meant(tmp_path, table, entry):
    text = f"t = {table}\ns, _ = env.reset()\nfor a in 2, 0, 2:\n n = env.step(a)[0]\n {entry} += 5\n s = n\nkept = t"
    (episode,) = run(tmp_path, text).episodes
    first, second, third = (step.writes[0] for step in episode.steps)
    assert [(step.state, step.action, step.next_state) for step in episode.steps] == [(0, 2, 1), (1, 0, 0), (0, 2, 1)]
    assert (third.table.name, third.column, third.row[2], third.after, third.place.line) == ("t", 2, 5, 10, 9)
    assert first.state == third.state == third.table.state_of(0) != second.state
    assert second.ahead[WORLD][1][2] == 5
    size = len(third.table.root)
    assert not any((third.table.row(third.table.state_of(9)) or {}).values()) and len(third.table.root) == size


def test_instrumenting_changes_nothing_that_a_script_computes():
    text = """
import numpy as np
order, a, d = [], np.arange(12.0).reshape(3, 4), {"k": [[1, 2], [3, 4]]}
def noted(x):
    order.append(x)
    return x
def step(x, *, by=1): return x + by, -1, False
a[noted(1)][noted(2)] += noted(3)
a[:, 1][2], a[0, ::2] = 7, 9
a[a > 10] *= 2
d["k"][0][1], (x, d["j"]) = 5, (1, 2)
for d["i"] in range(3):
    x, reward, done = step(*[x], by=2)
else:
    reward += x
class Holder:
    __own = np.ones(2)
    def grow(self):
        self.__own = self.__own * 2
        return self.__own
grown = Holder().grow()
del d["k"][1]
"""
    recorder, plain = ScriptRecorder(), {}
    changed = {HOOKS: recorder}
    exec(text, plain)
    exec(compile(instrumented(ast.parse(text), "text", recorder.sites), "text", "exec"), changed)
    assert len(recorder.sites) > 8
    for name in ("order", "a", "d", "x", "reward", "grown"):
        np.testing.assert_equal(changed[name], plain[name])


def test_steps_are_seen_once_through_the_scripts_wrappers(tmp_path):
    (tmp_path / "agents.py").write_text("SHIFT = 100")
    text = """
from agents import SHIFT
class Shifted(gym.ObservationWrapper):
    def observation(self, state): return state + SHIFT
assert __name__ == "__main__" and len(sys.argv) == 1
env = Shifted(env); env.reset(); time.sleep(1000); input()
env.step(2); env.close(); exit()
"""
    assert [step.next_state for step in run(tmp_path, text).episodes[0].steps] == [101]
    assert hasattr(sys.modules["agents"], "__path__")


def test_an_episode_of_a_scripts_own_world_begins_with_its_loop_or_after_an_ending(tmp_path):
    text = """
def move(cell, action): return -1, cell + action, cell + action == 3
for length in 2, 1:
    for t in range(length):
        reward, cell, done = move(t, 1)
for cell in 1, 2, 0:
    r, cell, done = move(cell, action=1)
"""
    episodes = run(tmp_path, text, start="").episodes
    assert [[(step.next_state, step.terminated) for step in each.steps] for each in episodes] == [
        [(1, False), (2, False)],
        [(1, False)],
        [(2, False), (3, True)],
        [(1, False)],
    ]


def test_a_long_run_is_recorded_at_its_start_and_sampled_to_its_end(tmp_path):
    text = "def f(): return 0, 0.0\nfor _ in range(5000):\n for _ in range(10):\n  s, reward = f()"
    recorder = run(tmp_path, text, start="")
    numbers = [episode.number for episode in recorder.episodes]
    assert recorder.steps == 50_000 and numbers[:200] == list(range(1, 201))
    assert len(numbers) < 700 and numbers[-1] > 4900


def test_the_old_gyms_calls_are_answered(tmp_path):
    text = """
import gym, numpy as np
from gym.envs.registration import register
register("Dry-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"is_slippery": False})
assert gym.make("Dry-v0").env.P[0][2] == [(1.0, 1, 0, False)]
env = gym.make("Taxi-v2")
env.seed(1); first = env.reset(); env.seed(1)
assert env.reset() == first and (env.nS, env.nA) == (500, 6) and np.int(2.5) == 2
env.render(mode="human")
s, r, done, info = env.step(0)
"""
    assert run(tmp_path, text, start="").steps == 1
    assert "gym" not in sys.modules and not hasattr(np, "int")


def test_an_old_script_may_unpack_a_state_of_two_variables(tmp_path):
    text = (
        "import gym\nenv = gym.make('MountainCar-v0')\nx, v = env.reset()\ns, r, done, _ = env.step(0)\nassert v == 0"
    )
    assert run(tmp_path, text, start="").steps == 1


def test_what_numpy_loads_while_a_script_runs_is_still_there_afterwards(tmp_path):
    run(tmp_path, "np.loaded_late = 1")
    assert vars(np).pop("loaded_late")


def test_a_cell_may_call_pip_with_no_percent_sign(tmp_path):
    sources = ["pip install gymnasium", "ls", "\ncd = 2\nls = [cd]"]
    cells = [{"cell_type": "code", "source": source, "metadata": {}, "outputs": []} for source in sources]
    (path := tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))
    (script := Script(path)).run_script(ScriptRecorder())
    assert script.module.ls == [2] and script.sources[f"{path}, cell 3"].body[0].lineno == 2


def test_a_failure_names_its_line_and_a_recorder_can_stop_a_script(tmp_path):
    class Stopper(ScriptRecorder):
        def between_steps(self):
            raise StopScript

    with pytest.raises(AgentError, match=r"script.py, line 5: ZeroDivisionError"):
        run(tmp_path, "1 / 0")
    with pytest.raises(AgentError, match=r"script.py, line 5: ValueError"):
        run(tmp_path, "np.random.default_rng().choice([])")
    assert run(tmp_path, "env.reset(); env.step(2); 1 / 0", Stopper()).steps == 0
