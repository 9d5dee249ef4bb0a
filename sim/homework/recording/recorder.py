"""Collects a learner's steps into episodes. Scripts, and agent classes in a trial or in a run, all report here."""

import math
from collections.abc import Hashable
from typing import Any

from sim.homework.recording.records import Given, Place, RecordedEpisode, RecordedStep, RecordedWorld, Start, Write
from sim.homework.recording.tables import RecordedTable

PART = 1000  # The most steps in one recorded part of an episode.
ALLOWANCE = 2000  # The steps that are recorded in full, from each new place in a script and for each new table.
LATER_ALLOWANCE, MANY_TABLES = 300, 20  # A script that repeats an experiment many times gets less for each.
SAMPLE = 20  # Beyond its allowance, a run records this many times the square root of the steps taken.
MOST_WRITES = 20_000  # No more writes than this are recorded after one step.
# An episode that learns nothing has this many rows noted, from each of this many tables.
ROWS_READ, TABLES_READ = 100, 4


class Recorder:
    """Most of a long run is only counted. Its start is recorded in full, and then whole episodes here and there."""

    def __init__(self) -> None:
        self.episodes: list[RecordedEpisode] = []
        self.tables: list[RecordedTable] = []
        self.starts: dict[Hashable, Start] = {}
        self.steps = self.time_outs = 0
        self.step: RecordedStep | None = None  # This is the latest step, if it is being recorded.
        self.episode: RecordedEpisode | None = None  # This is the episode under way, whether it is recorded or not.
        self.state: Any = None
        self._start = Start(None)
        self.is_recording, self._length, self._begun = False, 0, 0

    def begin_episode(
        self, world: RecordedWorld, state: Any, origin: Hashable = None, place: Place | None = None
    ) -> None:
        """`origin` tells apart the places in a script where episodes begin."""
        self.finish()
        if origin not in self.starts:
            self.starts[origin] = Start(place, allowance=ALLOWANCE)
        self._start, self.state = self.starts[origin], state
        self._start.episodes += 1
        self._begun += 1
        self._begin_part(RecordedEpisode(self._begun, world, self._start, state))

    def _begin_part(self, episode: RecordedEpisode) -> None:
        self.episode, self.step, self._length, self.is_recording = episode, None, 0, self.wants_episode()

    def wants_episode(self) -> bool:
        start = self._start
        return start.recorded < start.allowance + SAMPLE * math.sqrt(start.steps)

    def add_step(
        self, action: Any, reward: float, next_state: Any, terminated: bool, truncated: bool, given: Given | None = None
    ) -> None:
        """The states and the action must be `plain`."""
        episode, start = self.episode, self._start
        assert episode is not None
        if self._length == PART:
            episode.ends = False
            self._begin_part(
                episode := RecordedEpisode(episode.number, episode.world, start, episode.first_state, begins=False)
            )
        if self._length == 0 and episode.begins:
            start.played, start.last_played = start.played + 1, start.episodes
        self.steps += 1
        self.time_outs += truncated and not terminated
        self._length += 1
        start.steps += 1
        if self.is_recording:
            if not episode.steps:
                self.episodes.append(episode)
            self.step = RecordedStep(self.steps, self.state, action, reward, next_state, terminated, truncated, given)
            episode.steps.append(self.step)
            start.recorded += 1
        self.state = next_state

    def add_table(self, table: RecordedTable) -> None:
        self.tables.append(table)
        # A new table starts a new experiment, which is recorded in full. A plain list that is made for each episode
        # does not.
        if table.has_rows or not self._start.played > 1:
            more = ALLOWANCE if len(self.tables) < MANY_TABLES else LATER_ALLOWANCE
            self._start.allowance = max(self._start.allowance, self._start.recorded + more)

    def add_write(self, write: Write) -> None:
        write.table.columns[write.column] = None
        if self.step and len(self.step.writes) < MOST_WRITES:
            self.step.writes.append(write)

    def finish(self) -> None:
        """Ends the episode. If it learned nothing it may be a test, so the rows that it acted from are noted."""
        episode, self.episode, self.step = self.episode, None, None
        if episode is None or any(write.table.has_rows for step in episode.steps for write in step.writes):
            return
        for table in [each for each in self.tables if each.has_rows][-TABLES_READ:] if episode.steps else ():
            episode.rows[table] = [table.row(table.state_of(step.state)) or {} for step in episode.steps[:ROWS_READ]]
