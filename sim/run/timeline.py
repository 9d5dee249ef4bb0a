"""Stepping back: restore an earlier snapshot, then run forward again to the step before.

A run is deterministic, so snapshots can be rare as long as everything done to it by hand is noted.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from agents.values.model import Array
from sim.errors import InputError
from sim.run.pacing import advance_for
from sim.run.run import UNLIMITED, Run
from sim.run.snapshot import Snapshot, copied
from sim.settings import Choices
from sim.threads import start_thread
from sim.worlds.world import World

REACH = 1000  # Snapshots lie at least so many steps apart. Several are kept, so a run can always step back this far.
SPACING_SECONDS = 0.03  # Learning time between snapshots: about what one step back may cost.
COPYING_SHARE = 0.1  # The most time that goes on copying a user's agent, which may be large.
BURST_SECONDS = 0.0005  # How long a replay works without a pause.
KEPT, KEPT_BYTES = 12, 100e6  # So many snapshots are kept, or as few as three if they would take more memory than this.
LARGE_BYTES = 5e6  # Filling this much new memory can hold up a frame, so another thread does it in advance.


class Event(NamedTuple):
    """Something that was done to the run by hand."""

    step: int
    act: Callable[[Run], Any]


class Checkpoint(NamedTuple):
    step: int
    events_done: int
    snapshot: Snapshot


class Past(NamedTuple):
    """How a run came to a step. Nothing in it changes, so another thread can follow it."""

    step: int
    checkpoint: Checkpoint
    events: tuple[Event, ...]  # Those since the checkpoint.


class Replay:
    """Takes another run through a `Past`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._past: Past | None = None
        self._done = 0

    def follow(self, past: Past) -> bool:
        """Whether the run is already on the way to that step. If it is not, it goes back to the checkpoint."""
        earlier, self._past, done = self._past, past, self._done
        if earlier and earlier.checkpoint.snapshot is past.checkpoint.snapshot and self._run.steps < past.step:
            skipped = any(event.step < self._run.steps for event in past.events[done : done + 1])
            if earlier.events[:done] == past.events[:done] and not skipped:
                return True
        self._run.restore(past.checkpoint.snapshot)
        self._done = 0
        return False

    def forget(self) -> None:
        self._past = None

    def advance_to(self, step: int, pause: Callable[[], None]) -> None:
        """`pause` is called between bursts of steps."""
        assert self._past is not None
        run, events = self._run, self._past.events
        while run.steps < step and not run.diverged:
            pause()
            until = events[self._done].step if self._done < len(events) else step
            if until <= run.steps:
                self._done += 1
                events[self._done - 1].act(run)
            else:
                advance_for(run, BURST_SECONDS, min(until, step) - run.steps)


class Timeline:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._events: list[Event] = []
        self._done = 0  # Events beyond this one lie ahead, after a step back.
        self._checkpoints: list[Checkpoint] = []
        self._spent, self._spacing = 0.0, SPACING_SECONDS
        self._spare: Future[dict[str, Array]] = Future()  # Memory for the next snapshot.
        self._add_checkpoint()

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, seconds: float | None = None) -> None:
        """Runs forward, repeating whatever was done by hand the first time through."""
        run, began = self.run, time.perf_counter()
        for steps_left, episodes_left in run.countdown(steps, episodes):
            until = self._events[self._done].step if self._done < len(self._events) else run.steps + steps_left
            if until <= run.steps:
                self._done += 1
                self._events[self._done - 1].act(run)
                continue
            left = min(until - run.steps, steps_left), episodes_left
            if seconds is None:
                run.advance(*left)
            else:
                advance_for(run, seconds - (time.perf_counter() - began), *left)
                if run.steps < until:
                    break
        self._spend(time.perf_counter() - began)

    def drive(self, action: int) -> None:
        self._intervene(lambda run: run.step(action))

    def shove(self, spin: float) -> None:
        self._intervene(lambda run: run.simulator.shove(spin))  # type: ignore[attr-defined]

    def retune(self, choices: Choices, world: World) -> None:
        self._intervene(lambda run: run.retune(choices, world))

    def past(self, lead_in: int) -> Past:
        """The way to the present, from a checkpoint more than `lead_in` steps before it if there is one."""
        early = [each for each in self._checkpoints if each.step < self.run.steps - lead_in]
        checkpoint = early[-1] if early else self._checkpoints[0]
        return Past(self.run.steps, checkpoint, tuple(self._events[checkpoint.events_done : self._done]))

    def check_back(self) -> int:
        """The step that `back` would return to."""
        target = self.run.steps - (not self.run.diverged)
        if target < self._checkpoints[0].step:
            raise InputError("This is the first step" if target < 0 else "No earlier steps are kept")
        return target

    def back(self) -> None:
        """Undoes one step. Settings and maze edits stay as they are now."""
        run = self.run
        target, choices, world = self.check_back(), run.choices, run.world
        while self._checkpoints[-1].step > target:
            self._checkpoints.pop()
        latest = self._checkpoints[-1]
        run.restore(latest.snapshot)
        self._done, self._spent = latest.events_done, 0.0
        if target - latest.step > 2 * REACH:  # A snapshot close by makes the next steps back instant.
            self.advance(target - REACH - run.steps)
            if self._checkpoints[-1].step < run.steps:
                self._add_checkpoint()
        self.advance(target - run.steps)
        if run.choices != choices or run.world is not world:
            self.retune(choices, world)

    def _intervene(self, act: Callable[[Run], Any]) -> None:
        event, began = Event(self.run.steps, act), time.perf_counter()
        act(self.run)
        self._events[self._done :] = [event]
        self._done += 1
        self._spend(time.perf_counter() - began)

    def _spend(self, seconds: float) -> None:
        """Adds a checkpoint once the way back to the last one would take too long to run again."""
        self._spent += seconds
        far = self.run.steps - self._checkpoints[-1].step >= REACH
        if far and self._spent >= self._spacing and not self.run.diverged:
            self._add_checkpoint()

    def _add_checkpoint(self) -> None:
        is_ready = self._spare.done() and not self._spare.exception()
        spare, self._spare = self._spare.result() if is_ready else None, Future()
        began, snapshot = time.thread_time(), self.run.snapshot(spare)
        self._spacing = max(SPACING_SECONDS, (time.thread_time() - began) / COPYING_SHARE * bool(self.run.custom))
        self._checkpoints.append(Checkpoint(self.run.steps, self._done, snapshot))
        self._spent = 0.0
        size = sum(array.nbytes for array in snapshot.arrays.values())
        if size > LARGE_BYTES:
            start_thread(lambda: copied(snapshot.arrays), self._spare)
        kept = self._checkpoints[-max(3, min(KEPT, int(KEPT_BYTES / size))) :]
        forgotten = kept[0].events_done
        del self._events[:forgotten]
        self._done -= forgotten
        self._checkpoints = [each._replace(events_done=each.events_done - forgotten) for each in kept]
