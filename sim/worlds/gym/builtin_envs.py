"""Tells from an environment's classes whether its `reset` and `step` are Gymnasium's own, which only sample `P`."""

import inspect
from typing import Any

from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, RecordEpisodeStatistics, TimeLimit

from sim.worlds.gym.env import Env, wrappers

SAMPLERS = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv)
# TimeLimit is among these because the learning loop applies the time limit itself.
PASSIVE_WRAPPERS = (OrderEnforcing, PassiveEnvChecker, RecordEpisodeStatistics, TimeLimit)
FREE_TO_OVERRIDE = ("__init__", "render", "close")


def wrappers_change_nothing(env: Env) -> bool:
    return all(_as_shipped(wrapper, PASSIVE_WRAPPERS) for wrapper in wrappers(env))


def samples_its_table(env: Env) -> bool:
    fickle = getattr(env.unwrapped, "fickle_passenger", False)  # Taxi's table leaves this rule out.
    return wrappers_change_nothing(env) and _as_shipped(env.unwrapped, SAMPLERS) and not fickle


def _as_shipped(part: Any, classes: tuple[type, ...]) -> bool:
    """Whether it is one of these, with no method replaced by a subclass, on the instance or on the class itself."""
    base = next((each for each in classes if isinstance(part, each)), None)
    if base is None:
        return False
    additions = [vars(part), *(vars(each) for each in type(part).__mro__ if each not in base.__mro__)]
    for members in additions:
        for name, member in members.items():
            if name not in FREE_TO_OVERRIDE and (callable(getattr(base, name, None)) or isinstance(member, property)):
                return False
    files = {inspect.getfile(each) for each in base.__mro__ if each.__module__.startswith("gymnasium.")}
    codes = [getattr(getattr(base, name), "__code__", None) for name in ("reset", "step")]
    return all(code is not None and code.co_filename in files for code in codes)
