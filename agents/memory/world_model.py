"""Dyna's model of the world: for each state and action, what followed the last time that it was tried."""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Step
from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.jit.records import record
from agents.jit.rng import Random
from agents.values.estimate import Estimate
from agents.values.model import REMEMBERED, REMEMBERED_NEXT, Array

OUTCOME = record(float64="reward", int64="tried_at", bool="terminated known")
COUNTS = record(int64="known clock")


@compiled
class WorldModel(NamedTuple):
    """A pair is a state's cell and an action, as one number."""

    outcomes: Array  # OUTCOME[pair]
    states: Array
    next_states: Array
    known_pairs: Array  # In the order in which they were met.
    counts: Array
    actions: int

    def pair_of(self, q: Estimate, step: Step) -> int:
        return q.visits.cells.cell_of(step.state) * self.actions + step.action

    def remember(self, q: Estimate, step: Step) -> None:
        """Model(S, A) ← R, S′"""
        self.counts[0]["clock"] += 1
        self.store(q, step, self.counts[0]["clock"])

    def suppose(self, q: Estimate, step: Step) -> None:
        """Stores a step that has not been taken, unless what really follows its state and action is known."""
        if not self.outcomes[self.pair_of(q, step)]["known"]:
            self.store(q, step, 0)

    def store(self, q: Estimate, step: Step, tried_at: int) -> None:
        pair, counts = self.pair_of(q, step), self.counts[0]
        outcome = self.outcomes[unsigned(pair)]
        if not outcome["known"]:
            self.known_pairs[counts["known"]] = pair
            counts["known"] += 1
        outcome["reward"], outcome["terminated"] = step.reward, step.terminated
        outcome["known"], outcome["tried_at"] = True, tried_at
        q.space.pack(step.state.observation, self.states[unsigned(pair)])
        q.space.pack(step.next_state.observation, self.next_states[unsigned(pair)])

    def any_pair(self, rng: Random) -> int:
        """A random pair. Each known pair is equally likely."""
        return self.known_pairs[unsigned(rng.random() * self.counts[0]["known"])]

    def simulate(self, q: Estimate, pair: int) -> Step:
        outcome: Any = self.outcomes[unsigned(pair)]
        state = q.see(q.space.unpack(self.states[unsigned(pair)]), REMEMBERED)
        next_state = q.see(q.space.unpack(self.next_states[unsigned(pair)]), REMEMBERED_NEXT)
        action = int(np.uint32(pair) % np.uint32(self.actions))
        return Step(state, action, outcome["reward"], next_state, outcome["terminated"], False)

    def steps_since_tried(self, pair: int) -> int:
        return self.counts[0]["clock"] - self.outcomes[unsigned(pair)]["tried_at"]

    def memory(self) -> dict[str, Array]:
        return {name: part for name, part in self._asdict().items() if isinstance(part, np.ndarray)}

    def is_sound(self) -> bool:
        known, clock = self.counts[0].item()
        listed = np.array_equal(np.sort(self.known_pairs[:known]), np.flatnonzero(self.outcomes["known"]))
        return listed and known <= len(self.outcomes) and self.outcomes["tried_at"].max() <= clock


def empty_world_model(cells: int, actions: int, state_width: int) -> WorldModel:
    pairs = cells * actions
    return WorldModel(
        outcomes=np.zeros(pairs, OUTCOME),
        states=np.zeros((pairs, state_width)),
        next_states=np.zeros((pairs, state_width)),
        known_pairs=np.zeros(pairs, np.int32),
        counts=np.zeros(1, COUNTS),
        actions=actions,
    )
