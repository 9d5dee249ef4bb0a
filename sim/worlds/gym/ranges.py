"""Finds the range of each variable of a Gymnasium world, by a random walk where its space gives none."""

from typing import Any

import numpy as np

from agents.values.model import Array
from sim.progress import progress_bar, waiting_for
from sim.worlds.gym.env import Env, registered, reset, step, time_limit
from sim.worlds.gym.spaces import UNBOUNDED, bounds, observation_writer

SCOUTING_STEPS = 200  # The steps are few, since some simulators take a tenth of a second over each.
MARGIN = 1.5  # A learner goes further than a random policy does.


def ranges(env: Env, actions: list[Any]) -> tuple[Array, Array]:
    """Each variable's bounds. Where the space has none, they come from a fixed random walk through the world."""
    low, high = bounds(env.observation_space)
    if max(-low.min(), high.max()) > UNBOUNDED:
        seen = _scout(env, actions, len(low))
        middle, reach = (seen.max(axis=0) + seen.min(axis=0)) / 2, MARGIN * np.ptp(seen, axis=0) / 2
        low, high = np.where(-low > UNBOUNDED, middle - reach, low), np.where(high > UNBOUNDED, middle + reach, high)
    return low, np.where(high > low, high, low + 1)


def _scout(env: Env, actions: list[Any], variables: int) -> Array:
    row, seen = np.zeros(variables), []
    write = observation_writer(env.observation_space, row)

    def note(observation: Any) -> None:
        write(observation)
        seen.append(row.copy())

    with waiting_for(f"Finding the ranges of {registered(env).id}"), progress_bar(SCOUTING_STEPS, "steps") as bar:
        note(reset(env, 0))
        limit, began = time_limit(env), 0
        for taken, pick in enumerate(np.random.default_rng(0).integers(len(actions), size=SCOUTING_STEPS), 1):
            bar.update()
            observation, _, terminated, truncated = step(env, actions[pick])
            note(observation)
            if terminated or truncated or taken - began == limit:
                note(reset(env, taken))
                began = taken
    return np.array(seen)
