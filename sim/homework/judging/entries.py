"""Picks one table's updates out of a recording, and fills in the entries that a dict does not hold yet."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from sim.homework.recording.records import RecordedEpisode, RecordedStep, Write
from sim.homework.recording.tables import RecordedTable, Row


class Entries(NamedTuple):
    table: RecordedTable
    episodes: list[RecordedEpisode]  # Only the episodes in which the table learned are kept.
    writes: dict[RecordedStep, list[Write]]  # A step that wrote nothing has no key.
    default: float

    def steps(self) -> Iterator[tuple[RecordedEpisode, RecordedStep, list[Write]]]:
        return ((episode, step, self.writes.get(step, [])) for episode in self.episodes for step in episode.steps)

    def before(self, write: Write) -> float:
        return write.row.get(write.column, self.default)

    def filled(self, row: Row, columns: Iterable[Hashable] | None = None) -> Row:
        """The row with the default in each missing column, or only the given columns. A value of −∞ or NaN marks an
        action that the state lacks, and is left out.
        """
        whole = dict.fromkeys(self.table.columns, self.default) | row if len(row) < len(self.table.columns) else row
        kept = whole if columns is None else {column: whole[column] for column in whole if column in columns}
        return kept if math.isfinite(sum(kept.values())) else {a: q for a, q in kept.items() if math.isfinite(q)}


def entries_by_table(episodes: Iterable[RecordedEpisode]) -> dict[RecordedTable, Entries]:
    found: dict[RecordedTable, list[tuple[RecordedEpisode, RecordedStep, Write]]] = {}
    for episode in episodes:
        for step in episode.steps:
            for write in step.writes:
                found.setdefault(write.table, []).append((episode, step, write))
    return {table: _entries(table, writes) for table, writes in found.items()}


def _add(writes: list[Write], write: Write) -> None:
    """Two lines in a row may make one update between them, as in `Q[s, a] *= 1 - alpha` and then `+=`."""
    last = writes[-1] if writes else None
    if last and last.place != write.place and (last.state, last.column) == (write.state, write.column):
        writes[-1] = replace(last, after=write.after, place=write.place)
    else:
        writes.append(write)


def _entries(table: RecordedTable, seen: list[tuple[RecordedEpisode, RecordedStep, Write]]) -> Entries:
    """A line that only ever makes new entries gives them their first values, and learns nothing."""
    learning = {write.place for *_, write in seen if write.column in write.row}
    firsts = Counter(write.after for *_, write in seen if write.place not in learning)
    episodes, writes = dict[RecordedEpisode, None](), dict[RecordedStep, list[Write]]()
    for episode, step, write in seen:
        if write.place in learning:
            episodes[episode] = None
            _add(writes.setdefault(step, []), write)
    return Entries(table, list(episodes), writes, max(firsts, key=firsts.__getitem__, default=table.default()))
