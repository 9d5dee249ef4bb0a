"""Recognises code that was written for the old Gym, before 0.26, and says what has changed in Gymnasium."""

import linecache
import re
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

IMPORT = "Gym has become Gymnasium: write import gymnasium as gym."
STEP = "Gymnasium's step returns five: state, reward, terminated, truncated, info."
RESET = "Gymnasium's reset returns a pair: write state, info = env.reset()."
SEED = "Gymnasium has no env.seed(n): write env.reset(seed=n)."
VARIABLE = re.compile(r"(?<![\w.])[\w.]+(?![\w.\[])")  # Not `pair[0]`, which knows that it has a pair.


def hint(error: BaseException, is_users: Callable[[FrameType], bool]) -> str | None:
    """A sentence on the change that caused this error, if one did."""
    if isinstance(error, ModuleNotFoundError) and error.name == "gym":
        return IMPORT
    places = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_users(frame)]
    linecache.checkcache()  # The file may have been edited since it last failed.
    lines = [(frame, linecache.getline(frame.f_code.co_filename, line)) for frame, line in places]
    last = lines[-1][1] if lines else ""
    if isinstance(error, ValueError) and "too many values to unpack (expected 4" in str(error) and ".step(" in last:
        return STEP
    if isinstance(error, AttributeError) and error.name == "seed" and hasattr(type(error.obj), "unwrapped"):
        return SEED
    used = (_value(name, frame) for frame, text in lines for name in VARIABLE.findall(text))
    if isinstance(error, LookupError | TypeError | ValueError) and any(map(is_reset_pair, used)):
        return RESET
    return None


def is_reset_pair(item: Any) -> bool:
    """Whether this is an observation with its info."""
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], dict)


def _value(dotted_name: str, frame: FrameType) -> Any:
    first, *attributes = dotted_name.split(".")
    item = frame.f_locals.get(first, frame.f_globals.get(first))
    for name in attributes:
        item = getattr(item, "__dict__", {}).get(name)  # A property would run the user's code.
    return item
