"""One agent in a panel: its run, its past, and what is known about it."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from agents.values.model import Array
from sim.analysis.bellman_errors import BellmanErrors
from sim.analysis.value_map import ValueMap, step_effort
from sim.app.explainer import Explainer
from sim.app.jobs import Jobs
from sim.errors import InputError
from sim.homework.judging.wording import Mistake
from sim.homework.watching.first_mistake import FirstMistake
from sim.inside.explanation import Explanation
from sim.run.exact_values import ExactValues
from sim.run.last_step import LastStep
from sim.run.run import UNLIMITED, Run
from sim.run.timeline import Timeline
from sim.settings import Choices, Settings
from sim.user_code.agent_thread import AgentThread
from sim.views.memo import Memo
from sim.worlds.world import State, World

GREEDY_POINTS = 200
MOST_TRACED = 24  # The map's path shows at most so many of each frame's steps.
MOST_INTERPRETED = 250  # As plain Python, a step of this much effort takes about half a frame.
INTERPRETED_READING = 0.001  # Seconds of each frame spent reading values as plain Python.
MEASURING = 0.001  # Seconds of each frame spent working out the points of curves.
# For a user's agent, in seconds:
FRAME_WAIT = 0.008  # How long a frame waits for it to step, or to be read.
CHANGE_WAIT = 0.4  # How long a change of settings waits for the step under way.
READING = 0.05  # How long it is read before it may step again.


def variant(settings: Settings) -> tuple[str, ...]:
    """What kind of agent these settings describe. Each kind keeps its own learning in a panel."""
    parts = [settings.agent]
    if settings.agent == "linear":
        parts.append(settings.features)
    if not settings.algorithm.by_action:
        parts.append(f"V {settings.policy}" if settings.algorithm.takes_policy else "policy")
    return tuple(parts)


class LiveRun:
    """A run as the window drives it.

    A user's agent works on a thread of its own, so its steps and readings may end some frames after they were asked
    for.
    """

    why_stopped = "This agent has stopped. R resets it"
    can_be_explained = True

    def __init__(self, run: Run, jobs: Jobs) -> None:
        self.run, run.charted = run, True
        self.timeline = Timeline(run)
        self._greedy: Timeline | None = None
        self._explainer: Explainer | None = None
        self.greedy_returns: deque[dict[str, float]] = deque(maxlen=GREEDY_POINTS)  # The mean score of each greedy run.
        self.problem: str | None = None  # Why it has stopped, if its own code or its world's has failed.
        self.changes = 0  # It counts the changes that the count of steps would not reveal, such as an edit.
        self.exact: ExactValues | None = None
        self.value_map = ValueMap(run, run.world.map_axes)
        self.bellman = BellmanErrors(self.value_map) if run.table else None
        self.first_mistake: Callable[[], Mistake | None] = FirstMistake(run)
        self.memo = Memo()  # It holds the run's smoothed curves.
        self._jobs = jobs
        self._thread = AgentThread() if run.custom else None
        self._latest: dict[str, Future[Any]] = {}  # The thread's latest work of each kind.
        self._look()
        self._start_compiling()

    def _start_compiling(self) -> None:
        """Compiles in the background, while the run goes on as plain Python, unless a step would hold up a frame.

        On a simulated clock the run itself waits for the compiler, and only if it goes on for long enough.
        """
        self.run.waits_for_compiler = self._jobs.simulated or step_effort(self.run) > MOST_INTERPRETED
        self._compiled = self._jobs.start((lambda: None) if self._jobs.simulated else self.run.prepare)

    @property
    def compiling(self) -> bool:
        return not self._compiled.done()

    @property
    def ready(self) -> bool:
        return (self._compiled.done() and self._compiled.result() is None) or not self.run.waits_for_compiler

    @property
    def can_run(self) -> bool:
        return self.ready and self.problem is None and not self.run.diverged

    def running(self) -> "LiveRun":
        """Returns this live run, or raises the reason why it cannot take a step."""
        if not self.can_run:
            raise InputError(self.why_stopped if self.ready else "This agent is still compiling")
        return self

    @property
    def stepping(self) -> bool:
        """Whether steps that were asked for are still to be taken."""
        return self._pending("step")

    @property
    def greedy(self) -> Run | None:
        return self._greedy.run if self._greedy else None

    @property
    def explaining(self) -> bool:
        """While this is set, `inspect` keeps `explanation` up to date."""
        return self._explainer is not None

    @explaining.setter
    def explaining(self, wanted: bool) -> None:
        if self._explainer and not wanted:
            self._explainer.close()
            self._explainer = None
        elif wanted and not self._explainer and self.can_be_explained:
            self._explainer = Explainer(self.run, self._jobs, self._do)

    @property
    def explanation(self) -> Explanation | None:
        """The explanation of the latest step or, at speed, of a recent one. It is None until one is ready."""
        return self._explainer.explanation if self._explainer else None

    @property
    def active(self) -> Run:
        """The run that is moving on screen."""
        return self.greedy or self.run

    def _look(self) -> None:
        """Notes the last update, and where the agent is shown: where that step ended, even if a new episode is due."""
        self.last: LastStep | None = self.active.last
        self.present: State = self.last.next_state if self.last and self.last.ended else self.active.state

    @contextmanager
    def stopping_on_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problem = str(error)

    def _pending(self, kind: str) -> bool:
        return kind in self._latest and not self._latest[kind].done()

    def _do(self, kind: str, work: Callable[[], Any], seconds: float = 0.0) -> None:
        """Does work that may call the agent, and is meant to last `seconds`."""
        if self._thread is None:
            with self.stopping_on_failure():
                work()
        else:
            self._latest[kind] = self._thread.add(work)
            self.wait(seconds + FRAME_WAIT)

    def wait(self, seconds: float) -> None:
        """Gives a user's agent time for what it has been asked. The simulated clock stands still until it is done."""
        if self._thread:
            with self.stopping_on_failure():
                self._thread.wait(math.inf if self._jobs.simulated else seconds)
            self._jobs.unfinished |= self._thread.busy and self.problem is None

    def _finish_step(self) -> None:
        self.wait(CHANGE_WAIT)
        if self._thread and self._thread.busy:
            raise InputError("This agent is in the middle of a step. Pause and try again, or R resets it")

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, seconds: float | None = None) -> None:
        self._do("step", lambda: self._advance(steps, episodes, seconds), seconds or 0.0)

    def _advance(self, steps: int, episodes: int, seconds: float | None) -> None:
        """A run keeps only its last step, so the latest few are taken two at a time, to leave the map a path."""
        traced = min(steps, MOST_TRACED) if self.value_map.bins and steps < UNLIMITED == episodes else 0
        end, deadline = self.active.steps + steps, time.perf_counter() + (math.inf if seconds is None else seconds)
        self._take(max(steps - traced, min(steps, 1)), episodes, seconds)
        while 0 < (left := end - self.active.steps) <= traced and time.perf_counter() < deadline:
            self.value_map.path.note(self.active)
            self._take(min(left, 2), episodes, None)
            if end - self.active.steps == left:  # The run has diverged.
                return

    def _take(self, steps: int, episodes: int, seconds: float | None) -> None:
        before = self.active.episodes
        (self._greedy or self.timeline).advance(steps, episodes, seconds)
        if self.greedy and self.greedy.episodes > before:
            self._note_greedy(self.greedy, first=before == 0)

    def drive(self, action: int) -> None:
        self._do("step", lambda: self.timeline.drive(action))

    def shove(self, spin: float) -> None:
        def shove() -> None:
            (self._greedy or self.timeline).shove(spin)
            self.changes += 1

        self._do("step", shove)

    def _note_greedy(self, greedy: Run, first: bool) -> None:
        recent = greedy.recent_episodes(100)
        if not first:
            self.greedy_returns.pop()
        means = {name: float(recent[name].mean()) for name in ("return", "steps")}
        self.greedy_returns.append({"episode": self.run.episodes, **means})

    def toggle_greedy(self) -> None:
        self._finish_step()
        if self.greedy:
            self._greedy = None
        else:
            self._start_greedy()
        self.changes += 1

    def _start_greedy(self) -> None:
        greedy = self.run.greedy(seed=self.run.steps)
        self._greedy = Timeline(greedy)
        if greedy.interpreted:
            self._jobs.start(greedy.prepare)

    def retune(self, choices: Choices, world: World) -> None:
        if choices != self.run.choices or world is not self.run.world:
            self._finish_step()
            self.timeline.retune(choices, world)
            self.changes += 1
            if not self.run.kernels.ready:  # Another algorithm, or traces or replay, has other machine code.
                self._start_compiling()
            if self.greedy:
                self._start_greedy()

    def back(self) -> None:
        if self.greedy:
            raise InputError("A greedy run learns nothing, so there is nothing to undo. G returns to learning")
        self._finish_step()
        self.timeline.check_back()
        self.problem = None
        self._do("step", self._back)

    def _back(self) -> None:
        self.timeline.back()
        self.changes += 1

    def values(self, states: Any) -> Array | None:
        """The agent's values now, or None if they cannot be had within this frame."""
        found: list[Array] = []
        if self.ready and self.problem is None and not (self._thread and self._thread.busy):
            self._do("values", lambda: found.append(self.run.values(states)))
        return found[0] if found else None

    def inspect(self, exact: ExactValues | None, held: bool = False, turn: object = None) -> None:
        """Brings the value map and the Bellman errors up to date, or nearer to it.

        If they are `held`, they stay as they are.
        """
        self.changes += exact is not self.exact
        self.exact = exact
        if not self.stepping:
            self._look()
            if self.greedy and self.value_map.bins:
                self.value_map.path.note(self.greedy)
            if self._explainer and self.ready and self.problem is None:
                self._explainer.refresh(self._greedy or self.timeline)
        if held or not self.ready or self.problem is not None:
            return
        if self._pending("read"):
            self.wait(FRAME_WAIT)
        else:
            self._do("read", lambda: self._read(turn))

    def _read(self, turn: object) -> None:
        self._look()
        seconds = READING if self._thread and not self._jobs.simulated else None
        seconds = seconds or (INTERPRETED_READING if self.run.interpreted else None)
        exact, version = self.exact, (self.changes, self.active.steps)
        chunk = self.value_map.refresh(self.present, version, seconds, turn)
        if chunk and self.bellman:
            self.bellman.refresh(chunk, exact)
        if not self.run.step_curves.measure(exact, math.inf if self._jobs.simulated else MEASURING):
            self._jobs.unfinished = True
