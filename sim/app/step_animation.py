"""A panel's pace: how many steps are due, and how far the picture of the last one has got."""

from dataclasses import dataclass

from agents.exploration import UNDECIDED
from agents.values.backups import EXPERIENCED, PLANNED
from sim.app.questions import OpenQuestion
from sim.run.last_step import Backup, LastStep

SEQUENCE = ("before", "move", "target", "error", "after")
# The inside view groups the phases into three beats: predict, compare and move.
BEATS = {"before": 0, "move": 0, "target": 1, "error": 1, "after": 2}
SEQUENCE_SECONDS = 1.0  # A step that lasts this long is played term by term.
LONGEST_STEP_SECONDS = 4.0
PONDER_SECONDS = 1.2
WATCHABLE_SECONDS = 0.2  # A shorter step is never lengthened.
TURN_SECONDS = 0.25, 0.6  # The time for each of a step's several backups, in a quick step and in a slow one.
LONGEST_TURNS = 16  # More backups than this share the same time.
NOTABLE_CHANGE = 1e-6
QUESTION_SECONDS = 2.0  # A step that is put to the class is played term by term, so it lasts at least this long.
QUESTION_SHARE = SEQUENCE.index("target") / len(SEQUENCE)  # A question waits once the move has been made.
ANSWER_SHARE = (SEQUENCE.index("error") + 0.5) / len(SEQUENCE)  # Its answer plays on from δ.


def is_notable(backup: Backup) -> bool:
    return abs(backup.after - backup.before) > NOTABLE_CHANGE


def turns(last: LastStep) -> list[int]:
    """Which of a step's backups are shown one at a time. Each of the others appears with the one before it."""
    return [
        index
        for index, backup in enumerate(last.backups)
        if index == 0 or backup.source == EXPERIENCED or (backup.source == PLANNED and is_notable(backup))
    ]


@dataclass
class StepAnimation:
    """It holds the clock of one panel's picture.

    A step lasts `duration` seconds, and a slow one passes through the phases of `SEQUENCE`.
    """

    owed: float = 0.0  # Steps due and not yet taken.
    duration: float = 0.0  # How many seconds the last step's animation lasts.
    extra: float = 0.0  # The seconds that are added to it, for a step with several backups.
    elapsed: float = 0.0
    held_action: int = UNDECIDED
    last_episode: int | None = None  # Hurry until this many episodes are done.
    asking: bool = False  # Each single step is put to the class.
    hidden: bool = False  # The last step's δ and result are not to be shown yet.
    prompt: bool = True  # Whether to name the key that shows them. A video has no keys.
    question: OpenQuestion | None = None  # The question on the last step's δ, while the class is being asked.
    held_beat: int | None = None  # The beat of the inside view that the user has stepped to.

    def begin(self, duration: float) -> None:
        self.duration, self.extra, self.elapsed = min(duration, LONGEST_STEP_SECONDS), 0.0, 0.0
        self.hidden, self.held_beat, self.question = False, None, None

    def hide(self) -> None:
        """Puts the step just begun to the class: it plays its move, and then waits for `reveal`."""
        self.duration, self.hidden = max(self.duration, QUESTION_SECONDS), True

    def reveal(self) -> None:
        if self.hidden:
            self.elapsed, self.hidden = self.duration * ANSWER_SHARE, False

    def lengthen(self, last: LastStep | None) -> None:
        """Makes time for a return to pass along its path. Planning follows every step, so only a slow one waits."""
        if last is None or self.duration < WATCHABLE_SECONDS:
            return
        slow, count = self.duration >= SEQUENCE_SECONDS, len(turns(last))
        if sum(backup.source == EXPERIENCED for backup in last.backups) > 1:
            self.extra = min(count, LONGEST_TURNS) * TURN_SECONDS[slow]
        elif slow and count > 1:
            self.extra = min(count, LONGEST_TURNS) * TURN_SECONDS[False]

    @property
    def holding(self) -> bool:
        """Whether the next step is being put off, to make up the extra time."""
        return self.elapsed < self.extra

    @property
    def backing_up(self) -> float | None:
        """How far the showing of the backups has got, or None before it starts."""
        if self.hidden:
            return None
        start, end = self.duration if self.extra else 0.0, self.duration + self.extra
        if self.duration >= SEQUENCE_SECONDS:
            start = self.duration * SEQUENCE.index("after") / len(SEQUENCE)
        if self.elapsed >= end:
            return 1.0
        return (self.elapsed - start) / (end - start) if self.elapsed >= start else None

    @property
    def progress(self) -> float:
        return min(self.elapsed / self.duration, QUESTION_SHARE if self.hidden else 1.0) if self.duration else 1.0

    @property
    def phase(self) -> str | None:
        """The part of a slow update now being shown."""
        if self.duration < SEQUENCE_SECONDS or self.progress == (QUESTION_SHARE if self.hidden else 1):
            return None
        return SEQUENCE[int(self.progress * len(SEQUENCE))]

    @property
    def beat(self) -> int | None:
        """The beat that the inside view has reached, or None if it shows the whole update at once."""
        if self.hidden:
            return BEATS["target"]
        return BEATS.get(self.phase or "") if self.held_beat is None else self.held_beat

    @property
    def pondering(self) -> float:
        """How much of the look ahead to the next step has been played, from 0 to 1. It starts as the last step ends."""
        if self.hidden:
            return 0.0
        return min(max(self.elapsed - self.duration - self.extra, 0.0) / PONDER_SECONDS, 1.0)

    @property
    def resting(self) -> bool:
        """Whether the last step has been played, or came too fast to be."""
        return not self.duration or self.pondering > 0.2

    def reached(self, phase: str) -> bool:
        if self.hidden and phase in ("error", "after"):
            return False
        return self.phase is None or SEQUENCE.index(self.phase) >= SEQUENCE.index(phase)

    @property
    def travel(self) -> float:
        """How much of its move the agent has made."""
        if self.duration < SEQUENCE_SECONDS:
            return self.progress
        return min(max(self.progress * len(SEQUENCE) - SEQUENCE.index("move"), 0.0), 1.0)
