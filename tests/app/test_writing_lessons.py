"""What makes a lesson quick to write."""

import pytest
from command_line import refusal, report, tdlab
from lesson_playing import scenes, write_lesson
from user import User

from sim.app.lessons.caption_values import filled
from sim.app.viewing.bars import lesson_bar
from sim.tex.captions import plain

WORLD = 'maze = "S . . G"\nslip = 0\nalpha = 0.5\nliving_reward = -1\ninitial_q = 0'


def write(folder, *steps, world=WORLD, **top):
    return write_lesson(folder, *steps, worlds=[world], **top)


@pytest.mark.parametrize(
    ("form", "value", "text"),
    [
        (".1f", 0.66, "0.7"),
        (".2f", -0.001, "0.00"),
        ("+.2f", 0.5, "+0.50"),
        (".2f", -1.5, "−1.50"),
        (".0%", 0.1, "10%"),
        (",d", 12345, "12,345"),
        ("d", 12344.6, "12345"),
        (",", 12345, "12,345"),
        (".1f", None, "none"),
    ],
)
def test_a_number_takes_a_format_in_words_and_in_a_formula(form, value, text):
    assert filled(f"{{value:{form}}}", {"value": value}) == text
    assert plain(filled(f"$V = {{value:{form}}}$", {"value": value})) == f"V = {text}"


@pytest.mark.parametrize(
    ("keys", "caption"),
    [
        ('drive = "right"', "0 none"),
        ('drive = "right"\nmove_first = true', "1 −0.5"),
        ('drive = "right"\nterm = "after"', "1 −0.5"),
        ('drive = "right right right"\nmove_first = true', "3 0.5"),
    ],
)
def test_a_caption_can_tell_what_its_own_step_did(tmp_path, keys, caption):
    seen, app = scenes(write(tmp_path, f'{keys}\nsay = "{{steps}} {{q_after}}"'))
    assert seen[0][0] == caption
    assert app.panel.run.steps == keys.count("right")


def test_several_cells_are_outlined_until_the_user_points_elsewhere(tmp_path):
    user = User("classic").drop(write(tmp_path, 'point = [[1, 3], [1, 1]]\nsay = "{exact_value}"')).press("z")
    assert [each.place for each in user.view.world.outlines] == [(0, 2), (0, 0)]
    assert user.app.lesson.caption == "1"
    assert user.drag(user.cell(0, 1)).panel.pointed_at == ((0, 1),)


def test_all_mistakes_are_reported_at_once_in_the_order_of_the_file(tmp_path):
    steps = 'say = "{valeu} {steps:x}"\npoint = [9, 9]', "stepz = 3\nedit.wall = [1, 7]", "steps = 1\nepisodes = 1"
    path = write(tmp_path, *steps, world=f"{WORLD}\ngama = 1", top='titel = "Test"\nnext = "clif"')
    ran = tdlab(f"--headless --lesson {path}")
    heading, *lines = ran.err.splitlines()
    assert (ran.status, heading) == (2, "tdlab: lesson.toml: 9 mistakes:")
    expected = "title?", "cliff?", "gamma", "{value}?", "format", "row 9", "steps?", "column 7", "only one of"
    assert [words for words, line in zip(expected, lines, strict=True) if words not in line] == []


def test_a_lesson_starts_at_any_scene_with_the_numbers_that_it_would_have_there(tmp_path):
    path = write(tmp_path, 'say = "One"\nsteps = 7', 'say = "Two {steps}"\nsteps = 5', 'say = "Three {steps}"')
    assert report(f"--headless --lesson {path} --scene 3")["lesson"]["caption"] == "Three 12"
    assert "no scene 4: this lesson has 3" in refusal(f"--headless --lesson {path} --scene 4")
    assert "no scene 0" in refusal(f"--headless --lesson {path} --scene 0")
    assert "needs --lesson" in refusal("--headless --scene 2")


def test_saving_the_file_reloads_the_lesson_at_the_same_scene(tmp_path, capsys):
    user = User("classic").drop(write(tmp_path, 'say = "One"', 'say = "Two"', 'say = "Three"')).press("enter")
    user.session.frame(seconds=60)
    assert not user.app.animating()
    write(tmp_path, 'say = "One"\nsteps = 4', 'say = "After {steps}"', 'say = "Three"')
    assert user.app.animating()  # An idle window would otherwise not look at the file.
    assert user.wait(1).app.lesson.caption == "After 4"

    path = write(tmp_path, 'say = "{oops}"\nstepz = 1')
    bar = lesson_bar(user.wait(1).app)
    assert (bar.caption.text, bar.notice.ink) == ("After 4", "bad")
    assert "2 mistakes" in bar.notice.text
    assert "{oops}" in capsys.readouterr().err

    path.unlink()
    assert user.wait(1).app.lesson.caption == "After 4"
    write(tmp_path, 'say = "Only"')
    bar = lesson_bar(user.wait(1).app)
    assert (bar.caption.text, bar.scene, bar.scenes, bar.notice) == ("Only", 0, 1, None)


def test_several_states_of_a_chain_are_pointed_at(tmp_path):
    user = User("classic").drop(write(tmp_path, 'point = [[1, 5], [1, 3]]\nsay = "Two"', world='name = "walk19"'))
    assert user.press("z").view.world.pointed == (4, 2)
