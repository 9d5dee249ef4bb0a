"""Where a Gymnasium world gets its environments: from the registry, or as copies of a user's own object."""

import copy
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any, NamedTuple

from gymnasium.envs.registration import EnvSpec

from sim.worlds.gym.builtin_envs import wrappers_change_nothing
from sim.worlds.gym.env import Env, ObjectSpec, blamed, make_env, wrappers
from sim.worlds.gym.names import GYM_PREFIX, parse_name


class Source(NamedTuple):
    name: str
    title: str
    make: Callable[..., Env]  # Gives a fresh environment. It may be given a render mode.
    has_arguments: bool = False


def by_name(id: str) -> Source:
    name = parse_name(id)
    return Source(GYM_PREFIX + id, name.title, partial(make_env, id), bool(name.arguments))


def by_copying(env: Env) -> Source:
    """The object is copied at once, so that neither it nor the world is touched by what happens to the other."""
    spec = env.unwrapped.spec
    title = spec.id if spec else type(env.unwrapped).__name__
    with blamed(f"cannot copy {title}, which TD Lab must do to leave your environment as it is"):
        kept = _copied(env)
    # A wrapper may change what the variables, the actions and the rewards mean, so nothing is assumed of it.
    given: dict[str, Any] = vars(spec) if spec and wrappers_change_nothing(env) else {"id": "Environment"}
    entry = {each.name: given[each.name] for each in fields(EnvSpec) if each.init and each.name in given}
    own = kept.unwrapped.spec = ObjectSpec(**entry)
    own.id, own.max_episode_steps, own.reward_threshold = title, None, None

    def make(render_mode: str | None = None) -> Env:
        with blamed(f"cannot copy {title}"):
            return _copied(kept)

    return Source(f"<{title}>", title, make)


def _copied(env: Env) -> Env:
    """pygame's windows and clocks cannot be copied. An environment opens them when it finds None in their place."""
    parts = (value for layer in (*wrappers(env), env.unwrapped) for value in vars(layer).values())
    left_out: dict[int, Any] = {id(part): None for part in parts if _is_pygames(part)}
    twin = copy.deepcopy(env, left_out)
    # Some environments copy themselves by being made afresh, which loses the spec and restores the render mode.
    twin.unwrapped.spec, twin.unwrapped.render_mode = env.unwrapped.spec, None
    return twin


def _is_pygames(part: Any) -> bool:
    members = part if isinstance(part, list) and part else [part]
    return all(type(each).__module__.startswith("pygame") and "Rect" not in type(each).__name__ for each in members)
