"""The slippery maze: a grid of cells, and the table of transitions that follows from it."""

import functools
import weakref
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from agents.values.model import Array
from sim.errors import InputError
from sim.numerals import plain
from sim.settings import CUSTOM, Choices, Settings
from sim.worlds.maze.defaults import maze_defaults
from sim.worlds.transitions import OUTCOME, TableSimulator, TransitionTable, simulate
from sim.worlds.world import State, Variable, World, axis

MAX_SIDE = 300
CLIFF_REWARD = -100.0
LEFT, DOWN, RIGHT, UP = range(4)
ARROWS = ("←", "↓", "→", "↑")
WAYS = ("left", "down", "right", "up")
OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # Rows down and columns right, for each move.
LETTERS = "ABDEIJKLMNOPQRTUVWYZ"  # One for each teleport. The others are built-in symbols of a maze file.
MAX_CHANGES = 20
LONGEST_ROW = 12  # A maze of one row that is longer than this is a chain.

Place = tuple[int, int]  # A row and a column.


class Cell(IntEnum):
    OPEN = 0
    WALL = 1
    START = 2
    EXIT = 3
    CLIFF = 4


class Teleport(NamedTuple):
    """Any action in `source` pays the reward and leads to `target`."""

    source: Place
    target: Place
    reward: float


class TimedChange(NamedTuple):
    step: int  # It happens once a run has taken so many.
    cells: Mapping[Place, tuple[Cell, float]]  # What each becomes, and what it then pays if it is an exit.


@dataclass(eq=False)
class Maze(World):
    """Never changed once made: an edit makes a new maze."""

    cells: Array  # A Cell for each row and column.
    rewards: Array  # What each exit pays; 0 elsewhere.
    name: str = "maze"
    title: str = "Slippery maze"
    header: Choices = field(default_factory=dict)
    symbols: Mapping[str, str] = field(default_factory=dict)  # What each symbol in its file was read as.
    moves: tuple[int, ...] = (LEFT, DOWN, RIGHT, UP)  # The way that each action points.
    wind: tuple[int, ...] = ()  # For each column, if any: how many cells upwards it pushes a move that starts there.
    teleports: tuple[Teleport, ...] = ()
    bump_reward: float | None = None  # What a blocked move pays, if not the living reward.
    changes: tuple[TimedChange, ...] = ()  # Those to come, in order.
    starts_anywhere: bool = False

    def __post_init__(self) -> None:
        self.shape = self.cells.shape
        self.is_chain = len(self.cells) == 1 and self.cells.size > LONGEST_ROW

    @property
    def live(self) -> Array:
        """For each row and column, whether an agent can move on from there."""
        return (self.cells == Cell.OPEN) | (self.cells == Cell.START)

    @property
    def starts(self) -> Array:
        """For each row and column, whether an episode can start there."""
        return self.live if self.starts_anywhere else self.cells == Cell.START

    def at(self, step: int) -> "Maze":
        """The layout after so many steps. It is the same object until the next change."""
        return self._changed.at(step) if self.changes and self.changes[0].step <= step else self

    @functools.cached_property
    def _changed(self) -> "Maze":
        cells, rewards = self.cells.copy(), self.rewards.copy()
        for place, becomes in self.changes[0].cells.items():
            cells[place], rewards[place] = becomes
        return replace(self, cells=cells, rewards=rewards, changes=self.changes[1:])

    def checked(self) -> "Maze":
        """This maze, or an error that says why it cannot be one."""
        columns = self.cells.shape[1]
        if self.wind and len(self.wind) != columns:
            raise InputError(f"wind needs a number for each of the {columns} columns, and has {len(self.wind)}")
        if any(abs(push) > MAX_SIDE for push in self.wind):
            raise InputError(f"wind can push by at most {MAX_SIDE} cells")
        if len(self.teleports) > len(LETTERS) or len(self.changes) > MAX_CHANGES:
            raise InputError(f"a maze can have {len(LETTERS)} teleports, and change at {MAX_CHANGES} steps")
        if len({each.source for each in self.teleports}) < len(self.teleports):
            raise InputError("two teleports cannot leave from one cell")
        if self.changes and self.changes[0].step < 1:
            raise InputError("a change comes at step 1 or later")
        for step in (0, *(change.step for change in self.changes)):
            layout, when = self.at(step), f" after step {step:,}" if step else ""
            if not layout.starts.any():
                raise InputError(f"the maze would have no start{when}")
            for row, column in (end for each in self.teleports for end in (each.source, each.target)):
                if not (row < len(self.cells) and column < columns and layout.live[row, column]):
                    raise InputError(
                        f"a teleport joins open cells, and row {row + 1}, column {column + 1} is not open{when}"
                    )
        return self

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return tuple(ARROWS[move] for move in self.moves)

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        rows, columns = self.cells.shape
        return axis("row", rows), axis("column", columns)

    def defaults(self, choices: Choices) -> Choices:
        exits = self.rewards[self.cells == Cell.EXIT]
        best_teleport = max((each.reward for each in self.teleports), default=0.0)
        return maze_defaults(self.cells.shape, float(exits.max()) if exits.size else 0.0, best_teleport, choices)

    def has_pits(self) -> bool:
        return len(set(self.rewards[self.cells == Cell.EXIT].tolist())) > 1

    def route_length(self) -> int:
        """From corner to corner, and a step more for each cell that may be in the way."""
        return sum(self.cells.shape) + int(np.count_nonzero((self.cells != Cell.OPEN) & (self.cells != Cell.START)))

    def random_actions(self, settings: Settings) -> Array:
        """In a single row the random policy walks left and right only, as the textbook's random walk does."""
        return np.array([len(self.cells) > 1 or move in (LEFT, RIGHT) for move in self.moves])

    def simulator(self, settings: Settings) -> TableSimulator:
        return simulate(transitions(self, settings.slip, settings.living_reward, settings.exit_step))

    def table(self, settings: Settings) -> TransitionTable:
        """A user's own agent takes the maximum of all its values, so in an exit it keeps all its actions."""
        if settings.exit_step and settings.agent != CUSTOM:
            return _with_one_way_out(self, settings.slip, settings.living_reward)
        return transitions(self, settings.slip, settings.living_reward, settings.exit_step)

    @property
    def exit_action(self) -> int:
        """With the exit step, an exit has this action alone. Even a walk along one row has it among its moves."""
        return self.moves.index(LEFT)

    def waits_in_exit(self, settings: Settings, state: int) -> bool:
        """Whether all that an agent can do in this state is to take the exit step."""
        return settings.exit_step and self.cells.flat[state] == Cell.EXIT

    def actions_in(self, settings: Settings, state: State) -> tuple[str, ...]:
        return ("exit",) * len(self.moves) if self.waits_in_exit(settings, state) else self.actions(settings)

    def exit_rewards(self) -> tuple[float, float]:
        return float(self.rewards.min()), float(self.rewards.max())

    def fell(self, reward: float, terminated: bool, living_reward: float) -> bool:
        """Whether a move that paid this went over a cliff."""
        return not terminated and reward == CLIFF_REWARD not in (living_reward, self.bump_reward)

    def why_no_value(self, state: int) -> str:
        if self.cells.flat[state] == Cell.WALL:
            return "A wall. A move into it stays put."
        if self.cells.flat[state] == Cell.CLIFF:
            return f"A cliff. Entering it pays {plain(CLIFF_REWARD)} and leads back to the start."
        reward = plain(self.rewards.flat[state], signed=True)
        return f"An exit. Entering it pays {reward} and ends the episode, so it is itself worth 0."

    def outcome_name(self, settings: Settings, state: State, reward: float, next_state: State, terminated: bool) -> str:
        if self.waits_in_exit(settings, state):
            return f"end {plain(reward, signed=True)}"
        if terminated:
            return super().outcome_name(settings, state, reward, next_state, terminated)
        if self.fell(reward, terminated, settings.living_reward):
            return "cliff"
        (row, column), here = (divmod(int(each), self.cells.shape[1]) for each in (next_state, state))
        way = row - here[0], column - here[1]
        return WAYS[OFFSETS.index(way)] if way in OFFSETS else f"to {row + 1}, {column + 1}" if any(way) else "stays"


class _Outcomes(NamedTuple):
    """The outcomes of a maze, from which those of an edited one can be made."""

    rules: tuple[object, ...]  # All that they depend on besides the cells.
    maze: Maze
    memory: Array


# A table can be 26 MB, and filling so much new memory would hold up the window at each edit. So a new table takes over
# the memory of one that is no longer used, and works out only the states near the cells in which their mazes differ.
KEPT_TABLES = 4
_unused: deque[_Outcomes] = deque(maxlen=KEPT_TABLES + 1)


def prepare_for_edits(maze: Maze, settings: Settings) -> None:
    """Sets memory aside for the tables of a maze's first edits. This is safe in another thread."""
    task = settings.slip, settings.living_reward, settings.exit_step
    outcomes = transitions(maze, *task).outcomes
    for _ in range(KEPT_TABLES + 1):
        _unused.append(_Outcomes(_rules(maze, task), maze, _words(outcomes).copy()))


def _rules(maze: Maze, task: tuple[Any, ...]) -> tuple[object, ...]:
    return maze.shape, maze.moves, maze.wind, maze.teleports, maze.bump_reward, task


def _all_outcomes(maze: Maze, *task: Any) -> Array:
    rules, earlier = _rules(maze, task), None
    with suppress(IndexError):  # Another thread may take the last one at any moment.
        while earlier is None or earlier.rules != rules:  # Those of other mazes are let go.
            earlier = _unused.pop()
    if earlier and earlier.rules == rules:
        memory, states = earlier.memory, _near_changes(earlier.maze, maze)
        memory[states] = _words(_outcomes(maze, states, *task))
    else:
        memory = _words(_outcomes(maze, np.arange(maze.cells.size), *task))
    # Every view of `lent` keeps it alive, so its memory is not taken over while any part of the table can be read.
    lent = np.frombuffer(memory.data, OUTCOME)
    weakref.finalize(lent, _unused.append, _Outcomes(rules, maze, memory))
    return lent.reshape(*memory.shape[:2], -1)


@functools.lru_cache(maxsize=KEPT_TABLES)  # They are not kept on each maze, since the editor remembers many mazes.
def transitions(maze: Maze, slip: float, living_reward: float, exit_step: bool = False) -> TransitionTable:
    """The chosen move happens with chance 1 − slip, and each sideways move with slip / 2.

    With the exit step, entering an exit is an ordinary move. Any action there then pays and ends the episode.
    """
    cells, starts = maze.cells.ravel(), np.flatnonzero(maze.starts)
    outcomes = _all_outcomes(maze, slip, living_reward, exit_step)
    walls = (cells == Cell.WALL) | (cells == Cell.CLIFF)
    return TransitionTable(outcomes, starts, ~walls if exit_step else maze.live.ravel(), walls, even=True)


@functools.lru_cache(maxsize=4)
def _with_one_way_out(maze: Maze, slip: float, living_reward: float) -> TransitionTable:
    """An exit has one value to learn. With four, a pit would look harmless until all four had been tried."""
    table = transitions(maze, slip, living_reward, True)
    legal = (maze.cells.reshape(-1, 1) != Cell.EXIT) | (np.arange(len(maze.moves)) == maze.exit_action)
    if legal.all():
        return table
    outcomes = _words(table.outcomes).copy().view(OUTCOME)
    outcomes["reward"][~legal, 0] = -np.inf
    return table._replace(outcomes=outcomes, legal=legal)


def _near_changes(old: Maze, new: Maze) -> Array:
    """The states that may behave differently. A move reaches one column to the side, and with wind any row."""
    changed = (old.cells != new.cells) | (old.rewards != new.rewards)
    if old.starts.argmax() != new.starts.argmax():  # A cliff leads back to the start.
        changed |= new.cells == Cell.CLIFF
    near = np.convolve(changed.any(axis=0), np.ones(3))[1:-1] > 0
    for source, _, _ in new.teleports:
        near[source[1]] = True
    return np.flatnonzero(np.broadcast_to(near, new.cells.shape))


def _words(records: Array) -> Array:
    """NumPy copies plain words many times faster than records."""
    return records.view(np.uint64)


def _outcomes(maze: Maze, states: Array, slip: float, living_reward: float, exit_step: bool) -> Array:
    cells, rewards, live = maze.cells.ravel(), maze.rewards.ravel(), maze.live.ravel()[states]
    entered, bumped = _entered(maze, states)
    paid = np.where(bumped, living_reward if maze.bump_reward is None else maze.bump_reward, float(living_reward))
    for source, target, reward in maze.teleports:
        state, next_state = (np.ravel_multi_index(place, maze.cells.shape) for place in (source, target))
        entered[states == state], paid[states == state] = next_state, reward
    exits, cliffs = (cells[entered] == Cell.EXIT) & (not exit_step), cells[entered] == Cell.CLIFF

    moves = np.zeros(entered.shape, OUTCOME)
    moves["move"] = np.argsort(maze.moves)  # As the number of the action that points that way.
    moves["next_state"] = np.where(cliffs, maze.starts.argmax(), entered)
    moves["reward"] = np.select([exits, cliffs], [rewards[entered], CLIFF_REWARD], paid)
    moves["terminated"] = exits | ~live[:, None]
    ended = np.flatnonzero(~live)
    moves["reward"][ended] = 0
    moves["next_state"][ended] = states[ended, None]

    branches = [[move, (move - 1) % 4, (move + 1) % 4] for move in maze.moves]
    outcomes = _words(moves[..., None]).take(branches, axis=1).view(OUTCOME)[..., 0]
    for branch, chance in enumerate((1 - slip, slip / 2, slip / 2)):
        outcomes["chance"][..., branch] = chance
    # An exit's unused branches note what it pays, so that the table shows a goal even if it is walled in.
    outcomes["chance"][ended] = 1, 0, 0
    outcomes["reward"][ended, :, 1:] = np.where(cells == Cell.EXIT, rewards, 0)[states[ended], None, None]
    if exit_step:  # The simulator picks a branch by the chances of an ordinary move, so all three must be alike.
        outcomes["reward"][ended, :, 0] = outcomes["reward"][ended, :, 1]
        outcomes["move"][ended] = np.arange(len(maze.moves))[:, None]
    return outcomes


def _entered(maze: Maze, states: Array) -> tuple[Array, Array]:
    """For each state and move: the cell in which it ends, and whether a wall or the edge blocked it.

    A move goes sideways first, and then up or down by the sum of its own part and the wind's.
    """
    free = np.pad(maze.cells != Cell.WALL, 1)  # With the edge as a wall, so indices are one higher.
    first_row, first_column = np.divmod(states, maze.cells.shape[1])
    wind = np.array(maze.wind)[first_column] if maze.wind else np.zeros_like(first_column)
    entered, bumped = np.empty((len(wind), 4), np.int64), np.empty((len(wind), 4), bool)
    for move, (down, right) in enumerate(OFFSETS):
        column = first_column + right * free[first_row + 1, first_column + right + 1]
        row, fall = first_row, down - wind
        for gone in range(np.abs(fall).max(initial=0)):
            way = np.sign(fall) * (np.abs(fall) > gone)
            row = row + way * free[row + way + 1, column + 1]
        entered[:, move] = row * maze.cells.shape[1] + column
        bumped[:, move] = column == first_column if right else (row == first_row) & (fall * down > 0)
    return entered, bumped
