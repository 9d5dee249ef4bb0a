"""A run saved from the window comes back showing the same things, and carries on in the same way."""

import numpy as np
import pytest
from reading import beside, four_numbers, inside, opened, slider_value, wanderer
from uncompiled import uncompiled
from user import User

from sim import api


@pytest.fixture
def save(tmp_path, monkeypatch):
    folder = tmp_path / "saved"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def press_save(user):
        user.press("ctrl+s")
        (path,) = folder.glob("*.tdlab")
        return path

    return press_save


def on_the_map(user):
    marks, area = user.marks(), user.grid()
    return [(mark.text, mark.area.center) for kind in ("text", "pill") for mark in inside(marks, area, kind)]


@pytest.mark.parametrize("settings", [{"replay": True}, {"lambda": 0.9, "rule": "sarsa"}], ids=["replay", "traces"])
@uncompiled()
def test_a_reopened_run_carries_on_as_if_never_closed(settings, save):
    user = User("classic", seed=3, initial_q=1, **settings).learn(40).press("left down left")
    path = save(user)
    reopened = User("classic").drop(path)
    assert on_the_map(reopened) == on_the_map(user) != []
    assert on_the_map(reopened.learn(20)) == on_the_map(user.learn(20))


def test_a_saved_run_keeps_its_edits_and_settings(save):
    user = User("classic", slip=0).paint("Pit −1", 2, 1).slide("γ discount", 0.5)
    gamma = slider_value(user.marks(), "γ discount")
    reopened = User("cliff").drop(save(user)).press("i n")
    assert four_numbers(reopened.marks(), reopened.square(2, 0)) == [0, 0, -1, 0]
    assert slider_value(reopened.marks(), "γ discount") == gamma
    assert gamma < 0.6


def test_a_saved_prediction_keeps_the_policy_that_it_follows(tmp_path):
    teacher = wanderer()
    pupil = api.make("classic", policy_from=teacher).train(steps=50)
    taught = beside(opened(teacher, tmp_path).press("c").marks(), "greedy policy")
    assert beside(opened(pupil, tmp_path).press("c").marks(), "this policy") == taught
    assert np.array_equal(api.load(tmp_path / "shown.tdlab").train(steps=200).q, pupil.train(steps=200).q)
