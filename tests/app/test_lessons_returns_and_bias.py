"""The main claims of the lessons on n-step TD, traces, maximization bias and the deadly triad."""

import numpy as np
from lesson_playing import scenes
from pytest import approx
from uncompiled import uncompiled

from sim.app.lessons.caption_values import updating_value_map


@uncompiled()
def play(name):
    """Each number that the captions quote, in order, and each panel's values at the end."""
    seen, app = scenes(name)
    quoted = {}
    for _, numbers in seen:
        for number, value in numbers.items():
            quoted.setdefault(number, []).append(value)
    for panel in app.panels:
        list(updating_value_map(panel))
    return quoted, [panel.live_run.value_map.q for panel in app.panels]


def test_four_steps_beat_both_one_and_sixty_four():
    quoted, values = play("n-step")
    one, four, many = (np.sqrt(np.mean((q[1:20, 0] - np.linspace(-0.9, 0.9, 19)) ** 2)) for q in values)
    assert [one, four] == approx(quoted["left_distance"] + quoted["right_distance"])
    assert 2 * four < min(one, many)


def test_a_trace_carries_the_first_reward_back_to_the_start():
    quoted, _ = play("traces")
    assert quoted["value"] == approx([0.5 * (0.95 * 0.8) ** 7])
    assert quoted["left_value"] == [0]
    assert quoted["right_value"][0] > quoted["value"][0]


def test_q_learning_overrates_the_bets_at_first_and_double_q_does_not():
    quoted, values = play("double-q")
    assert quoted["exact_value"] == approx([-0.1])
    assert min(quoted["value"]) > 0.03
    for left, right in (q[0, :2] for q in values):
        assert left < right == 0


def test_values_diverge_only_with_all_of_the_triad():
    quoted, (values,) = play("baird")
    assert min(quoted["value"][0], values.min()) > 100
    assert len(quoted["distance"]) == 3
    assert max(quoted["distance"]) < 0.15
