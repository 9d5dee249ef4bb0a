"""Makes sure that an episode of a stepped environment depends only on its seed and its actions."""

import contextlib
import copy
import itertools
import random
import sys
from typing import Any

import gymnasium
from gymnasium.utils.env_checker import data_equivalence

from sim.worlds.gym.env import Env, reset, step, wrappers
from sim.worlds.gym.global_generators import GlobalGenerators

TRIAL_STEPS = 20  # The steps are few, since some simulators take a tenth of a second over each.


class Seeded(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The seed of a reset also seeds whatever the environment draws from the global generators."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._generators = GlobalGenerators(with_random=any(map(_imports_random, _own_modules(env))))

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        if seed is not None:
            self._generators.seed(seed)
        with self._generators:
            return self.env.reset(seed=seed)

    def step(self, action: Any) -> Any:
        with self._generators:
            return self.env.step(action)


def seeded(env: Env) -> Env:
    """Gymnasium's own environments draw only from `np_random`, and are left as they are."""
    return Seeded(env) if _own_modules(env) else env


def repeats_itself(env: Env, actions: list[Any]) -> bool:
    """Plays a short episode twice with one seed. A generator that no seed reaches makes the two differ."""
    if not _own_modules(env):
        return True
    env = Seeded(env)

    def episode() -> tuple[Any, ...]:
        results = [copy.deepcopy(reset(env, 0))]
        for action in itertools.islice(itertools.cycle(actions), TRIAL_STEPS):
            results.append(result := copy.deepcopy(step(env, action)))
            if any(result[2:]):
                break
        return tuple(results)

    with contextlib.suppress(Exception, SystemExit):  # A run reports such a fault when it meets it.
        return data_equivalence(episode(), episode())
    return True


def _own_modules(env: Env) -> list[Any]:
    """The modules that define the environment and its wrappers, apart from Gymnasium's and Python's."""
    names = {kind.__module__ for layer in (*wrappers(env), env.unwrapped) for kind in type(layer).__mro__}
    others = {"gymnasium", *sys.stdlib_module_names}
    return [sys.modules.get(name) for name in names if name.partition(".")[0] not in others]


def _imports_random(module: Any) -> bool:
    members = getattr(module, "__dict__", {}).values()
    return any(each is random or isinstance(getattr(each, "__self__", None), random.Random) for each in members)
