"""A world as plain data, for a saved run."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from sim.errors import InputError
from sim.worlds.cartpole import CartPole
from sim.worlds.maze import Maze
from sim.worlds.maze_file import format_maze, parse_maze
from sim.worlds.world import World

GYM = "gym:"


class WorldRecord(BaseModel):
    kind: Literal["maze", "cartpole", "gym"]
    name: str
    text: str = ""  # A maze's whole file, so that the run does not depend on the original.


def record_of(world: World) -> WorldRecord:
    if isinstance(world, CartPole):
        return WorldRecord(kind="cartpole", name=world.name)
    if type(world) is Maze:
        name = world.name.encode(errors="replace").decode()  # A path need not be valid Unicode.
        return WorldRecord(kind="maze", name=name, text=format_maze(world))
    if not world.name.startswith(GYM):
        raise InputError(f"a run in {world.title} cannot be saved")
    _registered_id(world.name)
    return WorldRecord(kind="gym", name=world.name)


def open_record(record: WorldRecord) -> World:
    if record.kind == "cartpole":
        return CartPole()
    if record.kind == "maze":
        return replace(parse_maze(record.text, record.name), name=record.name)
    from sim.worlds.gym_world import open_gym  # Gymnasium is slow to import.

    return open_gym(_registered_id(record.name))


def _registered_id(name: str) -> str:
    id = name.removeprefix(GYM)
    if ":" in id:
        raise InputError(f"a saved run cannot hold {name[:80]}, since that names a module to import")
    return id
