"""The lessons `weights` and `deep-q`, checked against what their pictures are made from."""

import numpy as np
from pytest import approx
from uncompiled import uncompiled

from sim.app.launch import launch_lesson


def play(name):
    """Each scene's quoted numbers and the first panel's explanation as that scene ends, and the panels."""
    app, seen = launch_lesson(name, autoplay=True), {}
    app.tick(0)
    while not app.lesson.waiting:
        app.inspect()
        seen[app.lesson.scene + 1] = app.lesson.quoted, app.panels[0].live_run.explanation
        app.tick(1)
    return seen | {app.lesson.scenes: (app.lesson.quoted, None)}, app.panels


def is_a_plane(heights):
    return all(np.abs(np.diff(heights, 2, axis)).max() < 1e-9 for axis in (0, 1))


@uncompiled(reading=False)
def test_weights_move_in_one_column_and_a_moving_target_gives_wrong_values():
    seen, (_, held, not_held) = play("weights")
    quoted, explanation = seen[3][0], seen[5][1]
    linear, last = explanation.model, explanation.last
    td_error = quoted["reward"] + quoted["gamma"] * quoted["next_value"] - quoted["q_before"]
    assert linear.before.shape == (4 + 1, 2) and last.action == 1 and last.td_error == approx(td_error)
    left, right = (linear.after - linear.before).T
    assert not left.any() and right == approx(0.05 * td_error * np.append(1, last.state))
    assert explanation.generalisation.largest.all() and is_a_plane(explanation.generalisation.change[..., 1])

    ending = seen[7][1].last
    assert ending.terminated and abs(ending.next_state[2]) > np.radians(12) and ending.backup.target == ending.reward

    def values(panel):
        return [panel.run.q[panel.world.state_names.index(name), 0] for name in "ABC"]

    def mean_squared_error(a, b, c):
        return ((b - a) ** 2 + (c - a) ** 2 + (1 - b) ** 2 + c**2) / 4

    assert values(held) == approx([0.5, 1, 0], abs=0.02)
    assert values(not_held) == approx([0.5, 0.75, 0.25], abs=0.02)
    assert mean_squared_error(*values(not_held)) < mean_squared_error(*values(held))


def test_the_network_has_the_parts_that_are_named_and_its_step_lowers_the_loss():
    seen, _ = play("deep-q")
    explanation = seen[6][1]
    network, backup = explanation.model, explanation.update.backup
    assert seen[2][0]["size"] == 4 * 64 + 64 + 64 * 2 + 2
    assert [len(layer) for layer in network.activations] == [4, 64, 2]
    assert len(network.memory.endings) and len(network.batch) > 1 and network.lagged.period == 100
    assert network.loss_after < network.loss_before and backup.before < backup.after < backup.target
    assert not np.array_equal(network.before[0].weights, network.after[0].weights)
    assert not is_a_plane(explanation.generalisation.largest)
    assert seen[10][0]["mean_return"] == 500
