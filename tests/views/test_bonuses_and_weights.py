"""Dyna-Q+'s bonuses on a maze, and the curves of weights under a question."""

import numpy as np
import pytest
from pytest import approx
from uncompiled import uncompiled
from viewer import LEFT, RIGHT, UP, Viewer


@pytest.mark.parametrize("agent", ["tabular", "binned"])
def test_a_bonus_grows_with_the_root_of_the_steps_since_its_move_was_tried(corridor, agent):
    viewer = corridor(rule="dyna-q-plus", kappa=0.01, planning=1, agent=agent).drive("→←↑→")
    waits = np.zeros((1, 4, 4))
    waits[0, :2] = 4  # In a cell that has been left, a move that was never tried has waited since the start.
    waits[0, 0, RIGHT], waits[0, 0, UP], waits[0, 1, LEFT] = 0, 1, 2
    bonuses = viewer.world.marks.bonuses
    assert bonuses.shares == approx(np.sqrt(waits / 4))
    assert bonuses.key.endswith("the longest bar is 0.02")


def test_no_bonus_is_drawn_where_none_is_paid(corridor):
    viewer = corridor(rule="dyna-q-plus", planning=1).drive("→")
    viewer.panel.change({"rule": "dyna-q"})
    assert viewer.world.marks.bonuses is None


@uncompiled()
def test_a_question_holds_back_the_weights_that_its_update_made():
    viewer = Viewer("baird", seed=1).learn(9)  # The ninth step is the first that changes a weight.
    assert viewer.world.weights.curves[7].y[-1] > 1
    viewer.panel.motion.begin(4)
    viewer.panel.motion.hide()
    assert viewer.world.weights.curves[7].y[-1] == 1
