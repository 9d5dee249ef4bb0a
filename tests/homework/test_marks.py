"""Each style of homework is right as written here. One edit then makes it wrong, or changes nothing that matters."""

import json
import os
import subprocess
import sys

import pytest
from command_line import ROOT

CLIFF = """
import gymnasium as gym
import numpy as np
env = gym.make("CliffWalking-v1")
Q = np.zeros((48, 4))
alpha, gamma, epsilon = 0.5, 0.9, 0.15
def play(training):
    s = first = env.reset()[0]
    for _ in range(60):
        if training and np.random.rand() < epsilon:
            a = np.random.randint(4)
        else:
            a = Q[s].argmax()
        s2, r, terminated, truncated, _ = env.step(a)
        ahead = 0 if terminated or truncated else Q[s2].max()
        if training:
            Q[s, a] += alpha * (r + gamma * ahead - Q[s, a])
        s = s2
        if terminated:
            break
for episode in range(25):
    play(training=True)
    epsilon = epsilon * 0.995
s = env.reset()[0]
for _ in range(20):
    s, r, terminated, *_ = env.step(int(np.argmax(Q[s])))
    if terminated:
        break
"""
GRID = """
import random
from collections import defaultdict
class Room:
    def reset(self):
        self.x = self.y = 0
        return 0, 0
    def move(self, way):
        self.x = min(max(self.x + (way == "east") - (way == "west"), 0), 3)
        self.y = min(max(self.y + (way == "south") - (way == "north"), 0), 2)
        return -1.0, (self.x, self.y), (self.x, self.y) == (3, 2)
WAYS = ["north", "east", "south", "west"]
room, memory = Room(), defaultdict(lambda: dict.fromkeys(WAYS, 0.0))
def pick(place):
    return random.choice(WAYS) if random.random() < 0.2 else max(WAYS, key=memory[place].get)
finished = False
for episode in range(30):
    place, finished = room.reset(), False
    action = pick(place)
    while not finished:
        reward, there, finished = room.move(action)
        following = pick(there)
        memory[place][action] += 0.3 * (reward + 0.95 * memory[there][following] - memory[place][action])
        place, action = there, following
"""
INLINE = """
import numpy as np
pay, q_values = [-5, -1, -1, -1, -1, -1, 9], np.zeros((7, 2))
for episode in range(120):
    cell = 3
    while 0 < cell < 6:
        side = np.random.randint(2) if np.random.rand() < 0.3 else q_values[cell].argmax()
        old, cell = cell, cell + 2 * side - 1
        reward = pay[cell]
        q_values[old, side] += 0.4 * (reward + 0.9 * q_values[cell].max() - q_values[old, side])
"""
WALK = """
import random
def step(s):
    s += random.choice([-1, 1])
    return s, float(s == 6), s in (0, 6)
V, gamma = [0, 0.5, 0.5, 0.5, 0.5, 0.5, 0], 1
for episode in range(40):
    s, done = 3, False
    while not done:
        s2, reward, done = step(s)
        V[s] += 0.1 * (reward + gamma * V[s2] - V[s])
        s = s2
"""
POLE = """
import gymnasium as gym, numpy as np
env = gym.make("CartPole-v1")
Q, W, b = {}, np.zeros((4, 2)), np.zeros(2)
def key(x):
    return str((int(x[2] // 0.08), int(x[3] // 0.6)))
for episode in range(40):
    x, done = env.reset()[0], False
    while not done:
        a = np.random.randint(2) if np.random.rand() < 0.3 else int(np.argmax(VALUES(x)))
        x2, r, terminated, truncated, _ = env.step(a)
        error = r + (0 if terminated else 0.9 * max(VALUES(x2))) - VALUES(x)[a]
        LEARN
        x, done = x2, terminated or truncated
"""
BINS = POLE.replace("LEARN", "there = key(x2); Q[key(x)][a] += 0.3 / (1 + episode) ** 0.5 * error").replace(
    "VALUES(", "(lambda x: Q.setdefault(key(x), [0.0, 0.0]))("
)
LINEAR = POLE.replace("LEARN", "W[:, a] += 0.02 * error * x; b[a] += 0.02 * error").replace(
    "VALUES(", "(lambda x: x @ W + b)("
)
RETURNS = """
import gymnasium as gym, numpy as np
env = gym.make("CliffWalking-v1", max_episode_steps=12)
Q, N, gamma = np.zeros((48, 4)), np.zeros((48, 4)), 0.9
for episode in range(40):
    s, done, path = env.reset()[0], False, []
    while not done:
        a = np.random.randint(4) if np.random.rand() < 0.5 else Q[s].argmax()
        s2, r, terminated, truncated, _ = env.step(a)
        path.append((s, a, r))
        s, done = s2, terminated or truncated
    G = 0
    for s, a, r in path[::-1]:
        G = r + gamma * G
        N[s, a] += 1
        Q[s, a] += (G - Q[s, a]) / N[s, a]
"""
PLANNING = """
import gymnasium as gym, numpy as np
P = gym.make("FrozenLake-v1").P
V, gamma = np.zeros(16), 0.9
for sweep in range(150):
    for s in range(16):
        V[s] = max(sum(p * (r + gamma * V[n]) for p, n, r, _ in P[s][a]) for a in range(4))
"""


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (
            CLIFF.replace("range(25)", "range(80)"),
            "Q-learning, with α = 0.5 and γ = 0.9. Its greedy policy is worth −7.46 from the start, and the best is",
        ),
        (GRID, "SARSA, with α = 0.3 and γ = 0.95."),
        (INLINE, "Q-learning, with α = 0.4 and γ = 0.9."),
        ("REWARD = -1\n" + INLINE.replace("reward = pay[cell]", "pass").replace("reward", "REWARD"), "Q-learning"),
        (WALK.replace("reward", "lohn").replace("step", "ziehe"), "TD(0)"),
        (CLIFF.replace("Q[s, a] +=", "Q[s, a] *= 1 - alpha\n            Q[s, a] +=").replace(" - Q[s, a]", ""), "Q-l"),
        (
            PLANNING.replace("    for s in range(16):\n        V[s] = max(", "    V = [max(").replace(
                "(4))", "(4)) for s in P]"
            ),
            "Dynamic",
        ),
        (WALK, "TD(0), with α = 0.1 and γ = 1."),
        (BINS, "Q-learning, with α falling from 0.3 and γ = 0.9."),
        (LINEAR, "Q-learning with linear weights, with α = 0.02 and γ = 0.9."),
        (RETURNS, "Monte Carlo, with γ = 0.9."),
        (RETURNS.replace("append((s,", "append((47 - s,").replace("Q[s].", "Q[47 - s]."), "Monte Carlo"),
        (RETURNS.replace("/ N[s, a]", "* 0.2"), "Monte Carlo, with α = 0.2 and γ = 0.9."),
        (PLANNING, "Dynamic programming, with γ = 0.9."),
        (PLANNING.replace("max(sum(p *", "sum(sum(p / 4 *"), "Policy evaluation, with γ = 0.9."),
        (PLANNING.replace('gym.make("FrozenLake-v1").P', "dict(gym.envs.toy_text.FrozenLakeEnv().P)"), "Dynamic"),
        (BINS.replace("        error =", "        r = -10 if terminated else r\n        error ="), "Q-learning"),
    ],
    ids=lambda each: each[:20].strip(),
)
def test_a_right_script_gets_its_mark_and_its_method_is_named(check, text, summary):
    result = check(text)
    assert (result.mark, result.message[: len(summary)]) == (1, summary), result.message


@pytest.mark.parametrize(
    ("text", "old", "new", "fault", "line"),
    [
        (CLIFF, "rand() < epsilon", "rand() > epsilon", "exploration-reversed", "rand() >"),
        (CLIFF, "epsilon * 0.995", "epsilon / 0.88", "exploration-grows", "/ 0.88"),
        (CLIFF, "randint(4)", "randint(3)", "action-left-out", "randint"),
        (CLIFF, "a = Q[s].argmax()", "a = Q[s].argmin()", "argmin", "argmin"),
        (CLIFF, "np.argmax(Q[s])", "np.argmin(Q[s])", "argmin", "argmin"),
        (CLIFF, "a = Q[s].argmax()", "a = Q[first].argmax()", "wrong-row", None),
        (CLIFF, "    s, r, terminated, *_", "    s2, r, terminated, *_", "wrong-row", "s = env.reset()[0]\nfor"),
        (CLIFF, "Q[s2].max()", "Q[s].max()", "wrong-state", "ahead ="),
        (CLIFF, '-v1")', '-v1", max_episode_steps=50)', "time-limit", "Q[s, a] +="),
        (GRID, "place, finished = room.reset(), False", "place = room.reset()", "empty-episodes", "while not"),
        (GRID, "[there][following]", "[there][pick(there)]", "redrawn-action", "] +="),
        (GRID, "place, action = there, following", "action = following", "stale-state", "] +="),
        (CLIFF, "alpha * (r + gamma * ahead - Q[s, a])", "alpha + (r + gamma * (ahead - Q[s, a]))", "unknown", None),
        (
            GRID,
            "defaultdict(lambda: dict.fromkeys(WAYS, 0.0))",
            "dict.fromkeys([(x, y) for x in range(4) for y in range(3)], dict.fromkeys(WAYS, 0.0))",
            "shared-rows",
            None,
        ),
        (
            CLIFF.replace("    s = first", "    R = 0\n    s = first"),
            "Q[s, a] += alpha * (r",
            "R += r; Q[s, a] += alpha * (R",
            "unknown",
            None,
        ),
        (
            CLIFF.replace("def play(training):", "s = 36\ndef play(training):\n    global s"),
            "s = first = env",
            "first = env",
            "stale-state",
            "Q[s, a] +=",
        ),
        (INLINE, "+= 0.4", "-= 0.04", "sign", "-="),
        (WALK, " - V[s])", ")", "no-subtraction", "V[s] +="),
        (BINS, "(0 if terminated else 0.9", "(0 if False else 0.9", "terminal", "+="),
        (LINEAR, "+= 0.02", "-= 0.002", "sign", "W[:, a]"),
        (LINEAR, "W[:, a] += 0.02 * error * x", "W += 0.02 * error * x[:, None]", "all-actions", "W +="),
        (RETURNS, "path[::-1]", "path", "wrong-return", "G = r"),
        (RETURNS, "gamma * G", "G", "no-discount", "Q[s, a] +="),
        (PLANNING, "p * (r", "(r", "wrong-values", "V[s] ="),
        (PLANNING.replace("150", "900"), "gamma * V", "V", "no-discount", "V[s] ="),
    ],
    ids=lambda each: each[:20].strip() if each else "",
)
def test_one_wrong_edit_costs_the_mark_and_is_named_with_its_line(check, text, old, new, fault, line):
    assert old in text
    result = check(text := text.replace(old, new))
    assert (result.mark, result.fault) == (0, fault), result.message
    assert line is None or result.line == line_of(text, line)


def test_gamma_is_found_though_most_updates_say_nothing_of_it(check):
    """A greedy move that looks ahead from its own state changes its value by α (γ − 1) Q, whatever γ is."""
    text = CLIFF.replace("Q[s2].max()", "Q[s].max()").replace("gamma", "g").replace("0.5, 0.9, 0.15", "0.1, 0.95, 0.1")
    result = check(text.replace("CliffWalking", "FrozenLake").replace("zeros((48, 4))", "random.rand(16, 4)"))
    assert (result.fault, result.gamma) == ("wrong-state", 0.95), result.message


def test_never_exploring_is_wrong_only_where_it_keeps_a_script_from_learning(check):
    greedy = CLIFF.replace("training and np.random.rand() < epsilon", "False")
    on_the_cliff = check(greedy)
    assert on_the_cliff.mark == 1 and "never takes a random move" in on_the_cliff.notes[0]
    on_the_lake = check(greedy.replace("CliffWalking", "FrozenLake").replace("48", "16").replace(" or truncated", ""))
    assert on_the_lake.fault == "no-exploration"


def test_learning_in_a_test_is_a_note(check):
    result = check(CLIFF.replace("if training:", "if True:") + "for _ in range(8): play(training=False)")
    assert result.mark == 1 and any("while training is False" in note for note in result.notes)


def test_every_method_must_be_right_and_one_must_be_the_rule_asked_for(check):
    assert check(CLIFF + RETURNS, "q-learning").mark == 1
    assert check(CLIFF + RETURNS.replace("path[::-1]", "path")).fault == "wrong-return"
    assert check(RETURNS, "sarsa").fault == "other-rule"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import seaborn_not_here\n" + WALK, "It needs seaborn_not_here, which this machine lacks."),
        (WALK + "open('results/q.txt', 'w')", "a file, a folder"),
        (CLIFF.replace('-v1")', '-v1", max_episode_steps=99)'), "none of its episodes reached the limit"),
        (CLIFF.replace("gamma * ahead", "0.9 * gamma * ahead"), "Its γ is 0.9, but its updates discount by 0.81."),
        (INLINE.replace(".max()", ".min()").replace("argmax", "argmin"), "if its rewards are costs"),
        (WALK + "int(input())", "asks for input"),
        ("import sys; sys.argv[1]", "arguments"),
        ("!pip install gymnasium", "a notebook's commands"),
        (INLINE + "np.asfarray([1])", "another version"),
        (INLINE.replace(" + 0.9 * q_values[cell].max()", ""), "hardly look ahead"),
        (INLINE + "np.bool8", "another version"),
        (WALK + "import matplotlib.pyplot as plt; plt.get_current_fig_manager().window", "another version"),
        (WALK + "raise SystemExit('Done')", "stops itself"),
        (
            INLINE.replace("    cell = 3", "    cell, q_values = 3, np.ones((7, 2))"),
            "inside the loop?",
        ),
        (INLINE.replace("    cell = 3", "    cell, q_values = 3, np.random.rand(7, 2)"), "inside the loop?"),
        (CLIFF.replace("        if terminated:\n            break\nfor", "for"), "after an episode has ended"),
        (
            WALK.replace("s, done = 3, False", "s, done, V = 3, False, [0, 0.2, 0.9, 0.5, 0.1, 0.7, 0]"),
            "inside the loop?",
        ),
        ("print 'hello'", "Python 2"),
        (WALK + "if False: import torch", "a network cannot be checked"),
        ("import gymnasium as gym\nenvs = gym.make_vec('Taxi-v4', 2); envs.reset(); envs.step([0, 0])", "vector"),
        (CLIFF.replace("epsilon", "chance").replace("() < ", "() > "), "right way round?"),
        (
            CLIFF.replace("int(np.argmax(Q[s]))", "s // 12 % 2 * 2").replace("range(20)", "range(99)"),
            "not the greedy",
        ),
    ],
    ids=lambda each: each[-20:].strip(),
)
def test_what_is_no_evidence_gets_no_mark_and_its_true_reason(check, text, reason):
    result = check(text)
    assert result.mark is None and reason in result.message, result.message


def test_a_slow_script_gets_no_mark_unless_it_is_seen_to_be_wrong(check):
    slow = INLINE.replace("range(120)", "range(10**9)")
    result = check(slow, seconds=0.3)
    assert result.mark is None and "had not finished" in result.message and "right: Q-learning" in result.message
    assert check(slow.replace("+= 0.4", "-= 0.004"), seconds=0.3).fault == "sign"


def test_a_slow_agent_class_gets_no_mark(check, monkeypatch):
    monkeypatch.setenv("TDLAB_AGENT_SECONDS", "0.1")
    result = check("class Slow:\n  def learn(self, t): pass\n  def values(self, s):\n    while True: pass")
    assert result.mark is None and "still running" in result.message, result.message


def test_a_crash_after_training_is_a_failure_with_its_line(check):
    result = check(text := CLIFF + "Q[48, 0] = 1")
    assert (result.verdict, result.mark, result.line) == ("failed", 0, line_of(text, "Q[48, 0] ="))


def test_a_fault_of_the_recorders_own_is_not_held_against_a_script(check, monkeypatch):
    monkeypatch.setattr("sim.homework.recording.tables.RecordedTable.fits", None)
    assert check(CLIFF).mark is None


def test_source_is_read_as_python_reads_it(check):
    assert check("# coding: cp1252\n# Répétition".encode("cp1252") + WALK.encode()).mark == 1
    assert check(b"\xef\xbb\xbf" + INLINE.replace("\n", "\r\n").encode()).mark == 1


def notebook(*cells):
    made = [{"cell_type": "code", "source": cell.splitlines(True), "metadata": {}, "outputs": []} for cell in cells]
    made.insert(0, {"cell_type": "markdown", "source": "# Homework", "metadata": {}})
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def test_a_notebook_runs_its_python_and_never_its_shell(check, tmp_path):
    first = f"%matplotlib inline\n!touch {tmp_path}/ran\nfiles = !ls\nfrom IPython.display import clear_output"
    cells = first, f"%%bash\ntouch {tmp_path}/ran", "%%time" + INLINE, "%time display(q_values)"
    assert check(notebook(*cells), name="a.ipynb").mark == 1
    result = check(notebook(*cells).replace("+= 0.4", "-= 0.04"), name="a.ipynb")
    assert (result.fault, result.line) == ("sign", 10) and "a.ipynb, cell 4, line 10" in result.message
    assert not (tmp_path / "ran").exists()
    assert "not a notebook" in check("{}", name="b.ipynb").message


def test_actions_may_count_from_another_number(check):
    text = """
import gymnasium as gym, numpy as np
class Walk(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(7), gym.spaces.Discrete(3, start=-1)
    def reset(self, seed=None, options=None):
        self.x = 3
        return self.x, {}
    def step(self, a):
        self.x += int(a)
        return self.x, 1.0 if self.x == 6 else -0.1, self.x in (0, 6), False, {}
env, Q = Walk(), np.zeros((7, 3))
for episode in range(60):
    s, done = env.reset()[0], False
    while not done:
        i = np.random.randint(3) if np.random.rand() < 0.2 else Q[s].argmax()
        n, r, done, _, _ = env.step(i - 1)
        Q[s, i] += 0.1 * (r + (0 if done else 0.95 * Q[n].max()) - Q[s, i])
        s = n
"""
    assert check(text).message == "Q-learning, with α = 0.1 and γ = 0.95."


def test_a_students_own_agents_file_is_named_when_it_hides_ours(tmp_path):
    (tmp_path / "agents.py").touch()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    ran = subprocess.run(
        [sys.executable, "-c", "from sim import api"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert b"agents.py hides TD Lab's own package" in ran.stderr
