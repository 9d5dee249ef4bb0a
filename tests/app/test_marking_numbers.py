"""A right answer is never marked wrong, nor a wrong one right, however it is typed. All are worked on paper."""

import pygame
import pytest
from lesson_playing import maze_table, write_lesson
from pygame.event import Event
from user import User

from sim.app.keys import key_names


def asked(folder, question='answer = "td_error"', say="How much?", **settings):
    """One move, whose δ is living_reward + (γ − 1) × initial_q."""
    chosen = {"slip": 0, "gamma": 0.8, "alpha": 0.25, "epsilon": 0, "initial_q": 0} | settings
    steps = f'drive = "right"\nask = true\nsay = "{say}"\n{question}', 'say = "So."'
    path = write_lesson(folder, *steps, worlds=[maze_table("S . . G", chosen)])
    return User("classic", drawn=False).drop(path)


def typing(user, text):
    for letter in text:
        key = {"key": ord(letter), "mod": 0}
        user.session.frame([Event(pygame.KEYDOWN, unicode=letter, **key), Event(pygame.KEYUP, **key)])
    return user.press("enter").app.lesson


@pytest.mark.parametrize(
    ("td_error", "right", "wrong"),
    [
        (0.5, "0,5 +.5 1/2 5e-1 0.500 50%", "-1/2 1/3 0.501 0.499 5 1 0"),
        (-0.74, "−0.74 -74/100", "0.74 -0.741 -0.739 -0.7"),
        (0.01, "1e-2", "1e2 0.011 0"),
        (0.6666, "0.67 0.667 0.666 0.6666", "0.7 0.668 0.665 0.68"),
        (0.003, ".003 3e-3", "0 0.00 -0.003 0.002 0.004"),
        (-101, "-101 -101.0", "-100 -102"),
        (-876.54, "-876.54 -876.5 -877 -876,54", "-876.53 -878 -900"),
    ],
)
def test_each_way_to_type_a_number_is_marked_by_its_value(tmp_path, td_error, right, wrong):
    user, marks = asked(tmp_path, living_reward=td_error), {}
    for text in f"{right} {wrong}".split():
        marks[text] = [answer.right for answer in typing(user, text).answers[len(marks) :]]
        user.press("pageup")
    assert marks == {text: [text in right.split()] for text in marks}


@pytest.mark.parametrize(
    ("text", "feedback"),
    [
        ("123456", "Right: 123456."),
        ("123,456", "Right: 123456."),
        ("1.23e5", "Right: 123456."),
        ("123000", "Right: 123456."),
        ("123457", "Not 123457. The answer is 123456."),
    ],
)
def test_a_huge_answer(tmp_path, text, feedback):
    question = 'say = "How many?"\nsteps = 123456\nmove_first = true\nanswer = "steps"'
    path = write_lesson(tmp_path, question, 'say = "So."')
    assert typing(User("classic", drawn=False).drop(path).wait(1), text).answers[0].feedback == feedback


def test_a_tiny_answer_is_not_called_zero(tmp_path):
    lesson = typing(asked(tmp_path, living_reward=0.00025), "1")
    assert lesson.answers[0].feedback == "Not 1. The answer is 0.00025."


@pytest.mark.parametrize(
    ("say", "text", "right"),
    [
        ("From {q_before} to {next_value}.", "-2.469", True),  # −0.2 × 12.3449
        ("From {q_before} to {next_value}.", "-2.468", True),  # The formula shows 12.34,
        ("From {q_before} to {next_value}.", "-2.46", True),  # and the caption shows 12.3.
        ("From {q_before:.0f} to {next_value:.0f}.", "-2.4", True),
        ("How much?", "-2.46", False),
    ],
)
def test_an_answer_may_be_worked_from_the_numbers_as_they_are_shown(tmp_path, say, text, right):
    assert typing(asked(tmp_path, say=say, initial_q=12.3449, living_reward=0), text).answers[0].right is right


@pytest.mark.parametrize("text", ["1-0.5", "0.7.4", "1/0", "1e", "--1", "1e999", "1/2/3", "+"])
def test_what_is_not_a_number_is_not_marked(tmp_path, text):
    user = asked(tmp_path)
    lesson = typing(user, text)
    assert (lesson.scene, lesson.answers, lesson.question.typed) == (0, [], text)
    assert "not a number" in user.app.notice.text


@pytest.mark.parametrize("text", ["0", "3", "27"])
def test_a_choice_that_is_not_offered_is_not_marked(tmp_path, text):
    user = asked(tmp_path, 'choices = ["Rises", "Falls"]\nanswer = 2')
    lesson = typing(user, text)
    assert (lesson.scene, lesson.answers) == (0, [])
    assert "from 1 to 2" in user.app.notice.text


def test_a_number_among_the_keys_of_the_command_line_is_typed():
    assert key_names("e 1e-2 +1/2 + enter") == ["e", *"1e-2", *"+1/2", "+", "enter"]
