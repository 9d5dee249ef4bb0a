"""Undo and redo drop no trained agent."""

import gc
import random
import weakref

import pygame
import pytest
from pygame.event import Event
from uncompiled import uncharted, uncompiled
from user import EXAMPLE_AGENT, User, same_memory

from sim.app import undo
from sim.app.commands import perform
from sim.worlds.maze.maze import Cell

DEPTH = 10


@pytest.fixture(autouse=True)
def short_history(monkeypatch):
    monkeypatch.setattr(undo, "DEPTH", DEPTH)
    with uncompiled(), uncharted():
        yield


def do(user, *commands):
    for command in commands:
        perform(user.app, command)
    return user


def train(user, steps):
    user.panel.live_run.advance(steps)
    return user


@pytest.mark.parametrize(
    ("agent", "change", "times"),
    [
        ("4", ("resize", 1, 0), 7),
        ("2", ("resize", 0, 1), 12),
        ("2", ("reset",), DEPTH + 5),
        ("2", ("open", "walk"), 9),
    ],
)
def test_undo_reaches_a_trained_agent_however_far_back_and_it_carries_on_exactly(agent, change, times):
    user = User("classic", drawn=False, hidden=4, batch=2).press(agent).learn(60)
    twin, in_memory = user.run.copy(), weakref.ref(user.run)
    for _ in range(times):
        train(do(user, change), 1)
    user.wait(1)  # Until the next frame, what was worked out for the last one refers to its agent.
    gc.collect()
    assert in_memory() is None
    do(user, *[("undo",)] * times)
    assert user.run.world is twin.world
    twin.advance(40)
    assert same_memory(user.learn(40).run, twin)


def test_an_agent_that_cannot_be_saved_stays_in_memory():
    user = User("classic", agents=[EXAMPLE_AGENT], drawn=False)
    oldest = train(do(user, ("reset",)), 20).run
    for _ in range(9):
        train(do(user, ("reset",)), 1)
    assert do(user, *[("undo",)] * 9).run is oldest


def test_many_edits_do_not_push_out_a_trained_agent():
    user = User("classic", drawn=False).learn(300).press("r")
    do(user, *[("paint", 0, 0, tool) for tool in ("wall", "open") * DEPTH])
    assert do(user, *[("undo",)] * (DEPTH + 1)).run.steps == 300


def test_undoing_a_reset_keeps_an_agent_that_was_trained_since():
    user = User("classic", drawn=False).learn(500).press("r 2").learn(200)
    assert (user.press("ctrl+z").run.settings.agent, user.run.steps) == ("tabular", 500)
    assert user.press("2").run.steps == 200


@pytest.mark.parametrize("redo", ["ctrl+y", "ctrl+shift+z"])
def test_redo_brings_back_the_agent_that_undo_replaced(redo):
    user = User("classic", drawn=False).learn(500).press("r").learn(200)
    assert [user.press(key).run.steps for key in ("ctrl+z", redo, "ctrl+z")] == [500, 200, 500]
    assert "nothing to redo" in user.press(f"{redo} {redo}").app.notice.text


def test_shift_still_leaves_other_shortcuts_alone():
    user = User("classic", drawn=False)
    user.session.frame([Event(pygame.KEYDOWN, key=pygame.K_q, unicode="", mod=pygame.KMOD_CTRL | pygame.KMOD_SHIFT)])
    assert user.app.finished


def test_a_redone_edit_is_unsaved_again():
    user = do(User("classic", drawn=False), ("paint", 0, 0, "wall"))
    assert (user.press("ctrl+z").run.world.cells[0, 0], user.app.unsaved) == (Cell.OPEN, [])
    assert (user.press("ctrl+y").run.world.cells[0, 0], user.app.unsaved) == (Cell.WALL, [user.run.world])


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_undo_or_redo_reaches_every_trained_agent(seed):
    rng, user, trained = random.Random(seed), User("classic", drawn=False), set()
    changes = [("reset",), ("resize", 1, 0), ("open", "classic"), ("paint", 0, 0, "wall"), ("paint", 0, 0, "open")]
    changes += [("agent", "tabular"), ("agent", "binned"), ("bins", 2), ("bins", 3), ("redo",), *[("undo",)] * 4]
    for number in range(1, 41):
        if do(user, rng.choice(changes)).run.steps == 0 and rng.random() < 0.7:
            trained.add(train(user, number).run.steps)  # Its steps now tell it from every other agent.
    seen = set()
    for command in [("redo",)] * 40 + [("undo",)] * 80:
        seen |= {learner.run.steps for learner in user.panel.live_runs}
        do(user, command)
    assert trained <= seen
