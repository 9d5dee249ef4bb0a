"""Finding the way through the course."""

import pytest
from command_line import report
from user import User

from sim.app import opening
from sim.app.launch import launch_lesson
from sim.app.lessons import catalog
from sim.app.viewing.bars import lesson_bar

SHORT = """
title = "Lesson {name}"
[[world]]
name = "classic"
[[step]]
card = "question"
say = "Why?"
[[step]]
say = "Which?"
choices = ["This", "That"]
answer = 2
[[step]]
drive = "up"
ask = true
say = "How much?"
answer = "td_error"
[[step]]
card = "learned"
say = "Because."
"""


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("TDLAB_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def short_course(tmp_path, monkeypatch, state):
    (tmp_path / "lessons").mkdir()
    for name in ("01-cliff", "02-extra", "03-tour"):
        (tmp_path / "lessons" / f"{name}.toml").write_text(SHORT.format(name=name[3:]), encoding="utf-8")
    monkeypatch.setattr(catalog, "ASSETS", tmp_path)


def real_window():
    user = User("classic", size=(640, 360))
    opening.make_offer(user.app)
    return user.wait(1)


def ticks(user):
    return [item.done for item in opening.menu(user.app, "lessons")]


def test_every_bundled_lesson_has_a_chapter_and_the_tour_is_first():
    chapters = catalog.course()
    assert (next(iter(chapters)), set(chapters)) == ("tour", set(catalog.bundled_lessons()))
    assert set(chapters.values()) == set(catalog.CHAPTERS)
    assert [catalog.find_lesson(number).stem[3:] for number in ("1", "9", "23")] == ["bellman", "cliff", "tour"]


@pytest.mark.usefixtures("short_course")
def test_the_course_can_be_taken_by_keyboard_alone():
    user, taken = real_window(), []
    for _ in range(3):
        lesson = user.press("enter enter 2 enter 0 enter").app.lesson
        taken.append((lesson.file.title, [each.right for each in lesson.answers], lesson_bar(user.app).quiz.words))
        user.press("enter")
    assert [each[:2] for each in taken] == [(f"Lesson {name}", [True, True]) for name in ("tour", "cliff", "extra")]
    assert [words.text for *_, words in taken] == [
        "Next lesson: Lesson cliff",
        "Next lesson: Lesson extra",
        "Right: 0.",
    ]
    assert (user.app.lesson, user.app.offer, ticks(user)) == (None, None, [True] * 3)


@pytest.mark.usefixtures("short_course")
@pytest.mark.parametrize("view", ["", "z"])
def test_the_course_can_be_taken_by_mouse_alone(view):
    user = real_window()
    for start in ("Take the tour", "Start it"):
        user.click(start).press(view).click("Next").click("Back")
        assert "1 of 4" in user.reads()
        assert "The question" in user.reads()
        user.click("Next").drag(next(s.area.center for s in user.session.canvas.hotspots if s.command == ("choose", 2)))
        user.click("Show the answer")
        assert "What you have learned" in user.reads()
        user.click("Finish")
    assert ticks(user) == [True, True, False]
    assert user.click("All lessons").app.highlighted == 2
    assert user.click("Lesson extra").press(view).click("Leave").app.lesson is None
    assert ticks(user) == [True, True, False]


@pytest.mark.usefixtures("short_course")
def test_the_tour_is_offered_until_it_is_finished_in_a_real_window(state):
    assert report('--headless --lesson tour --keys "enter enter enter enter"')["lesson"] is None
    assert not state.exists()
    real_window().press("enter enter escape")
    real_window().press("enter enter enter enter escape")
    assert real_window().app.offer is None


@pytest.mark.usefixtures("short_course")
def test_a_state_folder_that_cannot_be_written_costs_only_the_tick(state):
    state.write_text("in the way")
    user = real_window().press("enter enter enter enter enter")
    assert (user.app.notice, ticks(user)[0]) == (None, False)


def test_a_lesson_of_ones_own_names_the_next(tmp_path):
    (tmp_path / "one.toml").write_text('next = "two.toml"' + SHORT.format(name="one"), encoding="utf-8")
    (tmp_path / "two.toml").write_text(SHORT.format(name="two"), encoding="utf-8")
    assert lesson_bar(launch_lesson(str(tmp_path / "one.toml"), scene=3)).quiz.words.text == "Next lesson: Lesson two"
