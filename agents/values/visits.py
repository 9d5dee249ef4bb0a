"""How often each value has been updated, and how that lowers its step size."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.jit.records import record
from agents.values.bins import Bins, Numbered
from agents.values.model import Array
from agents.values.states import State

# `count` counts all visits, and `decay_count` those since α's decay last restarted, each by the size of its δ.
# The rest describe the latest visit: which backup of the run it was, its δ, and the Q + α δ that it aimed to leave.
VISIT = record(int64="count when", float64="decay_count td_error value")


@compiled
class ModelRows(NamedTuple):
    """Visits are counted by the rows of the agent's own table."""

    rows: Numbered | Bins

    def cell_of(self, state: State) -> int:
        return state.code


@compiled
class OwnRows(NamedTuple):
    """Visits are counted in cells of their own, whatever the model does."""

    rows: Numbered | Bins

    def cell_of(self, state: State) -> int:
        return self.rows.row(state.observation)


@compiled
class Visits(NamedTuple):
    cells: ModelRows | OwnRows
    entries: Array  # VISIT[cell, column]
    decay: float = 0.0  # 1 / α's half-life in visits, or 0 if it does not decay by them.
    weight: float = 0.0  # 1 / the |δ| at which a visit counts in full, or 0 if every visit does.

    def step_size(self, cell: int, column: int, alpha: float) -> float:
        """α / (1 + n / half-life)"""
        count = self.entries[unsigned(cell), unsigned(column)]["decay_count"]
        return alpha / (1 + self.decay * count) if self.decay else alpha

    def add_visit(self, cell: int, column: int, when: int, td_error: float, value: float) -> None:
        entry = self.entries[unsigned(cell), unsigned(column)]
        entry["count"] += 1
        # A noisy entry needs a small α to average its targets; a quiet one needs a large α to keep moving.
        entry["decay_count"] += min(abs(td_error) * self.weight, 1.0) if self.weight else 1.0
        entry["when"], entry["td_error"], entry["value"] = when, td_error, value


def no_visits(cells: ModelRows | OwnRows, columns: int) -> Visits:
    return Visits(cells, np.zeros((cells.rows.size, columns), VISIT))
