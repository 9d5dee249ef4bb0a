"""The main claim of each lesson on mazes and tables, checked against the numbers that its captions quote."""

import functools

import pytest
from lesson_playing import scenes
from pytest import approx

# Berkeley's published .49 for this start pays the exit one step later than we do.
SLIPPERY_START = approx(0.49 / 0.9, abs=0.006)


@functools.cache
def play(name):
    return scenes(name)[0]


def quoted(name, number):
    return [numbers[number] for _, numbers in play(name) if number in numbers]


def test_slips_lower_the_bellman_values():
    assert quoted("bellman", "left_value") == approx([0.9**4, 0.9**4, 0.9**3])
    assert quoted("bellman", "right_value") == [SLIPPERY_START, approx(0.28 / 0.9, abs=0.006)]


def test_one_update_adds_up_term_by_term():
    terms = {name: value for _, numbers in play("update")[2:6] for name, value in numbers.items()}
    assert terms == approx(
        {"reward": 0, "gamma": 0.9, "next_value": 0.5, "target": 0.45}
        | {"q_before": 0, "td_error": 0.45, "alpha": 0.5, "q_after": 0.225}
    )
    first, last = quoted("update", "value")
    assert 0 < first < last == approx(0.9**4)


def test_alpha_0_learns_nothing_alpha_1_never_settles_and_decay_does():
    assert quoted("alpha", "value") == [0]
    one, tenth, decaying = quoted("alpha", "distance")
    assert one > 2 * tenth > 4 * decaying
    assert decaying < 0.03


def test_with_slip_only_the_expected_error_vanishes():
    sure, slippery, later = quoted("convergence", "sampled_error")
    assert sure < 0.0005
    assert later == approx(slippery, rel=0.25)
    assert quoted("convergence", "expected_error")[0] < later / 20
    assert quoted("convergence", "distance")[0] < 0.02


def test_a_wall_is_noticed_but_a_shortcut_needs_exploring():
    short, long = 0.9**3, 0.9**7
    assert quoted("change", "exact_value") == approx([short, long, long, short])
    assert quoted("change", "value") == approx([short, short, long, long, short], abs=0.001)


def test_q_learning_takes_the_edge_and_sarsa_earns_more_while_exploring():
    assert quoted("cliff", "left_last_length") == [13]
    assert quoted("cliff", "right_last_length")[0] in (15, 17)
    assert quoted("cliff", "right_mean_return")[0] > quoted("cliff", "left_mean_return")[0] + 10


def test_two_improvements_turn_the_random_policy_into_the_best():
    captions, app = scenes("policy-iteration")
    random, by_b, best = (numbers["value"] for _, numbers in captions if numbers)
    assert [random, best] == approx([3.0, 17.8], abs=0.05)  # Sutton and Barto's figures 3.2 and 3.5.
    assert by_b == approx(0.9 * 5 / (1 - 0.9**3), abs=0.1)  # One step to B, then 5 every third step.
    assert app.panel.iteration.settled
    assert app.panel.iteration.improvements == 2


def test_sarsa_finds_the_shortest_way_through_the_wind():
    first, last = quoted("windy", "last_length")
    assert quoted("windy", "q_after") == [-0.5]
    assert first > 300
    assert last == 15  # Sutton and Barto's example 6.5.


def test_v_predicts_and_q_controls_without_lookahead():
    assert quoted("prediction", "value")[0] == approx(quoted("prediction", "exact_value")[0], abs=0.02)
    assert quoted("prediction", "greedy_value") == [SLIPPERY_START, SLIPPERY_START]


def test_td_learns_in_mid_walk_and_ends_nearer_the_truth_than_monte_carlo():
    assert quoted("monte-carlo", "q_after") == [0.5 + 0.5 * (0.75 - 0.5)]
    assert quoted("monte-carlo", "left_distance")[0] > 2 * quoted("monte-carlo", "right_distance")[0]


def test_a_table_fails_on_cartpole_and_fine_enough_bins_succeed():
    table, coarse, fine = quoted("bins", "mean_return")
    assert table < 30 < coarse < 300 < 475 <= fine
    assert quoted("bins", "size") == [approx(quoted("bins", "steps")[0], rel=0.01), 3 * 4 * 6]


def test_the_tour_goes_from_one_error_to_a_network_that_balances():
    assert [quoted("tour", term) for term in ("reward", "q_before", "td_error", "q_after")] == [[1], [0], [1], [0.5]]
    table, bins, raw, fourier, network = quoted("tour", "mean_return")
    assert max(table, raw) < 60 < 475 <= min(bins, fourier, network)


@pytest.mark.parametrize("name", ["bellman", "update", "change", "cliff"])
def test_the_frame_rate_changes_no_number(name):
    assert scenes(name, fps=7)[0] == play(name)
