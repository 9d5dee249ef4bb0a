"""A model of the world that keeps every outcome of a move with its chance, for expected updates (section 8.4)."""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Step, td_target
from agents.exploration import best_value
from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.jit.records import record
from agents.values.backups import Target
from agents.values.estimate import Estimate
from agents.values.model import SPARE, Array
from agents.values.states import State

# `reward` is the pair's mean reward. `weight` rises from 0 towards 1 by α at each try, and dividing α by it makes the
# first try count in full. `next_value` is Σ p(s′) V(s′) by `cell_values`, kept so that a priority needs no sum.
PAIR = record(float64="reward weight next_value", int64="outcomes")
OUTCOME = record(float64="chance", int64="cell")
ENDING = -1  # Takes the place of an outcome's number when the episode ended.


@compiled
class DistributionModel(NamedTuple):
    """A pair is a state's cell and an action, as one number. What its chances lack of 1 is the chance of an ending."""

    pairs: Array  # PAIR[pair]
    outcomes: Array  # OUTCOME[pair, place]
    states: Array  # The latest state that was met in each cell, packed.
    cell_values: Array  # Each cell's max Q, as its predecessors were last told of it.
    columns: tuple[int, ...]  # One for each action. The compiler knows a tuple's length, and divides by it quickly.

    def pair_of(self, q: Estimate, step: Step) -> int:
        return q.visits.cells.cell_of(step.state) * len(self.columns) + step.action

    def count_try(self, q: Estimate, step: Step, alpha: float) -> int:
        """Moves the mean reward and the chances by α towards what happened, and returns that outcome's number.

        With α = 1 / n they are plain counts, and with α = 1 only the last outcome is kept.
        """
        pair, next_cell = self.pair_of(q, step), q.visits.cells.cell_of(step.next_state)
        q.space.pack(step.state.observation, self.states[pair // len(self.columns)])
        q.space.pack(step.next_state.observation, self.states[next_cell])
        known: Any = self.pairs[pair]
        known["weight"] += alpha * (1 - known["weight"])
        share = alpha / known["weight"] if known["weight"] else 1.0
        known["reward"] = (1 - share) * known["reward"] + share * step.reward
        outcomes, number = self.outcomes[pair], ENDING
        for place in range(known["outcomes"]):
            outcomes[place]["chance"] *= 1 - share
        if not step.terminated:
            place = self.place_for(pair, next_cell)
            outcomes[place]["cell"], number = next_cell, pair * len(outcomes) + place
            outcomes[place]["chance"] += share
        known["next_value"] = 0.0
        for place in range(known["outcomes"]):
            known["next_value"] += outcomes[place]["chance"] * self.cell_values[outcomes[place]["cell"]]
        return number

    def place_for(self, pair: int, cell: int) -> int:
        """A new outcome takes a free place or, if there is none, that of the least likely."""
        known, outcomes, least = self.pairs[pair], self.outcomes[pair], 0
        for place in range(known["outcomes"]):
            if outcomes[place]["cell"] == cell:
                return place
            if outcomes[place]["chance"] < outcomes[least]["chance"]:
                least = place
        if known["outcomes"] == len(outcomes):
            return least
        known["outcomes"] += 1
        return known["outcomes"] - 1

    def pass_change(self, outcome: int, change: float) -> int:
        """The value of the cell that this outcome leads to has changed by so much. Returns the outcome's pair."""
        pair, place = divmod(unsigned(outcome), unsigned(self.outcomes.shape[1]))
        self.pairs[pair]["next_value"] += self.outcomes[pair, place]["chance"] * change
        return int(pair)

    def state_in(self, q: Estimate, cell: int) -> State:
        """A state in this cell. It stays good, since this model goes only with a table, whose codes are its rows."""
        return q.see(q.space.unpack(self.states[unsigned(cell)]), SPARE)

    def state_and_action(self, q: Estimate, pair: int) -> tuple[State, int]:
        return self.state_in(q, pair // len(self.columns)), pair % len(self.columns)

    def expected_target(self, q: Estimate, pair: int, gamma: float) -> Target:
        """The mean reward + γ Σ p(s′) max Q(s′, ·)"""
        known, next_value, goes_on = self.pairs[unsigned(pair)], 0.0, 0.0
        for place in range(known["outcomes"]):
            outcome = self.outcomes[unsigned(pair), unsigned(place)]
            next_value += outcome["chance"] * best_value(q.at(self.state_in(q, outcome["cell"])))
            goes_on += outcome["chance"]
        return td_target(known["reward"], gamma, next_value, goes_on == 0)

    def memory(self) -> dict[str, Array]:
        return {"pairs": self.pairs, "outcomes": self.outcomes, "states": self.states, "values": self.cell_values}

    def is_sound(self) -> bool:
        return bool(self.pairs["outcomes"].max() <= self.outcomes.shape[1])


def empty_distribution_model(cells: int, actions: int, places: int, state_width: int) -> DistributionModel:
    by_pair = np.zeros(cells * actions, PAIR), np.zeros((cells * actions, places), OUTCOME)
    return DistributionModel(*by_pair, np.zeros((cells, state_width)), np.zeros(cells), tuple(range(actions)))
