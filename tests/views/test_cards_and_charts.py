"""The equation, the charts and the words around a panel."""

import pytest
from pytest import approx
from reading import number
from viewer import Viewer

from sim.app.sources.rounding import equals


def terms(equation):
    return [number(term.number) for term in equation.row if term.meaning]


def test_the_equation_holds_the_numbers_of_the_update(corridor):
    error, update = corridor(initial_q=0.5, living_reward=-0.1).drive("→→→→→").view.card.working.equations
    assert terms(error) == [0.1, -0.1, 0.8, 0.75, 0.4]  # δ, R, γ, max Q(S′, a) and Q(S, A).
    assert terms(update) == [0.45, 0.4, 0.5, 0.1]  # After, before, α and δ.
    assert error.remark == "better than expected"


def test_a_question_hides_the_answer_everywhere(corridor):
    view = corridor("S G").do("ask").do("drive", "→").view
    assert [each.result.number for each in view.card.working.equations] == ["?", "?"]
    assert not view.world.cells.values.values.any() and view.side.cell.errors is None


def test_an_edit_restarts_a_decayed_alpha(corridor):
    viewer = corridor(alpha_decay=True, alpha_half_life=1, surprise=0, initial_q=0.5, living_reward=-0.1)

    def alpha():
        """As the equation names it, which must be the share of δ that the value moved by."""
        after, before, named, error = terms(viewer.drive("←").view.card.working.equations[1])
        assert (after - before) / error == approx(named, abs=0.02)
        return named

    assert [alpha(), alpha(), alpha()] == approx([0.5, 0.25, 0.167], abs=0.0005)
    viewer.do("paint", 0, 3, "pit")
    assert [alpha(), alpha()] == [0.5, 0.25]


def test_the_chart_of_returns_gives_the_mean_of_the_last_hundred(corridor):
    chart = corridor("X S 3").drive("←" * 30 + "→" * 80).view.charts[0]
    assert chart.figures[0].text == "mean of last 100: 2.20"
    (curve,) = chart.lines.curves
    assert (curve.y[0], curve.y[-1], curve.x[-1]) == approx((-1, 3, 110), abs=0.51)


def test_td_errors_are_averaged_by_size(corridor):
    """With α 0 and Q at 0, each ordinary move has a δ of the living reward, and the exit one of 1."""
    sampled, _ = corridor("S G", alpha=0, living_reward=-0.25).drive("→" + "←" * 8).view.charts[1].figures
    _, expected = corridor("S G", alpha=0, living_reward=-1).drive("←→←→").view.charts[1].figures
    assert (sampled.text, expected.text) == ("sampled 0.250", "expected 1.000")


def test_the_head_and_the_sliders_show_what_is_in_force(corridor):
    view = corridor(epsilon=0.25, slip=0.0, seed=7).drive("→→→→").view
    assert view.head.facts == ("episode 2", "step 4", "seed 7")
    assert [button.label for button in view.head.agents if button.lit] == ["Tabular"]
    shown = {each.command[-1]: number(each.shown) for each in view.controls.sliders}
    assert shown == {"alpha": 0.5, "gamma": 0.8, "epsilon": 0.25, "slip": 0}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("there is no overlay called x", "There is no overlay called x"),
        ("line 3: see maze.txt", "Line 3: see maze.txt"),
        ("maze.txt, line 3: it has no start", None),
        ("my maze.txt: this is not UTF-8 text", None),
        ("runs/first is not a saved run", None),
        ("initial_q cannot be x", None),
    ],
)
def test_the_footer_opens_with_a_capital_unless_that_would_misspell_a_name(corridor, message, shown):
    viewer = corridor()
    viewer.app.say(message)
    assert viewer.screen().footer.text == (shown or message)


def test_the_story_says_that_the_episode_ended_and_how_many_updates_were_planned(corridor):
    story = corridor("S G", rule="dyna-q", planning=3).drive("→").view.card.story
    assert [tag.text for tag in story.tags] == ["episode ended", "and 3 planned updates"]


@pytest.mark.parametrize(("worked_out", "sign"), [(0.12, "="), (0.1249, "="), (0.126, "≈"), (0.11, "≈")])
def test_a_sum_equals_its_result_only_if_it_rounds_to_it(worked_out, sign):
    assert equals(worked_out, "0.12") == sign


def test_where_every_way_out_pays_the_same_the_chart_counts_steps(corridor):
    chart = corridor().drive("←←→→→" * 3).view.charts[0]
    assert (chart.title, chart.lines.curves[0].y) == ("Steps per episode", approx([5, 5, 5]))


def test_a_decayed_slider_remembers_where_it_began(corridor):
    viewer = corridor(epsilon=0.5, epsilon_decay=True).drive("→→→" * 5)
    slider = next(each for each in viewer.view.controls.sliders if each.command[-1] == "epsilon")
    assert slider.track.value(slider.began) == 0.5 and slider.share < slider.began


def test_the_editors_steppers_go_the_way_that_they_say(corridor):
    viewer = corridor().do("edit")
    for label, shape in (("rows", (2, 4)), ("columns", (2, 5))):
        viewer.do(*next(each.more for each in viewer.view.side.steppers if each.label == label))
        assert viewer.world.cells.plan.live.shape == shape


def test_panels_in_the_hall_are_named_by_what_sets_them_apart():
    viewer = Viewer("classic", "classic").do("set", "alpha", 0.25).do("focus").do("set", "alpha", 0.75).do("hall")
    assert [viewer.screen().parts[panel, "name"].name for panel in (0, 1)] == ["α = 0.25", "α = 0.75"]


def test_huge_values_keep_enough_digits_for_the_sum_to_be_checked(corridor):
    viewer = corridor(initial_q=123_456, living_reward=-500_000).drive("→")
    error, update = viewer.view.card.working.equations
    assert terms(error) == [-524_700, -500_000, 0.8, 123_500, 123_500]
    assert (update.result.number, error.relation.number) == ("−1.389e5", "=")
    assert viewer.do("inside").world.beats[2].aside.text == "1.235e5 → −1.389e5"
    assert (equals(100_049, "1e5"), equals(100_051, "1e5")) == ("=", "≈")


@pytest.mark.parametrize(("speed", "slower", "faster"), [(4, 1, 16), (2, 1, 4), (0.001, 0.02, 0.02)])
def test_from_any_speed_a_key_goes_to_the_next_notch(corridor, speed, slower, faster):
    assert [corridor().do("speed", speed).do("faster", way).app.speed for way in (-1, 1)] == [slower, faster]
