"""Making, stepping and drawing Gymnasium's environments, with a check on all that they return."""

import contextlib
import difflib
import importlib
import inspect
import math
import os
import sys
import warnings
from collections.abc import Iterator
from numbers import Number, Real
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec, load_env_creator
from gymnasium.wrappers import TimeLimit

from agents.values.model import Array
from sim.errors import InputError
from sim.settings import Choices
from sim.worlds.gym.errors import OLD_INTERFACE, BadResult, failure
from sim.worlds.gym.global_generators import GlobalGenerators
from sim.worlds.gym.names import GYM_PREFIX, RESERVED, parse_name

Env = gymnasium.Env[Any, Any]

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Environments import pygame to draw.


class ObjectSpec(EnvSpec):
    """Stands for the registry's entry in a copy of a user's object, whose only time limits are its wrappers'."""


@contextlib.contextmanager
def blamed(lead: str) -> Iterator[None]:
    """Hides an environment's warnings, and turns whatever it raises into a message that starts with `lead`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise failure(lead, error) from error


def make_env(id: str, render_mode: str | None = None) -> Env:
    """The environment without its registered time limit, which is the loop's to keep unless a wrapper can see it.

    It is never closed: closing Gymnasium's own environments shuts pygame down, and the window with it.
    """
    module, name, arguments = parse_name(id)
    with blamed(f"cannot open {GYM_PREFIX}{id[:80]}"):
        if module:
            with GlobalGenerators():
                _import(module)
        spec = gymnasium.registry.get(name)
        if spec and arguments:
            _check_arguments(spec, arguments)
        limit = None if spec and spec.additional_wrappers else -1
        # An environment that is registered to draw for a human would open a window of its own.
        drawing: dict[str, Any] = {"render_mode": render_mode}
        if not (render_mode or (spec and "render_mode" in spec.kwargs)):
            drawing = {}
        with GlobalGenerators():  # A world that is laid out at random is then the same each time.
            return gymnasium.make(name, max_episode_steps=limit, disable_env_checker=True, **drawing, **arguments)


def _check_arguments(spec: EnvSpec, arguments: dict[str, Any]) -> None:
    """Refuses an unknown argument, and a word in place of a number, since a misspelt `False` would count as true."""
    maker: Any = load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
    parameters = inspect.signature(maker).parameters.values()
    named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    defaults = {each.name: each.default for each in named if each.name not in RESERVED}
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
    for name, value in arguments.items():
        if name not in defaults and not takes_any:
            close = difflib.get_close_matches(name, defaults, n=1)
            hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(defaults) or 'none'}"
            raise InputError(f"{spec.id} has no argument called {name[:40]}; {hint}")
        default = defaults.get(name)
        if isinstance(default, Real) and isinstance(value, str):
            kind = "True or False" if isinstance(default, bool) else "a number"
            raise InputError(f"{spec.id}'s {name} must be {kind}, not {value[:40]!r}")


def _import(module: str) -> None:
    """The working folder is searched last, so that no file in it can stand in for a library."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.import_module(module)


def check_spaces(env: Env) -> None:
    if not (hasattr(env, "observation_space") and hasattr(env, "action_space")):
        raise InputError(f"{type(env.unwrapped).__name__} needs an observation_space and an action_space")


def can_draw(env: Env) -> bool:
    return "rgb_array" in env.metadata.get("render_modes", ())


def registered(env: Env) -> EnvSpec:
    """The environment's entry in the registry, which has its time limit and its mark for solved."""
    spec = env.unwrapped.spec
    assert spec is not None
    return spec if isinstance(spec, ObjectSpec) else gymnasium.spec(spec.id)


def solved_return(env: Env, has_arguments: bool) -> float | None:
    """The return that counts as solved. Arguments may make the registered one trivial or out of reach, so with any
    there is none.
    """
    return None if has_arguments else registered(env).reward_threshold


def wrappers(env: Env) -> Iterator[Env]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def built_in_limit(env: Env) -> int | None:
    """The shortest time limit among the environment's wrappers. No setting can lift it."""
    return min((each._max_episode_steps for each in wrappers(env) if isinstance(each, TimeLimit)), default=None)


def time_limit(env: Env) -> int | None:
    return min(filter(None, (built_in_limit(env), registered(env).max_episode_steps)), default=None)


def reset(env: Env, seed: int | None) -> Any:
    """The first observation."""
    result: Any = env.reset(seed=seed)
    if not isinstance(result, tuple | list) or len(result) != 2 or isinstance(result[1], Number):
        raise BadResult("its reset returned nothing" if result is None else OLD_INTERFACE)
    return result[0]


def step(env: Env, action: Any) -> tuple[Any, float, bool, bool]:
    """The observation, the reward, `terminated` and `truncated`."""
    result: Any = env.step(action)
    if not isinstance(result, tuple | list):
        raise BadResult(f"its step returned {result!r}, not five values")
    if len(result) != 5:
        raise BadResult(OLD_INTERFACE if len(result) == 4 else f"its step returned {len(result)} values, not five")
    observation, paid, terminated, truncated, _ = result
    try:
        reward = paid if isinstance(paid, float | int) else np.asarray(paid, float).item()
    except (TypeError, ValueError):
        reward = math.nan
    if not math.isfinite(reward):
        raise BadResult(f"it paid a reward of {paid}, and a reward must be one finite number")
    return observation, reward, bool(terminated), bool(truncated)


def render(env: Env) -> Array | None:
    """The picture of an environment that was made to draw, as RGB bytes. Grey, RGBA and 0 to 1 are converted."""
    with blamed(f"{registered(env).id} could not draw itself"):
        drawn: Any = env.render()
        if drawn is None:
            return None
        pixels = np.asarray(drawn)
        if pixels.ndim == 2:
            pixels = pixels[..., None]
        if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size:
            raise BadResult(f"an array of shape {np.shape(drawn)} is not a picture")
        if pixels.dtype != np.uint8:
            fractions = pixels.dtype.kind in "fb" and pixels.max() <= 1
            pixels = np.clip(pixels * (255.0 if fractions else 1.0), 0, 255).astype(np.uint8)
        return pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels[..., :3]


def refuse_maze_settings(title: str, choices: Choices) -> None:
    for name in ("slip", "living_reward"):
        if name in choices:
            raise InputError(f"{name} is a setting of mazes; {title} has moves and rewards of its own")


def refuse_longer_episodes(title: str, choices: Choices, longest: int | None) -> None:
    if longest and choices.get("step_limit", 0) > longest:
        raise InputError(f"step_limit can be at most {longest:,} in {title}")
