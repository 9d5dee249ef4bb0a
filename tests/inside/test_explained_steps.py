"""The code of a step, which step is explained, and that looking changes nothing."""

import json
import linecache
import random
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from every_algorithm import ALGORITHMS
from explained import live, look, step
from pytest import approx

from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun
from sim.inside.line_recorder import MOST_LINES
from sim.run.building import build_run
from sim.worlds.catalog import open_world

ROOT = Path(__file__).parents[2]
AGENT = """
import random
from collections import defaultdict, deque

LEARNED = deque()

class Mine:
    count = 0
    def __init__(self):
        self.q = defaultdict(lambda: [0.0] * 4)

    def values(self, state):
        return self.q[state]

    def act(self, state):
        return {act}

    def learn(self, step):
        Mine.count += LEARNED.append(step.state) is None
        ahead = 0.0 if step.terminated else max(
            self.values(step.next_state)
        )
        unused = self.q[-1] if step.reward > 5 else None
        self.q[step.state][step.action] += 0.5 * (step.reward + step.gamma * ahead - self.q[step.state][step.action])
"""


def users_agent(tmp_path, act="len(self.q) % 4"):
    (tmp_path / "mine.py").write_text(AGENT.format(act=act))
    return str(tmp_path / "mine.py")


def bytes_of(run):
    return {name: array.tobytes() for name, array in run.memory().items()}, str(run.rng.bit_generator.state)


def test_the_lines_of_q_learning_come_with_their_values():
    live_run = live("classic", 300, gamma=0.9, living_reward=-0.1)
    arrays, explanation = step(live_run)
    last, (act, best, target, move) = explanation.last, explanation.code.lines
    expected = arrays["model.q"][last.next_state].max()
    assert act.function.name == "QLearning.act" and act.values["return"] == last.action
    assert best.results == ("best",) and best.values == {"best": expected, "step.next_state": last.next_state}
    assert expected and target.values["target"] == approx(-0.1 + 0.9 * expected)
    assert [list(line.backups) for line in (act, best, target, move)] == [[], [], [], [0]]
    assert move.function.source[0].startswith("def update(") and move.file == "agents/q_learning.py"
    assert explanation.model_code.lines[0].values["td_error"] == last.td_error


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm_shows_its_real_source_and_learns_the_same_numbers(name):
    choices = ALGORITHMS[name] | {"step_limit": 5, "living_reward": -0.1}
    watched, plain, updates = live("classic", **choices), live("classic", 7, explaining=False, **choices), 0
    for _ in range(7):
        _, explanation = step(watched)
        lines, backup = explanation.code.lines, explanation.last.backup
        assert {"act", "update"} <= {line.function.name.partition(".")[2] for line in lines}
        for line in lines:
            assert linecache.getline(str(ROOT / line.file), line.line).strip() == line.text.strip()
            assert line.function.source[line.line - line.function.first_line] == line.text
            json.dumps(line.values, allow_nan=False)
        assert (explanation.update and explanation.update.backup) == backup
        if backup:
            updates += 1
            assert explanation.update.before[backup.column] == backup.before
            assert explanation.update.after[backup.column] == backup.after
    assert updates and bytes_of(watched.run) == bytes_of(plain.run)


def test_a_step_with_thousands_of_planned_updates_is_cut_short():
    live_run = live("classic", 2, rule="dyna-q", planning=2000)
    for _ in range(2):
        _, explanation = step(live_run)
        assert len(explanation.code.lines) == MOST_LINES and explanation.code.cut_short
        assert explanation.last.backups_made == 2001 and explanation.model.row == explanation.last.state


def test_the_explanation_follows_hand_driven_steps_changes_and_steps_back():
    live_run = live("classic", living_reward=-1, alpha=0.5, alpha_decay=False, slip=0)
    assert look(live_run) is None
    live_run.advance(3)
    third = look(live_run)
    live_run.retune(live_run.run.choices | {"alpha": 0.25, "rule": "sarsa"}, live_run.run.world)
    assert look(live_run) is third
    for action in (0, 2):
        live_run.drive(action)
        driven = look(live_run)
        assert (driven.step, driven.update.backup.column, driven.update.backup.alpha) == (4, action, 0.25)
        assert {each.name for each in driven.code.functions} == {"Sarsa.update"}
        live_run.back()
        assert look(live_run).update == third.update and look(live_run).code == third.code
    for _ in range(3):
        live_run.back()
    assert look(live_run) is None


def test_a_shove_is_repeated_and_the_view_can_be_opened_after_the_step():
    live_run = live("cartpole", 3, explaining=False, agent="linear", features="raw")
    live_run.shove(1.0)
    live_run.advance(1)
    live_run.shove(-1.0)
    assert look(live_run) is None
    live_run.explaining = True
    assert look(live_run).model.x == approx([1, *live_run.last.state])


@pytest.mark.parametrize("choices", [{}, {"agent": "linear"}, {"agent": "neural", "hidden": (4,), "batch": 2}])
def test_a_greedy_run_is_explained_and_moves_nothing(choices):
    live_run = live("classic", 30, living_reward=-0.1, **choices)
    learned, before = look(live_run), bytes_of(live_run.run)
    live_run.toggle_greedy()
    assert look(live_run) is None
    live_run.advance(4)
    _, explanation = step(live_run)
    assert not explanation.learning and explanation.update.backup.td_error
    assert explanation.update.before == explanation.update.after and not explanation.generalisation.change.any()
    assert explanation.update.before == approx(live_run.run.values([explanation.last.state])[0])
    live_run.toggle_greedy()
    assert look(live_run).update == learned.update and bytes_of(live_run.run) == before


def test_a_prediction_of_a_frozen_policy_is_explained():
    teacher = live("classic", 50, explaining=False).run
    live_run = LiveRun(build_run(teacher.world, {}, teacher), Jobs(simulated=True))
    live_run.explaining = True
    assert len(step(live_run)[1].update.before) == 1


def test_a_step_from_before_the_timeline_says_that_it_cannot_be_shown():
    run = build_run(open_world("classic"), {})
    run.advance(5)
    live_run = LiveRun(run, Jobs(simulated=True))
    live_run.explaining = True
    assert "not kept" in look(live_run).missing and look(live_run).last == run.last
    assert step(live_run)[1].code.lines


def test_a_gymnasium_world_takes_each_of_its_own_steps_once():
    watched, plain = (live("gym:CartPole-v1", 5, explaining=each, agent="binned") for each in (True, False))
    for _ in range(3):
        assert step(watched)[1].model.bins
    plain.advance(3)
    assert bytes_of(watched.run) == bytes_of(plain.run)
    assert watched.run.handlers[0]._env.unwrapped.state == approx(watched.run.state)


def test_a_users_agent_is_watched_as_it_really_steps(tmp_path):
    path, ends = users_agent(tmp_path, "random.randrange(4)"), []
    for explaining in (False, True):
        random.seed(1)
        live_run = live("classic", 20, explaining, agent=path, living_reward=-1)
        look(live_run)
        live_run.advance(episodes=1)
        ends.append((dict(live_run.run.agent.users.agent.instance.q), random.random()))
        assert len(live_run.run.custom.learn.__globals__["LEARNED"]) == live_run.run.steps
    assert ends[0] == ends[1] and -1 not in ends[1][0]
    assert look(live_run).last.terminated and look(live_run).code.lines
    _, explanation = step(live_run)
    lines, last = explanation.code.lines, explanation.last
    assert [(line.line, line.depth) for line in lines] == [(16, 0), (19, 0), (20, 0), (13, 1), (23, 0), (24, 0)]
    assert lines[0].values["return"] == last.action and lines[2].values["ahead"] == last.next_value
    assert lines[-1].values["self.q[step.state][step.action]"] == last.q_after and lines[-1].file == "mine.py"


@pytest.mark.parametrize("act", ["len(self.q) % 4", "random.randrange(4)"])
def test_opening_the_view_after_a_users_step_disturbs_nothing_that_its_agent_shares(tmp_path, act):
    random.seed(1)
    live_run = live("classic", 30, explaining=False, agent=users_agent(tmp_path, act), living_reward=-1)
    generator, live_run.explaining = random.getstate(), True
    explanation = look(live_run)
    assert bool(explanation.code.lines) == (not explanation.missing) == ("random" not in act)
    assert random.getstate() == generator and len(live_run.run.custom.learn.__globals__["LEARNED"]) == 30
    assert live_run.run.custom.count == 30


def test_a_users_agent_that_fails_while_it_is_watched_stops_as_usual(tmp_path):
    live_run = live("classic", 10, agent=users_agent(tmp_path, "1 // (3 - Mine.count)"))
    assert "mine.py, line 16" in live_run.problem and live_run.run.steps == 3 and sys.gettrace() is None


def test_steps_are_explained_across_a_timed_change_and_in_a_greedy_run_after_it():
    live_run = live("blocking", rule="q-learning", living_reward=-0.1)
    live_run.advance(live_run.run.world.changes[0].step - 2)
    for count in range(6):
        if count == 4:
            live_run.toggle_greedy()
        assert step(live_run)[1].model.row == live_run.last.state


def test_the_step_at_which_a_run_diverges_is_explained():
    live_run = live("baird", 5000, alpha=1)
    assert live_run.run.diverged and look(live_run).update.backup == live_run.last.backup


@pytest.mark.parametrize("agent", ["linear", "neural"])
def test_compiled_steps_are_explained_in_the_background_while_the_run_goes_on(agent):
    live_run, plain = (
        LiveRun(build_run(open_world("cartpole"), {"agent": agent}), Jobs(each)) for each in (False, True)
    )
    live_run.run.prepare()
    live_run.explaining, lasts = True, {}
    while look(live_run) is None:
        live_run.advance(min(50, 2000 - live_run.run.steps))
        lasts[live_run.run.steps] = live_run.run.last
        time.sleep(0.001)
    while (explanation := look(live_run)).step < live_run.run.steps:
        assert explanation.update.backup == lasts[explanation.step].backup
        time.sleep(0.001)
    plain.advance(live_run.run.steps)
    assert explanation.update.backup == plain.run.last.backup
    assert np.array_equal(live_run.run.model.parameters(), plain.run.model.parameters())
