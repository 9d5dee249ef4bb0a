"""What every world tells the rest of the program, and what its simulator offers the loop."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from agents.catalog import describe
from agents.description import Circumstances
from agents.jit.rng import Random
from agents.values.model import Array
from sim.errors import InputError
from sim.numerals import plain
from sim.settings import Choices, Settings, layer
from sim.views.scenes import Scene
from sim.worlds.book_settings import header_for
from sim.worlds.transitions import TransitionTable

State = Any  # A number in a finite world, and otherwise a tuple of variables.


@dataclass(frozen=True)
class Variable:
    """One number of a state, and the range over which models spread their bins and features."""

    name: str
    symbol: str
    low: float
    high: float
    unit: str = ""
    shown_scale: float = 1.0  # From the world's units to those shown, such as radians to degrees.
    levels: int = 0  # How many values it takes, if it is discrete.
    usual: float = 1.0  # The middle share of the range that states mostly keep to, and that maps show.


class Simulator(Protocol):
    """A world in motion. It never resets itself, and knows nothing of time limits."""

    def reset(self, rng: Random) -> None: ...

    def observe(self) -> State:
        """The present state, as a number or a tuple."""

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        """Returns the reward, `terminated`, `truncated` and the move that really happened."""

    def branches(self) -> int:
        """How many outcomes an action can have."""

    def peek(self, action: int, branch: int) -> tuple[float, float, State, bool]:
        """One outcome of an action, without taking it: chance, reward, next state and `terminated`."""

    def memory(self) -> dict[str, Array]:
        """Every array that stepping changes."""


class World(ABC):
    """A world's fixed description. Any number of runs can share one."""

    name: str  # As given to --world.
    title: str
    header: Choices  # The settings that its file chooses.
    solved_return: float | None = None  # The mean over 100 episodes that counts as solved.
    shape: tuple[int, ...] | None = None  # In a finite world, states are numbered along these axes.
    map_axes: tuple[int, int] = (0, 1)  # The variables that its value map shows: across, then up.
    state_names: tuple[str, ...] | None = None  # In a finite world whose states have names.
    is_chain = False  # Its states lie in one long row, and are best shown as a chart of value against state.
    can_peek = True
    return_label = "Return"
    shows_cost = False  # Its map shows −max Q, as the textbook's does.
    gains_only = False  # No reward is negative, so its map's colours start from 0.
    action_verb = ""  # Goes before an action's name, where there is room.
    step_seconds = 0.02  # The real time that one step stands for, in a world that moves smoothly.

    @abstractmethod
    def actions(self, settings: Settings) -> tuple[str, ...]:
        """A short name for each action."""

    @abstractmethod
    def variables(self, settings: Settings) -> tuple[Variable, ...]: ...

    @abstractmethod
    def defaults(self, choices: Choices) -> Choices:
        """Settings that suit this world, given those already chosen."""

    @abstractmethod
    def simulator(self, settings: Settings) -> Simulator: ...

    def table(self, settings: Settings) -> TransitionTable | None:
        """Every transition, if the world is finite."""
        return None

    def table_to_solve(self, settings: Settings) -> TransitionTable:
        """Every transition, even if that takes a while to make sure of. Otherwise an error that says why not."""
        if (table := self.table(settings)) is None:
            raise InputError(f"{self.name} cannot be solved exactly: that needs a finite world with known transitions")
        return table

    def has_pits(self) -> bool | None:
        """Whether some exits pay less than others, so that a random move can end an episode early. Only a maze says."""
        return None

    def has_chance(self) -> bool:
        """Whether some move can turn out in more than one way. Only a graph says."""
        return False

    def route_length(self) -> int:
        """Roughly how many steps it takes to cross the world. Only a maze says."""
        return 0

    def random_actions(self, settings: Settings) -> Array:
        """Which actions the random policy picks from."""
        return np.ones(len(self.actions(settings)), bool)

    def two_policies(self) -> tuple[Array, Array] | None:
        """For off-policy prediction, if it has its own: the chances [state, action] of the behaviour and the target."""
        return None

    def own_features(self) -> tuple[Array, Array] | None:
        """If it has any: the features [state, feature], and the first weights."""
        return None

    def controller(self) -> Array | None:
        """A known best policy for a world that cannot be solved: a row [b, w…] of preferences per action."""
        return None

    def picture(self, run_simulator: Any) -> Array | None:
        """The simulator's present state as RGB[row, column, channel], if the world draws itself."""
        return None

    # How it describes itself on screen

    def scene(self, state: State) -> Scene | None:
        """What the window needs to draw this state, if it has a drawing for this world."""
        return None

    def follow(self, state: State, action: int) -> tuple[float, State, bool] | None:
        """In a world with no table and no chance: an action's reward, next state and `terminated`."""
        return None

    def exit_rewards(self) -> tuple[float, float] | None:
        """The least and the most that an exit pays, counting 0 among them. Only a maze says."""
        return None

    def actions_in(self, settings: Settings, state: State) -> tuple[str, ...]:
        """What each action is called in this state."""
        return self.actions(settings)

    def why_no_value(self, state: int) -> str:
        """For a state in which the agent cannot act."""
        return "The episode is over here, so it is worth 0."

    def outcome_name(self, settings: Settings, state: State, reward: float, next_state: State, terminated: bool) -> str:
        """A word or two for one way in which an action can turn out. One with no name is not listed."""
        if self.shape is None:
            return ""
        if terminated:
            return f"exit {plain(reward, signed=True)}"
        return self.state_names[next_state] if self.state_names else f"state {next_state}"

    def resolve(self, choices: Choices) -> Settings:
        """A choice beats the world's header, which beats the default."""
        header = header_for(self.name, self.header, choices)
        chosen = {**header, **choices}
        defaults = self.defaults(chosen)
        given = {**Settings().as_choices(), **defaults, **chosen}
        model = given["features"] if given["agent"] == "linear" else given["agent"]
        has_pits = self.has_pits()
        rewards = given["gamma"], 0.0 if has_pits is None else given["living_reward"], has_pits
        moves = self.has_chance(), self.route_length()
        task = Circumstances(model, self.shape is not None, defaults, *rewards, *moves, bool(given["lambda"]))
        return layer({**defaults, **describe(given).defaults(task)}, header, choices)


def axis(name: str, levels: int) -> Variable:
    """An axis of a finite world. Models see it scaled to run from −1 to 1."""
    return Variable(name, name, -1.0, 1.0, levels=levels)


def coordinates(shape: tuple[int, ...]) -> Array:
    """For each numbered state, the middle of its cell along each axis."""
    indices = np.indices(shape).reshape(len(shape), -1).T
    return np.ascontiguousarray((2 * indices + 1) / np.array(shape) - 1)
