"""A user's own agent: loading its file, what it is given, and where its mistakes are."""

import inspect
import itertools
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from numpy.random import Generator

from sim.errors import InputError
from sim.files import read_text

MAX_SOURCE = 2_000_000
METHODS = ("values", "learn")
_loads = itertools.count()


class AgentError(InputError):
    """A user's agent failed. The message names the file and the line."""


class Task(NamedTuple):
    """What an agent's constructor is told."""

    actions: int  # How many values to give for a state: one for each action, or one in all under prediction.
    states: int | None  # How many there are, in a finite world.
    low: tuple[float, ...]  # The usual range of each variable, in any other world.
    high: tuple[float, ...]
    initial_q: float
    rng: Generator  # Random numbers that follow the seed, and step back with the run.


class Transition(NamedTuple):
    """One step to learn from."""

    state: Any  # A number in a finite world, and otherwise a tuple of variables.
    action: int
    reward: float
    next_state: Any
    terminated: bool  # False when the episode was only cut off by its time limit.
    alpha: float
    gamma: float
    target: float  # By the run's rule, from the agent's own values.
    td_error: float


def load_agent(path: Path | str) -> type:
    """Runs a Python file, and returns its class with `values` and `learn`: the last, if it defines several."""
    path = Path(path)
    source = read_text(path, MAX_SOURCE)
    module = ModuleType(f"tdlab_agent_{next(_loads)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses look for their module there.
    if str(path.absolute().parent) not in sys.path:  # So that it can import its neighbours, as a script can.
        sys.path.append(str(path.absolute().parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise blame(error, {str(path)}, str(path)) from error
    own = [item for item in vars(module).values() if inspect.isclass(item) and item.__module__ == module.__name__]
    agents = [cls for cls in own if is_agent(cls)]
    if not agents:
        raise AgentError(f"{path} has no class with the methods values(state) and learn(step)")
    return agents[-1]


def is_agent(cls: Any) -> bool:
    return inspect.isclass(cls) and all(callable(getattr(cls, name, None)) for name in METHODS)


def source_of(method: Callable[..., Any]) -> tuple[str, int]:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(method), 1)


def blame(error: BaseException, files: set[str], otherwise: str) -> AgentError:
    """The error at the deepest line that lies in the user's own files, or else at the place `otherwise`."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    detail = str(error)
    if isinstance(error, SyntaxError):
        places, detail = [*places, (error.filename or "", error.lineno)], error.msg
    own = [f"{file}, line {line}" for file, line in places if file in files]
    detail = " ".join(detail.split())[:300]
    return AgentError(f"{own[-1] if own else otherwise}: {type(error).__name__}{': ' if detail else ''}{detail}")
