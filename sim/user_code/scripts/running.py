"""Runs a script as `python script.py` would, except that it cannot wait, or open a window of its own.

It changes what belongs to the whole process, such as `sys.argv`, so a process runs one script at a time.
"""

import ast
import builtins
import importlib
import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from unittest.mock import patch

import gymnasium

from sim.files import read_text
from sim.user_code.errors import located
from sim.user_code.loading import MAX_SOURCE
from sim.user_code.old_gym import uses_old_api
from sim.user_code.scripts.interception import Observer, StopScript, intercepting

MAX_INPUTS = 100  # A script that asks more often than this is waiting for an answer that will never come.
_LIBRARIES = (Path(__file__).resolve().parents[2], Path(os.__file__).resolve().parent)


def run_script(path: Path | str, observer: Observer) -> bool:
    """Whether it reached its end, and was not stopped by the observer. A failure is an `AgentError`, with its line."""
    path = Path(path)
    source, module = read_text(path, MAX_SOURCE), ModuleType("__main__")
    module.__file__ = str(path.absolute())
    try:
        tree = ast.parse(source, str(path))
        with _as_main(path, module), _never_waiting(), intercepting(observer, uses_old_api(tree)):
            exec(compile(tree, str(path), "exec"), vars(module))
    except StopScript:
        return False
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
            raise located(error, [*filter(is_users_source, files)], str(path)) from error
    return True


@cache
def is_users_source(filename: str) -> bool:
    """Whether this file is neither TD Lab's, nor Python's, nor an installed package's."""
    path = Path(filename).resolve()
    installed = {"site-packages", "dist-packages"} & set(path.parts) or any(map(path.is_relative_to, _LIBRARIES))
    return not installed and path.is_file()  # Compiled code names sources that are not there.


def script_frames(innermost: FrameType | None = None) -> list[FrameType]:
    """The script's running functions, innermost first: on this thread, or on the one that has this frame."""
    frames = []
    for frame, _ in traceback.walk_stack(innermost or sys._getframe()):
        if frame.f_code is run_script.__code__:
            break
        if is_users_source(frame.f_code.co_filename):
            frames.append(frame)
    return frames


@contextmanager
def _as_main(path: Path, module: ModuleType) -> Iterator[None]:
    folder, before = path.resolve().parent, dict(sys.modules)
    gym = {"gym" + name.removeprefix("gymnasium"): sys.modules[name] for name in _modules_of(gymnasium.__name__)}
    # A student's agents.py must not mean TD Lab's package of that name.
    hidden = _modules_of("agents") if (folder / "agents.py").exists() else []
    for name in hidden:
        del sys.modules[name]
    sys.modules.update(gym, __main__=module)
    importlib.invalidate_caches()
    try:
        with patch.object(sys, "argv", [str(path)]), patch.object(sys, "path", [str(folder), *sys.path]):
            yield
    finally:
        for name in set(sys.modules) - set(before):
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if name in gym or (file and Path(file).is_relative_to(folder) and is_users_source(file)):
                del sys.modules[name]
        sys.modules.update({name: before[name] for name in ("__main__", *hidden)})


def _modules_of(package: str) -> list[str]:
    return [name for name in list(sys.modules) if name.partition(".")[0] == package]


@contextmanager
def _never_waiting() -> Iterator[None]:
    thread, answers = threading.get_ident(), iter([""] * MAX_INPUTS)

    def press_enter(prompt: object = "") -> str:
        if (answer := next(answers, None)) is None:
            raise EOFError("the script keeps waiting for input()")
        return answer

    def here(replacement: Callable[..., Any], usual: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: (replacement if threading.get_ident() == thread else usual)(*arguments)

    warnings.filterwarnings("ignore", message=".*non-interactive, and thus cannot be shown")
    os.environ["MPLBACKEND"] = "agg"
    with ExitStack() as undo:
        undo.enter_context(patch.object(time, "sleep", here(lambda _: None, time.sleep)))
        undo.enter_context(patch.object(builtins, "input", here(press_enter, builtins.input)))
        for name in ("exit", "quit"):  # The usual ones would close the program's standard input.
            undo.enter_context(patch.object(builtins, name, sys.exit, create=True))
        if matplotlib := sys.modules.get("matplotlib"):  # It reads the variable only as it is imported.
            matplotlib.use("agg")
        yield
