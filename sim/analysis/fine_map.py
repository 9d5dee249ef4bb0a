"""Reads an agent's values all over a slice of a continuous world, finely enough to show their true shape."""

import time
from typing import Any, NamedTuple

import numpy as np

from agents.values.bins import Bins
from agents.values.features.tiles import Tiles
from agents.values.model import Array
from agents.values.table import Table
from sim.run.run import Run
from sim.worlds.world import State

POINTS = 65, 49  # A model whose values change smoothly is read at this many points across and up.
MOST_BLOCKS = 256  # A model whose values change in steps is read in at most this many blocks along each side.
STRIDES = 8, 4, 2, 1  # A model that is slow to read is read coarsely first.
EFFORT = 50_000  # One refresh reads as much as would cost this many look-ups in a table.
SECONDS_IN_MOTION = 0.003  # Under a time limit, a refresh takes no longer than this while the agent is learning.
PATIENCE = 3  # A picture of an agent that is learning should take no more refreshes than this.
GROWTH = 4  # Under a time limit, each batch of states is at most this many times as large as the last.
HUGE = 1e300  # A diverged agent's values are held to this, so that their differences do not overflow.


class Samples(NamedTuple):
    """Values by row, from the bottom up, then by column and action. Places are shares of the map's sides."""

    across: Array  # Where the values were read. If they are `stepped`, these are the edges between blocks.
    up: Array
    stepped: bool
    values: Array
    preferences: Array | None  # The greedy action is the one whose preference is highest.


def block_edges(run: Run, cells: Bins, variable: int) -> Array | None:
    """Where along the map a model's values can jump. None if they change smoothly."""
    model = run.model
    if isinstance(model, Tiles):
        edges = np.linspace(model.low[variable], model.high[variable], model.across * len(model.shifts) + 1)
    elif isinstance(model, Table) and isinstance(bins := model.rows, Bins):
        edges = bins.low[variable] + np.arange(bins.counts[variable] + 1) / bins.density[variable]
    else:
        return None
    shares = share_of(cells, variable, edges)
    inside = shares[(shares > 1e-9) & (shares < 1 - 1e-9)]
    return np.concatenate(([0], inside[:: len(inside) // MOST_BLOCKS + 1], [1]))


def share_of(cells: Bins, variable: int, value: Any) -> Any:
    """How far along the map's side a value of this variable lies."""
    return (value - cells.low[variable]) * cells.density[variable] / cells.counts[variable]


def value_at(cells: Bins, variable: int, share: Any) -> Any:
    return cells.low[variable] + share * cells.counts[variable] / cells.density[variable]


def _thinned(places: Array, stride: int) -> Array:
    return np.append(places[:-1:stride], 1) if len(places) > 16 else places


class FineMap:
    """`samples` is always a whole picture. The next is read behind it, a part at a time."""

    def __init__(self, run: Run, cells: Bins, axes: tuple[int, int], effort: int) -> None:
        self.run, self.cells, self.axes = run, cells, axes
        self.samples: Samples | None = None
        self.pictures = 0
        self._at_a_time = max(EFFORT // effort, 64)
        self._per_second = 0.0
        edges = [block_edges(run, cells, axis) for axis in axes]
        self._stepped = edges[0] is not None
        finest = [np.linspace(0, 1, n) if each is None else each for each, n in zip(edges, POINTS, strict=True)]
        self._places = {stride: [_thinned(each, stride) for each in finest] for stride in STRIDES}
        self._wanted: Any = None  # This is the version of the agent's values that should be shown.
        self._reading: Any = object()  # The latest picture was begun from this version.
        self._stride = 0  # It reads one point in so many along each side.
        self._states = np.zeros((0, 0))  # It has yet to read these states.
        self._pieces: list[list[Array]] = []

    @property
    def current(self) -> bool:
        return self._reading == self._wanted and self._stride == 1 and not len(self._states)

    def refresh(self, present: State, version: Any, seconds: float | None = None) -> None:
        moving, self._wanted = version != self._wanted, version
        if self.current:
            return
        if seconds is not None and moving:
            seconds = min(seconds, SECONDS_IN_MOTION)
        room = PATIENCE * (self._at_a_time if seconds is None else min(self._per_second * seconds, self._at_a_time))
        quick = next((stride for stride in reversed(STRIDES) if self._size(stride) <= room), STRIDES[0])
        if self._reading == version:
            if not len(self._states):
                self._begin(present, min(self._stride // 2, quick))
        elif not len(self._states) or self._stride < quick // 2:  # A fine picture of the past is not worth the wait.
            self._begin(present, quick)
        if seconds is None:
            self._read(self._at_a_time)
        else:
            self._read_for(seconds)
        if not len(self._states):
            self._finish()

    def _size(self, stride: int) -> int:
        across, up = self._places[stride]
        return len(across) * len(up)

    def _begin(self, present: State, stride: int) -> None:
        self._reading, self._stride, self._pieces = self._wanted, stride, []
        across, up = ((each[1:] + each[:-1]) / 2 if self._stepped else each for each in self._places[stride])
        states = np.empty((len(up), len(across), len(present)))
        states[:] = present
        states[..., self.axes[0]] = value_at(self.cells, self.axes[0], across)
        states[..., self.axes[1]] = value_at(self.cells, self.axes[1], up)[:, None]
        self._states = states.reshape(-1, len(present))

    def _read(self, count: int) -> None:
        run = self.run
        names = [None, *run.other_estimates[: run.algorithm.learns_policy]]
        self._pieces.append([run.values(self._states[:count], name) for name in names])
        self._states = self._states[count:]

    def _read_for(self, seconds: float) -> None:
        began, done, count = time.perf_counter(), 0, 1
        while count > 0 and len(self._states):
            done += min(count, len(self._states))
            self._read(count)
            spent = max(time.perf_counter() - began, 1e-9)
            self._per_second = done / spent
            count = min(GROWTH * count, int((seconds - spent) * self._per_second), self._at_a_time - done)

    def _finish(self) -> None:
        across, up = self._places[self._stride]
        shape = len(up) - self._stepped, len(across) - self._stepped, -1
        values, *chances = (np.concatenate(each).reshape(shape) for each in zip(*self._pieces, strict=True))
        if not np.abs(values).max() < HUGE:
            values = np.nan_to_num(values).clip(-HUGE, HUGE)
        preferences = values if self.run.algorithm.by_action else None
        if chances:  # Chances leap from 0 to 1, but their logarithms cross as smoothly as values do.
            preferences = np.log(np.maximum(chances[0], 1e-300))
        self.samples = Samples(across, up, self._stepped, values, preferences)
        self.pictures += 1
