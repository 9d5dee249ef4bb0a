"""Opens a Gymnasium environment as a world: compiled if it has a table of transitions, and stepped if not."""

from sim.worlds.gym_env import make_env
from sim.worlds.gym_stepped import SteppedWorld
from sim.worlds.gym_table import table_world
from sim.worlds.world import World


def open_gym(id: str) -> World:
    """`id` is as for `gymnasium.make`, so "module:ID" imports that module first."""
    env = make_env(id)
    assert env.spec is not None
    module, colon, _ = id.rpartition(":")
    id = f"{module}{colon}{env.spec.id}"  # With its version, so that a saved run finds the same one.
    return table_world(id, env) or SteppedWorld(id, env)
