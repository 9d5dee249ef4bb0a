"""Checks one file, in this process: a training script, a notebook, or a file with an agent class."""

import random
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from sim.errors import InputError
from sim.homework.judging.scripts import judge_script
from sim.homework.judging.verdict import Judgement, methods_in, weigh
from sim.homework.marking.agent_trial import check_agent, defines_agent
from sim.homework.marking.failures import excuse
from sim.homework.marking.probing import Probe, revised, worth_probing
from sim.homework.marking.result import Result
from sim.homework.recording.script_recorder import ScriptRecorder
from sim.homework.running.script import Script, StopScript
from sim.homework.running.source import NOTEBOOK, UnreadableError, read_sources, script_frames
from sim.user_code import old_gym
from sim.user_code.errors import AgentError, located
from sim.user_code.time_limit import TooSlowError, raise_in_thread

FIRST_LOOK = 2.0  # A wrong script often never ends, so one that runs for this many seconds is judged as it goes.
LEAST_PROBING = 3.0  # The run with test values is allowed at least this many seconds.


class Played(NamedTuple):
    finished: bool
    error: AgentError | None = None
    line: int | None = None  # The script was on this line when its time ran out.


def check_file(path: Path, rule: str | None, table: str | None, seconds: float = 60.0) -> Result:
    """`rule` is the one that was asked for, and `table` the name of a script's table. Either may be left open."""
    try:
        sources = read_sources(path)
        if path.suffix.lower() != NOTEBOOK and defines_agent(sources[str(path)]):
            with _repeatable():
                return _result(path, check_agent(path, sources, rule))
    except (UnreadableError, TooSlowError) as error:
        return Result(str(path), "unchecked", str(error))
    except SyntaxError as error:
        return _failure(path, located(error, (), str(path)), error, None)
    except InputError as error:
        return _failure(path, error, error.__cause__, None)
    return _check_script(path, rule, table, seconds)


def _check_script(path: Path, rule: str | None, table: str | None, seconds: float) -> Result:
    script, recorder, began = Script(path), _JudgedAsItGoes(table), time.monotonic()
    finished, error, line = _play(script, recorder, seconds)
    failure = error and _failure(path, error, error.__cause__, script)
    if failure and failure.mark == 0:
        return failure
    methods = methods_in(recorder, rule, table)
    if finished and (wanted := worth_probing(weigh(methods, rule))):
        probe = Probe(wanted)
        _play(Script(path), probe, max(min(2 * (time.monotonic() - began), seconds / 4), LEAST_PROBING))
        methods = revised(methods, methods_in(probe, rule, table, probed=True), script.sources, recorder.time_outs > 0)
    verdict = judge_script(recorder, script, methods, rule, finished)
    if script.old.imports_gym:
        verdict = verdict._replace(found=verdict.found._replace(notes=(*verdict.found.notes, old_gym.IMPORT)))
    if finished or verdict.found.mistake:
        return _result(path, verdict)
    slow = f"It had not finished after {seconds:g} s{f', and was at line {line}' if line else ''}."
    unfinished = failure or Result(str(path), "unchecked", f"{slow} --seconds gives it longer.")
    return unfinished._replace(message=f"{unfinished.message.rstrip('.')}. {_right_part(verdict)}".strip())


class _JudgedAsItGoes(ScriptRecorder):
    def __init__(self, table: str | None) -> None:
        super().__init__()
        self._table_name = table
        self._began, self._next_look = time.monotonic(), FIRST_LOOK

    def between_steps(self) -> None:
        super().between_steps()
        if self.steps % 1024 == 0 and time.monotonic() - self._began > self._next_look:
            self._next_look *= 5
            faults = {method.diagnosis.fault for method in methods_in(self, None, self._table_name)}
            # A redrawn action does not stop the script, whose source may show a maximum over the legal actions.
            if faults - {None, "redrawn-action"}:
                raise StopScript


def _play(script: Script, recorder: ScriptRecorder, seconds: float) -> Played:
    """Runs the script to its end, or until the time is up."""
    thread, over, lines = threading.get_ident(), threading.Event(), list[int]()

    def stop_when_late() -> None:
        late = not over.wait(seconds)
        while late:  # A bare `except` in the script may swallow StopScript, so it is raised until the script ends.
            with suppress(LookupError):
                lines.append(script_frames(sys._current_frames()[thread])[0].f_lineno)
            if script.is_running:
                raise_in_thread(thread, StopScript)
            late = not over.wait(0.1)

    threading.Thread(target=stop_when_late, daemon=True).start()
    try:
        with _repeatable():
            return Played(script.run_script(recorder), None, next(iter(lines), None))
    except AgentError as error:
        return Played(False, error)
    finally:
        over.set()
        recorder.end()


@contextmanager
def _repeatable() -> Iterator[None]:
    """A mark should not depend on luck. A NumPy generator with no seed, as in Gymnasium, takes one from `randbits`."""
    random.seed(0)
    np.random.seed(0)
    with patch("numpy.random.bit_generator.randbits", random.Random(0).getrandbits, create=True):
        yield


def _result(path: Path, verdict: Judgement) -> Result:
    found = verdict.found
    right = Result(str(path), "right", verdict.summary, None, None, found.notes, found.rule, found.alpha, found.gamma)
    if wrong := found.mistake:
        where = f" See {Path(wrong.place.file).name}, line {wrong.place.line}." if wrong.place else ""
        message, line = f"{wrong.message}{where} {_right_part(verdict)}".strip(), wrong.place and wrong.place.line
        return right._replace(verdict="wrong", message=message, fault=wrong.fault, line=line)
    if found.doubt:
        return right._replace(verdict="unchecked", message=f"{found.doubt} {_right_part(verdict)}".strip())
    return right


def _right_part(verdict: Judgement) -> str:
    return verdict.summary and f"These updates are right: {verdict.summary}"


def _failure(path: Path, error: InputError, cause: BaseException | None, script: Script | None) -> Result:
    place, reason = re.search(r", line (\d+): ", str(error)), cause and excuse(cause, script)
    line = int(place[1]) if place else None
    return Result(str(path), "unchecked" if reason else "failed", f"{reason or ''} {error}".strip(), line=line)
