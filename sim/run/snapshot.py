"""All that is needed to put a run back as it was."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.run.step_curves import StepCurves
from sim.settings import Choices
from sim.worlds.world import World


@dataclass(frozen=True)
class Snapshot:
    world: World
    choices: Choices
    arrays: dict[str, Array]
    rng: Any
    step_curves: StepCurves
    handlers: tuple[Any, ...] = ()  # What lives in Python, such as a copy of a user's agent.


def copied(arrays: dict[str, Array], spare: dict[str, Array] | None = None) -> dict[str, Array]:
    """Copying records as bytes is many times faster than field by field."""
    if spare and _layout(spare) == _layout(arrays):
        overwrite(spare, arrays)
        return spare
    return {name: array.view(np.uint8).copy().view(array.dtype) for name, array in arrays.items()}


def _layout(arrays: dict[str, Array]) -> dict[str, object]:
    return {name: (array.shape, array.dtype) for name, array in arrays.items()}


def overwrite(arrays: dict[str, Array], copies: dict[str, Array]) -> None:
    for name, array in arrays.items():
        array.view(np.uint8)[:] = copies[name].view(np.uint8)
