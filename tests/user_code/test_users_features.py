"""A user's features: the update against one worked in plain Python, and code kept out of files."""

from collections import Counter

import numpy as np
import pytest
from command_line import refusal, report
from uncompiled import uncharted, uncompiled

from agents.catalog import RULES, description
from sim import api
from sim.app.launch import launch
from sim.app.lessons.loading import read_lesson
from sim.errors import InputError
from sim.run.unused_settings import inapplicable
from sim.worlds.catalog import parse_world


@pytest.fixture(autouse=True)
def in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with uncompiled(), uncharted():
        yield


def of_cell(state, action):
    return Counter({"bias": 1, f"move {action}": state % 4 / 3} | ({"top": 0.5} if state < 4 else {}))


def of_pole(state, action):
    return {"bias": 1, "lean": state[2] * (2 * action - 1), "left" if state[0] < 0 else "right": 0.5}


@pytest.mark.parametrize(("world", "features", "actions"), [("classic", of_cell, 4), ("cartpole", of_pole, 2)])
def test_one_set_of_weights_moves_by_alpha_delta_f(world, features, actions):
    learner, w = api.make(world, features=features, alpha=0.1, gamma=0.9, epsilon=1), Counter()

    def q(state, action):
        return sum(w[name] * x for name, x in features(state, action).items())

    for _ in range(200):
        step = learner.run.step()
        ahead = 0 if step.terminated else max(q(step.next_state, action) for action in range(actions))
        error = step.reward + 0.9 * ahead - q(step.state, step.action)
        for name, x in features(step.state, step.action).items():
            w[name] += 0.1 * error * x
    assert w["bias"] != 0
    assert learner.weights == pytest.approx(dict(w))
    assert learner.run.copy().values([step.state])[0] == pytest.approx([q(step.state, a) for a in range(actions)])


@pytest.mark.parametrize(
    "settings",
    [{"rule": rule} for rule in RULES if "linear" not in description(rule).misfits]
    + [{"rule": "sarsa", "lambda_": 0.8, "traces": kind} for kind in ("replacing", "accumulating", "true-online")],
)
def test_a_feature_for_each_state_learns_what_a_table_does(settings):
    settings = settings | {"alpha": 0.25, "step_limit": 40, "living_reward": -0.1}
    if description(settings["rule"]).learns_policy:
        settings["actor_alpha"] = 0.2  # Its default is larger for a table.
    table = api.make("classic", initial_q=0, **settings).train(steps=90)
    linear = api.make("classic", features=lambda state: np.eye(12)[state], **settings).train(steps=90)
    assert table.q.any()
    assert linear.q == pytest.approx(table.q, abs=1e-6)


def test_features_that_are_all_zero_do_not_upset_traces():
    learner = api.make("classic", features=lambda state: [state == 2], lambda_=0.9, living_reward=-1).train(steps=200)
    assert not learner.diverged and np.isfinite(learner.q).all()


def test_v_takes_the_mean_over_actions_and_task_gives_the_cell():
    learner = api.make("classic", features=lambda s, a, task: [task.cell(s)[1] * a], rule="prediction")
    learner.run.model.weights[:] = 1
    assert learner.values([6]).item() == 2 * (0 + 1 + 2 + 3) / 4


@pytest.mark.parametrize(
    ("world", "body", "words"),
    [
        ("classic", "1 / 0", "f.py, line 2: ZeroDivisionError"),
        ("classic", "{'far': float('nan')}", "feature 'far' is nan"),
        ("classic", "[1] * (state + 1)", "only a dict may vary"),
        ("classic", "None", "must return numbers"),
        ("cartpole", "[1 / (abs(state[2]) < 0.1)]", "f.py, line 2: ZeroDivisionError"),
    ],
)
def test_mistakes_are_located(tmp_path, world, body, words):
    (tmp_path / "f.py").write_text(f"def features(state):\n    return {body}\n")
    assert words in refusal(f"train --world {world} --features f.py --steps 500")


def test_commands_load_the_file_and_imply_the_linear_agent(tmp_path):
    (tmp_path / "f.py").write_text("def features(state):\n    return [1]\n")
    assert report("train --world classic --features f.py --steps 9")["settings"]["agent"] == "linear"
    swept = report("sweep --features f.py --seeds 2 --steps 9 --jobs 1")["results"]
    assert swept[0]["settings"]["agent"] == "linear"
    panel = launch(["classic"], choices={"features": "f.py"}).panel
    panel.reset()
    assert "features" in inapplicable(panel.world, panel.settings)
    assert panel.run.model.weights.shape == (4, 1)


def test_no_file_names_or_loads_code(tmp_path):
    (tmp_path / "f.py").write_text("def features(state):\n    return [1]\n")
    assert "cannot be saved" in refusal("train --world classic --features f.py --steps 9 --save a.tdlab")
    report("train --world classic --agent tabular --features f.py --steps 9 --save a.tdlab")
    assert "features" not in api.load("a.tdlab").run.choices
    with pytest.raises(InputError, match="cannot name code"):
        parse_world("features = f.py\nS . G\n", "maze")
    (tmp_path / "l.toml").write_text('title="t"\n[[world]]\nname="classic"\nfeatures="f.py"\n[[step]]\nsay="a"\n')
    with pytest.raises(InputError, match="cannot run code"):
        read_lesson(tmp_path / "l.toml")
