"""Loads a user's agent from its file."""

from pathlib import Path
from types import ModuleType

from sim.files import read_text
from sim.user_code.errors import AgentError, located
from sim.user_code.interface import is_agent
from sim.user_code.private_modules import private_module
from sim.user_code.requirements import changes_needed, likeliest_agent
from sim.user_code.time_limit import TimeLimit

MAX_SOURCE = 2_000_000


def run_file(path: Path) -> ModuleType:
    source, module = read_text(path, MAX_SOURCE), private_module(path)
    try:
        TimeLimit().call(lambda code: exec(code, vars(module)), compile(source, path, "exec"))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise located(error, (), str(path)) from error
    return module


def load_agent(path: Path | str) -> type:
    """Runs a Python file, and returns its class with `values` and `learn`: the last, if it defines several."""
    module = run_file(Path(path))
    classes = [item for item in vars(module).values() if isinstance(item, type) and item.__module__ == module.__name__]
    agent = next(filter(is_agent, reversed(classes)), None) or likeliest_agent(classes)
    if agent is None:
        raise AgentError(f"{path} has no class with the methods values(state) and learn(step)")
    if changes := changes_needed(agent):
        raise AgentError(f"{path}: {agent.__name__} cannot be run yet. {' '.join(changes)}")
    return agent
