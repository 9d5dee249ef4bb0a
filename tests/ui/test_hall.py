"""The hall view: large type, no controls, parts that fit and glide, and panels that share their axes."""

import itertools
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygame import FRect
from reading import number
from uncompiled import uncompiled
from user import User

from sim.app.hall import PARTS
from sim.app.launch import launch_lesson
from sim.ui.drawing import fonts
from sim.ui.window.hall_layout import arrange

LESSON = """
title = "Two step sizes"
[[world]]
name = "cliff"
alpha = 0.5
[[world]]
name = "cliff"
alpha = 0.1
[[step]]
view = "world"
say = "First."
episodes = 50
[[step]]
view = "world curves"
say = "Second."
[[step]]
say = "Third."
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "two.toml").write_text(LESSON, encoding="utf-8")
    return User("classic").drop(tmp_path / "two.toml").wait(1)


def test_z_takes_the_controls_away_and_enlarges_the_world():
    user = User("classic", "cartpole").press("f n").wait(60)
    before, width = user.session.surface.copy(), user.grid().w * user.session.canvas.scale
    words = user.press("z").reads()
    assert not [word for word in ("Pause", "Tabular", "slip", "All keys") if word in words]
    assert "Q-learning" in words
    assert user.grid().w * user.session.canvas.scale > 1.05 * width
    assert user.press("z").session.surface.get_buffer().raw == before.get_buffer().raw


def test_a_menu_brings_back_the_ordinary_window_while_it_is_open():
    user = User("classic").press("z o")
    assert "slip" in user.reads()
    assert "slip" not in user.press("escape").reads()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    view=st.lists(st.sampled_from(PARTS), min_size=1, max_size=4, unique=True),
    aspects=st.lists(st.none() | st.floats(0.2, 20), min_size=1, max_size=3),
    width=st.floats(560, 1000),
)
def test_parts_stay_on_the_stage_and_apart(view, aspects, width):
    stage = FRect(16, 40, width, 334)
    if "inside" in view:  # The hall's view gives it the world's place.
        view = [part for part in view if part not in ("world", "map", "code")]
    places = arrange(stage, tuple(view), dict(enumerate(aspects)))
    assert {part for _, part in places} >= set(view) - {"map"}
    assert all(place.w > 0 and place.h > 0 and stage.inflate(0.1, 0.1).contains(place) for place in places.values())
    assert not any(one.colliderect(other) for one, other in itertools.combinations(places.values(), 2))


def test_a_clicker_moves_through_a_lesson_and_a_view_holds_until_the_next(lesson):
    assert "Return" not in lesson.reads()
    assert lesson.press("pagedown pagedown").wait(40).app.lesson.caption == "Third."
    words = lesson.reads()
    assert (words.count("Return"), words.count("α = 0.5"), words.count("α = 0.1")) == (1, 2, 2)
    assert lesson.press("pageup").wait(5).app.lesson.caption == "Second."
    assert "Reset" in lesson.press("escape").reads()


def test_a_change_of_view_glides(lesson):
    def orange_by_column():
        pixels = lesson.pixels(lesson.session.canvas.area).astype(int)
        return (pixels[..., 0] - pixels[..., 2] > 60).sum(axis=0)

    lesson.press("enter")
    cliffs = [lesson.wait(4) and np.flatnonzero(orange_by_column() > 30).min() for _ in range(10)]
    assert cliffs in (sorted(cliffs), sorted(cliffs, reverse=True))
    assert len(set(cliffs)) > 5
    assert cliffs[-1] == cliffs[-2]


def test_two_panels_on_one_task_share_their_axes():
    user = User("cliff", "cliff", epsilon=0.1)
    user.app.panels[1].change({"epsilon": 0.5})
    for panel, episodes in zip(user.app.panels, (300, 80), strict=True):
        panel.live_run.advance(episodes=episodes)
    texts, middle = user.wait(1).texts(), user.session.canvas.area.centerx
    top, bottom = user.find("Return").bottom + 8, user.find("episodes").bottom
    left, right = (
        [text for text, area in texts if top < area.centery < bottom and (area.x < middle) == side]
        for side in (True, False)
    )
    assert left == right
    assert "200" in left


def test_the_figure_beside_a_curve_says_that_it_is_a_mean():
    user = User("cliff")
    user.panel.live_run.advance(episodes=2)
    (shown,) = (text for text, _ in user.wait(1).texts() if text.startswith("mean of last 2: "))
    assert number(shown.split(":")[1]) == pytest.approx(user.run.recent_episodes(2)["return"].mean(), abs=0.51)


def test_an_enlarged_panel_stays_until_the_lesson_says_otherwise_and_is_named(tmp_path):
    steps = '[[step]]\npanel = 2\nenlarge = true\nsay = "Alone."\n[[step]]\nsay = "Still."\n'
    (tmp_path / "two.toml").write_text(LESSON.partition("[[step]]")[0] + steps, encoding="utf-8")
    user = User("classic").drop(tmp_path / "two.toml").press("enter").wait(2)
    assert (user.app.lesson.caption, user.app.focus) == ("Still.", 1)
    assert "α = 0.1" in user.reads()


@pytest.mark.parametrize("size", [(640, 360), (1024, 768)])
@pytest.mark.parametrize("worlds", [("classic",), ("cliff", "cartpole"), ("rooms", "walk19"), ("machine",)])
def test_no_text_is_under_a_fortieth_of_the_height(worlds, size, monkeypatch):
    with uncompiled() if worlds == ("machine",) else nullcontext():  # The others' kernels are needed elsewhere too.
        user = User(*worlds, size=size).learn(500)
    render, heights = fonts.render, []

    def fitted(*arguments, fit=fonts.fitted.__wrapped__):
        drawn = []
        with mock.patch.object(fonts, "render", lambda *given: drawn.append(given[2]) or render(*given)):
            result = fit(*arguments)
        heights.append(drawn[-1])
        return result

    for keys in ("z n", "q t j"):
        user.press(keys).rest()
        with monkeypatch.context() as patch:
            patch.setattr(fonts, "fitted", fitted)
            user.resize(size)
        assert min(heights) >= size[1] / 40


def test_the_tour_opens_on_its_maze_alone():
    app = launch_lesson("tour")
    assert [panel.world.name for panel in app.visible] == ["classic"]
