"""The first screen is calm, and the rest appears on pointing, pausing or enlarging."""

import pytest
from formula_card import symbols_and_marks
from reading import inside
from user import User

from sim.app import opening
from sim.app.lessons.catalog import find_lesson
from sim.app.lessons.loading import read_lesson
from sim.ui.drawing import fonts
from sim.ui.window.session import blank_surface
from sim.views.details import Guide


@pytest.fixture
def running():
    return User("classic", "cartpole", paused=False).wait(40)


def test_a_running_panel_shows_its_world_the_equation_and_one_curve(running):
    view = running.session.view()
    assert [(len(panel.charts), panel.controls) for panel in view.panels] == [(1, None)] * 2
    assert isinstance(view.panels[0].side.more, Guide) and view.panels[1].side is None
    assert (len(view.footer.keys), view.header.overlays) == (5, ())
    assert {"Tabular", "Binned", "Linear", "Q-learning"} <= {text for text, _ in running.texts()}


def test_zeros_are_written_only_by_the_agent_until_a_pause(running):
    def written():
        marks = running.marks()
        return {
            (row, column)
            for row in range(3)
            for column in range(3)
            if len(inside(marks, running.square(row, column))) > 1
        }

    last = running.run.last
    assert not running.run.q.any()
    assert written() == {divmod(last.state, 4), divmod(last.next_state, 4)}
    running.press("space")
    assert len(written()) == 8


def test_pausing_brings_out_the_rest_and_moves_nothing(running):
    grid = running.grid()
    view = running.press("space").view
    assert running.grid() == grid
    assert [chart.title for chart in view.charts] == ["Return", "Mean |δ|"] and view.side.cell.title.startswith("Row")


def test_pointing_brings_out_a_cell_or_the_sliders(running):
    assert running.hover(running.cell(0, 2)).view.side.cell.title == "Row 1, column 3"
    sliders = running.point_at_curve().view.controls.sliders
    assert [slider.command[1] for slider in sliders] == ["alpha", "gamma", "epsilon", "slip"]
    assert all(f"{slider.label} | {slider.effect}" in running.reads() for slider in sliders)


def test_the_algorithm_is_chosen_by_mouse_alone(running):
    assert running.click("Q-learning").click("SARSA").view.head.algorithms.label == "SARSA"


@pytest.mark.parametrize("keys", ["n", "tab n", "h n", "h tab 4 n"])
def test_enlarging_a_panel_never_shrinks_its_formula(keys):
    user = User("classic", "cartpole").press(keys)

    def height():
        return min(area.h for _, area in symbols_and_marks(user)[0])

    for size in (1280, 720), (800, 450), (1024, 768), (2560, 1080):
        user.session.resize(blank_surface(size))
        user.app.enlarged = False
        beside = height()
        user.app.enlarged = True
        assert height() > beside, size


def test_a_first_start_offers_the_tour_until_another_key_is_pressed(running, tmp_path, monkeypatch):
    monkeypatch.setenv("TDLAB_STATE_DIR", str(tmp_path))
    opening.make_offer(running.app)
    assert "Take the tour" in running.reads()
    assert running.press("n enter").app.lesson is None
    opening.make_offer(running.app)
    assert running.press("enter").app.lesson.file == read_lesson(find_lesson("tour")).file


def test_the_guide_and_the_drawers_switches_are_not_cut_short(monkeypatch):
    small, alone = User("classic", "cartpole", size=(960, 540), paused=False), User("classic").press("o")
    cut, shortened = [], fonts._shortened
    monkeypatch.setattr(fonts, "fitted", fonts.fitted.__wrapped__)
    monkeypatch.setattr(fonts, "_shortened", lambda *given: cut.append(shortened(*given)) or cut[-1])
    assert "δ is its surprise" in small.reads() and "ε decays" in alone.reads()
    assert [text for text in cut if text.endswith("…")] == []
