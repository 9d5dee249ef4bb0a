"""Stepping back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from user import User, same_memory

from sim.app.commands import perform
from sim.errors import InputError
from sim.run import timeline
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.worlds.catalog import open_world

CASES = [
    ("classic", {}),
    ("classic", {"rule": "sarsa", "lambda": 0.8}),
    ("classic", {"agent": "linear"}),
    ("classic", {"replay": True}),
    ("cartpole", {"agent": "binned"}),
    ("cartpole", {"agent": "neural"}),
]


@pytest.fixture(autouse=True)
def frequent_snapshots(monkeypatch):
    """So that old ones are dropped in these short runs, as they are in long ones."""
    monkeypatch.setattr(timeline, "SPACING_SECONDS", 0)


def straight(world, choices, steps):
    run = Run(open_world(world), choices)
    run.advance(steps)
    return run


@pytest.mark.parametrize(("world", "choices"), CASES)
@settings(max_examples=12)
@given(st.lists(st.sampled_from(["n", "b", "b", "e", 0.25, 1, 64, 1000]), max_size=25))
def test_any_mix_of_steps_steps_back_and_speeds_equals_the_straight_run(world, choices, actions):
    app = User(world, **choices).app
    for action in actions:
        if isinstance(action, str):
            perform(app, ({"n": "step", "b": "back", "e": "finish_episode"}[action],))
        else:
            app.speed, app.paused = action, False
        for _ in range(3):
            app.tick(1 / 60)
    run = app.panel.run
    assert same_memory(run, straight(world, choices, run.steps))


def test_a_thousand_steps_back_after_a_stretch_at_full_speed():
    past = Timeline(straight("classic", {}, 0))
    for _ in range(30):
        past.advance(100_000)
    past.advance(7)
    for _ in range(1000):
        past.back()
    assert same_memory(past.run, straight("classic", {}, 3_000_007 - 1000))


def test_moves_and_shoves_made_by_hand_are_undone_and_repeated():
    past = Timeline(straight("cartpole", {}, 0))
    seen = []
    for step in range(12):
        if step == 5:
            past.shove(0.3)
        past.drive(step % 2) if step % 3 else past.advance(1)
        seen.append(past.run.last)
    for update in reversed(seen[:-1]):
        past.back()
        assert past.run.last == update
    for update in seen[1:]:
        past.advance(1)
        assert past.run.last == update


def test_a_changed_setting_survives_a_step_back_and_changes_what_follows():
    past = Timeline(straight("classic", {}, 0))
    past.advance(500)
    past.retune({"alpha": 1}, past.run.world)
    past.back()
    assert (past.run.q == straight("classic", {}, 499).q).all()
    past.advance(1)
    assert past.run.last.alpha == 1


def test_there_is_no_step_before_the_first():
    with pytest.raises(InputError, match="first step"):
        Timeline(straight("classic", {}, 0)).back()
