"""Shows an observer each reset and step of a script's environments, as the script sees them: through its wrappers."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol
from unittest.mock import patch

import gymnasium
import numpy as np

from sim.homework.running.old_calls import OldCalls
from sim.user_code.old_gym import is_reset_pair

BLANK_PICTURE = (64, 64, 3)


class Observer(Protocol):
    """Its methods are called on the script's thread, so the script waits for as long as they take."""

    in_environment: bool  # Set while an environment's own code runs.

    def made(self, env: Any) -> None: ...

    def before_reset(self, env: Any) -> None: ...

    def after_reset(self, env: Any, observation: Any) -> None: ...

    def before_step(self, env: Any) -> None: ...

    def after_step(self, env: Any, action: Any, result: tuple[Any, ...], one_ending: bool) -> bool:
        """`result` is the observation, the reward, `terminated` and `truncated`. Returns the `truncated` to give."""


@contextmanager
def intercepting(observer: Observer, old: OldCalls) -> Iterator[None]:
    """Only this thread's calls are affected."""
    calls, undo = _Calls(observer, old), ExitStack()

    def intercept(cls: type) -> None:
        for name in ("reset", "step", "render", "close"):
            if name in vars(cls):
                undo.enter_context(patch.object(cls, name, calls.in_place_of(vars(cls)[name], name)))

    with undo:
        for cls in _subclasses(gymnasium.Env):
            intercept(cls)
        on_new_class = classmethod(lambda cls, **keywords: _on_new_class(cls, keywords, intercept))
        undo.enter_context(patch.object(gymnasium.Env, "__init_subclass__", on_new_class))
        undo.enter_context(patch.object(gymnasium, "make", calls.in_place_of(gymnasium.make, "make")))
        for name in ("RecordVideo", "HumanRendering", "Monitor"):
            undo.enter_context(patch.object(gymnasium.wrappers, name, lambda env, *_, **__: env, create=True))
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


class _Calls:
    def __init__(self, observer: Observer, old: OldCalls) -> None:
        self._observer, self._old, self._thread = observer, old, threading.get_ident()

    def in_place_of(self, method: Callable[..., Any], name: str) -> Callable[..., Any]:
        """Wraps the method, so that the script's own calls go to this class's method of the same name."""
        observer, replacement = self._observer, getattr(self, name)

        @functools.wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            # When a wrapper calls the environment inside it, that is not another step of the script's.
            inside = observer.in_environment
            if (inside and name != "render") or threading.get_ident() != self._thread:
                return method(*arguments, **keywords)
            observer.in_environment = True
            try:
                return replacement(method, *arguments, **keywords)
            finally:
                observer.in_environment = inside

        vars(call)["intercepted"] = method
        return call

    def make(self, make: Callable[..., Any], id: Any, *arguments: Any, **keywords: Any) -> Any:
        env = make(self._old.installed_version(id), *arguments, **self._old.without_retired(keywords))
        self._observer.made(env)
        return env

    def reset(self, reset: Callable[..., Any], env: Any, *arguments: Any, **options: Any) -> Any:
        self._observer.before_reset(env)
        with_info = options.pop("return_info", False) or not self._old.reset_gives_one
        result = reset(env, *arguments, **options)
        observation = result[0] if is_reset_pair(result) else result  # A home-made environment may give no info.
        self._observer.after_reset(env, observation)
        return result if with_info else observation

    def step(self, step: Callable[..., Any], env: Any, action: Any = None, *more: Any, **keywords: Any) -> Any:
        self._observer.before_step(env)
        result = step(env, action, *more, **keywords)
        if not (isinstance(result, tuple | list) and len(result) >= 3):
            return result
        if len(result) != 5:  # A home-made environment, with one kind of ending.
            self._observer.after_step(env, action, (*result[:3], False), True)
            return result
        observation, reward, terminated, _, info = result
        truncated = self._observer.after_step(env, action, tuple(result[:4]), self._old.step_gives_four)
        if not self._old.step_gives_four:
            return observation, reward, terminated, truncated, info
        info = {**info, "TimeLimit.truncated": not terminated} if truncated else info
        return observation, reward, terminated or truncated, info

    def render(self, render: Callable[..., Any], env: Any, mode: Any = None, *_: Any, **__: Any) -> Any:
        """Gymnasium draws with pygame, which is slow and would take over the window."""
        own = getattr(env, "render_mode", None) or ""
        if own.startswith("ansi"):
            return render(env)
        mode = mode if isinstance(mode, str) else own
        if mode.startswith("rgb_array"):
            return np.zeros(BLANK_PICTURE, np.uint8)
        return "" if mode == "ansi" else None

    def close(self, close: Callable[..., Any], env: Any) -> None:
        """Does nothing, since Gymnasium's own `close` would shut pygame down."""
