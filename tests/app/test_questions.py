"""Questions that take an answer. Every expected number is worked on paper from the settings in `PAPER`."""

import pytest
from coarse import uncompiled_and_coarse
from command_line import report
from lesson_playing import maze_table, parse_lesson, write_lesson
from reading import maze_file
from user import User

from sim.app.launch import launch_lesson
from sim.app.viewing.bars import lesson_bar
from sim.errors import InputError
from sim.ui.input.events import key_events

PAPER = {"slip": 0, "gamma": 0.8, "alpha": 0.25, "epsilon": 0, "initial_q": 0.5, "living_reward": -0.64}
CHOICE = 'say = "Which way?"\nchoices = ["Rises", "Falls"]\nanswer = 2'


def lesson(folder, question, before="", plan="S . G"):
    return write_lesson(folder, *filter(None, (before, question, 'say = "So."')), worlds=[maze_table(plan, PAPER)])


def number(name):
    return f'drive = "right"\nask = true\nsay = "How much?"\nanswer = "{name}"'


def played(path, keys, flags=""):
    return report(f'--headless --size 320x200 --lesson {path} {flags} --keys="{keys}"')["lesson"]


@pytest.mark.parametrize(
    ("name", "typed", "reason"),
    [
        ("td_error", "-0.74", None),  # −0.64 + 0.8 × 0.5 − 0.5
        ("td_error", "-.740", None),
        ("td_error", "0.74", "its sign is wrong"),
        ("td_error", "-0.64", "lacks γ"),
        ("td_error", "-0.24", "lacks − Q(s, a)"),
        ("td_error", "-1.14", "never looks ahead"),
        ("td_error", "-1.015", "changed places"),
        ("td_error", "-0.7", "rounded too far"),
        ("td_error", "-0.75", "Not −0.75. The answer is −0.74."),
        ("target", "-0.14", "lacks γ"),
        ("q_after", "0.315", None),
        ("q_after", "0.32", None),
        ("q_after", "-0.24", "lacks α"),
        ("q_after", "0.685", "its sign is wrong"),
        ("exact_value", "0.16", None),  # −0.64 + 0.8 × 1
    ],
)
def test_a_number_is_marked_and_a_wrong_one_explained(tmp_path, name, typed, reason):
    path = lesson(tmp_path, number(name), plan="S . G" if name == "exact_value" else "S . . G")
    shown = played(path, f"{typed} enter")
    (answer,) = shown["answers"]
    assert (shown["scene"], shown["scenes"], answer["given"], answer["right"]) == (2, 2, float(typed), reason is None)
    assert (reason or "Right") in answer["feedback"]


def ask_class(folder, maze, moves, typed, **changes):
    user = User(maze_file(folder, maze), drawn=False, **PAPER | changes).press(f"k {moves} {' '.join(typed)} enter")
    return user.session.view().footer.words.text


@pytest.mark.parametrize(
    ("moves", "typed", "changes", "words"),
    [
        ("right enter right", "0.5", {}, "Right"),
        ("right enter right", "0.9", {}, "past the end"),  # 1 + 0.8 × 0.5 − 0.5
        ("right enter right", "1.3", {}, "past the end"),  # The exit shows +1.
        ("right", "-1.14", {"step_limit": 1}, "time limit"),
        ("right enter left", "-0.888", {}, "worst action"),  # The first move left Q(start, right) at 0.315.
        ("right", "-0.74", {"gamma": 0.99}, "Not"),
        ("right", "-0.640", {"gamma": 0.996}, "lacks γ"),  # It is within the screen's rounding of −0.642.
    ],
)
def test_asking_the_class_takes_answers_too(tmp_path, moves, typed, changes, words):
    assert words in ask_class(tmp_path, "S . G", moves, typed, living_reward=-0.64, **changes)


@pytest.mark.parametrize("agent", ["tabular", "binned", "linear", "neural"])
@uncompiled_and_coarse()
def test_the_class_can_be_asked_in_a_continuous_world(agent):
    user = User("cartpole", agents=[agent], gamma=0.5, initial_q=3).press("k n")
    user.press(" ".join(f"{-user.run.last.td_error:.3f}") + " enter")
    assert "its sign is wrong" in user.session.view().footer.words.text
    assert user.run.settings.agent == agent


def test_keys_go_to_the_answer_only_while_a_question_is_open(tmp_path):
    user = User(maze_file(tmp_path, "S . G"), **PAPER).press("k right - 1 . 3 9 backspace")
    assert (user.app.question.typed, user.app.speed, user.run.settings.agent) == ("-1.3", 1, "tabular")
    assert "−1.3" in user.reads()
    assert user.press("enter -").app.speed < 1


def test_half_a_number_leaves_the_question_open(tmp_path):
    shown = played(lesson(tmp_path, number("td_error")), "- . enter")
    assert (shown["scene"], shown["answers"]) == (1, [])


@pytest.mark.parametrize(("keys", "answers"), [("2", [(2, True)]), ("2 7 1", [(1, False)]), ("", [])])
def test_a_choice_is_made_by_its_number(tmp_path, keys, answers):
    shown = played(lesson(tmp_path, CHOICE, before='say = "First."'), f"enter {keys} enter")
    assert (shown["scene"], [(each["given"], each["right"]) for each in shown["answers"]]) == (3, answers)


def test_replaying_a_scene_asks_afresh_and_records_no_answer_twice(tmp_path):
    shown = played(lesson(tmp_path, CHOICE), "1 enter pageup 2 enter pageup enter")
    assert [each["right"] for each in shown["answers"]] == [False, True]


@pytest.mark.parametrize("view", ["", "z"])
def test_a_click_answers_a_choice_and_a_stray_one_does_not(tmp_path, view):
    user = User("classic").drop(lesson(tmp_path, CHOICE)).press(view).wait(1)
    area = user.session.canvas.area
    assert user.drag((area.centerx, area.bottom - 20 - 60 * (not view))).app.lesson.scene == 0
    user.drag(next(spot.area.center for spot in user.session.canvas.hotspots if spot.command == ("choose", 2)))
    assert user.app.lesson.answers == [(2, True, "Right: Falls.")]


@pytest.mark.parametrize(("question", "solution"), [(CHOICE, "“Falls”"), (number("td_error"), "−0.74")])
def test_a_video_shows_the_question_and_then_its_answer(tmp_path, question, solution):
    app, seen = launch_lesson(str(lesson(tmp_path, question)), autoplay=True), []
    app.tick(0)
    while not app.lesson.waiting:
        seen.append(lesson_bar(app))
        app.tick(1)
    assert sum(bar.scene == 0 for bar in seen) > 4
    assert all(solution not in bar.quiz.words.text for bar in seen if bar.scene == 0)
    assert seen[-1].quiz.words.text == f"The answer is {solution}."
    assert not any(bar.buttons or bar.quiz.typed is not None for bar in seen)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (CHOICE.replace("= 2", "= 3"), "an answer from 1 to 2"),
        (CHOICE.replace("= 2", "= true"), "an answer from 1 to 2"),
        (CHOICE.replace("Rises", "{value}"), "cannot quote"),
        (number("td_eror"), "did you mean {td_error}"),
        (number("reward").replace("much", "{reward:.1f}"), "give the answer away"),
        (number("td_error").replace("much", "{target:.1f}"), "give the answer away"),
        ('say = "How much?"\nanswer = 0.5', "name of a number"),
    ],
)
def test_a_question_that_cannot_be_marked_is_refused(tmp_path, question, words):
    with pytest.raises(InputError, match=words):
        parse_lesson(lesson(tmp_path, question).read_text(encoding="utf-8"))


def test_the_voice_is_given_the_choices_and_then_the_feedback(tmp_path):
    user = User("classic").drop(lesson(tmp_path, CHOICE))
    assert user.app.lesson.speech.text == "Which way? 1: Rises. 2: Falls."
    assert user.press("2 enter").app.lesson.speech.text == "Right: Falls. So."


def test_an_answer_is_marked_against_the_latest_step_even_if_no_frame_has_shown_it(tmp_path):
    user = User(maze_file(tmp_path, "S . G"), **PAPER).press("k right enter")
    user.session.frame([event for key in ("right", ".", "5", "enter") for event in key_events(key)])
    assert user.panel.motion.question.answer.right
