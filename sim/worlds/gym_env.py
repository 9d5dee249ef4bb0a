"""Making and drawing Gymnasium's environments, quietly and with no display."""

import os
import warnings
from typing import Any

import gymnasium
import numpy as np

from agents.model import Array
from sim.errors import InputError
from sim.settings import Choices

Env = gymnasium.Env[Any, Any]
PREFIX = "gym:"

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Environments import pygame to draw.


def make_env(id: str) -> Env:
    """The environment with no time limit, which is the loop's to keep.

    It is never closed: closing Gymnasium's own environments shuts pygame down, and the window with it.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(id, max_episode_steps=-1, disable_env_checker=True)
    except Exception as error:  # Environments are other people's code, and raise what they like.
        raise InputError(f"cannot open {PREFIX}{id[:80]}: {one_line(error)}") from None


def registered(env: Env) -> gymnasium.envs.registration.EnvSpec:
    """The environment's entry in the registry, which has its time limit and its mark for solved."""
    assert env.spec is not None
    return gymnasium.spec(env.spec.id)


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


def render(env: Env) -> Array | None:
    """The environment's own picture, or None if it cannot draw one."""
    if "rgb_array" not in env.metadata.get("render_modes", ()):
        return None
    inner = env.unwrapped
    # Drawing starts pygame's display, which has no effect if the window has started it already.
    driver_chosen = "SDL_VIDEODRIVER" in os.environ
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    mode, inner.render_mode = inner.render_mode, "rgb_array"
    try:
        with warnings.catch_warnings(action="ignore"):
            return np.asarray(inner.render(), np.uint8)
    except Exception as error:
        raise InputError(f"{registered(env).id} could not draw itself: {one_line(error)}") from error
    finally:
        inner.render_mode = mode
        if not driver_chosen:
            del os.environ["SDL_VIDEODRIVER"]


def refuse_maze_settings(title: str, choices: Choices) -> None:
    for name in ("slip", "living_reward"):
        if name in choices:
            raise InputError(f"{name} is a setting of mazes; {title} has moves and rewards of its own")
