"""A finite world as one table, which serves both for sampling and for exact solving."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import assume, rarely, unsigned
from agents.jit.rng import Random
from agents.values.model import Array

OUTCOME = np.dtype(
    [
        ("chance", np.float64),
        ("reward", np.float64),
        ("next_state", np.uint32),
        ("terminated", np.bool_),
        ("move", np.uint8),  # The action that really happened.
    ],
    align=True,
)


class TransitionTable(NamedTuple):
    outcomes: Array  # OUTCOME[state, action, branch]. Unused branches have chance 0.
    starts: Array  # The states that an episode can start in, all equally likely.
    live: Array  # Per state, whether an agent can act there. Elsewhere every action ends at once and pays 0.
    walls: Array  # Per state, whether it can never be occupied and so has no value.
    legal: Array | None = None  # [state, action], if some states lack some actions. Such an action's row pays −∞.
    noise: Array | None = None  # Each outcome's reward is normal, with this standard deviation. Only graphs have any.
    has_goal: bool = True  # Whether its best exit is the point of it, so that being unable to get there is a fault.
    even: bool = False  # Whether all live states and actions are known to share their branches' chances.

    def has_chance(self) -> bool:
        """Whether some move can turn out in more than one way."""
        chances = self.outcomes["chance"]
        return bool((chances * (1 - chances)).any()) or self.noise is not None


@compiled
class TableSimulator(NamedTuple):
    outcomes: Array
    starts: Array
    position: Array  # One number: the present state.
    # Unless `uneven` is set, all live states and actions share these chances, so a branch can be picked without reading
    # the table.
    chances: tuple[float, ...]
    uneven: bool

    def reset(self, rng: Random) -> None:
        self.position[0] = self.starts[int(rng.random() * len(self.starts))]

    def observe(self) -> int:
        return self.position[0]

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        assume(self.outcomes.shape[2] == len(self.chances))
        outcomes = self.outcomes[unsigned(self.position[0]), unsigned(action)]
        roll, picked = rng.random(), 0
        for branch in range(len(self.chances) - 1):
            roll -= outcomes[branch]["chance"] if rarely(self.uneven) else self.chances[branch]
            picked += roll >= 0
        outcome = outcomes[unsigned(picked)]
        self.position[0] = outcome["next_state"]
        return outcome["reward"], outcome["terminated"], False, int(outcome["move"])

    def branches(self) -> int:
        return len(self.chances)

    def peek(self, action: int, branch: int) -> tuple[float, float, int, bool]:
        assume(self.outcomes.shape[2] == len(self.chances))
        outcome = self.outcomes[unsigned(self.position[0]), unsigned(action), unsigned(branch)]
        return outcome["chance"], outcome["reward"], int(outcome["next_state"]), outcome["terminated"]

    def memory(self) -> dict[str, Array]:
        return {"position": self.position}


def simulate(table: TransitionTable) -> TableSimulator:
    chances = table.outcomes["chance"]
    usual = chances[table.starts[0], 0]
    shared, uneven = tuple(usual.tolist()), not table.even and bool((chances != usual)[table.live].any())
    return TableSimulator(table.outcomes, table.starts, table.starts[:1].astype(np.int64), shared, uneven)
