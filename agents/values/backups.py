"""Every number in the backups of the latest step.

A backup moves one value towards one target. A step may bring none, or hundreds.
"""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.jit.records import record
from agents.values.model import Array

KEPT = 512  # The log keeps at most so many of one step's backups.
DIVERGED = 1e12  # No true TD error comes near this, and it stops the weights well short of infinity.

# A backup's source is one of these.
EXPERIENCED, REPLAYED, PLANNED = range(3)  # It learns from a real step, a remembered one, or one that a model made up.
POLICY = 3  # It moves a policy's chance, by the critic's δ.
SUCCESSOR = 4  # It moves V(S′), as residual gradient does. Its error is −δ, and its step size is α γ.

BACKUP = record(
    int64="cell column source estimate",
    float64="reward discount next_value target before alpha trace old_value after",
    bool="terminated",
)
# `experienced` counts the backups from real steps in the whole run, and `made` all those of the step being recorded.
COUNTS = record(int64="experienced made", bool="recording diverged not_a_number")


@compiled
class Target(NamedTuple):
    """A value to move towards, with the terms that it was made of."""

    value: float
    reward: float
    discount: float
    next_value: float
    terminated: bool  # Nothing follows, so `next_value` played no part.


@compiled
class Traced(NamedTuple):
    """What traces brought to a backup."""

    trace: float  # The trace of the value that was backed up, with this visit added.
    old_value: float  # True online's Q_old.


@compiled
class BackupLog(NamedTuple):
    """Recording costs as much as learning, so the loop asks for it only in the last step of each call."""

    counts: Array
    latest: Array
    states: Array  # The state of each backup in `latest`, packed.

    def is_finite(self, td_error: float) -> bool:
        """Whether δ can be learned from. One that is too large to be true also marks the run as diverged."""
        if rarely(not abs(td_error) < DIVERGED):
            counts = self.counts[0]
            counts["diverged"] = counts["recording"] = True
            counts["not_a_number"] = not abs(td_error) < np.inf
            return not counts["not_a_number"]
        return True

    def has_diverged(self) -> bool:
        return self.counts[0]["diverged"]

    def set_recording(self, on: bool) -> None:
        counts = self.counts[0]
        counts["recording"], counts["made"] = on, 0

    def claim_row(self) -> int:
        """Counts a backup, and returns its row, or −1 if there is no room for it."""
        counts = self.counts[0]
        counts["made"] += 1
        return counts["made"] - 1 if counts["made"] <= KEPT else -1

    def memory(self) -> dict[str, Array]:
        """Rows left over from earlier steps are blanked, so that equal runs have equal bytes."""
        used = int(self.counts["made"][0])
        self.latest[used:].view(np.uint8)[:], self.states[used:] = 0, 0
        return self._asdict()


def empty_backup_log(state_width: int) -> BackupLog:
    return BackupLog(np.zeros(1, COUNTS), np.zeros(KEPT, BACKUP), np.zeros((KEPT, state_width)))
