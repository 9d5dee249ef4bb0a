"""A user's own agent, and the Python API."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from command_line import ROOT, refusal, report
from uncompiled import uncompiled

from sim import api
from sim.errors import InputError
from sim.run.run import Run
from sim.user_code.copying import MANY_ROWS, copy_for_reading
from sim.user_code.errors import AgentError
from sim.user_code.loading import load_agent
from sim.worlds.catalog import open_world

TEMPLATE = """\
class Mine:
    def __init__(self, task):
        {init}
    def values(self, state):
        return {values}
    def learn(self, step):
        {learn}
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_agent(init="pass", values="[0, 0, 0, 0]", learn="pass"):
    Path("mine.py").write_text(TEMPLATE.format(init=init, values=values, learn=learn))
    return "mine.py"


def run_of(cls, **choices):
    return Run(open_world("classic"), {"agent": "custom", **choices}, custom=cls)


class Lazy:
    """Makes up a random row the first time it is asked about a state, so a careless look would change it."""

    def __init__(self, task):
        self.q, self.latest = defaultdict(lambda: task.rng.random(task.actions)), None

    def values(self, state):
        return self.q[state]

    def learn(self, step):
        self.latest = step
        self.q[step.state][step.action] += step.alpha * step.td_error


def test_the_example_learns_exactly_what_the_built_in_table_does():
    example, table = run_of(load_agent(ROOT / "assets" / "example_agent.py")), Run(open_world("classic"))
    for run in (example, table):
        run.advance(5000)
    assert np.array_equal(example.q, table.q) and example.last == table.last


@pytest.mark.parametrize("rule", ["q-learning", "sarsa"])
@uncompiled()
def test_a_transition_is_the_step_that_was_taken(rule):
    run, endings = run_of(Lazy, rule=rule, step_limit=12), set()
    for _ in range(300):
        update, step = run.step(), run.handlers[0].agent.instance.latest
        assert step[:-2] == pytest.approx([getattr(update, name) for name in step._fields[:-2]], abs=1e-15)
        endings.add((update.terminated, update.truncated))
    assert len(endings) == 3


def test_looking_greedy_runs_and_stepping_back_change_nothing():
    watched, alone = run_of(Lazy), run_of(Lazy)
    for _ in range(20):
        before, snapshot = watched.q, watched.snapshot()
        watched.greedy().advance(30)
        watched.advance(9)
        watched.restore(snapshot)
        assert np.array_equal(watched.q, before)
        watched.advance(5)
    alone.advance(100)
    assert np.array_equal(watched.q, alone.q)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"init": "task.nothing"}, "mine.py, line 3: AttributeError"),
        ({"values": "{}[state]"}, "mine.py, line 5: KeyError: 8"),
        ({"values": "None"}, "mine.py, line 4: ValueError: values must return a list of 4 numbers, not None"),
        ({"values": "[1, 2]"}, "line 4: ValueError: values must return a list of 4"),
        ({"learn": "1 / 0"}, "mine.py, line 7: ZeroDivisionError"),
        ({"learn": "import json; json.loads('')"}, "mine.py, line 7: JSONDecodeError"),
        ({"learn": "raise SystemExit"}, "mine.py, line 7: SystemExit"),
        ({"learn": "if"}, "mine.py, line 7: SyntaxError"),
    ],
)
def test_a_mistake_names_its_file_and_line(parts, message):
    assert message in refusal(f"train --world classic --steps 100 --agent {write_agent(**parts)}")


def test_a_failure_stops_the_run_until_it_is_put_back():
    run = run_of(load_agent(write_agent(init="self.left = [0] * 5", learn="self.left.pop()")))
    sound = run_of(load_agent(write_agent()))
    sound.advance(6)
    snapshot = run.snapshot()
    for _ in range(2):
        with pytest.raises(AgentError, match="line 7"):
            run.advance(100)
        assert (run.steps, run.diverged, run.state) == (6, False, sound.state)
    run.restore(snapshot)
    run.advance(5)
    assert run.steps == 5


def test_a_failed_reading_is_reported_and_spares_the_run():
    run = run_of(load_agent(write_agent(values="[1 / (state - 5)] * 4")))
    with pytest.raises(AgentError, match="line 5: ZeroDivisionError"):
        run.values([5])
    assert run.step() and run.values([6]).tolist() == [[1, 1, 1, 1]]


def test_an_agent_that_cannot_be_copied_is_told_so():
    run = run_of(load_agent(write_agent(init="self.numbers = (n for n in range(3))")))
    with pytest.raises(AgentError, match="Mine holds something that cannot be copied"):
        run.values([0])


def test_what_an_agent_prints_stays_out_of_the_json():
    assert report(f"train --world classic --steps 3 --agent {write_agent(learn='print(step)')}")["steps"] == 3


@pytest.mark.parametrize(("flag", "cause"), [("--save f", "no code"), ("--lambda 1", "lambda"), ("--replay", "replay")])
def test_what_an_agent_cannot_do_is_refused_before_it_learns(flag, cause):
    assert cause in refusal(f"train --world classic --steps 1e15 --agent {write_agent()} {flag}")


def test_a_file_without_an_agent_says_what_is_missing():
    Path("empty.py").write_text("x = 1")
    with pytest.raises(AgentError, match=r"values\(state\) and learn\(step\)"):
        load_agent("empty.py")


def test_the_api_keeps_every_return():
    learner = api.make("classic", living_reward=-1).train(episodes=6000).train(episodes=3000)
    assert len(learner.returns) == 9000 and learner.lengths.sum() == learner.run.steps
    assert set(learner.returns + learner.lengths - 1) == {-1, 1}


def test_the_api_changes_settings_saves_and_loads():
    learner = api.make("classic", lambda_=0.5).train(steps=100).set(slip=0, alpha=1).train(steps=20_000)
    learner.save("run")
    assert np.array_equal(api.load("run").q, learner.q) and learner.q[8].max() == pytest.approx(0.9**4)
    assert learner.evaluate(3).tolist() == [1, 1, 1]
    with pytest.raises(InputError, match="did you mean alpha"):
        api.make(alpah=1)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda q: q[3].append(1),
        lambda q: q.get(3).append(1),
        lambda q: q.setdefault(3, None).append(1),
        lambda q: q.pop(3).append(1),
        lambda q: q.popitem()[1].append(1),
        lambda q: q["new"].append(1),
        lambda q: [row.append(1) for row in q.values()],
        lambda q: [row.append(1) for _, row in q.items()],
        lambda q: dict(q)[3].append(1),
        lambda q: q["nested"][0].append(1),
    ],
)
def test_a_large_table_is_read_like_a_deep_copy_and_cannot_be_disturbed(meddle):
    class Agent:
        def __init__(self):
            self.rng = np.random.default_rng(0)
            self.q = self.alias = defaultdict(lambda: [self.rng.random()], {"nested": [[0.0]]})
            self.q.update({row: [float(row)] for row in range(MANY_ROWS + 1)})

    agent, untouched, meddled = Agent(), Agent(), Agent()
    twin = copy_for_reading(agent)
    meddle(twin.q)
    meddle(meddled.q)
    assert twin.alias is twin.q == meddled.q
    assert agent.q == untouched.q
    assert agent.rng.random() == untouched.rng.random()


def test_an_object_in_place_of_its_class_is_told_what_an_agent_is():
    with pytest.raises(api.AgentError, match="is not a class with the methods"):
        api.make(agent=object())
