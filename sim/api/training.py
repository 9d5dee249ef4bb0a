"""Learns at full speed, shows the progress, and keeps what a report will need."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from agents.values.model import Array
from sim.analysis.convergence import LATE
from sim.first_use import working_clock
from sim.interrupts import cutting_short
from sim.progress import progress_bar
from sim.run.log import RECENT_EPISODES
from sim.run.pacing import Advance, spells
from sim.run.run import UNLIMITED, Run

EPISODE_HEADINGS = ("episode", "steps", "return", "total_steps")
LATEST = (1 + LATE) / 2  # Values from later in the run than this show nothing about whether it has stopped changing.


class Training:
    """All the learning that a run has done since it was made or loaded."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.seconds = 0.0  # The time spent on learning alone.
        self.interrupted = False
        self._kept: dict[int, Array] = {}  # In a world with a table, its values at a few steps.

    def expect(self, steps: int | None, episodes: int | None) -> None:
        """Call this before interrupts are deferred, so that Ctrl+C need not wait for the compiler."""
        self.run.expect(*(UNLIMITED if count is None else count for count in (steps, episodes)))

    def learn(
        self,
        steps: int | None,
        episodes: int | None,
        interrupted: threading.Event,
        after_spell: Callable[[], None] | None = None,
        advance: Advance | None = None,
    ) -> None:
        """Learns until either count is used up. `after_spell` is called before the run can forget any episode.

        The work has two parts. The values are kept between them, so that a report can tell if they have settled.
        """
        run, unit = self.run, "steps" if episodes is None else "episodes"
        first, asked = {"steps": run.steps, "episodes": run.episodes}, {"steps": steps, "episodes": episodes}

        def left(name: str, share: float) -> int:
            """How many steps or episodes remain until this share of the job is done."""
            if (count := asked[name]) is None:
                return UNLIMITED
            return count - int(count * (1 - share)) - (getattr(run, name) - first[name])

        most = RECENT_EPISODES if after_spell else UNLIMITED
        with progress_bar(left(unit, 1), unit) as bar, cutting_short(interrupted):
            for share in (LATE, 1):
                started = working_clock()
                for _ in spells(run, left("steps", share), left("episodes", share), most, advance):
                    self.seconds += working_clock() - started
                    if after_spell:
                        after_spell()
                    bar.update(getattr(run, unit) - first[unit] - bar.done)
                    if interrupted.is_set():
                        break
                    started = working_clock()
                if interrupted.is_set():
                    break
                if share == LATE and run.table is not None:
                    self._keep_values()
        self.interrupted = interrupted.is_set()

    @property
    def earlier(self) -> Array | None:
        """The values at a late step, for the final ones to be compared with."""
        step = self._earlier_step()
        return None if step is None or self.interrupted else self._kept[step]

    def _earlier_step(self) -> int | None:
        return max((step for step in self._kept if step <= LATEST * self.run.steps), default=None)

    def _keep_values(self) -> None:
        """Keeps the values unless recent ones are kept, so that many short jobs in a row read them only seldom."""
        if max(self._kept, default=0) <= LATEST * self.run.steps:
            self._kept = {step: q for step, q in self._kept.items() if step == self._earlier_step()}
            self._kept[self.run.steps] = self.run.q


def episode_rows(run: Run, ended: Array) -> Iterator[tuple[Any, ...]]:
    """A row for each of `ended`, which are the run's latest episodes."""
    before = run.steps - run.episode.steps - ended["steps"].sum()
    columns = ended["steps"], ended["return"], before + ended["steps"].cumsum()
    numbers = range(run.episodes - len(ended) + 1, run.episodes + 1)
    return zip(numbers, *(column.tolist() for column in columns), strict=True)
