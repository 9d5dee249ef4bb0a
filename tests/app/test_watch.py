"""`tdlab watch` shows a script's own numbers, holds it when paused, and outlives it."""

import gc
import json
import weakref
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from sim.app import live_script
from sim.app.commands import perform
from sim.cli.main import main
from sim.cli.watch import watch as watching
from sim.errors import InputError
from sim.user_code import old_gym

SCRIPT = """\
import gymnasium as gym, numpy as np
from collections import defaultdict
env = gym.make("CliffWalking-v1")
rng = np.random.default_rng(0)
Q = {table}
log = []
def pick(s): return int(rng.integers(4)) if rng.random() < 0.3 else int(np.argmax(Q[s]))
s, _ = env.reset(seed=0)
a = pick(s)
for _ in range(400):
    s2, r, done, _, _ = env.step(a)
    a2 = pick(s2)
    before, target = Q[s][a], r + 0.9 * (not done) * {ahead}
    Q[s][a] += 0.25 * (target - before)
    log.append((s, a, before, target, Q[s][a]))
    print("step")
    s, a = (env.reset()[0], 0) if done else (s2, a2)
{end}
"""


def write(folder, table="np.zeros((48, 4))", ahead="Q[s2].max()", end=""):
    (folder / "script.py").write_text(SCRIPT.format(table=table, ahead=ahead, end=end))
    return folder / "script.py"


def variables(app):
    """The script's own."""
    return app.panel.script.runner.script.module


@pytest.fixture
def watch():
    apps = []

    def start(path):
        apps.append(watching(path, None, simulated=True))
        return apps[-1]

    yield start
    for app in apps:
        app.panel.script.runner.stop()


@pytest.mark.parametrize(
    ("table", "ahead", "rule"),
    [
        ("np.zeros((48, 4), np.float32)", "Q[s2].max()", "q-learning"),
        ("defaultdict(lambda: np.full(4, 2.0))", "Q[s2][a2]", "sarsa"),
        ("np.ones((48, 4)); gamma = 0.9", "(0.7 * Q[s2].max() + 0.3 * Q[s2].mean())", "expected-sarsa"),
    ],
)
def test_the_equation_has_the_scripts_own_numbers(tmp_path, watch, table, ahead, rule):
    app = watch(write(tmp_path, table, ahead))
    run, log = app.panel.run, variables(app).log
    app.panel.live_run.advance(200)
    assert (run.settings.rule, run.alpha, run.settings.gamma) == (rule, 0.25, 0.9)
    for steps in range(201, 230):
        perform(app, ("step",))
        last = run.last
        assert len(log) == run.steps == steps
        assert (last.state, last.action, last.q_before, last.target, last.q_after) == pytest.approx(log[-1], rel=1e-5)
        assert run.q[last.state, last.action] == last.q_after
    assert app.panel.live_run.first_mistake() is None
    app.inspect()
    assert app.panel.live_run.exact is not None


def test_a_wrong_update_is_not_passed_off_as_the_rule(tmp_path, watch):
    app = watch(write(tmp_path, "np.random.default_rng(1).random((48, 4))", "Q[s2].argmax()"))
    app.panel.live_run.advance(100)
    mistake = app.panel.live_run.first_mistake()
    assert "does not follow" in app.panel.script.status
    assert (mistake.fault, mistake.update.step) == ("argmax-as-value", 1)


def test_an_ending_of_the_scripts_own_is_not_taken_for_a_time_limit(tmp_path, watch):
    path = write(tmp_path, "np.ones((48, 4))")
    path.write_text(path.read_text().replace("    a2 = pick", "    done = done or r == -100\n    a2 = pick"))
    run = (app := watch(path)).panel.run
    app.panel.live_run.advance(300)
    assert run.episodes > 1 and run.fit.fitted and app.panel.live_run.first_mistake() is None


def test_a_decaying_alpha_is_followed(tmp_path, watch):
    path = write(tmp_path)
    path.write_text(
        path.read_text().replace("0.25", "0.5 * 0.998 ** len(log)").replace("log = []", "log, gamma = [], 0.9")
    )
    app = watch(path)
    app.panel.live_run.advance(301)
    assert app.panel.run.alpha == pytest.approx(0.5 * 0.998**300) and not app.panel.run.unexplained


def test_no_gamma_is_worked_out_while_the_best_next_value_is_zero(tmp_path, watch):
    app = watch(write(tmp_path, "np.zeros((48, 4))"))
    app.panel.live_run.advance(15)
    assert "gamma" not in app.panel.run.fit.known


def test_what_cannot_act_on_a_script_says_why(tmp_path, watch):
    app = watch(write(tmp_path))
    for order in [("back",), ("set", "alpha", 1), ("agent", "neural"), ("save",), ("reset",), ("show", "band")]:
        app.notice = None
        perform(app, order)
        assert "script" in app.notice.text


def test_a_failure_is_reported_with_its_line_and_prints_stay_out_of_the_json(tmp_path, capsys):
    path = write(tmp_path, end="1 / 0")
    assert main(["watch", str(path), "--headless", "--json", "--speed", "max", "--frames", "3"]) == 0
    panel = json.loads(capsys.readouterr().out)["panels"][0]
    assert panel["ended"] and panel["table"] == "Q" and "line 18: ZeroDivisionError" in panel["error"]


def test_a_script_that_loops_is_stopped_where_there_is_no_window(tmp_path, watch, monkeypatch):
    app = watch(write(tmp_path, end="while True: pass"))
    app.panel.live_run.advance(399)
    monkeypatch.setattr(live_script, "STUCK", 0.2)
    app.panel.live_run.advance(5)
    assert "line 18: it took no step" in app.panel.script.status and not app.panel.live_run.can_run


def test_with_no_table_the_returns_are_shown(tmp_path, watch):
    (path := tmp_path / "script.py").write_text(
        "import gymnasium as gym\nenv = gym.make('CartPole-v1')\nfor seed in range(3):\n"
        "    env.reset(seed=seed)\n    while not env.step(0)[2]: pass"
    )
    app = watch(path)
    app.panel.live_run.advance()
    app.panel.script.runner.stop()
    env, lengths = gymnasium.make("CartPole-v1"), []
    for seed in range(3):
        env.reset(seed=seed)
        lengths.append(next(n for n in range(1, 99) if env.step(0)[2]))
    assert np.array_equal(app.panel.run.recent_episodes(9)["return"], lengths)
    assert app.panel.script.why_no_values


def test_a_script_may_change_folder_and_give_its_actions_as_floats(tmp_path, watch, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    path = write(tmp_path)
    moving = "import os; os.chdir(os.path.dirname(__file__))\n"
    path.write_text(moving + path.read_text().replace("env.step(a)", "env.step(float(a))"))
    app = watch(Path(tmp_path.name, path.name))
    log = variables(app).log
    for _ in range(8):
        perform(app, ("step",))
        assert (app.panel.run.last.action, app.panel.run.last.q_after) == (log[-1][1], log[-1][-1])
    assert any(step[1] for step in log)


def test_a_script_for_the_old_gym_is_told_what_has_changed(tmp_path, watch):
    text = (path := write(tmp_path)).read_text()
    path.write_text(text.replace("s, _ = env.reset(seed=0)", "s = env.reset(seed=0)"))
    with pytest.raises(InputError, match="reset returns a pair"):
        watch(path)
    path.write_text(text.replace("gymnasium as gym", "gym"))
    (app := watch(path)).panel.script.runner.stop()
    assert app.notice.text == old_gym.IMPORT
    path.write_text(text.replace("done, _, _", "done, _"))
    (app := watch(path)).panel.live_run.advance(2)
    assert app.panel.script.status.endswith(old_gym.STEP)


@pytest.mark.parametrize(
    ("flag", "reason"),
    [(flag, "sets its own") for flag in ("--world", "--alpha", "--no-replay", "--load", "--lesson", "--legend")]
    + [("--save", "numpy.save")],
)
def test_a_flag_that_is_refused_says_why_and_is_not_in_the_help(capsys, flag, reason):
    assert (main(["watch", "--help"]), main(["watch", flag, "1", "script.py"])) == (0, 2)
    out, err = capsys.readouterr()
    assert "--speed" in out and flag not in out and reason in err


def test_a_script_that_takes_no_step_is_refused(tmp_path, watch):
    (path := tmp_path / "script.py").write_text("x = 1")
    with pytest.raises(InputError, match="without taking a step"):
        watch(path)


def test_a_notebook_is_watched(tmp_path, watch):
    source = "%matplotlib inline\n" + write(tmp_path).read_text()
    cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
    (path := tmp_path / "a.ipynb").write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    app = watch(path)
    app.panel.live_run.advance(100)
    assert np.array_equal(app.panel.run.model.q, variables(app).Q) and app.panel.run.q.any()


def test_episodes_are_counted_as_the_script_counts_them(tmp_path, watch):
    path = write(tmp_path)
    path.write_text(path.read_text().replace('-v1")', '-v1", max_episode_steps=5)'))
    (app := watch(path)).panel.live_run.advance(30)
    assert (app.panel.run.episode_number, app.panel.run.episode.steps) == (1, 30)


def test_a_scripts_own_pygame_leaves_the_window_alone(tmp_path, watch):
    import pygame

    path = write(tmp_path, end="pygame.event.get(); pygame.time.Clock().tick(0.001); pygame.quit()")
    path.write_text("import pygame; pygame.init(); pygame.display.set_mode((30, 10)).fill(0)\n" + path.read_text())
    pygame.font.init()
    (app := watch(path)).panel.live_run.advance()
    assert app.panel.script.status.startswith("The script has ended")
    assert pygame.font.get_init() and pygame.display.get_init()


def test_actions_may_count_from_another_number(tmp_path, watch):
    path = write(tmp_path)
    shifted = "\nenv = gym.wrappers.TransformAction(env, lambda a: a + 1, gym.spaces.Discrete(4, start=-1))\nrng ="
    path.write_text(path.read_text().replace("\nrng =", shifted).replace("env.step(a)", "env.step(a - 1)"))
    (app := watch(path)).panel.live_run.advance(200)
    state, action, before, target, _ = variables(app).log[-1]
    last = app.panel.run.last
    assert (last.state, last.action, last.q_before, last.target) == pytest.approx((state, action, before, target))


@pytest.mark.parametrize("change", ["Q +=", "Q = Q +"])
def test_a_table_that_is_changed_whole_has_its_equation_and_its_visits(tmp_path, watch, change):
    path = write(tmp_path, "np.ones((48, 4)); alpha, gamma = 0.25, 0.9")
    traces = f"E = np.zeros((48, 4)); E[s, a] = 1; {change} E * 0.25"
    path.write_text(path.read_text().replace("Q[s][a] += 0.25", traces))
    (app := watch(path)).panel.live_run.advance(200)
    run, module = app.panel.run, variables(app)
    last = run.last
    assert (last.state, last.action, last.q_before, last.target, last.q_after) == pytest.approx(module.log[-1])
    assert np.array_equal(run.model.q, module.Q) and "several values" in app.panel.script.status


def test_a_few_greedy_updates_are_not_taken_for_prediction(tmp_path, watch):
    path = write(tmp_path)
    path.write_text(path.read_text().replace("default_rng(0)", "default_rng(12)").replace("< 0.3", "< 0"))
    app = watch(path)
    for _ in range(100):
        app.panel.live_run.advance(3)
    assert app.panel.script.failure is None and app.panel.run.settings.rule == "q-learning"


TURNS = """
import gymnasium as gym, numpy as np
env, q_a, q_b = gym.make("CliffWalking-v1"), np.ones((48, 4)), np.ones((48, 4))
env.action_space.seed(0)
while True:
    for Q, alpha in (q_a, 0.25), (q_b, 0.5):
        s, seen = env.reset()[0], np.zeros(48)
        for _ in range(5):
            s2, r, *_ = env.step(a := env.action_space.sample())
            Q[s, a] += alpha * (r + 0.9 * Q[s2].max() - Q[s, a])
            seen[s], s = 1, s2
"""


def test_two_tables_that_take_turns_are_both_fitted_and_old_containers_are_let_go(tmp_path, watch):
    (path := tmp_path / "script.py").write_text(TURNS)
    (app := watch(path)).panel.live_run.advance(23)
    first = weakref.ref(variables(app).seen)
    for _ in range(60):
        app.panel.live_run.advance(50)
    for alpha in (0.25, 0.5):
        fit = app.panel.run.fit
        assert fit.fitted and (fit.alpha, fit.gamma) == pytest.approx((alpha, 0.9), rel=1e-3)
        app.panel.live_run.advance(5)
    gc.collect()
    assert first() is None


def test_a_world_of_the_scripts_own_is_refused_without_waiting_for_its_end(tmp_path, watch):
    (path := tmp_path / "script.py").write_text(
        "def step(a): return 0, 1, False\nwhile True: s, reward, done = step(0)"
    )
    with pytest.raises(InputError, match="world of its own"):
        watch(path)


def test_the_window_keeps_its_packages_beside_a_students_own_agents_file(tmp_path, watch):
    import agents

    (tmp_path / "agents.py").write_text("START = 2.0")
    app = watch(write(tmp_path, "np.full((48, 4), __import__('agents').START)"))
    assert __import__("agents") is agents and app.panel.run.model.q.min() == 2


def test_a_scripts_curves_do_not_depend_on_how_many_steps_are_taken_at_once(tmp_path, watch):
    curves = []
    for each in (1, 150):
        app = watch(write(tmp_path, "np.zeros((48, 4)); gamma = 0.9"))
        for _ in range(150 // each):
            app.panel.live_run.advance(each)
        app.panel.script.runner.stop()
        app.panel.run.step_curves.finish()
        curves.append(app.panel.run.step_curves.numbers())
    assert len(curves[0]) > 30
    np.testing.assert_array_equal(*curves)


def test_a_scripts_step_is_exploring_if_another_action_had_a_higher_value(tmp_path, watch):
    app, seen = watch(write(tmp_path)), set()
    app.panel.live_run.advance(300)
    for _ in range(40):
        values = variables(app).Q[app.panel.run.state].copy()
        perform(app, ("step",))
        last = app.panel.run.last
        assert last.explored == (values[last.action] < values.max())
        seen.add(last.explored)
    assert seen == {False, True}
