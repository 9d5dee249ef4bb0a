"""The claims of the tour and of the lessons on tables, checked against what each scene quotes and shows."""

import functools

import numpy as np
import pytest
from lesson_playing import answers, pages
from pytest import approx

CLASSIC_CELLS = [0, 1, 2, 4, 6, 8, 9, 10, 11]  # Those that are neither a wall nor an exit, row by row.
SURE_VALUES = approx(0.9 ** np.array([2, 1, 0, 3, 1, 4, 3, 2, 3]), abs=0.001)
# Berkeley's published .49 for this start pays the exit one step later than we do.
SLIPPERY_START = approx(0.49 / 0.9, abs=0.006)
SOLVED = 475
LEFT, UP = 0, 3


@functools.cache
def play(name):
    return pages(name)[0]


def scene(name, words):
    (found,) = (each for each in play(name) if words in each.caption)
    return found


def quoted(name, number):
    return [each.quoted[number] for each in play(name) if number in each.quoted]


def answer(name):
    (solution,) = answers(play(name))
    return solution


def test_slips_lower_the_bellman_values():
    assert quoted("bellman", "value") == approx([1, 0.8])
    assert answer("bellman") == "0.81"
    assert scene("bellman", "Each sweep").best()[CLASSIC_CELLS] == SURE_VALUES
    assert scene("bellman", "slips cost").quoted == {"left_value": approx(0.9**4), "right_value": SLIPPERY_START}


def test_a_later_exit_shows_the_numbers_of_berkeley_and_of_russell_and_norvig():
    berkeley, russell = (scene("bellman", name).best(1)[CLASSIC_CELLS] for name in ("Berkeley", "Russell"))
    assert berkeley == approx([0.64, 0.74, 0.85, 0.57, 0.57, 0.49, 0.43, 0.48, 0.28], abs=0.005)
    assert russell == approx([0.812, 0.868, 0.918, 0.762, 0.660, 0.705, 0.655, 0.611, 0.388], abs=0.0005)
    assert quoted("bellman", "exact_value") == approx([berkeley[5], russell[5]])


def test_two_improvements_turn_the_random_policy_into_the_best():
    random, first, second, again, best = (
        scene("policy-iteration", words)
        for words in ("all but settled", "Second, improve", "worth more", "improve again", "once more")
    )
    # Sutton and Barto's figures 3.2 and 3.5.
    assert random.best()[:10] == approx([3.3, 8.8, 4.4, 5.3, 1.5, 1.5, 3.0, 2.3, 1.9, 0.5], abs=0.06)
    assert best.best()[:10] == approx([22.0, 24.4, 22.0, 19.4, 17.5, 19.8, 22.0, 19.8, 17.8, 16.0], abs=0.05)
    assert (answer("policy-iteration"), first.arrows[0][9].argmax()) == ("Left", LEFT)
    assert (second.best() > random.best()).all()
    # One step up to B, and then 5 on every third step.
    assert quoted("policy-iteration", "value") == approx([0.9 * 5 / (1 - 0.9**3)], abs=0.1)
    assert second.arrows[0][8].argmax() == UP
    turned = np.flatnonzero((again.arrows[0] != second.arrows[0]).any(axis=1))
    assert turned.tolist() == [8, 13, 18, 23]
    assert (again.arrows[0][turned, LEFT] == 1).all()
    assert (best.arrows[0] == again.arrows[0]).all()


def test_one_update_adds_up_term_by_term():
    assert np.count_nonzero(scene("update", "Only the last").values[0]) == 1
    terms = {name: value for each in play("update")[3:6] for name, value in each.quoted.items()}
    assert terms == approx(
        {"reward": 0, "gamma": 0.9, "next_value": 0.5, "target": 0.45}
        | {"q_before": 0, "td_error": 0.45, "alpha": 0.5, "q_after": 0.225}
    )
    assert np.count_nonzero(scene("update", "With each trip").values[0]) == 4  # One for each trip.
    assert scene("update", "What is δ").quoted == approx(
        {"reward": 0, "q_before": 0.45, "next_value": 0.875, "gamma": 0.9}
    )
    assert float(answer("update")) == approx(0.9 * 0.875 - 0.45, abs=0.001)
    assert scene("update", "all of them match").best()[CLASSIC_CELLS] == SURE_VALUES


def test_alpha_0_learns_nothing_alpha_1_never_settles_and_decay_does():
    still = scene("alpha", "First try")
    assert (still.values[0].any(), abs(still.last[0].td_error)) == (False, 1)
    assert answer("alpha") == "Keep jumping about"
    assert np.abs(scene("alpha", "do not help").values[0] - scene("alpha", "lucky").values[0]).max() > 0.5
    one, tenth, decaying = quoted("alpha", "distance")
    assert one > 2 * tenth > 3 * decaying

    steps, _, distances = scene("alpha", "four stages").means[0].distances
    ends = (2_000, 6_000), (10_000, 25_000), (40_000, 50_000), (130_000, 160_000)
    early, one, tenth, decaying = (distances[(low < steps) & (steps < high)] for low, high in ends)
    assert distances[0] == early.max() > 2 * one.mean()
    assert one.min() > 2 * tenth.max()
    assert tenth.min() > 2 * decaying.max()


def test_with_slip_only_the_expected_error_vanishes():
    sure, slippery, later = quoted("convergence", "sampled_error")
    assert (answer("convergence"), sure) == ("With sure moves", approx(0, abs=0.0005))
    assert later == approx(slippery, rel=0.25)
    assert quoted("convergence", "expected_error")[0] < later / 20
    assert quoted("convergence", "distance")[0] < 0.02
    values = scene("convergence", "Here is why").best(1)
    arriving, falling = 0.9 * values[2] - values[6], -1 - values[6]
    assert 0 < arriving < -falling / 5


def test_td_learns_in_mid_walk_and_ends_nearer_the_truth_than_monte_carlo():
    walked, waited = scene("monte-carlo", "the same walk"), scene("monte-carlo", "changes nothing")
    assert walked.best(0)[1:6] == approx([0.5, 0.5, 0.75, 0.75, 0.75])
    assert walked.best(1)[1:6] == approx([0.5, 0.5, 0.5, 0.5, 0.75])
    assert float(answer("monte-carlo")) == waited.best(1)[4] == 0.5 + 0.5 * (0.75 - 0.5)
    assert waited.best(0) == approx(walked.best(0))
    assert quoted("monte-carlo", "left_distance")[0] > 2 * quoted("monte-carlo", "right_distance")[0]


def test_the_batch_methods_differ_as_in_example_6_4_and_figure_6_2():
    first, asking = scene("batch", "The first episode"), scene("batch", "What does it give A")
    assert (first.last[0].reward, first.last[0].terminated) == (0, True)
    assert [asking.best(0)[:2], asking.best(1)[:2]] == [approx([0, 6 / 8]), approx([6 / 8, 6 / 8])]
    assert answer("batch") == "0.75"
    assert not any(1 in each.visible and each.best(1)[0] for each in play("batch")[:5])  # It is not given away.

    one_run = scene("batch", "Which predicts better")
    monte_carlo, td = (np.linalg.norm(one_run.best(place)[1:6] - np.arange(1, 6) / 6) for place in (0, 1))
    assert monte_carlo < td  # "One run can go either way."
    assert scene("batch", "Figure 6.2").quoted == approx({"left_distance": 0.056, "right_distance": 0.037}, abs=0.005)


def test_v_predicts_and_q_controls_without_lookahead():
    random, exploring = quoted("prediction", "value")
    assert random == approx(quoted("prediction", "exact_value")[0], abs=0.01)
    assert quoted("prediction", "greedy_value") == [SLIPPERY_START, SLIPPERY_START]
    assert exploring < quoted("prediction", "greedy_value")[0] - 0.05
    assert scene("prediction", "largest of these four").values[0][6].argmax() == UP


def test_sarsa_finds_the_shortest_way_through_the_wind():
    first, last = quoted("windy", "last_length")
    assert answer("windy") == "−0.5"
    assert first > 300
    assert scene("windy", "That first episode").best().reshape(7, 10).argmin(axis=0).tolist()[1:] == [0] * 9
    assert scene("windy", "return climbs").returns[0].mean() > -30
    assert last == 15  # Sutton and Barto's example 6.5.


def test_q_learning_takes_the_edge_and_sarsa_earns_more_while_exploring():
    assert scene("cliff", "Both step to the edge").quoted == {"left_next_value": 0, "right_next_value": 0.25 * -100}
    assert scene("cliff", "which will earn more").quoted == {"left_last_length": 13, "right_last_length": 17}
    assert answer("cliff") == "SARSA"
    # Sutton and Barto's example 6.6.
    assert scene("cliff", "mean of 20").quoted == approx({"left_mean_return": -50, "right_mean_return": -25}, abs=4)


def test_a_wall_is_noticed_but_a_shortcut_needs_exploring():
    short, long = 0.9**3, 0.9**7
    assert quoted("change", "exact_value") == approx([long, short])
    assert quoted("change", "value") == approx([short, long, long, short], abs=0.001)
    assert scene("change", "into the wall").last[0].td_error < 0
    assert answer("change") == "Never"


def coin_tossing_steps(episodes=2000):
    """How long random pushes keep the pole up, by the equations of Barto, Sutton and Anderson."""
    rng = np.random.default_rng(0)
    angle, spin = rng.uniform(-0.05, 0.05, (2, episodes))
    upright, steps = np.ones(episodes, bool), 0
    while upright.any():
        steps += upright.sum()
        push = (rng.choice([-10, 10], episodes) + 0.05 * spin**2 * np.sin(angle)) / 1.1
        turning = (9.8 * np.sin(angle) - np.cos(angle) * push) / (0.5 * (4 / 3 - 0.1 * np.cos(angle) ** 2 / 1.1))
        angle, spin = angle + 0.02 * spin, spin + 0.02 * turning
        upright &= np.abs(angle) < np.radians(12)
    return steps / episodes


def test_a_table_fails_on_cartpole_and_fine_enough_bins_succeed():
    table, coarse, fine = quoted("bins", "mean_return")
    assert table == approx(coin_tossing_steps(), abs=3)
    assert 100 < coarse < 300 < SOLVED <= fine
    assert quoted("bins", "size") == [quoted("bins", "steps")[0], 3 * 4 * 6]
    assert answer("bins") == "Almost never"


def test_the_tour_goes_from_one_error_to_a_network_that_balances():
    assert scene("tour", "half of the way").quoted == {"reward": 1, "q_before": 0, "q_after": 0.5}
    assert (scene("tour", "How big").quoted, answer("tour")) == ({"reward": 1, "q_before": 0.75}, "0.25")
    assert scene("tour", "0.9 times as much").best()[CLASSIC_CELLS] == SURE_VALUES
    bins, raw, fourier, network = quoted("tour", "mean_return")
    assert max(raw, scene("tour", "never rises").returns[1].mean()) < 30
    assert bins == fourier == network == 500
    assert quoted("tour", "size") == [(4 + 1) * 64 + (64 + 1) * 2]
    assert quoted("tour", "td_error") == approx([0], abs=5e-4)


@pytest.mark.parametrize("name", ["bellman", "update", "change"])
def test_the_frame_rate_changes_no_number(name):
    assert [each[:3] for each in pages(name, fps=7)[0]] == [each[:3] for each in play(name)]
