"""Runs a script on a thread of its own, a given number of steps at a time, and notes what each did to its table."""

import math
import sys
import threading
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from sim.errors import InputError
from sim.user_code.agent_thread import SWITCH_SECONDS
from sim.user_code.scripts.finding import TableError, find_table
from sim.user_code.scripts.interception import Observer, Outcome, StopScript
from sim.user_code.scripts.running import run_script, script_frames
from sim.user_code.scripts.tables import ScriptTable, Values, state_key
from sim.user_code.time_limit import raise_in_thread

SEARCHED_STEPS = 200  # A table that is not there at first is looked for in each of these, and then at each reset.
STOP_SECONDS = 0.5


@dataclass
class SeenStep:
    state: Any  # As the script sees it.
    action: int
    reward: float
    next_state: Any
    terminated: bool
    truncated: bool
    row: Values | None = None  # Q(S, ·) and Q(S′, ·), before the script learned from this step.
    next_row: Values | None = None
    after: float = math.nan  # Q(S, A), by the time that the script next called its environment.
    next_action: int | None = None
    abandoned: bool = False  # Whether the script ended the episode here, for a reason of its own.


class ScriptThread(Observer):
    """Only while it is `resting` may another thread take `seen`, or read the script's variables."""

    def __init__(self, path: Path, table_name: str | None) -> None:
        self.path, self.table_name = path, table_name
        self.env: Any = None  # The one that it is about to step, or has just stepped.
        self.observation: Any = None
        self.table: ScriptTable | None = None
        self.frames: list[FrameType] = []  # Where the table was looked for.
        self.seen: list[SeenStep] = []
        self.ended = False
        self.failure: str | None = None
        self.resting = threading.Event()
        self.last_call = time.monotonic()
        self._go, self._stopping = threading.Semaphore(0), False
        self._steps = self._steps_left = self._episodes_left = 0
        self._deadline = math.inf
        self._states: dict[int, Any] = {}  # Of each environment, since one may be kept for testing.
        self._pending: SeenStep | None = None
        self._kind: Any = None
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
        if not self.resting.is_set():  # It may never call its environment again.
            raise_in_thread(self._thread.ident or 0, StopScript)
        self._thread.join(STOP_SECONDS)
        self.ended = True
        self.resting.set()

    # On the script's thread

    def _run(self) -> None:
        try:
            with redirect_stdout(sys.stderr):  # Standard output is kept for --json.
                run_script(self.path, self)
            self._finish_step()
        except InputError as error:
            self.failure = self.failure or str(error)
        except (StopScript, KeyboardInterrupt):
            pass
        finally:
            self.ended = True
            self.resting.set()

    def before_reset(self, env: Any) -> None:
        if self._pending and env is self.env:
            self._pending.abandoned = not (self._pending.terminated or self._pending.truncated)
            self._pending.truncated |= not self._pending.terminated  # The script may keep a limit of its own.
            self._finish_step()
            self._rest_if_due()

    def after_reset(self, env: Any, observation: Any) -> Any:
        self._states[id(env)] = state_key(observation)
        if self.env is not None and (self.table is None or script_frames()[:1] != self.frames[:1]):
            self._look_for_table(env)
        return observation

    def before_step(self, env: Any, action: Any) -> None:
        self.last_call = time.monotonic()
        if self._pending and env is self.env:
            self._pending.next_action = _column(env, action)
        self._finish_step()
        if id(env) not in self._states:  # Gymnasium will say that it has not been reset.
            return
        if env is not self.env:
            self._follow(env)
        if self.table is None and self._steps < SEARCHED_STEPS:
            self._look_for_table(env)
        self.observation = self._states[id(env)]
        self._rest_if_due()

    def after_step(self, env: Any, action: Any, outcome: Outcome) -> Outcome:
        if id(env) not in self._states:
            return outcome
        state, next_state = self._states[id(env)], state_key(outcome.observation)
        reward, ends = float(np.asarray(outcome.reward).item()), (bool(outcome.terminated), bool(outcome.truncated))
        step = self._pending = SeenStep(state, _column(env, action), reward, next_state, *ends)
        if self.table and self.table.shape:
            step.row, step.next_row = self.table.row(state), self.table.row(next_state)
        self._states[id(env)] = self.observation = next_state
        return outcome

    def _follow(self, env: Any) -> None:
        spec = env.unwrapped.spec
        arguments = spec and {name: value for name, value in spec.kwargs.items() if name != "render_mode"}
        kind = type(env.unwrapped), repr(arguments), getattr(env, "observation_space", None)
        if self.env is not None and kind != self._kind:
            self.failure = f"{self.place()}: it moves on to a different environment, and a window shows only one"
            raise StopScript
        self.env, self._kind = env, kind

    def _look_for_table(self, env: Any) -> None:
        self.frames = script_frames()
        try:
            self.table = find_table(env, self.table_name, self.frames) or self.table
        except TableError as error:
            if self.table is None:
                self.failure = str(error)
                raise StopScript from None

    def _finish_step(self) -> None:
        """Notes the step that the script has now had its chance to learn from."""
        step, self._pending = self._pending, None
        if step is None:
            return
        if self.table and step.row is not None and step.next_row is not None:
            row = self.table.row(step.state)
            step.after = float(row[step.action])
            if math.isnan(step.row.sum() + step.next_row.sum()):  # A dict has gained rows, with their first values.
                others = np.delete(row, step.action)[np.isnan(np.delete(step.row, step.action))]
                first = float(np.nan_to_num(others[0])) if len(others) else 0.0
                next_row = self.table.row(step.next_state) if step.next_state != step.state else first
                step.row = np.nan_to_num(step.row, nan=first)
                step.next_row = np.nan_to_num(np.where(np.isnan(step.next_row), next_row, step.next_row), nan=first)
        self.seen.append(step)
        self._steps += 1
        self._steps_left -= 1
        self._episodes_left -= step.terminated or step.truncated

    def _rest_if_due(self) -> None:
        late = bool(self.seen) and time.monotonic() > self._deadline
        if not self._stopping and (late or self._steps_left <= 0 or self._episodes_left <= 0):
            self.resting.set()
            self._go.acquire()
        if self._stopping:
            raise StopScript


def _column(env: Any, action: Any) -> int:
    """A continuous action has no column in any table."""
    plain = action.tolist() if hasattr(action, "tolist") else action
    numbered = isinstance(getattr(env, "action_space", None), Discrete)  # A policy kept in an array gives 2.0 for 2.
    return int(plain) if isinstance(plain, int) or (numbered and isinstance(plain, float)) else 0
