"""Each linear model and each set of features describes itself: its x, the layout of its weights, and its names."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.values.features.fourier import Fourier
from agents.values.features.own import OwnFeatures
from agents.values.features.quadratic import Quadratic
from agents.values.features.raw import Raw
from agents.values.features.tiles import Tiles
from agents.values.linear import Linear
from agents.values.model import Array, Observation
from agents.values.users_linear import UsersLinear
from sim.run.assembly import UsersBlueprint
from sim.run.run import Run


class Layout(NamedTuple):
    size: int  # How many features there are.
    inputs: Callable[[int], Array]  # From a state's code to [feature, action], or to one column for all actions.
    by_feature: Callable[[Array], Array]  # From the flat weights, or their traces, to [feature, column].
    names: Callable[[Sequence[int]], list[str]]
    normalised: bool  # Each step is divided by ‖x‖².
    bias: int | None = None
    sparse: bool = False  # Nearly all of x is 0.


@functools.singledispatch
def layout_of(model: Any, run: Run) -> Layout | None:
    """How a model lays out its features and weights, or None if it is not linear in features."""
    return None


@layout_of.register
def _linear(model: Linear, run: Run) -> Layout:
    count, variables = model.features.feature_count(), tuple(each.name for each in run.world.variables(run.settings))
    return Layout(
        count,
        lambda code: model.encoded[code, :count, None],
        lambda flat: flat.reshape(model.weights.shape).T,
        lambda features: list(_names(model.features, variables)),
        model.normalised,
        None if isinstance(model.features, OwnFeatures) else 0,
    )


@layout_of.register
def _tiles(model: Tiles, run: Run) -> Layout:
    count = len(model.weights)

    def inputs(code: int) -> Array:
        x = np.zeros((count, 1))
        x[model.lit[code]] = 1
        return x

    def names(tiles: Sequence[int]) -> list[str]:
        per_tiling = count // len(model.shifts)
        return [f"tiling {tile // per_tiling + 1}, tile {tile % per_tiling}" for tile in tiles]

    return Layout(count, inputs, lambda flat: flat.reshape(count, -1), names, normalised=True, sparse=True)


@layout_of.register
def _users(model: UsersLinear, run: Run) -> Layout:
    """The model has room for names that have not yet turned up, and that room is left out."""
    assert isinstance(run.agent.plan, UsersBlueprint)
    names = list(run.agent.plan.source.names)
    return Layout(
        len(names),
        lambda code: model.f[code].T[: len(names)],
        lambda flat: flat.reshape(model.weights.shape).T[: len(names)],
        lambda features: [users_name(names[each]) for each in features],
        normalised=False,
    )


def shares_weights(model: Linear | Tiles | UsersLinear) -> bool:
    """Whether all actions have the same weights, as they do with a user's features of a state and an action."""
    return isinstance(model, UsersLinear) and len(model.weights) == 1


@functools.singledispatch
def squared_length(model: Any, observation: Observation) -> float | None:
    """‖x‖², if the model divides its steps by it. It is cheap enough for every frame."""
    return None


@squared_length.register
def _length_of_tiles(model: Tiles, observation: Observation) -> float:
    return len(model.shifts)


@squared_length.register
def _length_of_linear(model: Linear, observation: Observation) -> float | None:
    return _length(model.features, observation) if model.normalised else None


@functools.singledispatch
def _length(features: Any, observation: Observation) -> float:
    features.write(observation, x := np.zeros(features.feature_count()))
    return float(x @ x)


@_length.register
def _length_of_waves(features: Fourier, observation: Observation) -> float:
    """cos² θ = (1 + cos 2θ) / 2, and the sum of cos 2θ over all the waves is a product over the variables."""
    shares = np.clip((observation - features.low) / (features.high - features.low), 0, 1)
    sums = np.exp(2j * np.pi * np.outer(shares, np.arange(features.order + 1))).sum(axis=1)
    return float(features.size + sums.prod().real) / 2


def users_name(name: object) -> str:
    return f"f[{name}]" if isinstance(name, int) else " ".join(str(name).split())


@functools.singledispatch
def _names(features: Any, variables: tuple[str, ...]) -> Sequence[str]:
    return [f"x{each + 1}" for each in range(features.feature_count())]


@_names.register
def _raw(features: Raw, variables: tuple[str, ...]) -> Sequence[str]:
    return "bias", *variables


@_names.register
def _quadratic(features: Quadratic, variables: tuple[str, ...]) -> Sequence[str]:
    pairs = itertools.combinations_with_replacement(variables, 2)
    return "bias", *variables, *(f"{one}²" if one == other else f"{one} × {other}" for one, other in pairs)


@_names.register
def _fourier(features: Fourier, variables: tuple[str, ...]) -> Sequence[str]:
    return _wave_names(features.order, len(variables))


@functools.lru_cache(maxsize=4)
def _wave_names(order: int, variables: int) -> Sequence[str]:
    """A wave is named by its frequency in each variable."""
    waves = itertools.product(map(str, range(order + 1)), repeat=variables)
    return "bias", *(f"wave {','.join(each[::-1])}" for each in itertools.islice(waves, 1, None))
