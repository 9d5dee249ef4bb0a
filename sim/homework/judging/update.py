"""One step of a learner, and what it did to the value of the action that was taken."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sim.homework.recording.records import Place, RecordedEpisode


class Update(NamedTuple):
    step: int
    state: Any  # Messages show the state as it is, so it may be a name.
    action: int
    reward: float
    values: Sequence[float]  # Q(s, ·) before the update.
    next_values: Sequence[float]  # Q(s′, ·) before the update.
    after: float  # Q(s, a) after the update.
    terminated: bool
    truncated: bool
    alpha: float | None = None  # These three are what the learner was given, if anything.
    gamma: float | None = None
    epsilon: float | None = None
    next_action: int | None = None  # This is the action that was really taken next.
    action_name: str | None = None
    probed: bool = False  # Whether the checker had put test values in the table.
    abandoned: bool = False  # The episode ended here, and it is not known whether a right learner would look ahead.
    place: Place | None = None
    episode: RecordedEpisode | None = None

    @property
    def before(self) -> float:
        return self.values[self.action]

    @property
    def change(self) -> float:
        return self.after - self.values[self.action]

    @property
    def rounding(self) -> float:
        """How far off a right update may be, in a table of 32-bit numbers."""
        return 1e-6 * (abs(self.reward) + abs(self.after) + max(map(abs, (*self.values, *self.next_values)))) + 1e-30

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated or self.abandoned
