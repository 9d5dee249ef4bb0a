"""What holds for every bundled lesson."""

import functools

from sim.app.lessons.catalog import bundled_lessons, lesson_menu
from sim.app.lessons.loading import read_lesson


@functools.cache
def scripts():
    return {name: read_lesson(path).script for name, path in bundled_lessons().items()}


def test_each_opens_with_its_question_takes_an_answer_and_ends_with_what_was_learned():
    for name, script in scripts().items():
        cards = [script.step[index].card for index in script.scene_starts]
        assert cards == ["question", *[None] * (len(cards) - 2), "learned"], name
        assert any(step.answer is not None for step in script.step), name


def test_each_lasts_one_to_two_minutes_and_the_tour_about_three():
    lengths = {name: script.seconds for name, script in scripts().items()}
    assert len(lengths) == len(lesson_menu()) >= 20
    assert 160 <= lengths.pop("tour") <= 200
    assert all(60 <= seconds <= 120 for seconds in lengths.values())


def test_the_first_ten_keep_their_names_and_numbers():
    names = "bellman update alpha convergence change bins features prediction cliff neural"
    assert list(bundled_lessons())[:10] == names.split()
