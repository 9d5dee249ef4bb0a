"""Takes one step of a run as plain Python, to the same numbers, and watches what it does."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from agents import algorithm
from agents.jit.plain import as_python
from agents.memory.traces import Accumulating, Replacing, Traces
from agents.true_online import TrueOnline
from agents.values.backups import EXPERIENCED
from agents.values.estimate import Estimate
from agents.values.model import Values
from agents.values.network.adam import Adam
from sim.inside.explanation import BackupInside, Explanation, ModelInside
from sim.inside.gathering import Gathered, Gathering
from sim.inside.generalisation import generalisation
from sim.inside.line_recorder import LineRecorder, Tracer
from sim.inside.models.watched_backup import Descent, Learned, TraceMove, WatchedBackup, explain_model
from sim.run.last_step import LastStep, plain_state, read_last_step
from sim.run.loop import Budget, interact
from sim.run.run import Run
from sim.user_code.errors import source_of
from sim.user_code.private_modules import is_private
from sim.worlds.world import State

MOST_BACKUPS = 100  # A step that may be left unfinished is followed through no more backups than this.
MOST_DESCENTS = 4  # Nor is it followed through more steps of Adam, each of which takes milliseconds.
FOR_THE_RECORD = ("explores", "at", "see")  # The loop calls these, but they are no part of learning.
# A backup is a call of a method that ends by putting it on record.
BACKING_UP = {each.__code__ for each in filter(inspect.isfunction, vars(Estimate).values())}
BACKING_UP = {code for code in BACKING_UP if "note" in code.co_names}
LOOKING_AHEAD = {Estimate.ahead.__code__, Estimate.ahead_for.__code__}
MOVING_BY_TRACES = {kind.apply.__code__ for kind in (Accumulating, Replacing, TrueOnline)}


class _Enough(BaseException):
    """Leaves the rest of a long step untaken."""


class WatchedStep:
    """One watched step.

    `shown` is the place of the backup to look into. `pause` is called often, and may let other threads work.
    """

    def __init__(
        self, run: Run, shown: int = 0, gathering: Gathering | None = None, pause: Callable[[], None] = lambda: None
    ) -> None:
        self._run, self._shown, self._gathering, self._pause = run, shown, gathering, pause
        self._lines, self._model_lines = LineRecorder(self._made), LineRecorder(self._made)
        self._algorithm = set() if run.custom else set(_methods(run.agent.algorithm))
        self._users_files = {source_of(getattr(run.custom, name))[0] for name in ("values", "learn") if run.custom}
        self._descents = 0
        self._ahead: tuple[State | None, Values | None, int | None, int | None] = None, None, None, None
        self._seen: WatchedBackup | None = None
        self._in_backup = self._may_stop = False
        self._after: Any = None
        self._update: BackupInside | None = None
        self._model: ModelInside | None = None
        self.finished = False

    def take(self, budget: Budget, may_stop: bool = False) -> None:
        """Takes the step. If it `may_stop` and has not `finished`, the run is left in the middle of the step."""
        self._may_stop, usual = may_stop, sys.gettrace()
        arguments: tuple[Any, ...] = (*self._run.kernels.loop_arguments, budget)
        sys.settrace(self._on_call)
        try:
            with suppress(_Enough):
                as_python(interact)(*arguments)
                self.finished = True
        finally:
            sys.settrace(usual)

    def explanation(self, step: int, last: LastStep) -> Explanation:
        run, seen, spread = self._run, self._seen, None
        if seen and self._update and self._after is not None:
            self._pause()
            spread = generalisation(run, seen.estimate, seen.before, self._after, self._update.backup.state)
        code, model_code = self._lines.code, self._model_lines.code
        return Explanation(step, last, run.agent.main.learning, code, model_code, self._update, self._model, spread)

    def recorded(self) -> LastStep:
        """The record of the step, as far as it has got."""
        return read_last_step(self._run.log, self._run.settings.algorithm_name, self._run.world)

    def _made(self) -> int:
        """How many backups this step has made. Until it is known to be recorded, the count is 0."""
        return int(self._run.log.backups.counts["made"][0])

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Tracer | None:
        self._pause()
        code = frame.f_code
        if code in self._algorithm:
            return self._lines.follow(frame)
        if code in BACKING_UP:
            return self._begin_backup(frame)
        if code in LOOKING_AHEAD and self._seen is None and self._run.algorithm.looks_to_latest_state:
            return _at_return(frame, self._note_ahead)
        if self._users_files and (code.co_filename in self._users_files or is_private(frame.f_globals)):
            return self._follow_user(frame)
        if code is Adam.descend.__code__:
            return self._note_descent(frame)
        return self._note_move(frame) if self._in_backup and not self._users_files else None

    def _follow_user(self, frame: FrameType) -> Tracer | None:
        """The program asks for `values` several times a step. Only the agent's own calls of it are shown."""
        learns = self._run.agent.main.learning
        if learns and frame.f_code.co_name not in ("act", "learn", "end_episode") and not self._lines.following:
            return None
        return self._lines.follow(frame)

    def _note_ahead(self, frame: FrameType) -> None:
        names = frame.f_locals
        values = names["self"].ahead(names["state"])
        column = int(names["column"]) if "column" in names else None
        state = plain_state(self._run.world, names["state"].observation)
        self._ahead = state, _floats(values), column, names["self"].number

    def _begin_backup(self, frame: FrameType) -> Tracer | None:
        if self._in_backup:
            return None
        if self._seen is not None or self._made() != self._shown:
            tired = self._made() > MOST_BACKUPS or self._descents >= MOST_DESCENTS or self._lines.cut_short
            if tired and self._may_stop and self._seen:
                self._lines.stop()
                raise _Enough
            return None
        estimate, visited = (frame.f_locals[name] for name in frame.f_code.co_varnames[:2])
        state = visited.encoded_by(estimate)
        values, model = _floats(estimate.at(state)), estimate.model
        gathered = self._gathering.of(estimate) if self._gathering and estimate.source == EXPERIENCED else Gathered()
        seen = self._seen = WatchedBackup(
            self._run, estimate, state, None if self._users_files else model.copied(), gathered
        )
        self._in_backup = True
        if self._run.algorithm.moves_successor and (caller := frame.f_back):  # Its second move comes after this call.
            caller.f_trace = _also_at_return(caller.f_trace, lambda frame: self._end_backup(seen, values))
            return None
        return _at_return(frame, lambda frame: self._end_backup(seen, values))

    def _end_backup(self, seen: WatchedBackup, before: Values) -> None:
        self._in_backup = False
        if self._made() <= self._shown:  # Its δ was not a number, so nothing was done.
            return
        backup, estimate = self.recorded().backups[self._shown], seen.estimate
        self._update = BackupInside(backup, before, _floats(estimate.at(seen.state)), *self._ahead, estimate.number)
        if seen.before is not None:
            self._pause()
            self._after = estimate.model.copied()
            self._model = explain_model(estimate.model, seen, self._update)

    def _note_move(self, frame: FrameType) -> Tracer | None:
        code, seen = frame.f_code, self._seen
        assert seen is not None
        if code is type(seen.estimate.model).learn.__code__:
            seen.learned.append(Learned(*(frame.f_locals[name] for name in Learned._fields)))
            return self._model_lines.follow(frame)
        if code is Traces.spread.__code__:
            seen.spread = TraceMove(float(frame.f_locals["change"]), frame.f_locals["self"].strength.copy())
        elif code.co_name == "shift" and frame.f_back and frame.f_back.f_code in MOVING_BY_TRACES:
            seen.shift = float(frame.f_locals["amount"])
        elif code in MOVING_BY_TRACES or code.co_qualname == "Network.finish_step":
            return self._model_lines.follow(frame)
        return None

    def _note_descent(self, frame: FrameType) -> Tracer:
        self._descents += 1
        if self._in_backup and (seen := self._seen):
            scratch, row = seen.estimate.model.scratch, seen.state.code  # type: ignore[attr-defined]
            blame = scratch.blame[:, row].astype(float), scratch.output_blame[row].astype(float)
            seen.descent = Descent(frame.f_locals["gradient"].copy(), *blame)
        return self._pause_at_each_line  # Adam's long loop calls nothing.

    def _pause_at_each_line(self, frame: FrameType, event: str, argument: Any) -> Tracer:
        self._pause()
        return self._pause_at_each_line


def _at_return(frame: FrameType, note: Callable[[FrameType], None]) -> Tracer:
    frame.f_trace_lines = False
    return _also_at_return(None, note)


def _also_at_return(other: Tracer | None, note: Callable[[FrameType], None]) -> Tracer:
    def trace(frame: FrameType, event: str, argument: Any) -> Tracer:
        if other:
            other(frame, event, argument)
        if event == "return":
            note(frame)
        return trace

    return trace


def _floats(values: Values) -> Values:
    return tuple(map(float, values))


def _methods(part: Any) -> Iterator[CodeType]:
    """The code that an algorithm's class has written for itself, and that of the algorithms within it."""
    if isinstance(part, tuple) and hasattr(part, "act") and hasattr(part, "update"):
        for name, method in vars(type(part)).items():
            is_own = inspect.isfunction(method) and method.__module__ != algorithm.__name__
            if is_own and name[0] != "_" and name not in FOR_THE_RECORD:
                yield method.__code__
        for each in part:
            yield from _methods(each)
