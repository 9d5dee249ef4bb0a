"""What holds for every bundled lesson."""

from sim.app.lessons.catalog import bundled_lessons, lesson_menu
from sim.app.lessons.loading import read_lesson


def test_each_lasts_one_to_two_minutes_and_the_tour_about_three():
    lengths = {name: read_lesson(path).script.seconds for name, path in bundled_lessons().items()}
    assert len(lengths) == len(lesson_menu()) >= 20
    assert 160 <= lengths.pop("tour") <= 200
    assert all(60 <= seconds <= 120 for seconds in lengths.values())


def test_the_first_ten_keep_their_names_and_numbers():
    names = "bellman update alpha convergence change bins features prediction cliff neural"
    assert list(bundled_lessons())[:10] == names.split()
