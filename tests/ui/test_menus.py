"""Choosing an algorithm or a world, and what the window then says of it."""

import itertools

import pytest
from coarse import uncompiled_and_coarse
from formula_card import equations, sweep_sum
from pytest import approx
from reading import maze_file, numbers, starting
from user import User

from agents.catalog import AGENTS, RULES, VARIANTS, description
from sim.app.commands import perform
from sim.run.fitting import fitted, fitted_to_agent, refusal
from sim.worlds.catalog import WORLDS, open_world


@pytest.fixture(autouse=True)
def without_compiling():
    with uncompiled_and_coarse():
        yield


@pytest.fixture
def corridor(tmp_path):
    paper = {"slip": 0, "gamma": 0.5, "alpha": 0.5, "initial_q": 0, "living_reward": -1}
    return lambda **changes: User(maze_file(tmp_path, "S . . G"), **paper | changes)


def test_the_menu_offers_every_algorithm_and_each_can_follow_any_other():
    user = User("classic", rule="sarsa", traces="true-online", **{"lambda": 0.5}).press("u")
    assert user.app.menu[user.app.highlighted].label == "SARSA (λ)"
    words, world = user.reads(), user.panel.world
    assert all(description(name).summary in words for name in (*RULES, *VARIANTS))
    forms = {item.label: item.command[1] for item in user.app.menu if item.command[0] == "algorithm"}
    for first, (label, second) in itertools.product(forms.values(), forms.items()):
        choices = fitted(world, user.run.choices, first)
        if "policy" in world.resolve(choices).algorithm.settings and "policy" not in second:
            second = second | {"policy": "random"}  # As the menu then has it.
        choices = fitted(world, choices, second)
        assert not refusal(world, choices)
        assert world.resolve(choices).algorithm.title == label.removesuffix(" (λ)")


def test_no_algorithm_bars_the_way_to_an_agent():
    for name, rule, agent in itertools.product(("classic", "cartpole"), RULES, AGENTS):
        world = open_world(name)
        assert not refusal(world, fitted_to_agent(world, {"rule": rule, "agent": agent, "lambda": 0.5}))
    user = User("classic", rule="prioritized-sweeping").press("3")
    assert (user.run.settings.agent, user.run.settings.rule) == ("linear", "q-learning")
    assert "Prioritized sweeping cannot" in user.app.notice.text


def test_arrows_and_enter_choose_and_the_values_are_kept():
    user = User("classic").learn(300)
    learned = user.run.q
    assert (user.press("u down enter").run.settings.rule, user.app.dialog) == ("sarsa", None)
    assert user.press("u").click("Lookahead").press("u").click("Monte Carlo prediction").run.steps == 0
    assert (user.press("u").click("Dyna-Q").run.q == learned).all()


def test_an_algorithm_that_cannot_work_here_says_why():
    user = User("cartpole").press("u")
    assert "it needs the binned agent" in user.reads()
    user.app.highlighted = [item.label for item in user.app.menu].index("Dyna-Q")
    assert user.click("Dyna-Q").press("enter").app.notice.is_error
    assert (user.run.settings.rule, user.app.dialog) == ("q-learning", "algorithms")


def test_the_worlds_are_grouped_and_say_what_they_show():
    user = User("classic", size=(1024, 600)).press("h w")
    words = user.reads().split(" | ")
    assert {each.group for each in WORLDS.values()} | {each.shows for each in WORLDS.values()} <= set(words)
    assert user.press("down down up enter").panel.world.name == "bridge"
    row = user.press("w down").find("Frozen lake")
    beside = user.press("right").find(user.app.menu[user.app.highlighted].label)
    assert (beside.x > row.right, beside.y) == (True, approx(row.y))


@pytest.mark.parametrize(
    ("choices", "shown", "hidden"),
    [
        ({}, ["ε explore", "slip"], ["n steps", "κ bonus", "Accumulating"]),
        ({"rule": "dyna-q-plus"}, ["planning steps", "κ bonus"], ["λ reach", "replay"]),
        ({"rule": "actor-critic"}, ["actor's α"], ["ε explore", "softmax"]),
        ({"rule": "sarsa", "explore": "softmax", "n_step": 3}, ["temperature", "n steps"], ["ε explore"]),
    ],
)
def test_the_sliders_and_the_drawer_hold_what_the_algorithm_uses(choices, shown, hidden):
    user = User("classic", **choices)
    for words in (user.reads(), user.press("o").reads()):
        assert [label for label in shown + hidden if label in words.split(" | ")] == shown


def test_x_skips_features_that_the_world_lacks():
    assert User("classic", agents=["linear"], features="raw").press("x").run.settings.features == "fourier"


def test_monte_carlo_waits_and_then_shows_the_bare_return(corridor):
    user = corridor(rule="monte-carlo")
    assert "It waits for the episode's end" in user.press("right").reads()
    words = user.press("right right").reads()
    assert "and 2 more updates" in words
    assert [each[:2] for each in equations(user)[0][2:]] == [("G", "1"), ("Q(S, A)", "0.000")]


def test_planned_updates_are_counted_and_only_they_get_the_bonus(corridor):
    user = corridor(rule="dyna-q-plus", planning=600, kappa=0.1).press("right")
    assert "and 600 planned with bonus" in user.reads()
    assert equations(user)[0][2].number == -1


def test_a_policys_change_is_written_out(corridor):
    marks = corridor(rule="actor-critic", actor_alpha=1).press("right").marks()
    # δ = −1, so the preference for → falls by 1 against the other three.
    assert numbers(starting(marks, "π(→)").text) == approx([0.25, 1 / (1 + 3 * 2.71828)], abs=0.005)


@pytest.mark.parametrize("traces", ["replacing", "accumulating", "true-online"])
def test_the_update_shows_the_trace_and_adds_up(corridor, traces):
    _, update = equations(corridor(rule="sarsa", traces=traces, **{"lambda": 0.9}).press("left left left"))
    after, _, before, *terms = update
    (trace,) = (each.number for each in terms if each.tex == "z")
    first, second, third = (each.number for each in terms)
    step = first * second - third if traces == "true-online" else first * second * third
    assert (trace == 1) == (traces == "replacing") and after.number == approx(before.number + step, abs=0.005)


def test_i_evaluates_the_policy_that_is_being_predicted():
    user = User("classic", rule="prediction", policy="optimal").press("i")
    user.panel.iteration.sweep(500)
    assert user.panel.iteration.title == "Policy evaluation"
    assert user.panel.iteration.values == approx(user.panel.live_run.exact.q[:, 0], abs=1e-6)
    assert user.press("x").panel.iteration.title == "Policy iteration"
    assert user.click("Value iteration").panel.iteration.title == "Value iteration"
    assert user.press("i").panel.iteration is None


def test_a_sweeps_equation_adds_up_and_an_improvement_can_be_stepped_back():
    user = User("corners")
    perform(user.app, ("iterate", "policy"))
    *terms, value = numbers(sweep_sum(user.press("n n n")))
    assert sum(chance * q for chance, q in zip(terms[::2], terms[1::2], strict=True)) == approx(value, abs=0.001)
    iteration = user.panel.iteration
    while not iteration.improved:
        iteration.sweep()
    assert sweep_sum(user.drag(user.cell(0, 1))).endswith("so ←")
    assert (user.press("b").panel.iteration.policy[1] == 0.25).all()
