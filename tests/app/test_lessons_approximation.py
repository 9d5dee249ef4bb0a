"""The claims of the lessons on features, tiles and networks. `page[0]` is the first scene."""

import numpy as np
from lesson_playing import answers, pages
from pytest import approx

SOLVED = 475


def test_the_raw_state_fails_and_features_succeed_on_maps_with_the_same_axes():
    page, panels = pages("features")
    assert (page[1].quoted, answers(page)) == ({"size": 5}, ["It falls"])
    assert page[4].quoted["mean_return"] < 60 < SOLVED <= page[7].quoted["mean_return"]
    bins, raw, fourier = (each.returns[1] for each in page[9].means)
    assert raw.max() < 60
    assert 0 < np.argmax(fourier >= SOLVED) < np.argmax(bins >= SOLVED)

    binned, *others = (panel.live_run.value_map for panel in panels)
    binned.share_axes(others, panels[0].live_run.present)
    # Six bins span ±1 rad/s, and the outer two reach on to the others' ±75°/s.
    edges = (2 * binned.fine.samples.up - 1) * np.radians(75)
    assert edges[np.abs(edges) < 0.9] == approx([-2 / 3, -1 / 3, 0, 1 / 3, 2 / 3])
    binned.share_axes([], panels[0].live_run.present)
    assert binned.fine.samples.up == approx(np.linspace(0, 1, 7))


def test_a_network_succeeds_on_the_raw_state_and_sooner_with_its_aids():
    page, _ = pages("neural")
    assert page[2].quoted == {"size": (4 + 1) * 64 + (64 + 1) * 2}
    asked = page[3].last[1]
    from_the_screen = 1 + 0.99 * round(asked.next_value, 2) - round(asked.q_before, 2)
    assert float(answers(page)[0].replace("−", "-")) == approx(from_the_screen, rel=0.01)
    assert page[6].quoted["last_return"] == 500
    linear, aided, unaided = (each.returns[1][-10:].mean() for each in page[8].means)
    assert max(linear, unaided) < 100 < 400 < aided


def test_the_car_learns_a_short_trip_and_that_rest_in_the_valley_costs_most():
    page, (panel,) = pages("mountain-car")
    lengths = panel.run.recent_episodes(panel.run.episodes)["steps"]
    assert float(answers(page)[0]) == approx(0.4 * 6 / panel.settings.tilings)
    assert page[6].quoted["last_length"] == lengths[0] > 500
    assert page[7].quoted["episodes"] == 500
    assert page[8].last[0].next_state[0] < -0.8  # It has swung up the far slope.
    assert page[9].last[0].terminated
    assert lengths[-100:].mean() < 130
    states = np.array([(x, v) for x in np.linspace(-1.2, 0.5, 35) for v in np.linspace(-0.07, 0.07, 29)])
    position, speed = states[panel.run.values(states).max(axis=1).argmin()]
    assert position == approx(-np.pi / 6, abs=0.25)
    assert abs(speed) <= 0.015
