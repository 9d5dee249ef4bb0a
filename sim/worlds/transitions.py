"""A finite world as one table, which serves both for sampling and for exact solving."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents.compiling import compiled
from agents.model import Array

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


@compiled
class TableSimulator(NamedTuple):
    outcomes: Array
    starts: Array
    position: Array  # One number: the present state.

    def reset(self, rng: Generator) -> None:
        self.position[0] = self.starts[int(rng.random() * len(self.starts))]

    def observe(self) -> int:
        return self.position[0]

    def step(self, action: int, rng: Generator) -> tuple[float, bool, bool, int]:
        outcomes = self.outcomes[self.position[0], action]
        roll, picked = rng.random(), 0
        for branch in range(len(outcomes) - 1):
            roll -= outcomes[branch]["chance"]
            picked += roll >= 0
        outcome = outcomes[picked]
        self.position[0] = outcome["next_state"]
        return outcome["reward"], outcome["terminated"], False, int(outcome["move"])

    def branches(self) -> int:
        return self.outcomes.shape[2]

    def peek(self, action: int, branch: int) -> tuple[float, float, int, bool]:
        outcome = self.outcomes[self.position[0], action, branch]
        return outcome["chance"], outcome["reward"], int(outcome["next_state"]), outcome["terminated"]

    def pack(self, state: int, row: Array) -> None:
        row[0] = state

    def unpack(self, row: Array) -> int:
        return int(row[0])

    def memory(self) -> dict[str, Array]:
        return {"position": self.position}


def simulate(table: TransitionTable) -> TableSimulator:
    return TableSimulator(table.outcomes, table.starts, table.starts[:1].astype(np.int64))
