"""A table explains its update: the row that was read, and the entry that was written."""

import math

import numpy as np

from agents.values.bins import Bins
from agents.values.growing_table import CAPACITY, FREE, GrowingTable
from agents.values.table import Table
from sim.inside.explanation import BackupInside, Binned, TableInside, TableRow
from sim.inside.models.watched_backup import WatchedBackup, explain_model
from sim.worlds.world import State

NEIGHBOURS = 8  # On each side, where there are so many.


@explain_model.register
def _table(model: Table, seen: WatchedBackup, update: BackupInside) -> TableInside:
    row, size, bins = int(seen.state.code), len(model.q), model.rows if isinstance(model.rows, Bins) else None
    first = max(0, min(row - NEIGHBOURS, size - 2 * NEIGHBOURS - 1))
    rows = tuple(
        TableRow(each, tuple(seen.before.q[each].tolist()), tuple(model.q[each].tolist()))
        for each in range(first, min(size, first + 2 * NEIGHBOURS + 1))
    )
    next_row = None if update.next_state is None else int(model.rows.row(seen.run.model_input(update.next_state)))
    written = int(np.count_nonzero(model.q != seen.before.q))
    measurements = _measurements(bins, seen, update.backup.state) if bins else ()
    return TableInside(size, row, rows, next_row, written, *_traces(seen, update), measurements)


def _traces(seen: WatchedBackup, update: BackupInside) -> tuple[float | None, float | None]:
    return update.backup.trace if seen.spread else None, None if seen.shift is None else update.backup.old_value


def _measurements(bins: Bins, seen: WatchedBackup, state: State) -> tuple[Binned, ...]:
    run = seen.run
    return tuple(
        Binned(
            variable,
            float(value),
            tuple(bins.low[i] + edge / bins.density[i] for edge in range(bins.counts[i] + 1)),
            bins.bin(i, value),
            math.prod(bins.counts[i + 1 :]),
        )
        for i, (variable, value) in enumerate(
            zip(run.world.variables(run.settings), run.model_input(state), strict=True)
        )
    )


@explain_model.register
def _growing_table(model: GrowingTable, seen: WatchedBackup, update: BackupInside) -> TableInside:
    """Its rows lie where their keys put them, so a row's neighbours are the nearest rows in use."""
    before: GrowingTable = seen.before
    row, used = int(model.locate(seen.state.code)), np.flatnonzero(model.keys != FREE)
    place = int(np.searchsorted(used, row))
    numbers = sorted({row, *used[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1].tolist()})
    is_new = bool(model.keys[row] != before.keys[row])
    old = before.q.copy()
    old[row] = update.before  # A new row starts from the values of a state not yet met.
    rows = tuple(
        TableRow(each, update.before, update.after)
        if each == row
        else TableRow(each, tuple(old[each].tolist()), tuple(model.q[each].tolist()))
        for each in numbers
    )
    next_row = None
    if update.next_state is not None:
        key = before.encode(update.next_state, 0)
        next_row = int(before.locate(key)) if before.keys[before.locate(key)] == key else None
    written = int(np.count_nonzero(model.q[:CAPACITY] != old[:CAPACITY])) if seen.estimate.learning else 0
    return TableInside(len(used), row, rows, next_row, written, *_traces(seen, update), is_growing=True, is_new=is_new)
