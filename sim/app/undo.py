"""A panel's undo and redo. No trained agent is ever dropped: the older ones wait on disk."""

import io
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun
from sim.app.run_bytes import pack, unpack
from sim.errors import InputError
from sim.run.timeline import Timeline
from sim.settings import Choices
from sim.worlds.world import World

DEPTH = 50  # Beyond this, only the versions that hold a trained agent are kept.
IN_MEMORY = 6  # Only so many agents stay in memory, since an agent and its snapshots are large.


class Stored(NamedTuple):
    """An agent that waits in the history's file, as a saved run."""

    start: int
    size: int
    steps: int
    world: World
    greedy_returns: tuple[dict[str, float], ...]


@dataclass(eq=False)
class Version:
    """A panel as it was before a change, or as it was before an undo.

    An edit changes only the world, so its version lists no agents.
    """

    change: str  # The change's name, as in "Undid the reset".
    world: World
    first_choices: Choices
    agents: list[LiveRun | Stored] = field(default_factory=list)  # The one that was shown comes first.

    def trained(self) -> list[LiveRun | Stored]:
        return [each for each in self.agents if (each.steps if isinstance(each, Stored) else each.run.steps)]


class UndoHistory:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._past: list[Version] = []
        self._future: list[Version] = []
        self._file: IO[bytes] | None = None

    def record(self, before: Version, present: list[LiveRun]) -> None:
        """Notes a new change, which ends redo.

        A trained agent that only redo could reach moves to the far end of undo.
        """
        reachable = [*present, *self._agents(self._past)]
        for version in reversed(self._future):
            if any(agent not in reachable for agent in version.trained()):
                version.change = "an earlier undo"
                self._past.insert(0, version)
                reachable += version.agents
        self._future = []
        self._past.append(before)
        self._past[:-DEPTH] = [version for version in self._past[:-DEPTH] if version.trained()]

    def travel(self, present: Version, forward: bool) -> tuple[Version, list[LiveRun]]:
        """Swaps the present for the version before or after it, and returns that with its agents."""
        source, target = (self._future, self._past) if forward else (self._past, self._future)
        if not source:
            raise InputError(f"There is nothing to {'redo' if forward else 'undo'}")
        live_runs = [self._fetch(agent) for agent in list(source[-1].agents)]
        version = source.pop()
        present.change, present.agents = version.change, present.agents if live_runs else []
        target.append(present)
        return version, live_runs

    def trim(self, in_use: list[LiveRun]) -> None:
        """Moves the agents that are furthest from the present to disk."""
        for versions in (self._past, self._future):
            nearest_first = dict.fromkeys(each for each in self._agents(versions[::-1]) if isinstance(each, LiveRun))
            for live_run in [each for each in nearest_first if each not in in_use][IN_MEMORY:]:
                try:
                    self._swap(live_run, self._store(live_run))
                # A user's agent cannot be saved, or the disk is full. Only its snapshots can go.
                except (InputError, OSError):
                    live_run.timeline = Timeline(live_run.run)

    @staticmethod
    def _agents(versions: list[Version]) -> Iterator[LiveRun | Stored]:
        return (agent for version in versions for agent in version.agents)

    def _swap(self, old: LiveRun | Stored, new: LiveRun | Stored) -> None:
        for version in (*self._past, *self._future):
            version.agents = [new if agent is old else agent for agent in version.agents]

    def _store(self, live_run: LiveRun) -> Stored:
        data = pack(live_run.run)
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  The system removes it, however we end.
            weakref.finalize(self, self._file.close)
        start = self._file.seek(0, io.SEEK_END)
        if self._file.write(data) != len(data):
            raise OSError("the disk is full")
        return Stored(start, len(data), live_run.run.steps, live_run.run.world, tuple(live_run.greedy_returns))

    def _fetch(self, agent: LiveRun | Stored) -> LiveRun:
        if isinstance(agent, LiveRun):
            return agent
        assert self._file is not None
        self._file.seek(agent.start)
        live_run = LiveRun(unpack(self._file.read(agent.size), agent.world), self._jobs)
        live_run.greedy_returns.extend(agent.greedy_returns)
        self._swap(agent, live_run)
        return live_run
