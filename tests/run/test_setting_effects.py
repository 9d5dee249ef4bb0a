"""A setting works, or says that it has no effect, through every interface."""

import warnings

import numpy as np
import pytest
from command_line import refusal, report, tdlab
from uncompiled import uncharted, uncompiled
from user import User

from sim import api
from sim.settings import FIELDS, OFF

OTHER_VALUES = {
    "features": "tiles", "rule": "sarsa", "policy": "optimal", "alpha": 0.31, "gamma": 0.5, "epsilon": 0.6,
    "lambda": 0.5, "alpha_decay": False, "epsilon_decay": True, "alpha_half_life": 2, "surprise": 0.01,
    "epsilon_half_life": 2, "initial_q": 0.3, "bins": 2, "order": 1, "tilings": 2, "tiles": 2, "hidden": 3,
    "replay": True, "batch": 3, "replay_size": 5, "target_network": True, "target_period": 7, "slip": 0.6,
    "living_reward": -0.1, "step_limit": 4, "action_bins": 4, "seed": 9,
    "traces": "accumulating", "n_step": 3, "planning": 2, "kappa": 0.1, "explore": "softmax", "temperature": 3,
    "actor_alpha": 0.9, "exit_step": True,
}  # fmt: skip


def test_every_setting_is_tried():
    assert set(OTHER_VALUES) == set(FIELDS) - {"agent"}


@pytest.mark.parametrize(
    ("world", "base"),
    [
        ("classic", {}),
        ("classic", {"alpha": 0.2, "replay": True}),
        ("classic", {"lambda": 0.9, "epsilon_decay": True}),
        ("classic", {"rule": "prediction"}),
        ("cartpole", {"agent": "binned", "epsilon": 0.2}),
        ("classic", {"rule": "sarsa", "explore": "softmax"}),
        ("classic", {"rule": "sarsa", "n_step": 2}),
        ("classic", {"rule": "monte-carlo"}),
        ("classic", {"rule": "dyna-q", "planning": 1}),
        ("classic", {"rule": "dyna-q-plus", "planning": 1}),
        ("classic", {"rule": "actor-critic"}),
    ],
)
@uncompiled()
@uncharted()
def test_a_setting_changes_what_is_learned_exactly_when_it_draws_no_warning(world, base):
    def learned(learner):
        """What it has learned after every 10 steps, of 300."""
        for _ in range(30):
            learner.run.advance(10)
            states = [1, 2, 8] if world == "classic" else [(0, 0, 0.01, 0.1)]
            yield learner.values(states).tolist(), learner.run.episodes

    first, idle = api.make(world, **base), {}
    plain, defaults = list(learned(first)), first.run.settings.as_choices()
    for name, value in OTHER_VALUES.items():
        if name == "rule" or (defaults[name] == value and name != "target_network"):
            continue
        with warnings.catch_warnings(record=True, action="always") as said:
            try:
                learner = api.make(first.run.world, **base | {name: value})
            except api.InputError as error:  # Ignoring one of these would be to run another algorithm than was meant.
                assert " must be " in str(error) and name in OFF
                continue
        if any(str(each.message).startswith(f"{name} has no effect") for each in said):
            idle[name] = value
        else:
            assert any(mine != usual for mine, usual in zip(learned(learner), plain, strict=True)), name
    with pytest.warns(api.NoEffectWarning):
        assert list(learned(api.make(world, **base | idle))) == plain, f"one of {', '.join(idle)} has an effect"


@pytest.mark.parametrize(
    "command", ["train --steps 10", "sweep --seeds 1 --steps 10", "--headless", "solve"], ids=lambda line: line[:5]
)
@pytest.mark.parametrize("flags", ["--hidden 8", "--epsilon-half-life 5", "--alpha 0.1 --alpha-half-life 5"])
@uncompiled()
def test_each_command_says_so(command, flags):
    ran = tdlab(f"{command} --world classic {flags}")
    assert ran.status == 0
    assert f"{flags.split()[-2]} has no effect" in ran.err


@uncompiled(reading=False)
def test_the_window_says_so_on_screen_but_not_of_a_setting_that_one_panel_uses():
    assert "--order has no effect" in User("classic", order=2).reads()
    assert "no effect" not in User("classic", "cartpole", order=2, slip=0.1).reads()
    assert "no effect" not in tdlab("sweep --seeds 1 --steps 10 --replay on,off --batch 4").err


@uncompiled()
def test_a_setting_given_twice_goes_to_each_panel_in_turn():
    flags = "--headless --paused --world cliff --rule sarsa --replay --seed 3"
    flags += " --world cliff --rule q-learning --no-replay"
    left, right = (panel["settings"] for panel in report(flags)["panels"])
    assert [(each["rule"], each["replay"], each["seed"]) for each in (left, right)] == [
        ("sarsa", True, 3),
        ("q-learning", False, 3),
    ]
    assert "once for each --world" in refusal("--headless --world cliff --alpha 0.1 --alpha 0.2")
    assert "only the last" in tdlab("train --world cliff --steps 1 --alpha 0.1 --alpha 0.2").err


def test_a_new_alpha_means_the_same_to_a_loaded_run_everywhere(tmp_path):
    path = tmp_path / "run.tdlab"
    tdlab(f"train --world classic --alpha 0.3 --decay --steps 100 --save {path}")
    trained = report(f"train --load {path} --alpha 0.1 --steps 1")["settings"]
    assert (trained["alpha"], trained["alpha_decay"], trained["epsilon_decay"]) == (0.1, False, True)
    assert report(f"--headless --load {path} --alpha 0.1")["panels"][0]["settings"] == trained
    assert api.load(path).set(alpha=0.1).run.settings.model_dump(mode="json", by_alias=True) == trained


def test_writing_to_the_values_raises():
    learner = api.make()
    for values in (learner.q, learner.values([0])):
        with pytest.raises(ValueError, match="read-only"):
            values[:] = 0


@pytest.mark.parametrize(
    ("given", "meant"),
    [("1e3", 1000), ("2.5E2", 250), (1e3, 1000), (np.int64(7), 7), (np.float32(8), 8), ("1_000", 1000)],
)
def test_a_whole_number_may_be_written_in_any_usual_way(given, meant):
    assert api.make(step_limit=given).run.settings.step_limit == meant


def test_sizes_may_be_numpy_numbers_but_a_count_may_not_be_a_fraction():
    assert api.make(agent="binned", bins=np.int64(2)).run.settings.bins == (2,)
    assert api.make(agent="binned", bins=np.array([2, 3])).run.settings.bins == (2, 3)
    assert "step_limit" in refusal("train --world classic --steps 1 --step-limit 1.55e1")


@pytest.mark.parametrize(("name", "value"), [("gamma", 0.9995), ("gamma", 0.999999), ("living_reward", 0.12345)])
def test_the_equation_does_not_round_what_was_set(name, value):
    assert str(value) in User("classic", **{name: value}).press("n").reads().split(" | ")


@uncompiled()
def test_sarsa_with_a_target_network_acts_on_its_own_values():
    small = {"agent": "neural", "hidden": 8, "batch": 2}
    learner = api.make("cartpole", rule="sarsa", epsilon=0, target_period=10**6, seed=1, **small)
    greedy = learner.train(steps=300).run.greedy()
    for _ in range(100):
        step = greedy.step()
        assert step.action == learner.values([step.state]).argmax()


def test_an_agent_keeps_its_own_order_of_moves_on_gymnasiums_cliff():
    ours = api.make("cliff").train(steps=50_000)
    assert ours.evaluate(3, "gym:CliffWalking-v1").tolist() == [-13] * 3
    assert api.make("gym:CliffWalking-v1", policy_from=ours).train(episodes=3).returns.tolist() == [-13] * 3


def test_a_lesson_names_a_setting_that_none_of_its_agents_uses(tmp_path):
    lesson = tmp_path / "lesson.toml"
    lesson.write_text(
        'title = "T"\n[[world]]\nname = "classic"\nhidden = 4\nbatch = 4\n[[step]]\nset.replay = true\nsay = "Hello"'
    )
    said = tdlab(f"--headless --lesson {lesson}").err
    assert ("hidden has no effect" in said, "batch" in said) == (True, False)
