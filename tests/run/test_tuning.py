"""What the window is told about the settings that can be tuned."""

import pytest
from uncompiled import uncompiled

from sim import api
from sim.run.tuning import tunable
from sim.settings import DEFINITIONS, check_choices


def tuned(world="classic", **settings):
    return tunable(api.make(world, **settings).run)


@pytest.mark.parametrize(
    ("world", "settings", "main"),
    [
        ("classic", {}, "alpha gamma epsilon slip"),
        ("cartpole", {"agent": "binned"}, "alpha gamma epsilon bins"),
        ("classic", {"rule": "dyna-q-plus"}, "alpha epsilon planning kappa"),
        ("classic", {"rule": "prediction"}, "alpha gamma lambda n_step"),
        ("classic", {"explore": "softmax"}, "alpha gamma temperature slip"),
    ],
)
def test_the_main_sliders_are_the_algorithms_own_and_then_the_worlds(world, settings, main):
    assert [each.name for each in tuned(world, **settings).sliders if each.is_main] == main.split()


def test_only_options_that_the_agent_can_use_are_offered():
    def options(**settings):
        return {each.name: each.options for each in tuned(**settings).named}

    assert options() == {}
    assert options(lambda_=0.5) == {"traces": ("replacing", "accumulating")}
    assert options(lambda_=0.5, rule="sarsa") == {"traces": ("replacing", "accumulating", "true-online")}
    assert options(agent="linear") == {"features": ("fourier", "quadratic", "tiles", "raw")}
    assert options(rule="monte-carlo-prediction") == {"policy": ("random", "optimal", "frozen")}


@uncompiled()
def test_a_rate_that_has_decayed_is_shown_as_it_now_is():
    learner = api.make("classic", epsilon=0.8, epsilon_decay=True, epsilon_half_life=2)
    first = tunable(learner.run)
    epsilon = first.at_rates_of(learner.train(episodes=4).run).sliders[2]
    assert (first.sliders[2].label, epsilon.label) == ("ε explore", "ε decays")
    assert (epsilon.chosen, epsilon.value) == (0.8, pytest.approx(0.2))


def test_both_ends_of_every_slider_are_values_that_its_setting_takes():
    for name, definition in DEFINITIONS.items():
        for scale in filter(None, (definition.scale, definition.network_scale)):
            for share in (0, 1):
                check_choices({name: scale.value(share)})
                assert scale.share(scale.value(share)) == share
