"""A user's `features` function: loading it, and calling it within a time limit with its answers checked."""

import inspect
import math
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.settings import Choices, FeatureCode, is_agent_file
from sim.user_code.agent_thread import guarded
from sim.user_code.errors import AgentError, located, source_of
from sim.user_code.loading import run_file
from sim.user_code.time_limit import TimeLimit

FORMS = "features(state) or features(state, action)"


class FeatureTask(NamedTuple):
    """What a function with an argument called `task` is told."""

    actions: int
    action_names: tuple[str, ...]
    states: int | None  # How many states a finite world has.
    shape: tuple[int, ...] | None  # The axes that they are numbered along, such as a maze's rows and columns.
    state_names: tuple[str, ...] | None
    low: tuple[float, ...]  # The usual range of each variable, in any other world.
    high: tuple[float, ...]

    def cell(self, state: int) -> tuple[int, ...]:
        """A maze's row and column, from 0 at the top left."""
        if self.shape is None:
            raise ValueError("only a finite world has cells; here the state is a tuple of variables")
        return tuple(map(int, np.unravel_index(state, self.shape)))


def load_features(source: Path | str | Callable[..., Any]) -> FeatureCode:
    """Runs a Python file and takes its `features`, or takes a function as it is."""
    function = source if callable(source) else vars(run_file(Path(source))).get("features")
    if not callable(function):
        raise AgentError(f"{source} has no function {FORMS}")
    code = FeatureCode(f"{getattr(source, '__name__', 'features')}()" if callable(source) else source)
    code.function = function
    return code


def with_features(choices: Choices, load: Callable[[Any], FeatureCode] = load_features) -> dict[str, Any]:
    """Loads the features that these choices name, if they are a user's. Never call it on choices from a file."""
    source = choices.get("features")
    if not (callable(source) or is_agent_file(source)):
        return dict(choices)
    return {"agent": "linear", **choices, "features": load(source)}


class FeatureFunction:
    """Gives a state's features by name. Those in a sequence are named by their places."""

    def __init__(self, function: Callable[..., Any], task: FeatureTask) -> None:
        file, line = source_of(function)
        self._function, self._files, self.place = function, {file}, f"{file}, line {line}"
        self._call = guarded(TimeLimit(self._files), self._checked, self._explain)
        parameters = dict(inspect.signature(function).parameters)
        self._extra = {"task": task} if parameters.pop("task", None) else {}
        needed = [name for name, each in parameters.items() if each.default is each.empty or name == "action"]
        if len(needed) not in (1, 2):
            raise AgentError(f"{self.place}: write {FORMS}; either may also take `task`, last")
        self.takes_action = len(needed) == 2
        self.length: int | None = None  # This is the length of its answers, if they are sequences.

    def __call__(self, *arguments: Any) -> dict[Hashable, float]:
        return self._call(arguments)

    def _explain(self, error: BaseException, arguments: tuple[Any, ...]) -> AgentError:
        call = f"features({', '.join(map(repr, arguments)):.100})"
        return AgentError(f"{located(error, self._files, self.place)}, in {call}")

    def _checked(self, arguments: tuple[Any, ...]) -> dict[Hashable, float]:
        given = self._function(*arguments, **self._extra)
        try:
            if isinstance(given, str | bytes | set):
                raise TypeError
            named = given._asdict() if hasattr(given, "_asdict") else given
            pairs = named.items() if isinstance(named, Mapping) else enumerate(named)
            numbers = {name: float(value) for name, value in pairs}
        except (TypeError, ValueError):
            if inspect.isgenerator(given):  # The mistake may be in its own code.
                raise
            raise ValueError(f"features must return numbers, in a list or a dict, not {given!r:.60}") from None
        for name, value in numbers.items():
            if not math.isfinite(value):
                raise ValueError(f"feature {name!r:.40} is {value}, and must be a finite number")
        if not isinstance(given, Mapping):
            if self.length not in (None, len(numbers)):
                raise ValueError(f"features returned {len(numbers)} numbers, after {self.length}; only a dict may vary")
            self.length = len(numbers)
        return numbers
