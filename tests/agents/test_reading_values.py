"""Reading an agent's values changes nothing that it goes on to learn."""

import numpy as np
from uncompiled import uncompiled

from agents.q_learning import QLearning
from sim.run.run import Run
from sim.worlds.catalog import open_world


def learned():
    run = Run(open_world("classic"), {"lambda": 0.8, "initial_q": 0.5})
    run.advance(300)
    return run.q


@uncompiled()
def test_watkins_q_learns_the_same_with_one_more_reading(monkeypatch):
    plain, update = learned(), QLearning.update

    def reading_first(self, step, rates, rng):
        self.q.at(step.next_state)
        update(self, step, rates, rng)

    monkeypatch.setattr(QLearning, "update", reading_first)
    assert np.array_equal(learned(), plain)
