"""Reads a run cell by cell, for the maps. Reading changes nothing in the run."""

import functools
import math
import time
from typing import Any

import numpy as np

from agents.values.bins import Bins, equal_bins
from agents.values.features.tiles import Tiles
from agents.values.growing_table import GrowingTable
from agents.values.model import Array
from agents.values.table import Table
from sim.analysis.fine_map import FineMap, value_at
from sim.analysis.recent_path import RecentPath
from sim.run.run import Run
from sim.settings import CUSTOM
from sim.solver.policies import across
from sim.worlds.maze.maze import Maze
from sim.worlds.world import State

LEAST_CHUNK, MOST_CHUNK = 1000, 2500  # So many cells are read at a time, for a costly model and for a cheap one.
PYTHON_EFFORT = 200  # A call into Python costs about this many look-ups in a table.
GROWTH = 8  # Under a time limit, each piece of a chunk is at most this many times what has been read.


def reading_effort(run: Run) -> int:
    """Roughly how many table look-ups one reading of the model costs."""
    model = run.model
    if run.settings.agent == CUSTOM:
        return PYTHON_EFFORT
    if isinstance(model, Table):
        return 1
    return 5 if isinstance(model, Tiles | GrowingTable) else 2 + model.parameters().size // 40


def step_effort(run: Run) -> int:
    """Roughly how many table look-ups one learning step costs. It uses no clock, so simulated time is repeatable."""
    in_python = run.table is None and not run.world.can_peek
    updates = (run.settings.batch if run.settings.replay else 1) + (5 if run.settings.lambda_ else 0)
    updates += run.settings.planning if "planning" in run.algorithm.settings else 0
    updates += run.cells.size if run.algorithm.most_states else 0  # It solves for every state after each episode.
    return reading_effort(run) * updates + (PYTHON_EFFORT if in_python else 0)


class ValueMap:
    """Values and visits for every state of a finite world, or for one slice of any other.

    The map shows two variables; the others are held at the present state's. A large maze is read a chunk
    at a time, so that no frame waits for all of it.
    """

    def __init__(self, run: Run, axes: tuple[int, int]) -> None:
        rows = run.cells
        self.run, self.axes = run, axes
        self.bins = rows if isinstance(rows, Bins) else None
        counts = self.bins.counts if self.bins else run.world.shape
        assert counts is not None
        self.counts = counts
        self.only_visited = isinstance(run.model, GrowingTable)  # It has no value for a state that it has not met.
        self.is_grid = isinstance(run.world, Maze)
        self.shape = (counts[0], counts[1]) if self.is_grid else (self._count(axes[1]), self._count(axes[0]))
        size = math.prod(self.shape if self.bins else counts)
        columns = run.columns

        self.ids = np.arange(size)  # The run's number for each cell.
        self.states: Array = self.ids
        self.grid = np.arange(math.prod(self.shape)).reshape(self.shape)  # Which of them each map cell shows.
        self.q = np.zeros((size, columns))
        self.best = np.zeros(size)
        self.others: dict[str, Array] = {}  # The run's other estimates, by name, laid out by action.
        self.tried = np.zeros((size, columns), bool)
        self.visited = np.zeros(size, bool)
        self.latest = np.zeros(size, np.intp)  # The action taken last, and its TD error.
        self.td_error = np.zeros(size)
        self.change: Array | None = None  # What the latest single step did to `q`.
        self.path = RecentPath()
        self.span = self.bins  # The ranges that the map's sides cover.
        self.fine = FineMap(run, self.bins, axes, reading_effort(run)) if self.bins and self._is_a_surface() else None
        self.passes = self.readings = 0
        self._next = 0  # The next chunk begins at this cell.
        self._owed = 0  # This many cells must be read before the map is up to date.
        self._seen: tuple[int, Any] | None = None  # These are the run's steps and the version at the last refresh.
        if not self.is_grid:  # Its cells can be pointed at before any is read.
            self._cut_slice(run.state)

    def _is_a_surface(self) -> bool:
        """Whether the agent has a value at every point of the map."""
        variables = self.run.world.variables(self.run.settings)
        continuous = all(axis < len(variables) and not variables[axis].levels for axis in self.axes)
        return continuous and not self.only_visited

    def share_axes(self, others: list["ValueMap"], present: State) -> None:
        """Widens the fine map to cover the others' cells too. With no others, it covers its own."""
        if not (self.fine and self.bins) or self.run.settings.agent == CUSTOM:  # Its values() may fail mid-frame.
            return
        if not others and self.span is self.bins:
            return
        cells = [each.bins for each in (self, *others) if each.bins]
        low = np.min([each.low for each in cells], axis=0)
        high = np.max([[value_at(each, axis, 1) for axis in range(len(low))] for each in cells], axis=0)
        span = equal_bins(low, high, self.bins.counts) if others else self.bins
        if span != self.span:
            self.span, self.fine = span, FineMap(self.run, span, self.axes, reading_effort(self.run))
            self.fine.refresh(present, self._seen)

    def _count(self, variable: int) -> int:
        return self.counts[variable] if variable < len(self.counts) else 1

    @property
    def current(self) -> bool:
        return self._seen is not None and self._owed <= 0 and (self.fine is None or self.fine.current)

    def refresh(self, present: State, version: Any, seconds: float | None = None, turn: object = None) -> slice | None:
        """Reads the next chunk, if anything may have changed, and returns it. It is cut short after `seconds`.

        Given a `turn`, the fine map is read afresh only when that changes.
        """
        began, run = time.perf_counter(), self.run
        if self.bins and (self._seen is None or self._seen[0] != run.steps):
            self.path.note(run)
        chunk = self._refresh_cells(present, version, seconds)
        if self.fine:
            left = seconds and max(seconds - (time.perf_counter() - began), 0.0)
            self.fine.refresh(present, turn or self._seen, left)
        return chunk

    def _refresh_cells(self, present: State, version: Any, seconds: float | None) -> slice | None:
        run, size = self.run, len(self.q)
        width = max(LEAST_CHUNK, MOST_CHUNK * 4 // max(4, reading_effort(run)))
        one_step = False
        if self._seen != (run.steps, version):
            one_step = self._seen is not None and self._seen[0] + 1 == run.steps and self._owed <= 0
            self.change = None
            self._seen, self._owed = (run.steps, version), size + (width if size > width else 0)
            if not self.is_grid:
                self._cut_slice(present)
        if self._owed <= 0:
            return None
        chunk = slice(self._next, min(self._next + width, size))
        values = None
        if not self.only_visited:
            values = self._read(chunk) if seconds is None else self._read_for(chunk, seconds)
            chunk = slice(chunk.start, chunk.start + len(values))
            if one_step and len(values) == size:
                self.change = np.subtract(values, self.q, out=np.zeros_like(values), where=values != self.q)
        entries = run.visits(chunk if self.bins is None else self.ids[chunk])
        # In a table of distinct states a cell holds many rows; it shows the one written last.
        self.q[chunk] = entries.value if values is None else values
        self.others = {name: self.others.get(name, np.zeros((size, run.actions))) for name in run.other_estimates}
        for name, estimate in self.others.items():
            estimate[chunk] = self._read(chunk, name)
        self.best[chunk] = across(np.maximum, self.q[chunk])
        self.tried[chunk] = entries.visits > 0
        self.visited[chunk] = across(np.logical_or, self.tried[chunk])
        self.latest[chunk] = latest = entries.order.argmax(axis=1)
        self.td_error[chunk] = entries.td_error[np.arange(len(latest)), latest]
        self._owed -= chunk.stop - chunk.start
        self._next = chunk.stop % size
        self.readings += 1
        self.passes += self._next == 0
        return chunk

    @property
    def policy(self) -> Array | None:
        """The chance of each action, if the run learns that."""
        return next(iter(self.others.values()), None) if self.run.algorithm.learns_policy else None

    def _read(self, chunk: slice, name: str | None = None) -> Array:
        """An action that a state lacks is worth −∞. All else is finite."""
        values, table = self.run.values(self.states[chunk], name), self.run.table
        if not np.isfinite(values).all():
            np.nan_to_num(values, copy=False)
        if table is not None and table.legal is not None and self.run.algorithm.by_action:
            values[~table.legal[chunk]] = -np.inf
        if table is not None:
            values[~table.live[chunk]] = 0
        return values

    def _read_for(self, chunk: slice, seconds: float) -> Array:
        """As much of the chunk as there is time for. The first cell is not timed, as it pays for copying the agent."""
        pieces, done = [self._read(slice(chunk.start, chunk.start + 1))], 1
        began, count = time.perf_counter(), 1
        while count > 0 and (start := chunk.start + done) < chunk.stop:
            pieces.append(self._read(slice(start, min(start + count, chunk.stop))))
            done, spent = done + len(pieces[-1]), max(time.perf_counter() - began, 1e-9)
            count = min(GROWTH * done, int((seconds - spent) / spent * (done - 1)))
        return np.concatenate(pieces)

    def _cut_slice(self, present: State) -> None:
        held = np.unravel_index(self.cell_of(present), self.counts)
        ids = self._offsets + np.ravel_multi_index(
            [at * (axis not in self.axes) for axis, at in enumerate(held)], self.counts
        )
        if self.bins is None:
            self.grid = ids
            return
        self.ids = ids.ravel()
        self.states = np.full((len(self.ids), len(present)), present, float)
        for axis, middles in self._middles.items():
            self.states[:, axis] = middles

    @functools.cached_property
    def _shown(self) -> dict[int, Array]:
        """For each variable that the map shows, its level in every map cell."""
        rows, columns = np.indices(self.shape)
        levels = zip(self.axes, (columns, self._level(rows)), strict=True)
        return {axis: at for axis, at in levels if axis < len(self.counts)}

    @functools.cached_property
    def _offsets(self) -> Array:
        """The run's numbers for the map's cells, where all other variables are at their first level."""
        index = [self._shown.get(axis, np.zeros(self.shape, int)) for axis in range(len(self.counts))]
        return np.asarray(np.ravel_multi_index(index, self.counts))

    @functools.cached_property
    def _middles(self) -> dict[int, Array]:
        bins = self.bins
        assert bins is not None
        return {axis: bins.low[axis] + (at.ravel() + 0.5) / bins.density[axis] for axis, at in self._shown.items()}

    def _level(self, row: Any) -> Any:
        """Continuous variables rise up the map; a finite world's rows run down it."""
        return self.shape[0] - 1 - row if self.bins else row

    def cell_of(self, state: State) -> int:
        """The run's number for the cell that a state lies in."""
        return self.bins.row(state) if self.bins else state

    def place(self, cell: int) -> tuple[int, int]:
        """The map's row and column for one of the run's cells, whichever slice it lies in."""
        if self.is_grid:
            return divmod(int(cell), self.shape[1])
        index = np.unravel_index(cell, self.counts)
        column, level = (int(index[axis]) if axis < len(index) else 0 for axis in self.axes)
        return self._level(level), column

    def on_map(self, array: Array) -> Array:
        """One of this map's arrays, laid out by the map's rows and columns."""
        if self.is_grid or self.bins:
            return array.reshape(self.shape + array.shape[1:])
        return array[self.grid]
