"""A map of values over two of a world's variables. Places on it are shares of its sides, from the bottom left."""

from typing import NamedTuple

from agents.values.model import Array
from sim.views.cells import CellValues
from sim.views.ink import Ink, Label
from sim.views.marks import Mark, Outline, Place
from sim.views.scenes import WorldPicture


class Region(NamedTuple):
    """Where one action is the only greedy one."""

    names: tuple[str, ...]  # The longest first.
    holds: Array


class Relief(NamedTuple):
    """A continuous world's values, by row from the bottom up, and then by column."""

    across: Array  # Where the values were read. If they are `stepped`, these are the edges between blocks.
    up: Array
    stepped: bool
    heights: Array
    known: Array | bool
    boundary: Array | None  # Where the greedy action changes: short straight pieces, as [piece, end, across or up].
    regions: tuple[Region, ...]


class SliceAxis(NamedTuple):
    name: str
    ends: tuple[str, str]  # From left to right, or from bottom to top.
    unit: str


class SliceMap(NamedTuple):
    """The part of the picture that holds still between readings."""

    values: CellValues
    actions: tuple[str, ...]
    columns: int  # How many values each cell has.
    axes: tuple[SliceAxis, ...]
    extent: tuple[float, float, float, float]  # What its cells cover: left, right, bottom and top.
    relief: Relief | None
    has_cells: bool  # A continuous world's cells appear only with their numbers or their TD errors.
    only_visited: bool  # Cells that have not been visited have no values.
    hint: str
    lines: tuple[Label, ...]  # What the lines on it mean.


class Trajectory(NamedTuple):
    places: Array  # Oldest first. The last is the present state.
    ages: Array  # For each step, from 0 for the newest up to 1 for the oldest that is kept.
    ink: Ink


class SliceView(NamedTuple):
    map: SliceMap
    changes: tuple[Outline, ...]
    traces: tuple[Mark, ...]
    present: Outline | None
    trajectory: Trajectory | None
    pointed: Place | None
    pinned: Place | None
    score: str | None = None  # Where maps are compared, the last episode's return, once there is one.


class PictureAndMap(NamedTuple):
    picture: WorldPicture
    map: SliceView
