"""What a chart shows is recorded by steps, so it does not matter how a run got to where it is."""

from unittest import mock

import numpy as np
import pytest
from command_line import report, tdlab
from hypothesis import given, settings
from hypothesis import strategies as st
from uncompiled import uncompiled
from user import User

from sim import api
from sim.run import step_curves
from sim.run.run import Run
from sim.saving.archive import load_run, save_run
from sim.worlds.catalog import open_world


def numbers(run):
    run.step_curves.finish()
    return run.step_curves.numbers()


def lines(user):
    user.marks()
    return {line.name: (line.x.tolist(), line.y.tolist()) for line in user.session.canvas.curves}


@pytest.mark.parametrize("world", ["classic", "walk", "blocking"])
@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 1500), max_size=6))
def test_the_points_do_not_depend_on_how_a_run_is_cut_up_or_saved(tmp_path_factory, world, cuts):
    whole, cut, path = Run(open_world(world)), Run(open_world(world)), tmp_path_factory.mktemp("cut") / "a.tdlab"
    whole.advance(1500)
    for step in [*sorted(cuts), 1500]:
        cut.advance(step - cut.steps)
        save_run(cut, path)
        cut = load_run(path)
    assert 32 <= len(numbers(whole)) <= 65
    np.testing.assert_array_equal(numbers(cut), numbers(whole))


def test_each_point_is_the_error_that_a_run_stopped_there_has():
    true = np.arange(1, 6) / 6
    for step, _, distance in numbers(api.make("walk").train(steps=600).run)[[0, 1, 17, -1]]:
        stopped = Run(open_world("walk"))
        stopped.advance(int(step))
        assert distance == pytest.approx(np.sqrt(np.mean((stopped.q[1:6, 0] - true) ** 2)))


def test_expected_error_is_worked_out_by_hand_in_a_corridor():
    run = api.make("S . G\n", slip=0, gamma=0.5, alpha=0.5, initial_q=0).run
    for _ in range(2):
        run.step(2)
    # Q is now 0 and 0.5 for the two moves right, whose targets are 0.25 and 1.
    assert numbers(run)[2, :2].tolist() == [2, (0.25 + 0.5) / 2]


def test_points_keep_the_task_that_they_were_taken_in():
    changed, unchanged = (api.make("classic").train(steps=60) for _ in range(2))
    changed.set(gamma=0.5).train(steps=4)
    np.testing.assert_array_equal(numbers(changed.run)[:61], numbers(unchanged.run))
    exact = api.solve("classic", gamma=0.5).q
    live = changed.run.table.live
    assert numbers(changed.run)[-1, 2] == pytest.approx(np.sqrt(np.mean((changed.q - exact)[live] ** 2)))


def test_a_large_world_is_measured_on_a_sample(monkeypatch):
    whole = numbers(api.make("rooms").train(steps=20_000).run)
    monkeypatch.setattr(step_curves, "MOST_VALUES", 240)
    monkeypatch.setattr(step_curves, "_sample", step_curves._sample.__wrapped__)
    sampled = numbers(api.make("rooms").train(steps=20_000).run)
    np.testing.assert_allclose(sampled[:, 1], whole[:, 1])
    np.testing.assert_allclose(sampled[:, 2], whole[:, 2], rtol=0.3)
    assert (sampled[:, 2] != whole[:, 2]).all()


@pytest.mark.parametrize(("world", "name"), [("walk", "distance"), ("classic", "expected error"), ("baird", "w7")])
def test_a_chart_is_the_same_watched_skipped_and_stepped_back(world, name):
    with uncompiled():
        watched, skipped = User(world).press("c"), User(world).press("c")
        for _ in range(14):
            watched.learn(10)
        skipped.learn(141).press("b")
        assert len(lines(watched)[name][0]) > 30
        assert lines(watched)[name] == lines(skipped)[name]


def test_a_loaded_run_has_the_charts_of_the_window_that_saved_it(tmp_path):
    shown = report(f"--headless --world classic --speed 64 --frames 30 --keys c --save {tmp_path}/window.tdlab")
    panel = shown["panels"][0]
    assert tdlab(f"train --world classic --steps {panel['steps']} --save {tmp_path}/trained.tdlab").status == 0
    assert [line["name"] for line in panel["charts"]] == ["distance", "sampled error", "expected error"]
    for name in ("window", "trained"):
        loaded = report(f"--headless --load {tmp_path}/{name}.tdlab --paused --frames 2 --keys c")
        assert loaded["panels"][0]["charts"] == panel["charts"]


def test_a_skipped_lesson_draws_a_whole_curve_for_each_panel():
    for panel in report(f"--headless --lesson monte-carlo --keys '{'enter ' * 8}' --frames 10")["panels"]:
        (line,) = panel["charts"]
        assert len(line["x"]) > 30
        assert len(set(np.diff(line["x"][:-1]))) == 1


@pytest.mark.parametrize(
    ("world", "choices", "steps"),
    [("classic", {}, 1000), ("classic", {}, 1030), ("classic", {}, 1056), ("baird", {"alpha": 0.5}, 50_000)],
)
@uncompiled()
def test_points_that_would_be_dropped_are_not_read_unless_the_run_ends_early(world, choices, steps):
    whole, stepped = Run(open_world(world), choices), Run(open_world(world), choices)
    with mock.patch.object(step_curves, "values_now", wraps=step_curves.values_now) as read:
        whole.advance(steps)
    while stepped.steps < steps and not stepped.diverged:
        stepped.advance(1)
    assert whole.diverged == (world == "baird")
    assert whole.diverged or read.call_count == len(whole.step_curves.points)
    np.testing.assert_array_equal(numbers(whole), numbers(stepped))
