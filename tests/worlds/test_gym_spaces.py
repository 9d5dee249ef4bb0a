"""Observations that are dictionaries, bits and nested tuples, against Gymnasium's own flattening."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple, flatten
from small_envs import Hall, opened, variant  # noqa: F401
from uncompiled import uncompiled

from sim.run.run import Run
from sim.worlds.gym.errors import BadResult
from sim.worlds.gym.spaces import finite_shape, observation_writer

NESTED = Dict(keys=MultiBinary(2), place=Tuple([Discrete(3, start=-1), Tuple([MultiDiscrete([2, 4])])]))


def test_each_discrete_observation_has_a_number_of_its_own():
    row, shape = np.zeros(1), finite_shape("", NESTED)
    assert shape == (2, 2, 3, 2, 4)
    for state, (a, b, c, d, e) in enumerate(np.ndindex(shape)):
        observation_writer(NESTED, row)({"place": (c - 1, (np.array([d, e]),)), "keys": np.array([a, b])})
        assert row[0] == state


def test_boxes_are_flattened_as_gymnasium_does():
    space, row = Dict(b=Tuple([Box(0, 1, (2, 2)), MultiBinary(3)]), a=Box(-5, 5, ()), seed=0), np.zeros(8)
    observation_writer(space, row)(observation := space.sample())
    assert row.tolist() == flatten(space, observation).tolist()


@pytest.mark.parametrize(
    "observation",
    [{"keys": [0, 1]}, {"keys": [0, 2], "place": (0, ([0, 0],))}, {"keys": [0, 1], "place": (0,)}, 3, None],
)
def test_an_observation_outside_its_space_is_refused(observation):
    with pytest.raises(BadResult, match="is outside"):
        observation_writer(NESTED, np.zeros(1))(observation)


@pytest.mark.parametrize(("lamps", "first"), [(MultiBinary(2), (-1, 1)), (Box(0, 1, (2,)), (0, 2))])
def test_a_world_of_dictionaries_names_its_variables_and_is_learned(opened, lamps, first):  # noqa: F811
    def seen(cell, *rest):
        return {"cell": cell, "lamps": np.array([cell == 0, cell == 1], lamps.dtype)}, *rest

    def start(self):
        Hall.__init__(self)
        self.observation_space = Dict(cell=Discrete(3), lamps=lamps)

    world = opened(
        variant(
            Hall,
            __init__=start,
            reset=lambda self, **given: seen(*Hall.reset(self, **given)),
            step=lambda self, action: seen(*Hall.step(self, action)),
        )
    )
    with uncompiled():
        run = Run(world, {"epsilon": 0} | ({} if world.shape else {"agent": "binned", "bins": (3,)}))
        run.advance(episodes=30)
    variables = world.variables(run.settings)
    assert [each.name for each in variables] == ["cell", "lamps[0]", "lamps[1]"]
    assert (variables[0].low, variables[0].high) == first
    assert run.recent_episodes(5)["return"].tolist() == [-2] * 5
