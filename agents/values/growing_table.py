"""The tabular model for continuous states: a row for each distinct state, added when it is first met.

It is here to fail. States almost never repeat, so what it learns is almost never used again.
"""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import row_of
from agents.jit.records import record
from agents.values.gradients import OneWeight
from agents.values.model import Array, Blueprint, Observation, Values, value_of

CAPACITY = 1 << 18  # Rows. When a state finds no free row, it takes over an old one.
RESOLUTION = 1 << 15  # States are the same if they agree to this fraction of each variable's range.
PROBES = 8  # So many rows are tried for each key.
FREE = 0  # No state has this key, since every key is odd.
CENSUS = record(int64="rows new repeated")  # It counts the rows in use, and the updates of new and of known states.


@compiled
class GrowingTable(NamedTuple):
    """A hash table from a state's key to its row. One extra row stands for all states not yet met."""

    density: Array
    keys: Array
    q: Array
    census: Array
    columns: tuple[int, ...]

    def encode(self, observation: Observation, slot: int) -> int:
        key = np.uint64(1)
        for variable in range(len(observation)):
            level = np.int64(np.floor(observation[variable] * self.density[variable]))
            key = (key ^ (key >> np.uint64(29)) ^ np.uint64(level)) * np.uint64(0x9E3779B97F4A7C15)
        return np.int64(key >> np.uint64(1)) | 1  # type: ignore[return-value]

    def locate(self, key: int) -> int:
        """The row that holds this key, or else the row that it would be given."""
        home = (key >> 40) % CAPACITY
        for probe in range(PROBES):
            row = (home + probe) % CAPACITY
            if self.keys[row] == key or self.keys[row] == FREE:
                return row
        return home

    def claim(self, key: int) -> int:
        """The row of a state that is about to be updated. A new state is given one, with the first values."""
        row, census = self.locate(key), self.census[0]
        if self.keys[row] == key:
            census["repeated"] += 1
        else:
            census["new"] += 1
            census["rows"] += self.keys[row] == FREE
            self.keys[row] = key
            for action in self.columns:
                self.q[row, action] = self.q[CAPACITY, action]
        return row

    def values(self, code: int) -> Values:
        row = self.locate(code)
        return row_of(self.q, row if self.keys[row] == code else CAPACITY, self.columns)

    def target_values(self, code: int) -> Values:
        return self.values(code)

    def value_for(self, code: int, action: int) -> float:
        return value_of(self.values(code), action)

    def learn(self, code: int, action: int, alpha: float, td_error: float) -> None:
        row = self.claim(code)
        self.q[row, action] += alpha * td_error

    def finish_step(self, alpha: float, target_period: int) -> None:
        pass

    def gradient_of(self, code: int, action: int) -> OneWeight:
        return OneWeight(self.claim(code) * len(self.columns) + action)

    def copied(self) -> "GrowingTable":
        return self._replace(keys=self.keys.copy(), q=self.q.copy(), census=self.census.copy())

    def parameters(self) -> Array:
        return self.q.reshape(-1)

    def memory(self) -> dict[str, Array]:
        return {"keys": self.keys, "q": self.q, "census": self.census}


def build(plan: Blueprint) -> GrowingTable:
    return GrowingTable(
        density=RESOLUTION / (plan.high - plan.low),
        keys=np.full(CAPACITY, FREE, np.int64),
        q=np.full((CAPACITY + 1, plan.outputs), plan.initial_q),
        census=np.zeros(1, CENSUS),
        columns=plan.columns,
    )
