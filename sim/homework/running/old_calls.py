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
        self._uses: set[tuple[str, int]] = set()

    def read(self, tree: ast.Module) -> None:
        self.imports_gym |= "gym" in packages_in(tree)
        for node in ast.walk(tree):
            called = getattr(getattr(getattr(node, "value", None), "func", None), "attr", "")
            if isinstance(node, ast.Assign):
                names = getattr(node.targets[0], "elts", ())
                self._uses.add((called, 0 if any(isinstance(name, ast.Starred) for name in names) else len(names)))
            elif isinstance(node, ast.Subscript) and getattr(node.slice, "value", None) == 0:
                self._uses.add((called, 2))
            elif isinstance(node, ast.keyword) and node.arg in ("new_step_api", "return_info"):
                self._uses.add((node.arg, 0))
        uses = self._uses
        pair = ("reset", 2) in uses and ("return_info", 0) not in uses
        self.step_gives_four = self.imports_gym and ("step", 5) not in uses and not pair
        self.reset_gives_one = self.step_gives_four or (self.imports_gym and ("new_step_api", 0) in uses and not pair)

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
            undo.enter_context(patch.dict(vars(np), NUMPY_NAMES))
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


def _seed(env: Any, seed: int | None = None) -> list[int | None]:
    env.np_random = np.random.default_rng(seed)
    return [seed]
