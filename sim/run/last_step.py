"""A run's last step and the backups that it led to, as plain Python values."""

from typing import Any, NamedTuple

import numpy as np

from agents.catalog import VARIANTS, description
from agents.description import Formula
from agents.values.backups import EXPERIENCED
from sim.run.log import Log
from sim.worlds.world import State, World


class Backup(NamedTuple):
    """One value, moved towards `target` = `reward` + `discount` × `next_value`."""

    state: State
    formula: Formula  # What its terms are called.
    cell: int  # Where its visits are counted.
    column: int  # The action, or 0 for V.
    source: int  # What it learned from, such as EXPERIENCED or PLANNED.
    reward: float
    discount: float
    next_value: float
    terminated: bool  # The target is `reward` alone.
    target: float
    before: float
    alpha: float
    after: float
    trace: float = 1.0  # With traces, how strongly they reach this value: z, or z·x.
    old_value: float = 0.0  # True online's Q_old.

    @property
    def td_error(self) -> float:
        return self.target - self.before


def _of_main_backup(name: str) -> Any:
    return property(lambda step: getattr(step.backup, name, None))


class LastStep(NamedTuple):
    state: State
    next_state: State
    algorithm: str  # The algorithm that took the step, which may since have been changed.
    backups: tuple[Backup, ...]  # At most the first few hundred of the step's backups.
    backups_made: int
    action: int
    move: int  # The action that really happened.
    reward: float
    terminated: bool
    truncated: bool
    explored: bool
    by_hand: bool

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated

    @property
    def rule(self) -> str:
        return VARIANTS[self.algorithm].rule if self.algorithm in VARIANTS else self.algorithm

    @property
    def backup(self) -> Backup | None:
        """The backup that the equation shows: the first from real experience, or else the first of any kind."""
        return next((each for each in self.backups if each.source == EXPERIENCED), next(iter(self.backups), None))

    @property
    def looked_to(self) -> State | None:
        """The state whose value ends that backup's target, if it is the one that this step reached."""
        return self.next_state if description(self.algorithm).looks_to_latest_state else None

    # The numbers of that backup. Each is None if the step made no backup.
    q_before = _of_main_backup("before")  # type: ignore[misc]
    next_value = _of_main_backup("next_value")  # type: ignore[misc]
    gamma = _of_main_backup("discount")  # type: ignore[misc]
    target = _of_main_backup("target")  # type: ignore[misc]
    td_error = _of_main_backup("td_error")  # type: ignore[misc]
    alpha = _of_main_backup("alpha")  # type: ignore[misc]
    q_after = _of_main_backup("after")  # type: ignore[misc]


def plain_state(world: World, state: Any) -> State:
    """A state from the loop, or a packed one, as a Python number or a tuple of them."""
    return int(np.ravel(state)[0]) if world.shape else tuple(np.asarray(state, float).tolist())


def read_last_step(log: Log, algorithm: str, world: World) -> LastStep:
    made, formulas = int(log.backups.counts["made"][0]), description(algorithm).formulas
    rows = log.backups.latest[:made]
    numbers = rows[list(Backup._fields[2:])].tolist()
    backups = tuple(
        Backup(plain_state(world, state), formulas[estimate], *row)
        for state, estimate, row in zip(log.backups.states, rows["estimate"].tolist(), numbers, strict=False)
    )
    state, next_state = (plain_state(world, each) for each in log.last_states)
    return LastStep(state, next_state, algorithm, backups, made, *log.last[list(LastStep._fields[5:])][0].item())
