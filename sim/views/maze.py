"""A maze: its plan, the numbers on its cells, and the marks of the latest step."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.views.cells import CellValues
from sim.views.ink import Ink, Label
from sim.views.marks import Highlight, Mark, Outline, Place, Position, Spot

BOW = 0.75  # How far, in cells, the middle of a jump's arc lies to one side.

Direction = tuple[float, float]  # A step across the screen and down it.


class Ground(IntEnum):
    FLOOR = 0
    WALL = 1
    GOAL = 2
    PIT = 3
    HOLE = 4
    CLIFF = 5


class Jump(NamedTuple):
    """A teleport."""

    source: Place
    target: Place
    letter: str
    reward: str

    def along(self, share: float) -> Position:
        """A point on the teleport's arc, which bows towards the top left unless it would leave the maze there."""
        (row, column), (last_row, last_column) = self.source, self.target
        down, right = last_row - row, last_column - column
        side = (abs(right), -down * np.sign(right)) if right else (0, abs(down))
        inward = -1 if (min(row, last_row) if abs(right) > abs(down) else min(column, last_column)) > 0 else 1
        aside = inward * BOW * 4 * share * (1 - share) / (math.hypot(down, right) or 1)
        return row + down * share + side[0] * aside, column + right * share + side[1] * aside


class Tag(NamedTuple):
    at: Position
    text: str
    ink: Ink = "text"


class MazePlan(NamedTuple):
    """All of a maze that learning does not change."""

    ground: Array  # A Ground for each row and column.
    live: Array  # Whether an agent can move on from there.
    rewards: Array  # What an exit or a cliff pays.
    starts: Array  # The places that are marked as starts.
    directions: tuple[Direction, ...]  # The way that each action points.
    wind: tuple[int, ...]
    jumps: tuple[Jump, ...]
    changing: tuple[Place, ...]  # The cells that the next timed change alters.
    change_notes: tuple[Tag, ...]  # Tags that say when those cells change, and into what.


class MazeCells(NamedTuple):
    """The part of the picture that holds still between updates."""

    plan: MazePlan
    values: CellValues
    one_value: bool  # The user has asked for one value a cell.
    estimates: tuple[Array, ...] = ()  # The estimates that the values are the mean of.
    blocks: tuple[tuple[int, ...], ...] = ()  # With bins, the rows at which a new one begins, and the columns.
    route: tuple[Place, ...] | None = None  # Where the greedy actions lead, if that is shown.
    highlights: tuple[Highlight, ...] = ()
    valued_exits: Array | None = None  # With the exit step, the places of the exits, which then have a value each.


class Segment(NamedTuple):
    start: Position
    end: Position
    ink: Ink


class ReturnPath(NamedTuple):
    """The steps that a target is made of. Each is green while it waits, and then takes the colour of its δ."""

    lines: tuple[Segment, ...]
    dots: tuple[Outline, ...]
    counts: tuple[Tag, ...] = ()  # With n steps, the number of each.
    last_cell: Place | None = None  # With n steps, the cell whose value stands in for the rest.
    updated: Mark | None = None  # At an episode's end, the value that the return has reached.
    carried: Tag | None = None  # The return that is being carried back.


class Planning(NamedTuple):
    unchanged: tuple[Spot, ...] = ()
    changed: tuple[Mark, ...] = ()
    newest: Mark | None = None  # Its strength is how much of its turn has passed.
    queued: tuple[Spot, ...] = ()  # The next backup comes first.


class Bonuses(NamedTuple):
    """What Dyna-Q+'s plans add to the reward of each move."""

    shares: Array  # Each bonus as a share of the largest, by row, column and action.
    key: str


class Push(NamedTuple):
    """A policy's chance of one action, which δ has moved."""

    spot: Spot
    chance: float
    ink: Ink
    sign: int  # Only the latest push shows its sign.


class LookaheadMarks(NamedTuple):
    """Each action is tried in turn and undone, and leaves its r + γ V(s′)."""

    place: Place
    worth: tuple[Label, ...]  # The worth of each action that has been tried so far.
    reach: float  # How far the next has got, in cells.


class Slip(NamedTuple):
    place: Place
    meant: int
    moved: int


class MazeAgent(NamedTuple):
    at: Position
    facing: Direction
    under_number: bool  # Where a cell shows one number, the agent stands under it and may cover the arrow.
    sunk: float | None  # How far the agent has moved down, so as not to hide an exit's reward.


class MazeMarks(NamedTuple):
    agent: MazeAgent
    changes: tuple[Outline, ...] = ()  # The cells that shared weights or traces moved.
    traces: tuple[Mark, ...] = ()
    replayed: tuple[Mark, ...] = ()
    path: ReturnPath | None = None
    planning: Planning = Planning()
    bonuses: Bonuses | None = None
    pushes: tuple[Push, ...] = ()
    lookahead: LookaheadMarks | None = None
    updated: Mark | None = None
    successor: Place | None = None  # The cell that the target comes from.
    slip: Slip | None = None
    callout: Tag | None = None  # The term that a slow update has reached.
    callout_on_exit: bool = False


class MazeView(NamedTuple):
    cells: MazeCells
    outlines: tuple[Outline, ...]  # The cells that are pointed at, and the place of a user's first mistake.
    marks: MazeMarks | None  # Sweeps have no agent.
    trouble: str
    paint: tuple[str, float] | None  # While it is being edited, the tool and its reward.
