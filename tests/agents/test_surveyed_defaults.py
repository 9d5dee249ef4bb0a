"""The defaults learn where they once did not. benchmarks/survey.py measures every algorithm in every world."""

import pytest
from uncompiled import uncompiled

from benchmarks.classic_tables import gambler, river_swim, walk_on
from sim.analysis.evidence import gather, greedy_value
from sim.run.run import Run
from sim.worlds.catalog import open_world, parse_world

HEADING = "state, action, next, chance, reward\n"


def worth(world, steps, **choices):
    run = Run(open_world(world) if isinstance(world, str) else world, choices)
    run.advance(steps)
    return greedy_value(gather(run, run.q, None))


@uncompiled()
def test_optimism_walks_past_the_small_prizes_in_a_table():
    assert worth(walk_on(), 1000) == 100


@uncompiled()
def test_a_free_loop_at_gamma_1_is_not_made_to_look_good_for_ever():
    rows = "a, wait, a, 1, 0\na, go, end, 1, 1\nb, go, end, 1, 5\na, on, b, 1, -9\n"
    assert worth(parse_world(f"gamma = 1\nstart = a\n{HEADING}{rows}", "loop"), 30) == pytest.approx(1)


def test_a_rare_prize_raises_the_first_value_only_by_its_mean():
    world = parse_world(f"{HEADING}a, bet, won, 0.001, 1000\na, bet, lost, 0.999, 0\n", "lottery")
    assert world.resolve({}).initial_q == 1
    assert world.resolve({"rule": "prediction"}).initial_q == 0


@uncompiled()
def test_prioritized_sweeping_averages_over_the_outcomes_of_a_move():
    assert worth("commute", 600, rule="prioritized-sweeping") == pytest.approx(-3.5)


@pytest.mark.parametrize(
    ("world", "rule", "steps", "least"),
    [
        ("frozenlake", "prioritized-sweeping", 200_000, 0.52),
        ("windy", "monte-carlo", 1_000_000, -15),
        ("windy", "reinforce", 1_000_000, -15),
        ("cliff", "reinforce", 1_000_000, -17),
        ("cliff", "double-q", 1_000_000, -13),
        ("gridworld", "q-learning", 1_000_000, 17.2),  # The mean of the book's Figure 3.5 is 17.3.
    ],
)
def test_a_bundled_world_is_learned(world, rule, steps, least):
    assert worth(world, steps, rule=rule) >= least - 1e-9


def test_dyna_q_does_not_give_up_on_a_rare_prize():
    """Drifting left for ever is worth 0.1."""
    assert worth(river_swim(), 200_000, rule="dyna-q") > 6


def test_the_bonus_of_dyna_q_plus_does_not_outweigh_a_distant_goal():
    assert worth("rooms", 300_000, rule="dyna-q-plus") >= 0.95 * worth("rooms", 1_000_000)


def test_monte_carlo_gets_up_the_mountain():
    run = Run(open_world("mountaincar"), {"rule": "monte-carlo"})
    run.advance(1_000_000)
    assert run.recent_episodes(100)["return"].mean() > -140


def test_the_books_settings_hold_for_its_algorithm_and_a_users_for_all():
    windy = open_world("windy")
    book, other = windy.resolve({}), windy.resolve({"rule": "monte-carlo"})
    assert (book.alpha, book.alpha_decay, book.epsilon, book.step_limit) == (0.5, False, 0.1, 100_000)
    assert (other.alpha_decay, other.step_limit, other.gamma) == (True, 140, 1)
    own = parse_world("rule = sarsa\nalpha = 0.7\nS . G", "own.txt").resolve({"rule": "monte-carlo"})
    assert (own.alpha, own.alpha_decay) == (0.7, False)


def test_a_living_reward_changes_no_default_where_it_is_never_paid():
    choices = {"rule": "monte-carlo", "gamma": 1}
    plain, paid = (walk_on().resolve(choices | more).as_choices() for more in ({}, {"living_reward": -1}))
    assert paid == plain | {"living_reward": -1}


def test_reinforce_has_time_to_walk_a_long_corridor():
    corridor = parse_world(f"gamma = 1\nliving reward = -1\nslip = 0\nS {'. ' * 58}-1", "corridor.txt")
    assert worth(corridor, 1_000_000, rule="reinforce") == pytest.approx(-59, abs=1)


@pytest.mark.parametrize("rule", ["dyna-q", "prioritized-sweeping"])
def test_a_planner_swims_up_the_river_after_unlucky_tries(rule):
    assert worth(river_swim(), 1_000_000, rule=rule, seed=1) > 1  # Drifting is worth 0.1.


def test_sarsa_with_traces_comes_close_to_bold_play():
    reached = worth(gambler(), 1_000_000, rule="sarsa", seed=1, **{"lambda": 0.8})
    assert reached >= 0.95 * 0.4  # Staking all 50 wins with chance 0.4.
