"""Short versions of benchmarks/textbook.py and benchmarks/survey.py. Those that need few steps run uncompiled."""

from contextlib import nullcontext

import matplotlib.pyplot as plt
import pytest
from uncompiled import uncharted, uncompiled

from benchmarks import survey, textbook
from sim import api
from sim.figures.catalog import SCRIPTS, load_script
from sim.worlds.catalog import open_world

TRACES = {"ALPHAS": [0.2, 0.3, 0.4], "LAMBDAS": [0.8, 0.9, 0.95]}
# How many runs each figure gets, and the changes that leave only the points that are compared.
SHORT = {
    "3.2": (None, {}),
    "3.5": (None, {}),
    "4.1": (None, {}),
    "example-6.2": (2, {}),
    "example-6.5": (10, {}),
    "example-6.6": (20, {}),
    "6.2": (3, {}),
    "6.3": (10, {"ALPHAS": [0.1, 0.5, 1], "EPISODES": {"interim": 100, "asymptotic": 200}}),
    "6.5": (20, {}),
    "7.2": (5, {"ALPHAS": [0.1, 0.2, 0.4, 0.6, 0.8], "N_STEPS": [1, 2, 4, 8, 16, 64]}),
    "8.2": (20, {}),
    "8.4": (10, {}),
    "8.5": (5, {}),
    "9.1": (1, {"EPISODES": 50}),
    "10.1": (1, {"FIRST_STEPS": 20, "EPISODES": [], "TITLES": ["Step 20"]}),
    "11.2": (1, {}),
    "12.3": (2, {"ALPHAS": [0.2, 0.4, 0.8], "LAMBDAS": [0.4, 0.8, 0.95], "N_STEPS": [4]}),
    "12.6": (5, TRACES),
    "12.8": (5, TRACES),
}
UNCOMPILED = {"6.2", "6.5", "9.1", "10.1", "11.2", "12.3"}


@pytest.mark.parametrize("name", SCRIPTS)
@uncharted()
def test_a_figure_has_the_books_numbers_and_labelled_axes(name, monkeypatch):
    script, (runs, changes) = load_script(name), SHORT[name]
    for constant, value in changes.items():
        monkeypatch.setattr(script, constant, value)
    # Run by run, a sweep uses the loops that other tests have compiled already.
    monkeypatch.setattr("sim.experiments.sweep.can_restart", lambda run: False)
    with uncompiled() if name in UNCOMPILED else nullcontext():
        data = script.experiment(runs) if runs else script.experiment()
    assert len({len(column) for column in data.values()}) == 1

    results = list(textbook.compared(name, data, runs or 1))
    if name == "9.1":  # So few episodes give the values only their signs.
        results = [each for each in results if "approximate" not in each.case]
        assert data["approximate value"][0] < 0 < data["approximate value"][-1]
    if name == "10.1":  # A step costs 1, and is learned only near where the car has been.
        assert data["Step 20"].min() == 0 < data["Step 20"].max() <= 20
    else:
        assert results and [each for each in results if not each.agrees] == []

    figure = script.draw(data)
    plt.close(figure)
    assert not runs or any(ax.get_xlabel() and ax.get_ylabel() for ax in figure.axes)


@pytest.mark.parametrize("rule", ["dyna-q", "dyna-q-plus"])
def test_planning_with_its_defaults_learns_a_maze_where_moves_slip(rule):
    outcomes = [survey.outcome(open_world("classic"), {"rule": rule, "seed": seed}, 200_000) for seed in survey.SEEDS]
    assert outcomes.count(survey.LEARNS) >= 9


def test_actor_critic_with_its_defaults_learns_to_balance():
    lengths = api.make("cartpole", rule="actor-critic").train(steps=2500).lengths
    assert lengths[-3:].mean() > 3 * lengths[:3].mean()
