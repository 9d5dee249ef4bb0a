"""Reads the worlds and the counts that the functions of the API are given."""

import os
import textwrap
from numbers import Real
from typing import Any, cast

from sim.errors import InputError
from sim.worlds.catalog import open_world, parse_world
from sim.worlds.world import World

MAX_COUNT = 10**15

WorldLike = Any  # A world's name, a file, a maze's or a graph's text, or a Gymnasium environment.


def as_world(world: WorldLike, legend: str | None = None) -> World:
    """A string is a world's text if it has a line break."""
    if isinstance(world, str) and "\n" in world:
        return parse_world(textwrap.dedent(world), "Your world", legend)
    if isinstance(world, str | os.PathLike):
        return open_world(os.fspath(world), legend)
    if legend is not None:
        raise InputError("a legend says what the symbols in a maze's file or text mean, and this is neither")
    if isinstance(world, World):
        return world
    from sim.worlds.gym.opening import open_object  # Gymnasium is slow to import.

    return open_object(world)


def as_count(name: str, value: Any, least: int = 1, most: int = MAX_COUNT) -> int:
    """Takes 1e6 as well as 1_000_000."""
    if not (isinstance(value, Real) and least <= cast(float, value) <= most and float(value).is_integer()):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r:.40}")
    return int(cast(float, value))
