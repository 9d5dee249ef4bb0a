"""Asking the class: an update's result stays off the screen until it is asked for."""

import pytest
from coarse import uncompiled_and_coarse
from formula_card import equations
from lesson_playing import parse_lesson
from reading import four_numbers, maze_file, numbers
from user import User

from sim.app.commands import perform
from sim.app.launch import launch_lesson
from sim.errors import InputError

PAPER = {"slip": 0, "gamma": 0.8, "alpha": 0.5, "epsilon": 0, "initial_q": 0.5, "living_reward": -0.64}
TARGET, ERROR, AFTER = -0.24, -0.74, 0.13  # Of the first move.
LESSON = """
title = "A question"
[[world]]
maze = "S . . G"
{settings}
[[step]]
drive = "right"
ask = true
say = "It pays {{reward}}. What does {{q_before}} become?"
[[step]]
say = "It becomes {{q_after}}."
""".format(settings="\n".join(f"{name} = {value}" for name, value in PAPER.items()))


def answers_on_screen(user):
    shown = {abs(each) for mark in user.marks() for each in numbers(mark.text)}
    return shown & {abs(TARGET), abs(ERROR), AFTER}


@pytest.fixture
def corridor(tmp_path):
    return lambda **changes: User(maze_file(tmp_path, "S . . G"), **PAPER | changes)


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "ask.toml").write_text(LESSON, encoding="utf-8")
    return tmp_path / "ask.toml"


@pytest.mark.parametrize("key", ["enter", "pagedown", "n", "k"])
def test_the_answer_waits_for_a_key(corridor, key):
    user = corridor().press(f"{'z' * (key != 'n')} k right")
    for _ in range(5):
        assert not answers_on_screen(user)
        user.session.frame(seconds=0.5)
    assert "Enter shows the answer" in user.reads()
    user.press(key).session.frame(seconds=2)
    assert answers_on_screen(user) == {-ERROR, AFTER}
    assert user.run.steps == 1


@pytest.mark.parametrize("view", ["", "z"])
@pytest.mark.parametrize(
    ("world", "choices"),
    [
        ("classic", {}),
        ("classic", {"rule": "sarsa", "lambda": 0.8}),
        ("classic", {"rule": "double-q"}),
        ("walk", {}),
        ("cartpole", {"agent": "binned"}),
        ("cartpole", {"agent": "linear"}),
    ],
)
@uncompiled_and_coarse()
def test_no_number_on_screen_depends_on_a_hidden_result(world, choices, view):
    """Two updates that differ only in α must look the same, but for α."""
    seen = []
    for alpha in (0.123, 0.876):
        user = User(world, **choices | {"alpha": 0.5, "alpha_decay": False, "initial_q": 3}).press(f"{view} k")
        perform(user.app, ("set", "alpha", alpha))
        user.press("n").session.frame(seconds=9)
        error = abs(user.run.last.td_error)
        marks = [mark.text for mark in user.marks()]
        assert not {f"{error:.3f}"} & {text.split()[-1] for text in marks if text} - {"0.000"}
        seen.append([text for text in marks if text.partition("/")[0] not in (f"{alpha}", f"{alpha:.2f}")])
    assert seen[0] == seen[1]


def test_the_inputs_are_given_and_the_cell_keeps_its_value(corridor):
    user = corridor().press("k right")
    user.session.frame(seconds=10)
    error, update = equations(user)
    assert [each.text for each in error] == ["?", "=", "−0.64", "0.8", "0.500", "0.500"]
    assert [each.text for each in update] == ["?", "=", "0.500", "0.5", "?"]
    assert four_numbers(user.marks(), user.square(0, 0)) == [0.5] * 4


def test_each_step_is_asked_until_asking_is_turned_off(corridor):
    user = corridor().press("space k")
    assert user.app.paused
    assert ["?" in dict(user.press(key).texts()) for key in "nnnkn"] == [True, False, True, False, False]


def test_a_lesson_answers_in_its_next_scene(lesson):
    user = User("classic").drop(lesson).wait(2)
    user.session.frame(seconds=60)
    assert user.app.lesson.caption == "It pays −0.64. What does 0.5 become?"
    assert not answers_on_screen(user)
    user.press("n").session.frame(seconds=3)
    assert user.app.lesson.caption == "It becomes 0.13."
    assert answers_on_screen(user) == {-ERROR, AFTER}


def test_a_video_leaves_time_to_think_and_names_no_key(lesson):
    app, hidden = launch_lesson(str(lesson), autoplay=True), []
    app.tick(0)
    while not app.lesson.waiting:
        hidden.append(app.panel.motion.hidden)
        app.tick(1)
    assert hidden == [True] * (4 + 4) + [False] * 2
    assert not app.panel.motion.prompt


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        *(
            ("{q_before}", f"{{{name}}}", "give the answer away")
            for name in ("td_error", "left_q_after", "target", "value")
        ),
        ('drive = "right"', "steps = 2", "single update"),
        ('drive = "right"', "", "single update"),
        ('say = "It becomes {q_after}."', "steps = 1", "step 1: ask needs"),
    ],
)
def test_a_question_that_cannot_work_is_refused(old, new, words):
    parse_lesson(LESSON.replace("{q_before}", "{next_value}"))
    with pytest.raises(InputError, match=words):
        parse_lesson(LESSON.replace(old, new))
