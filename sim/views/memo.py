"""The window's one cache: a result stands until the arguments that it was made from are different."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


def same(one: Any, other: Any) -> bool:
    """Whether two views are equal. Unlike ==, it can compare the arrays inside them."""
    if type(one) is not type(other):
        return False
    if isinstance(one, tuple):
        for mine, theirs in zip(one, other, strict=False):
            if mine is not theirs and not same(mine, theirs):
                return False
        return len(one) == len(other)
    return one.shape == other.shape and (one == other).all() if isinstance(one, np.ndarray) else one == other


class Memo:
    """Holds the latest result of each function."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[Any, Any]] = {}

    def __call__(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return self.once_for(arguments, function, *arguments)

    def once_for(self, occasion: object, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Calls the function once for each occasion, whatever its arguments. With no occasion, it always calls it."""
        before, result = self._latest.get(function, (None, None))
        if occasion is None or not same(before, occasion):
            result = function(*arguments)
        self._latest[function] = occasion, result
        return result
