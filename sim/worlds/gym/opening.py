"""Opens a Gymnasium environment as a world: compiled if it only samples a table of transitions, and stepped if not."""

import gymnasium

from sim.errors import InputError
from sim.worlds.gym.env import Env, check_spaces, make_env, registered
from sim.worlds.gym.names import parse_name
from sim.worlds.gym.source import Source, by_copying, by_name
from sim.worlds.gym.stepped_world import SteppedWorld
from sim.worlds.gym.table import table_world
from sim.worlds.world import World


def open_gym(id: str) -> World:
    """`id` is what follows "gym:" in a world's name. "module:ID" imports that module first."""
    env = make_env(id)
    in_full = str(parse_name(id)._replace(id=registered(env).id))  # With its version, a saved run finds the same one.
    if in_full != id:
        return open_gym(in_full)
    return _open(by_name(id), env)


def open_object(env: object) -> World:
    """A user's own environment, with its wrappers. Only copies of it are ever stepped."""
    if not isinstance(env, gymnasium.Env):
        raise InputError(
            f"a world is a name, a file, a maze's text or one Gymnasium environment, and not {type(env).__name__}"
        )
    check_spaces(env)
    source = by_copying(env)
    return _open(source, source.make())


def _open(source: Source, env: Env) -> World:
    return table_world(source, env) or SteppedWorld(source, env)
