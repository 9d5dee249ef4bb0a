"""Dyna-Q+: Dyna-Q, whose plans pay a bonus of κ √τ for a move that was last tried τ steps ago (section 8.3).

So it goes back to look at what it thinks it knows, and notices when the world has got better.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from agents import dyna_q
from agents.algorithm import Random, Rates, Step, wrapper
from agents.memory.world_model import WorldModel
from agents.parts import TIMED_MODEL, Parts
from agents.q_learning import QLearning


@wrapper
class DynaQPlus(NamedTuple):
    direct: QLearning
    planner: QLearning  # It updates the same values as `direct`.
    model: WorldModel
    n: int
    kappa: float

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.direct.update(step, rates, rng)
        self.model.remember(self.direct.q, step)
        values = self.direct.q.at(step.state)
        for action in range(len(values)):  # Until it is tried, a move is taken to pay nothing and to lead nowhere.
            if values[action] > -math.inf:
                self.model.suppose(self.direct.q, Step(step.state, action, 0.0, step.state, False, False))

    def plan(self, rates: Rates, rng: Random) -> None:
        for _ in range(self.n):
            pair = self.model.any_pair(rng)
            state, action, reward, next_state, terminated, ended = self.model.simulate(self.planner.q, pair)
            bonus = self.kappa * math.sqrt(self.model.steps_since_tried(pair))
            self.planner.update(Step(state, action, reward + bonus, next_state, terminated, ended), rates, rng)


def build(parts: Parts) -> DynaQPlus:
    return DynaQPlus(*dyna_q.learners(parts), parts.world_model(TIMED_MODEL), parts.planning, parts.settings["kappa"])


DESCRIPTION = replace(
    dyna_q.DESCRIPTION,
    title="Dyna-Q+",
    section="8.3",
    summary="Dyna-Q with a bonus for moves not tried lately, so it finds a new shortcut",
    build=build,
    settings=("epsilon", "explore", "planning", "kappa"),
    book_worlds=("blocking", "shortcut"),
)
