"""What a submission's own names say that it means to do. Updates alone cannot tell a missing γ from γ = 1."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

ALPHA = re.compile(r"(^|_)(alpha|alfa|α|lr|eta|learn\w*rate|step_?size)($|_|0)", re.IGNORECASE)
GAMMA = re.compile(r"(^|_)(gamma|gama|γ|disc|discount\w*)($|_)", re.IGNORECASE)
EPSILON = re.compile(r"(^|_)(eps|e|epsilon|epslon|ε|explor\w*)($|_)", re.IGNORECASE)
NOT_THE_VALUE = re.compile(r"min|decay|final|end|floor|return|reward|episode", re.IGNORECASE)
TRAINING = re.compile(r"^(is_|do_)?(train(ing)?|learn(ing)?)(_mode)?$", re.IGNORECASE)
TESTING = re.compile(r"^(is_)?(test(ing)?|eval\w*)(_mode)?$", re.IGNORECASE)
LIKE_VALUES = re.compile(r"^q(?!u)|(^|_)[qv]($|[_\d])|q_?(table|val|func|mat)|^(\w+_)?values?(_\w+)?$", re.IGNORECASE)
LIKE_ANOTHER = re.compile(
    r"^(n|c|e|z|pi)($|_)|count|visit|trace|elig|policy|prob|model|reward|return|old|prev|best|cop(y|ies)|hist|sum",
    re.IGNORECASE,
)


def is_named_as_values(name: str) -> bool:
    last = name.rpartition(".")[2]
    return bool(LIKE_VALUES.search(last)) and not LIKE_ANOTHER.search(last)


def is_named_otherwise(name: str) -> bool:
    return bool(LIKE_ANOTHER.search(name.rpartition(".")[2]))


class Declared(NamedTuple):
    alphas: tuple[float, ...] = ()
    gammas: tuple[float, ...] = ()
    epsilons: Mapping[str, float] = MappingProxyType({})
    testing: str | None = None  # Words such as "training is False", if a switch says that it is not learning now.
    reward_is_known: bool = True  # Whether the reward that was recorded is surely the one that it means to learn from.


def declared_by(variables: Iterable[tuple[str, Any]]) -> Declared:
    """From variables by their dotted names, outermost first."""
    pairs = [(path, path.rpartition(".")[2], value) for path, value in variables][::-1]
    switches = [(name, bool(value)) for _, name, value in pairs if isinstance(value, bool | np.bool_)]
    numbers = [
        (path, name, float(value))
        for path, name, value in pairs
        if isinstance(value, Real) and not isinstance(value, bool) and not NOT_THE_VALUE.search(name)
    ]
    return Declared(
        tuple(value for _, name, value in numbers if 0 <= value <= 1 and ALPHA.search(name)),
        tuple(value for _, name, value in numbers if 0 <= value <= 1 and GAMMA.search(name)),
        {path: value for path, name, value in numbers[::-1] if EPSILON.search(name) and (value % 1 or value <= 1)},
        next((f"{name} is {on}" for name, on in switches if (TESTING if on else TRAINING).match(name)), None),
    )
