"""What is recorded of a learner: its episodes, their steps, and what it wrote after each."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agents.values.model import Array
from sim.homework.recording.declared import Declared
from sim.homework.recording.tables import RecordedTable, Row, State

WORLD = "<the world's next state>"  # The world's own next state goes by this name among the variables that may hold S′.


class Place(NamedTuple):
    """A line of a user's code. A notebook's `file` ends with the number of the cell."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(slots=True, eq=False)
class Write:
    """One number, put into one entry of a table. The entry's place names S and A."""

    table: RecordedTable
    state: State
    column: Hashable
    row: Row  # This is the row before the write. It lacks the column if the entry is new.
    after: float
    place: Place | None = None
    # Each variable that may hold S′ has the state that it names, and that state's row.
    ahead: dict[str, tuple[State, Row]] = field(default_factory=dict)
    rewards: dict[str, float] = field(default_factory=dict)  # The script's own variables that hold a reward.
    rounded_from: float | None = None  # What was assigned, if a table of whole numbers could not hold it.


@dataclass(slots=True, eq=False)
class ArrayWrite:
    """A change to many numbers at once, as to a linear model's weights. A large array is not copied."""

    name: str
    before: Array | None
    after: Array | None
    place: Place | None
    vectors: dict[str, Array]  # The variables that may hold the state's features.


class Given(NamedTuple):
    """The rates that an agent class is handed."""

    alpha: float
    gamma: float
    epsilon: float


@dataclass(slots=True, eq=False)
class RecordedStep:
    """One step. Its states are the world's own, and are None where the world does not tell them."""

    number: int
    state: Any
    action: Any
    reward: float
    next_state: Any
    terminated: bool
    truncated: bool
    given: Given | None = None
    writes: list[Write] = field(default_factory=list)
    array_writes: list[ArrayWrite] = field(default_factory=list)


@dataclass(eq=False)
class RecordedWorld:
    """What is known of where the steps are taken."""

    env: Any = None  # This is None unless the world is a Gymnasium environment.
    action_names: tuple[str, ...] = ()
    has_time_limit: bool = False
    one_ending: bool = False  # The learner is told only that an episode is over, and not whether time ran out.
    has_step: bool = True  # In a world with no `step` function, a step is known only by the update that follows it.

    @property
    def knows_endings(self) -> bool:
        """Whether `terminated` surely means a terminal state. The old Gym's one flag is made from Gymnasium's two."""
        return not self.one_ending or type(getattr(self.env, "unwrapped", None)).__module__.startswith("gymnasium")


@dataclass(slots=True, eq=False)
class RecordedEpisode:
    """A long episode is recorded in parts."""

    number: int
    world: RecordedWorld
    start: "Start"
    first_state: Any = None
    steps: list[RecordedStep] = field(default_factory=list)
    begins: bool = True  # Whether this part is the episode's first.
    ends: bool = True  # Whether it is the last.
    declared: Declared | None = None  # The script's variables, which are read only now and then.
    # An episode that learned nothing keeps each table's row for the state of each step.
    rows: dict[RecordedTable, list[Row]] = field(default_factory=dict)


@dataclass(eq=False)
class Start:
    """The episodes that begin at one place in a script."""

    place: Place | None
    episodes: int = 0
    last_played: int = 0  # This is the number of the last episode that took a step.
    played: int = 0  # This counts the episodes that took a step.
    steps: int = 0
    recorded: int = 0
    allowance: int = 0  # This many steps are recorded in full, and after them only a sample.
