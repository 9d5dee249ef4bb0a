"""The claims of the lessons on n-step TD, the λ-return, traces, maximization bias and the deadly triad.

`page[0]` is the first scene.
"""

import numpy as np
from lesson_playing import answers, pages
from pytest import approx
from uncompiled import uncompiled

TRUE_ON_WALK = np.linspace(-0.9, 0.9, 19)


def on_walk(page, panel):
    return page.values[panel][1:20, 0]


def distance(page, panel):
    return np.sqrt(np.mean((on_walk(page, panel) - TRUE_ON_WALK) ** 2))


def test_four_steps_beat_both_one_and_sixty_four():
    page, _ = pages("n-step")
    for scene, panel, taught in ((1, 0, 1), (2, 1, 4), (6, 2, 10)):
        assert on_walk(page[scene], panel) == approx([0] * (19 - taught) + [0.2] * taught)
    assert page[4].quoted == approx({"q_before": 0, "next_value": 0.2, "alpha": 0.2})
    assert (page[5].quoted["target"], on_walk(page[5], 1)[11]) == approx((0.2, 0.04))
    assert answers(page) == ["0.04", "n = 4"]

    assert 2 * distance(page[10], 1) < min(distance(page[10], 0), distance(page[10], 2))
    assert np.abs(on_walk(page[9], 0)[6:13]).max() < 0.02
    one, four, many = (each.distances.distances[-1] for each in page[11].means)
    assert 2 * four < min(one, many)
    assert page[11].quoted["right_distance"] == approx(four)


def test_the_lambda_return_fades_backwards_and_beats_both_its_extremes():
    page, _ = pages("lambda-return")
    assert not on_walk(page[2], 1).any()
    assert on_walk(page[4], 1)[9:] == approx(0.4 * 0.8 ** np.arange(9, -1, -1))
    assert answers(page) == ["0.32"]
    assert (page[4].quoted["value"], page[5].quoted["target"]) == approx((0.32, 0.8**9))
    assert on_walk(page[6], 0) == approx([0] * 18 + [0.4])
    assert on_walk(page[7], 2) == approx([0] * 9 + [0.4] * 10)

    none, some, whole = (each.distances.distances for each in page[8].means)
    assert page[8].quoted["right_distance"] == approx(some[-1])
    assert some[-1] < 0.8 * min(none[-1], whole[-1])
    assert some[1:].mean() == approx(0.263, abs=0.015)  # The point of Figure 12.3 for λ = 0.8 and α = 0.4.


def test_a_trace_carries_the_first_reward_back_to_the_start():
    page, _ = pages("traces")
    without, with_traces = page[6].values
    assert without[without != 0] == approx([0.5])
    assert np.sort(with_traces[with_traces != 0]) == approx(0.5 * (0.95 * 0.8) ** np.arange(7, -1, -1))
    assert answers(page) == ["0.38"]
    assert (page[4].last[1].td_error, page[4].quoted) == (1, approx({"q_after": 0.5, "value": 0.38}))
    assert page[5].quoted["value"] == approx(0.5 * 0.76**7)
    assert page[8].quoted["left_steps"] > 2 * page[8].quoted["right_steps"]
    assert all(8 <= each.lengths[1][-1] < 11 for each in page[8].means)


def test_q_learning_overrates_the_bets_at_first_and_double_q_does_not():
    page, _ = pages("double-q")
    at_a, bets = page[2].values[0][:2]
    assert float(*answers(page)) == approx(bets.max() - at_a[0], abs=5e-4)
    assert at_a[0] > at_a[1] == 0
    assert 1 <= (bets > 0.005).sum() <= 2
    assert page[4].quoted["next_value"] == bets.max() > 0.1

    assert [page[4].last[0].action, page[6].last[1].action] == [0, 0]  # Both formulas are of a move left.
    assert page[6].quoted["next_value"] < 0 < page[5].values[1][1].max()
    assert page[5].values[1][0, 0] < 0  # Right is the greedy move, so left was exploration.
    plain, double = (each.returns[1] for each in page[7].means)
    assert plain[:50].mean() < 2 * double[:50].mean() < 0
    assert plain[-25:].mean() > -0.025


@uncompiled()
def test_values_diverge_only_with_all_of_the_triad():
    page, (panel,) = pages("baird")
    assert page[3].quoted == approx({"q_before": 3, "next_value": 12, "gamma": 0.99})
    assert answers(page) == ["8.88"]
    assert page[2].values[0][:, 0] == approx([3] * 6 + [12])
    step = 0.01 * 7 * 8.88  # α ρ δ. State 4's value is 2 w4 + w8, and state 7's is w7 + 2 w8.
    assert (page[4].values[0] - page[2].values[0])[:, 0] == approx(step * np.array([1, 1, 1, 5, 1, 1, 2]))
    assert page[6].quoted["value"] == approx(page[5].values[0].max())
    assert min(page[5].values[0].min(), page[10].values[0].min()) > 100
    assert [weight > 50 for weight in panel.run.model.parameters().ravel()] == [True] * 6 + [False, True]
    for scene, largest in ((7, 0.005), (8, 0.05), (9, 0.15)):
        assert np.abs(page[scene].values[0]).max() < largest
