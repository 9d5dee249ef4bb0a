"""A panel's curve keeps its colour through a lesson, and exact sweeps have charts of their own."""

from lesson_playing import maze_table, write_lesson
from pytest import approx
from user import User

from sim.views.charts import Chart

CORRIDORS = maze_table("S . . G", {"slip": 0, "gamma": 0.5}), maze_table("S . G", {"slip": 0, "gamma": 0.9})


def curves_by_scene(tmp_path, *steps):
    """For each scene as it ends, the curves of its charts, by panel and name."""
    path = write_lesson(tmp_path, *(f'say = "So."\n{step}' for step in steps), worlds=CORRIDORS)
    user, scenes = User("classic", size=(480, 270)).drop(path), []
    for _ in steps:
        parts = user.rest().rest().session.view().parts
        charts = [(number, part) for (number, _), part in parts.items() if isinstance(part, Chart)]
        scenes.append(
            {
                (curve.panel if number is None else number, curve.name): curve
                for number, chart in charts
                for curve in chart.lines.curves
            }
        )
        user.press("enter")
    return scenes


def test_a_panel_keeps_its_colour_in_every_chart(tmp_path):
    scenes = curves_by_scene(
        tmp_path,
        'view = "curves"',
        'view = "curve"',
        'show = "exact"',
        "panel = 2\nenlarge = true",
        'view = "curves"',
    )
    inks = {(number, curve.ink) for curves in scenes for (number, _), curve in curves.items()}
    assert [len(curves) for curves in scenes] == [2, 2, 2, 1, 1]
    assert len(inks) == len({ink for _, ink in inks}) == 2


def test_sweeps_chart_the_value_of_the_start_and_their_largest_change(tmp_path):
    apart, shared = curves_by_scene(tmp_path, 'view = "curve errors"\niterate = true\nsteps = 3', 'view = "curves"')
    assert apart[0, "largest change"].x == approx([1, 2, 3])
    assert apart[0, "largest change"].y == approx([1, 0.5, 0.25])
    for curves in (apart, shared):
        assert curves[0, "start value"].x == approx([0, 1, 2, 3])
        assert curves[0, "start value"].y == approx([0, 0, 0, 0.25])
        assert curves[1, "start value"].y == approx([0, 0, 0.9, 0.9])
