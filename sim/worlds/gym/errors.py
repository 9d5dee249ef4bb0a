"""Turns what a Gymnasium environment raises into one message, with the file and line at fault."""

import re
import sysconfig
from pathlib import Path

import gymnasium
import numpy as np

import agents
from sim.errors import InputError
from sim.tracebacks import deepest_place, one_line, summary

OLD_INTERFACE = (
    "it has the old Gym interface. Gymnasium's reset(seed=None, options=None) returns (observation, info), "
    "and its step returns (observation, reward, terminated, truncated, info)"
)
# How the old interface fails inside Gymnasium's own wrappers.
_OLD_SIGNS = re.compile(r"reset\(\) got an unexpected keyword argument '(seed|options)'|\(expected 5, got 4\)")

_GYMNASIUM = Path(gymnasium.__file__).parent
_NEVER_AT_FAULT = Path(__file__).parents[2], Path(agents.__file__).parent, Path(np.__file__).parent


class BadResult(ValueError):
    """The environment returned something that cannot be used."""


def _installed(file: str) -> bool:
    return Path(file).is_relative_to(sysconfig.get_path("purelib"))


def _in_an_environment(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(_GYMNASIUM):
        return path.parent.parent == _GYMNASIUM / "envs"
    standard = path.is_relative_to(sysconfig.get_path("stdlib")) and not _installed(file)
    compiled = path.suffix in (".pyx", ".pxd")
    return not (file.startswith("<frozen") or standard or compiled or any(map(path.is_relative_to, _NEVER_AT_FAULT)))


def failure(lead: str, error: BaseException) -> InputError:
    """The user's own line is named if there is one, and otherwise that of an installed environment."""
    if _OLD_SIGNS.search(str(error)):
        return InputError(f"{lead}: {OLD_INTERFACE}")
    place = deepest_place(error, lambda file: _in_an_environment(file) and not _installed(file))
    if place := place or deepest_place(error, _in_an_environment):
        return InputError(f"{lead}: {place}: {summary(error)}")
    plain = isinstance(error, BadResult | gymnasium.error.Error)
    return InputError(f"{lead}: {one_line(error) if plain else summary(error)}")
