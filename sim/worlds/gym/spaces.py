"""Turns Gymnasium's spaces into numbered actions, and into numbered states or rows of variables."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Space, Tuple

from agents.values.model import Array
from sim.errors import InputError
from sim.worlds.gym.errors import BadResult

MAX_STATES = 1_000_000
MAX_ACTIONS = 64
MAX_VARIABLES = 32
UNBOUNDED = 1e6  # A bound beyond this is none. Environments write that as infinity, or as the largest float.

Keys = tuple[str | int, ...]


def action_values(title: str, space: Space[Any], bins: int) -> list[Any]:
    """What to pass to `step` for each numbered action. A continuous action's choices include both its ends."""
    if isinstance(space, Discrete):
        if space.n > MAX_ACTIONS:
            raise InputError(f"{title} has {space.n:,} actions; the limit is {MAX_ACTIONS}")
        return list(range(space.start, space.start + space.n))
    if not isinstance(space, Box):
        raise InputError(f"{title}'s actions are a {type(space).__name__}; TD Lab needs a Discrete or one number")
    if space.low.size != 1:
        raise InputError(f"{title}'s action is {space.low.size} numbers at once; only a single one can be binned")
    if not space.is_bounded():
        raise InputError(f"{title}'s action has no bounds, so it cannot be cut into bins")
    return list(np.linspace(space.low, space.high, bins).astype(space.dtype))


def _parts(space: Space[Any], path: Keys = ()) -> Iterator[tuple[Keys, Space[Any]]]:
    """Each space inside any tuples and dictionaries, with the keys that lead to it."""
    if isinstance(space, Dict | Tuple):
        for key, part in space.spaces.items() if isinstance(space, Dict) else enumerate(space.spaces):
            yield from _parts(part, (*path, key))
    else:
        yield path, space


def _size(part: Space[Any]) -> int:
    return math.prod(part.shape or ())


def _levels(space: Space[Any]) -> list[tuple[int, int]] | None:
    """The first value and the count of each variable, if all are discrete."""
    levels: list[tuple[int, int]] = []
    for _, part in _parts(space):
        if isinstance(part, Discrete):
            levels.append((int(part.start), int(part.n)))
        elif isinstance(part, MultiDiscrete):
            levels += zip(part.start.ravel().tolist(), part.nvec.ravel().tolist(), strict=True)
        elif isinstance(part, MultiBinary):
            levels += [(0, 2)] * _size(part)
        else:
            return None
    return levels


def finite_shape(title: str, space: Space[Any]) -> tuple[int, ...] | None:
    """The axes that the states are numbered along, or None for a vector. Refuses any other observation."""
    for path, part in _parts(space):
        if not isinstance(part, Box | Discrete | MultiDiscrete | MultiBinary):
            raise InputError(
                f"{title}'s observation {'holds' if path else 'is'} a {type(part).__name__}; TD Lab needs a Box, "
                "Discrete, MultiDiscrete or MultiBinary, or a Tuple or Dict of those"
            )
    if not 1 <= (size := sum(_size(part) for _, part in _parts(space))) <= MAX_VARIABLES:
        raise InputError(f"{title}'s observation has {size:,} numbers; the limit is {MAX_VARIABLES}")
    shape = tuple(count for _, count in _levels(space) or ())
    if math.prod(shape) > MAX_STATES:
        raise InputError(f"{title} has {math.prod(shape):,} states; the limit is {MAX_STATES:,}")
    return shape or None


def variable_names(space: Space[Any]) -> list[str]:
    """A dictionary's keys name its variables. Others are numbered."""
    names: list[str] = []
    finite = bool(_levels(space))
    for path, part in _parts(space):
        for index in range(_size(part)):
            if any(isinstance(key, str) for key in path):
                names.append(".".join(map(str, path)) + (f"[{index}]" if _size(part) > 1 else ""))
            else:
                names.append(f"part {len(names) + 1}" if finite else f"s{len(names)}")
    return names


def bounds(space: Space[Any]) -> tuple[Array, Array]:
    """The least and the greatest value of each variable."""
    pairs: list[tuple[float, float]] = []
    for _, part in _parts(space):
        if isinstance(part, Box):
            pairs += zip(part.low.ravel().tolist(), part.high.ravel().tolist(), strict=True)
        else:
            pairs += [(first, first + count - 1) for first, count in _levels(part) or ()]
    low, high = np.array(pairs, float).T.copy()
    return low, high


def _numbers(observation: Any, space: Space[Any]) -> list[Any]:
    """An observation's variables, in the order of its space."""
    if isinstance(observation, int):
        return [observation]
    if space.shape is not None:  # Not a tuple or a dictionary. This is the quickest way to ask.
        return np.asarray(observation).ravel().tolist()
    assert isinstance(space, Dict | Tuple)
    if isinstance(space, Dict):
        pairs = [(observation[key], part) for key, part in space.spaces.items()]
    else:
        pairs = list(zip(observation, space.spaces, strict=True))
    return [number for pair in pairs for number in _numbers(*pair)]


def observation_writer(space: Space[Any], row: Array) -> Callable[[Any], None]:
    """A function that puts an observation in `row`, once it is sure that no table can be indexed past its end."""
    levels = _levels(space) or []

    def write_vector(observation: Any) -> None:
        try:
            values = _numbers(observation, space)
            usable = len(values) == len(row) and math.isfinite(sum(values))
        except (TypeError, ValueError, LookupError):
            usable = False
        if not usable:
            raise BadResult(f"its observation {observation!r} is not {len(row)} finite numbers")
        row[:] = values

    def write_number(observation: Any) -> None:
        state = 0
        try:
            for value, (first, count) in zip(_numbers(observation, space), levels, strict=True):
                if not first <= value < first + count or value != int(value):
                    raise ValueError(value)
                state = state * count + int(value) - first
        except (TypeError, ValueError, LookupError):
            raise BadResult(f"its observation {observation!r} is outside {space}") from None
        row[0] = state

    return write_number if levels else write_vector
