"""Runs a script on a thread of its own, a given number of steps at a time, and records every one of them."""

import math
import sys
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.homework.recording.declared import Declared, declared_by, is_named_as_values, is_named_otherwise
from sim.homework.recording.records import Episode, Step
from sim.homework.recording.script_recorder import ScriptRecorder
from sim.homework.recording.tables import Table, table_in
from sim.homework.recording.variables import names_of, variables_of
from sim.homework.running.running import Script, StopScript
from sim.homework.running.source import script_frames
from sim.user_code.agent_thread import SWITCH_SECONDS
from sim.user_code.time_limit import raise_in_thread

STOP_SECONDS = 0.5


class ScriptThread(ScriptRecorder):
    """Only while it is `resting` may another thread take `seen`, or read the script's variables."""

    def __init__(self, path: Path, table_name: str | None) -> None:
        super().__init__()
        self.script, self.path, self.table_name = Script(path), path, table_name
        self.env: Any = None  # The one that it is about to step, or has just stepped.
        self.table: Table | None = None  # The one to show.
        self.declared = Declared()
        self.seen: list[tuple[Episode, Step, bool]] = []  # Each with whether the script ended its episode there.
        self.ended = False
        self.failure: str | None = None
        self.resting = threading.Event()
        self.last_call = time.monotonic()
        self._go, self._stopping = threading.Semaphore(0), False
        self._steps_left = self._episodes_left = self._taken = 0
        self._deadline = math.inf
        self._kind: Any = None
        self._shown_in: Episode | None = None  # The latest episode in which the table on show was written to.
        self._thread = threading.Thread(target=self._run, daemon=True)
        sys.setswitchinterval(SWITCH_SECONDS)
        self._thread.start()

    # For the window

    def allow(self, steps: int, episodes: int, seconds: float | None) -> None:
        """Lets it go on until the first of these limits."""
        if self.resting.is_set() and not self.ended:
            self._steps_left, self._episodes_left, self.last_call = steps, episodes, time.monotonic()
            self._deadline = math.inf if seconds is None else self.last_call + seconds
            self.resting.clear()
            self._go.release()

    def place(self) -> str:
        frame = sys._current_frames().get(self._thread.ident or 0)
        frames = script_frames(frame) if frame else []
        return f"{Path(frames[0].f_code.co_filename).name}, line {frames[0].f_lineno}" if frames else self.path.name

    def stop(self, failure: str | None = None) -> None:
        self._stopping, self.failure = True, self.failure or failure
        self._go.release()
        if not self.resting.is_set() and self.script.is_running:  # It may never call its environment again.
            raise_in_thread(self._thread.ident or 0, StopScript)
        self._thread.join(STOP_SECONDS)
        self.ended = True
        self.resting.set()

    # On the script's thread

    def _run(self) -> None:
        try:
            with redirect_stdout(sys.stderr):  # Standard output is kept for --json.
                self.script.run_script(self)
            self._take_step(ends=bool(self.step and (self.step.terminated or self.step.truncated)))
        except InputError as error:
            self.failure = self.failure or str(error)
        except (StopScript, KeyboardInterrupt):
            pass
        finally:
            self.ended = True
            self.resting.set()

    def wants_episode(self) -> bool:
        self.episodes.clear()  # The window keeps those that it needs.
        return True

    def before_reset(self, env: Any) -> None:
        """Only this ends an episode, since a script may go on stepping past a time limit."""
        if self._take_step(ends=True):
            self._rest_if_due()
        super().before_reset(env)

    def before_step(self, env: Any) -> None:
        self.last_call = time.monotonic()
        self._take_step(ends=False)
        super().before_step(env)
        if env is not self.env:
            self._follow(env)
        if self.table is None and self.episode and not self.episode.steps:
            self._look_at_variables()
        self._rest_if_due()

    def _follow(self, env: Any) -> None:
        spec = env.unwrapped.spec
        arguments = spec and {name: value for name, value in spec.kwargs.items() if name != "render_mode"}
        kind = type(env.unwrapped), repr(arguments), getattr(env, "observation_space", None)
        if self.env is not None and kind != self._kind:
            self.failure = f"{self.place()}: it moves on to a different environment, and a window shows only one"
            raise StopScript
        self.env, self._kind = env, kind

    def _take_step(self, ends: bool) -> bool:
        """Hands over the step that the script has now had its chance to learn from, if there is one."""
        episode, step = self.episode, self.step
        if episode is None or step is None or episode.world.env is None or step.number == self._taken:
            return False
        written = [write.table for write in step.writes if self._may_show(write.table)]
        if self.table in written:
            self._shown_in = episode
        elif written and (self._shown_in is None or self._shown_in.number < episode.number):
            best = max(written, key=lambda table: is_named_as_values(table.name))
            if self.table is None or is_named_as_values(best.name) or not is_named_as_values(self.table.name):
                self.table, self._shown_in = best, episode
        self.seen.append((episode, step, ends))
        self._taken = step.number
        self._steps_left -= 1
        self._episodes_left -= ends
        return True

    def _may_show(self, table: Table) -> bool:
        if self.table_name:
            return table.is_called(self.table_name)
        return table.has_rows and not is_named_otherwise(table.name)

    def _look_at_variables(self) -> None:
        """Finds a table that has not been written to yet, or one that is only ever replaced whole."""
        variables, actions = variables_of(script_frames()), int(getattr(self.env.action_space, "n", 0))
        self.declared = declared_by(variables)
        for name, item in variables if self.table is None else ():
            if name == self.table_name or name.endswith(f".{self.table_name}") or is_named_as_values(name):
                found = table_in(names_of(item, variables), item, actions)
                self.table = self.table or (found if found and self._may_show(found) else None)
        if self.table and self.step and self.step.array_writes:
            self.table.root = dict(variables).get(self.table.name, self.table.root)

    def _rest_if_due(self) -> None:
        late = bool(self.seen) and time.monotonic() > self._deadline
        if not self._stopping and (late or self._steps_left <= 0 or self._episodes_left <= 0):
            self._look_at_variables()
            self.resting.set()
            self._go.acquire()
        if self._stopping:
            raise StopScript
