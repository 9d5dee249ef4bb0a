"""Runs a script on a thread of its own, a given number of steps at a time, and records every one of them."""

import math
import sys
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.errors import InputError
from sim.homework.recording.declared import Declared, declared_by, is_named_as_values, is_named_otherwise
from sim.homework.recording.records import WORLD, RecordedEpisode, RecordedStep
from sim.homework.recording.script_recorder import ScriptRecorder
from sim.homework.recording.tables import RecordedTable, Row, table_in
from sim.homework.recording.variables import names_of, variables_of
from sim.homework.running.script import Script, StopScript
from sim.homework.running.source import script_frames
from sim.user_code.agent_thread import SWITCH_SECONDS
from sim.user_code.time_limit import raise_in_thread

STOP_SECONDS = 0.5
MOST_OWN_STEPS = 10_000  # A script that takes so many steps, and has made no environment, has a world of its own.
MOST_TABLES = 50  # Many scripts make a container for each episode, so only the latest are remembered.


class Seen(NamedTuple):
    """A step, with what the table on show held for it. A row is None if the table has no such state."""

    episode: RecordedEpisode
    step: RecordedStep
    ends: bool  # Whether the script ended its episode here.
    table: RecordedTable | None
    row: Row | None  # Q(s, ·) before the script learned from the step.
    next_row: Row | None  # Q(s′, ·) at that time.
    row_after: Row | None
    changed_whole: bool  # Whether the script then changed the table in one go, as in Q += α δ E.


class ScriptThread(ScriptRecorder):
    """Only while it is `resting` may another thread take `seen`, or read the script's variables."""

    def __init__(self, path: Path, table_name: str | None) -> None:
        super().__init__()
        self.script, self.path, self.table_name = Script(path), path, table_name
        self.env: Any = None  # The script is about to step this environment, or has just done so.
        self.table: RecordedTable | None = None  # This is the table on show.
        self.declared = Declared()
        self.seen: list[Seen] = []
        self.ended = False
        self.failure: str | None = None
        self.resting = threading.Event()
        self.last_call = time.monotonic()
        self._go, self._stopping = threading.Semaphore(0), False
        self._steps_left = self._episodes_left = 0
        self._taken = 0  # The number of the last step that was handed over.
        # These are the table on show at the last step, with its rows for S and S′.
        self._before: tuple[RecordedTable | None, Row | None, Row | None] = None, None, None
        self._changed_whole = False
        self._deadline = math.inf
        self._kind: Any = None  # Another environment is the same world only if this description fits it too.
        self._shown_in: RecordedEpisode | None = None  # The latest episode in which the table on show was written to.
        self._thread = threading.Thread(target=self._run, daemon=True)
        sys.setswitchinterval(SWITCH_SECONDS)
        self._thread.start()

    # For the window

    def allow(self, steps: int, episodes: int, seconds: float | None) -> None:
        """Lets the script go on until it reaches the first of these limits."""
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

    def add_table(self, table: RecordedTable) -> None:
        super().add_table(table)
        if len(self.tables) > 2 * MOST_TABLES:
            older, latest = self.tables[:-MOST_TABLES], self.tables[-MOST_TABLES:]
            self.tables = [each for each in older if each is self.table] + latest
            self._tables = {key: each for key, each in self._tables.items() if each in self.tables}
            self._ahead = {each: ahead for each, ahead in self._ahead.items() if each in self.tables}

    def changed(self, number: int, array: Any) -> None:
        """Only the table on show matters. After `Q = Q + x` it is a new array under the old name."""
        table = self.table
        if table and isinstance(array, np.ndarray) and array.shape == getattr(table.root, "shape", None):
            name = self.sites[number].text.rpartition(".")[2]
            if array is table.root or table.is_called(name):
                self._tables[id(array)] = self._tables.pop(id(table.root), table)
                table.root, self._changed_whole = array, True

    def between_steps(self) -> None:
        super().between_steps()
        if self.env is None and not self.envs and self.steps > MOST_OWN_STEPS:
            raise StopScript

    def before_reset(self, env: Any) -> None:
        """Only this ends an episode, since a script may go on stepping past a time limit."""
        if self._take_step(ends=True):
            self._rest_if_due()
        super().before_reset(env)

    def before_step(self, env: Any) -> None:
        self.last_call = time.monotonic()
        self._take_step(ends=False)
        if self.env is None:
            self.first_variables = []  # Some earlier work may have been taken for steps in a world of its own.
        super().before_step(env)
        if env is not self.env:
            self._follow(env)
        if self.table is None and self.episode and not self.episode.steps:
            self._look_at_variables()
        self._rest_if_due()

    def after_step(self, env: Any, action: Any, result: tuple[Any, ...], one_ending: bool) -> bool:
        state = self.state
        truncated = super().after_step(env, action, result, one_ending)
        self._before, self._changed_whole = (self.table, self._row(state), self._row(self.state)), False
        return truncated

    def _row(self, state: Any) -> Row | None:
        return self.table.row(self.table.state_of(state)) if self.table else None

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
        self._choose_table(episode, step)
        rows = *self._rows_before(step), self._row(step.state)
        self.seen.append(Seen(episode, step, ends, self.table, *rows, self._changed_whole))
        self._taken = step.number
        self._steps_left -= 1
        self._episodes_left -= ends
        return True

    def _choose_table(self, episode: RecordedEpisode, step: RecordedStep) -> None:
        """Another table takes the place of the one on show only in an episode that has not written to that one."""
        written = [write.table for write in step.writes if self._may_show(write.table)]
        if self.table in written or self._changed_whole:
            self._shown_in = episode
        elif written and (self._shown_in is None or self._shown_in.number < episode.number):
            best = max(written, key=lambda table: is_named_as_values(table.name))
            if self.table is None or is_named_as_values(best.name) or not is_named_as_values(self.table.name):
                self.table, self._shown_in = best, episode

    def _rows_before(self, step: RecordedStep) -> tuple[Row | None, Row | None]:
        """A table that has only now been chosen was not read at the step, but its writes say what it held."""
        table, row, next_row = self._before
        if table is self.table or self.table is None:
            return row, next_row
        writes, state = [write for write in step.writes if write.table is self.table], self.table.state_of(step.state)
        row = next((write.row for write in writes if write.state == state), None)
        return row, next((write.ahead[WORLD][1] for write in writes if WORLD in write.ahead), None)

    def _may_show(self, table: RecordedTable) -> bool:
        if self.table_name:
            return table.is_called(self.table_name)
        return table.has_rows and not is_named_otherwise(table.name)

    def _look_at_variables(self) -> None:
        """Reads α and γ, and finds a table that has not been written to yet or is only ever changed whole."""
        variables, actions = variables_of(script_frames()), int(getattr(self.env.action_space, "n", 0))
        self.declared = declared_by(variables)
        if self.table is not None:
            return
        for name, item in variables:
            wanted = f".{name}".endswith(f".{self.table_name}") if self.table_name else is_named_as_values(name)
            found = table_in(names_of(item, variables), item, actions) if wanted else None
            if found and self._may_show(found):
                self.table = found
                return

    def _rest_if_due(self) -> None:
        late = bool(self.seen) and time.monotonic() > self._deadline
        if not self._stopping and (late or self._steps_left <= 0 or self._episodes_left <= 0):
            self.script.restore_our_packages()
            self._look_at_variables()
            self.resting.set()
            self._go.acquire()
        if self._stopping:
            raise StopScript
