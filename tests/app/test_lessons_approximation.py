"""The lessons on features and networks, checked against the numbers that their captions quote."""

import numpy as np
from lesson_playing import scenes
from pytest import approx

SOLVED = 475


def play(name):
    """A function that lists what the captions quote for a number, and the panels at the end."""
    seen, app = scenes(name)
    return lambda number: [numbers[number] for _, numbers in seen if number in numbers], app.panels


def returns(panel):
    return panel.run.recent_episodes(panel.run.episodes)["return"]


def test_the_raw_state_fails_and_features_succeed_on_maps_with_the_same_axes():
    quoted, panels = play("features")
    raw, fourier = quoted("mean_return")
    assert raw < 60 < SOLVED <= fourier
    assert quoted("size") == [5]

    binned, *others = (panel.live_run.value_map for panel in panels)
    binned.share_axes(others, panels[0].live_run.present)
    # Six bins span ±1 rad/s, and the outer two reach on to the others' ±75°/s.
    edges = (2 * binned.fine.samples.up - 1) * np.radians(75)
    assert edges[np.abs(edges) < 0.9] == approx([-2 / 3, -1 / 3, 0, 1 / 3, 2 / 3])
    binned.share_axes([], panels[0].live_run.present)
    assert binned.fine.samples.up == approx(np.linspace(0, 1, 7))


def test_a_network_succeeds_on_the_raw_state_and_sooner_with_its_aids():
    quoted, (_, aided, unaided) = play("neural")
    linear, trained = quoted("mean_return")
    assert linear < 60 < SOLVED <= trained
    assert returns(aided)[:100].mean() > 2 * returns(unaided)[:100].mean()


def test_the_car_learns_a_short_trip_and_that_rest_in_the_valley_costs_most():
    quoted, (panel,) = play("mountain-car")
    first, last = quoted("last_length")
    assert first == -returns(panel)[0] > 500
    assert last < 170
    states = np.array([(x, v) for x in np.linspace(-1.2, 0.5, 35) for v in np.linspace(-0.07, 0.07, 29)])
    position, speed = states[panel.run.values(states).max(axis=1).argmin()]
    assert position == approx(-np.pi / 6, abs=0.25)
    assert abs(speed) <= 0.015
