"""A world as plain data, for a saved run."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from sim.errors import InputError
from sim.worlds.catalog import WORLDS, open_world
from sim.worlds.graph.graph import GraphWorld
from sim.worlds.graph.graph_file import parse_graph
from sim.worlds.gym.names import GYM_PREFIX, refuse_code
from sim.worlds.maze.files.maze_file import format_maze, parse_maze
from sim.worlds.maze.maze import Maze
from sim.worlds.numbering import in_order
from sim.worlds.world import World


class WorldRecord(BaseModel):
    kind: Literal["maze", "graph", "bundled", "gym"]
    name: str
    text: str = ""  # A maze's or a graph's whole file, so that the run does not depend on the original.
    # A graph's names, in the order that the agent knows them in. It may have learned them from another file.
    states: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


def record_of(world: World) -> WorldRecord:
    name = world.name.encode(errors="replace").decode()  # A path need not be valid Unicode.
    if type(world) is GraphWorld:
        return WorldRecord(kind="graph", name=name, text=world.text, states=world.names, actions=world.action_names)
    if type(world) is Maze:
        return WorldRecord(kind="maze", name=name, text=format_maze(world))
    if world.name in WORLDS:
        return WorldRecord(kind="bundled", name=world.name)
    if not world.name.startswith(GYM_PREFIX):
        raise InputError(f"a run in {world.title} cannot be saved: its world is an object, and has no name like gym:ID")
    _registered_id(world.name)
    return WorldRecord(kind="gym", name=world.name)


def open_record(record: WorldRecord) -> World:
    if record.kind == "bundled":
        if record.name not in WORLDS:  # Any other name would be read as a path or a module.
            raise InputError(f"there is no bundled world called {record.name[:80]!r}")
        return open_world(record.name)
    if record.kind == "graph":
        graph = parse_graph(record.text, record.name, proofread=False)  # The run was learned in it as it stands.
        return in_order(graph, record.states, record.actions) if record.states else graph
    if record.kind == "maze":
        return replace(parse_maze(record.text, record.name), name=record.name)
    from sim.worlds.gym.opening import open_gym  # Gymnasium is slow to import.

    return open_gym(_registered_id(record.name))


def _registered_id(name: str) -> str:
    id = name.removeprefix(GYM_PREFIX)
    refuse_code(id, "a saved run")
    return id
