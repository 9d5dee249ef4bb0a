"""How results are handed over: as read-only arrays, as records that pandas reads, and as pictures in a notebook."""

import io
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.plots.finite_values import FiniteValues

Record = dict[str, Any]
NOTEBOOK_DPI = 200  # Shown at half this, so that it is sharp on a fine screen.


class NoEffectWarning(UserWarning):
    """A setting was given that this agent in this world does not use."""


class Pictured(ABC):
    """Shows as its plot in a notebook."""

    @abstractmethod
    def plot(self) -> Any: ...

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        figure, file = self.plot(), io.BytesIO()
        figure.savefig(file, format="png", dpi=NOTEBOOK_DPI)
        return file.getvalue(), {"width": round(figure.get_figwidth() * NOTEBOOK_DPI / 2)}


def read_only(values: Array) -> Array:
    """A user who wrote to a copy would expect the agent to change, so writing to it raises an error."""
    values.flags.writeable = False
    return values


def state_records(shown: FiniteValues, policy: Array | None) -> list[Record]:
    """A record for each state, with its number or its name. In a world with several axes, each has a column too."""
    shape, names = shown.world.shape, shown.world.state_names
    assert shape is not None
    states = np.arange(len(shown.values)) if shown.table is None else np.flatnonzero(shown.table.live)
    columns: dict[str, list[Any]] = {"state": [names[state] for state in states] if names else states.tolist()}
    if len(shape) > 1:
        columns |= {axis: at.tolist() for axis, at in zip(shown.axes, np.unravel_index(states, shape), strict=True)}
    columns["value"] = shown.values[states].tolist()
    if policy is not None:
        columns["action"] = [shown.actions[action] for action in policy[states]]
    if shown.q is not None:
        q = np.where(np.isneginf(shown.q), np.nan, shown.q)[states]
        columns |= {f"q {action}": each.tolist() for action, each in zip(shown.actions, q.T, strict=True)}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
