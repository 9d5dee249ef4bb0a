"""Dyna-Q: Q-learning from each real step, and then from n steps that a learned model makes up (section 8.2)."""

from typing import NamedTuple

from agents import defaults
from agents.algorithm import Random, Rates, Step, wrapper
from agents.description import Description, Formula, TargetPolicy
from agents.memory.world_model import WorldModel
from agents.parts import Parts
from agents.q_learning import QLearning
from agents.values.backups import PLANNED


@wrapper
class DynaQ(NamedTuple):
    direct: QLearning
    planner: QLearning  # It updates the same values as `direct`.
    model: WorldModel
    n: int

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.direct.update(step, rates, rng)
        self.model.remember(self.direct.q, step)

    def plan(self, rates: Rates, rng: Random) -> None:
        for _ in range(self.n):
            self.planner.update(self.model.simulate(self.planner.q, self.model.any_pair(rng)), rates, rng)


def learners(parts: Parts) -> tuple[QLearning, QLearning]:
    """A learner for real steps, and another for planned steps, on the same values."""
    real, planned = parts.estimate(), parts.learning_from(PLANNED).estimate()
    return QLearning(real, parts.exploration()), QLearning(planned, parts.exploration())


DESCRIPTION = Description(
    title="Dyna-Q",
    section="8.2",
    group="Planning",
    summary="Learns a model, and replays it between steps, so value spreads at once",
    build=lambda parts: DynaQ(*learners(parts), parts.world_model("dyna"), parts.planning),
    learns="Q",
    target_policy=TargetPolicy.GREEDY,
    formulas=(Formula("Q", r"\max_a Q(S′, a)"),),
    settings=("epsilon", "explore", "planning"),
    misfits={"custom": "Your agent makes its own updates"},
    lists_states=True,
    defaults=defaults.planning,
    keeps_last_outcome=True,
    book_worlds=("dyna", "blocking", "shortcut"),
)
