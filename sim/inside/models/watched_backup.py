"""All that was seen of one backup, from which a model explains it."""

import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agents.values.estimate import Estimate
from agents.values.model import Array
from agents.values.states import State
from sim.inside.explanation import BackupInside, ModelInside
from sim.inside.gathering import Gathered
from sim.run.run import Run


class Learned(NamedTuple):
    """A call of the model's `learn`."""

    code: int
    action: int
    alpha: float
    td_error: float


class TraceMove(NamedTuple):
    """w ← w + change × z"""

    change: float
    z: Array


class Descent(NamedTuple):
    """What a network held as Adam began its step."""

    gradient: Array
    blame: Array  # [layer, unit], for the backup's state.
    output_blame: Array


@dataclass
class WatchedBackup:
    run: Run
    estimate: Estimate
    state: State
    before: Any  # A copy of the model.
    gathered: Gathered
    learned: list[Learned] = field(default_factory=list)
    spread: TraceMove | None = None
    shift: float | None = None  # True online's second move, along the gradient's step.
    descent: Descent | None = None


@functools.singledispatch
def explain_model(model: object, seen: WatchedBackup, update: BackupInside) -> ModelInside | None:
    """Called just as the backup has ended, so `model` holds the weights that it left."""
    return None
