"""Shows an observer each reset and step of a script's environments, as the script sees them: through its wrappers."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

import gymnasium
import numpy as np
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from sim.user_code.old_gym import is_reset_pair

BLANK_PICTURE = (64, 64, 3)


class StopScript(BaseException):
    """An observer raises this to end the script. The script's `except Exception` does not catch it."""


class Outcome(NamedTuple):
    """What `env.step` returns."""

    observation: Any
    reward: Any
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class NeverTruncated(Outcome):
    """From a home-made environment whose `step` returns four results, and so has only one kind of ending."""


class Observer:
    """Is called on the script's thread, so the script waits for as long as a method takes."""

    def before_reset(self, env: Any) -> None:
        """By now the script has learned from the last step of its episode."""

    def after_reset(self, env: Any, observation: Any) -> Any:
        """Returns the observation that the script is given."""
        return observation

    def before_step(self, env: Any, action: Any) -> None:
        """By now a Q-learning script has learned from its last step, and a SARSA script too."""

    def after_step(self, env: Any, action: Any, outcome: Outcome) -> Outcome:
        """Returns what the script is given."""
        return outcome


@contextmanager
def intercepting(observer: Observer, old_api: bool = False) -> Iterator[None]:
    """Only this thread's calls are affected. With `old_api`, `reset` and `step` answer as they did before Gym 0.26."""
    calls, undo = _Calls(observer, old_api), ExitStack()

    def intercept(cls: type) -> None:
        for name in ("reset", "step", "render", "close"):
            if name in vars(cls):
                undo.enter_context(patch.object(cls, name, calls.in_place_of(vars(cls)[name], getattr(calls, name))))

    with undo:
        for cls in _subclasses(gymnasium.Env):
            intercept(cls)
        on_new_class = classmethod(lambda cls, **keywords: _on_new_class(cls, keywords, intercept))
        undo.enter_context(patch.object(gymnasium.Env, "__init_subclass__", on_new_class))
        undo.enter_context(patch.object(gymnasium, "make", functools.partial(_make, gymnasium.make)))
        for recorder in ("RecordVideo", "HumanRendering"):
            undo.enter_context(patch.object(gymnasium.wrappers, recorder, lambda env, *_, **__: env))
        yield


@contextmanager
def not_intercepting() -> Iterator[None]:
    """Puts the environments' own `reset` and `step` back for a while, for code that examines them."""
    with ExitStack() as undo:
        for cls in _subclasses(gymnasium.Env):
            for name in ("reset", "step"):
                if own := getattr(vars(cls).get(name), "intercepted", None):
                    undo.enter_context(patch.object(cls, name, own))
        yield


def _subclasses(cls: type) -> set[type]:
    children: list[type] = cls.__subclasses__()
    return {each for child in children for each in (child, *_subclasses(child))}


def _on_new_class(cls: type, keywords: dict[str, Any], intercept: Callable[[type], None]) -> None:
    super(gymnasium.Env, cls).__init_subclass__(**keywords)  # type: ignore[misc]
    intercept(cls)


def _make(make: Callable[..., Any], id: Any, *arguments: Any, **keywords: Any) -> Any:
    """Tutorials outlive versions, so a retired one such as Taxi-v3 means the one that is installed."""
    if isinstance(id, str) and ":" not in id and id not in gymnasium.registry:
        namespace, name, version = parse_env_id(id)
        newest = find_highest_version(namespace, name)
        if version is not None and newest is not None and version < newest:
            id = get_env_id(namespace, name, newest)
    return make(id, *arguments, **keywords)


class _Calls:
    def __init__(self, observer: Observer, old_api: bool) -> None:
        self._observer, self._old_api = observer, old_api
        self._thread = threading.get_ident()
        self._inside = False  # A wrapper's call of the environment within it is not the script's.

    def in_place_of(self, method: Callable[..., Any], replacement: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(env: Any, *arguments: Any, **keywords: Any) -> Any:
            if threading.get_ident() != self._thread or (self._inside and replacement != self.render):
                return method(env, *arguments, **keywords)
            inside, self._inside = self._inside, True
            try:
                return replacement(functools.partial(method, env), env, *arguments, **keywords)
            finally:
                self._inside = inside

        vars(call)["intercepted"] = method
        return call

    def reset(self, reset: Callable[..., Any], env: Any, *arguments: Any, **options: Any) -> Any:
        self._observer.before_reset(env)
        result = reset(*arguments, **options)
        if not is_reset_pair(result):
            return self._observer.after_reset(env, result)  # A home-made environment may give no info.
        observation = self._observer.after_reset(env, result[0])
        return observation if self._old_api else (observation, result[1])

    def step(self, step: Callable[..., Any], env: Any, action: Any) -> tuple[Any, ...]:
        self._observer.before_step(env, action)
        result = step(action)
        four = len(result) == 4
        outcome = NeverTruncated._make((*result[:3], False, result[3])) if four else Outcome._make(result)
        outcome = self._observer.after_step(env, action, outcome)
        if self._old_api and outcome.truncated and not four:
            outcome = outcome._replace(info={**outcome.info, "TimeLimit.truncated": not outcome.terminated})
        if four or self._old_api:
            return outcome.observation, outcome.reward, outcome.terminated or outcome.truncated, outcome.info
        return tuple(outcome)

    def render(self, render: Callable[..., Any], env: Any, *_: Any, **__: Any) -> Any:
        """Gymnasium draws with pygame, which would take over the window."""
        mode = getattr(env, "render_mode", None) or ""
        if mode.startswith("ansi"):
            return render()
        return np.zeros(BLANK_PICTURE, np.uint8) if mode.startswith("rgb_array") else None

    def close(self, close: Callable[..., Any], env: Any) -> None:
        """Gymnasium's own would shut pygame down."""
