"""What holds for every bundled lesson."""

import functools

from sim.app.lessons.catalog import bundled_lessons, lesson_menu
from sim.app.lessons.loading import read_lesson


@functools.cache
def files():
    return {name: read_lesson(path).file for name, path in bundled_lessons().items()}


def test_each_opens_with_its_question_takes_an_answer_and_ends_with_what_was_learned():
    for name, file in files().items():
        cards = [file.step[index].card for index in file.scene_starts]
        assert cards == ["question", *[None] * (len(cards) - 2), "learned"], name
        assert any(step.answer is not None for step in file.step), name


def test_each_lasts_one_to_two_minutes_and_the_tour_about_three():
    lengths = {name: file.seconds for name, file in files().items()}
    assert len(lengths) == len(lesson_menu()) >= 20
    assert 160 <= lengths.pop("tour") <= 200
    assert all(60 <= seconds <= 120 for seconds in lengths.values())


def test_the_first_ten_keep_their_names_and_numbers():
    names = "bellman update alpha convergence change bins features prediction cliff neural"
    assert list(bundled_lessons())[:10] == names.split()
