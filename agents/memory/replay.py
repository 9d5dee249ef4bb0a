"""Experience replay: after each step, make the same update again on a few remembered ones (Lin, 1992)."""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Algorithm, Random, Rates, Step, wrapper
from agents.jit.decorators import compiled
from agents.jit.records import record
from agents.values.estimate import Estimate
from agents.values.model import REMEMBERED, REMEMBERED_NEXT, Array
from agents.values.network.network import BATCH, NEXT_STATES, STATES, Network
from agents.values.states import State, StateSpace

STEP = record(float64="reward", int32="action", bool="terminated")


@compiled
class ReplayMemory(NamedTuple):
    """The latest steps, in a ring: the newest takes the place of the oldest."""

    steps: Array
    states: Array
    next_states: Array
    stored: Array  # One number: how many steps have ever been stored.

    def store_step(self, step: Step, space: StateSpace) -> None:
        place = self.stored[0] % len(self.steps)
        kept = self.steps[place]
        kept["action"], kept["reward"], kept["terminated"] = step.action, step.reward, step.terminated
        space.pack(step.state.observation, self.states[place])
        space.pack(step.next_state.observation, self.next_states[place])
        self.stored[0] += 1

    def random_place(self, rng: Random) -> int:
        return int(rng.random() * min(self.stored[0], len(self.steps)))

    def stored_step(self, place: int, state: State, next_state: State) -> Step:
        kept = self.steps[place]
        return Step(state, int(kept["action"]), kept["reward"], next_state, kept["terminated"], False)

    def memory(self) -> dict[str, Array]:
        return self._asdict()


@wrapper
class StepReplay(NamedTuple):
    """Replays one step at a time, so that each update starts from the values that the last one left."""

    live: Algorithm
    again: Algorithm  # The same algorithm, on the same values. Its updates leave no trace and count as no visit.
    past: ReplayMemory
    space: StateSpace
    updates: int  # How many remembered steps follow each real one.

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.live.update(step, rates, rng)
        self.past.store_step(step, self.space)

    def plan(self, rates: Rates, rng: Random) -> None:
        for _ in range(self.updates):
            place = self.past.random_place(rng)
            state = self.again.see(self.space.unpack(self.past.states[place]), REMEMBERED)
            next_state = self.again.see(self.space.unpack(self.past.next_states[place]), REMEMBERED_NEXT)
            self.again.update(self.past.stored_step(place, state, next_state), rates, rng)


@wrapper
class BatchReplay(NamedTuple):
    """Replay for a network. Its weights hold still until the next real step, so it can take many states at once."""

    live: Algorithm
    again: Algorithm
    past: ReplayMemory
    space: StateSpace
    updates: int
    networks: tuple[Network, ...]
    places: Array  # Where the latest batch's steps are in the memory.

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        self.live.update(step, rates, rng)
        self.past.store_step(step, self.space)

    def plan(self, rates: Rates, rng: Random) -> None:
        past, space = self.past, self.space
        for done in range(0, self.updates, BATCH):
            places = self.places[done : min(done + BATCH, self.updates)]
            for i in range(len(places)):
                places[i] = past.random_place(rng)
                self.again.see(space.unpack(past.states[places[i]]), STATES + i)
                self.again.see(space.unpack(past.next_states[places[i]]), NEXT_STATES + i)
            for network in self.networks:
                network.begin_batch(places)
            for i in range(len(places)):
                state = State(space.unpack(past.states[places[i]]), STATES + i)
                next_state = State(space.unpack(past.next_states[places[i]]), NEXT_STATES + i)
                self.again.update(past.stored_step(places[i], state, next_state), rates, rng)
            for network in self.networks:
                network.end_batch(len(places))


def with_replay(live: Any, again: Any, past: ReplayMemory, space: StateSpace, updates: int) -> StepReplay | BatchReplay:
    networks = tuple(part.model for part in again if isinstance(part, Estimate) and isinstance(part.model, Network))
    if networks:
        return BatchReplay(live, again, past, space, updates, networks, np.zeros(updates, np.int64))
    return StepReplay(live, again, past, space, updates)


def empty_memory(size: int, state_width: int) -> ReplayMemory:
    states = np.zeros((size, state_width))
    return ReplayMemory(np.zeros(size, STEP), states, np.zeros_like(states), np.zeros(1, np.int64))
