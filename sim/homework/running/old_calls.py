"""Answers calls that worked in the old Gym or an older NumPy, since they ran on the student's machine."""

import ast
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import gymnasium
import numpy as np
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from sim.homework.running.source import packages_in

RETIRED_ARGUMENTS = ("new_step_api", "apply_api_compatibility", "autoreset")
NUMPY_NAMES = {"float": float, "int": int, "object": object, "Inf": np.inf, "NINF": -np.inf, "NaN": np.nan}


class OldCalls:
    """Before Gym 0.26, `reset` gave one result and `step` four. A script's own calls say which it expects."""

    def __init__(self) -> None:
        self.imports_gym = self.step_gives_four = self.reset_gives_one = False
        self._results: set[tuple[str, int]] = set()  # Each method's name, with a number of results taken from it.
        self._keywords: set[str | None] = set()

    def read(self, tree: ast.Module) -> None:
        """Takes in one more of the script's files or cells."""
        self.imports_gym |= "gym" in packages_in(tree)
        self._results.update(_results_taken(tree))
        self._keywords.update(node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword))
        takes_info = ("reset", 2) in self._results and "return_info" not in self._keywords
        # A pair from `reset` is weaker evidence than four results from `step`, since a state may have two variables.
        is_old = ("step", 4) in self._results or not takes_info
        self.step_gives_four = self.imports_gym and is_old and ("step", 5) not in self._results
        only_step_is_new = self.imports_gym and "new_step_api" in self._keywords and not takes_info
        self.reset_gives_one = self.step_gives_four or only_step_is_new

    @staticmethod
    def installed_version(id: Any) -> Any:
        """Tutorials outlive versions, so a retired one such as Taxi-v3 means the one that is installed."""
        if isinstance(id, str) and ":" not in id and id not in gymnasium.registry:
            namespace, name, version = parse_env_id(id)
            newest = find_highest_version(namespace, name)
            if version is not None and newest is not None and version < newest:
                return get_env_id(namespace, name, newest)
        return id

    @staticmethod
    def without_retired(arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in arguments.items() if name not in RETIRED_ARGUMENTS}

    @contextmanager
    def answering(self) -> Iterator[None]:
        with ExitStack() as undo:
            # `patch.dict` would also take away the modules that NumPy loads meanwhile, and it cannot load them twice.
            for name in NUMPY_NAMES.keys() - vars(np).keys():
                setattr(np, name, NUMPY_NAMES[name])
                undo.callback(vars(np).pop, name, None)
            undo.enter_context(patch.object(gymnasium.Env, "__getattr__", self._attribute(), create=True))
            yield

    def _attribute(self) -> Any:
        def attribute(env: Any, name: str) -> Any:
            """A wrapper used to pass on what it lacked, as in `env.P`."""
            if isinstance(env, gymnasium.Wrapper) and "env" in vars(env) and not name.startswith("__"):
                return getattr(env.env, name)
            if self.imports_gym and name == "seed":
                return partial(_seed, env)
            if self.imports_gym and name in ("nS", "nA"):
                return int((env.observation_space if name == "nS" else env.action_space).n)
            raise AttributeError(f"{type(env).__name__!r} object has no attribute {name!r}", name=name, obj=env)

        return attribute


def _results_taken(tree: ast.Module) -> Iterator[tuple[str, int]]:
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Tuple(names) | ast.List(names), *_], ast.Call(ast.Attribute(attr=method))):
                if not any(isinstance(name, ast.Starred) for name in names):
                    yield method, len(names)
            case ast.Subscript(ast.Call(ast.Attribute(attr="reset")), ast.Constant(0)):
                yield "reset", 2


def _seed(env: Any, seed: int | None = None) -> list[int | None]:
    env.np_random = np.random.default_rng(seed)
    return [seed]
