"""Runs code that draws random numbers once for each way that its draws can fall, however unlikely."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from agents.values.model import Array
from sim.worlds.gym.listing import NoTable

# A call may draw this often. A loop that draws until something turns up would have endless ways to fall.
MOST_DRAWS = 20
UNFOLLOWED = (
    "it uses random numbers in a way that cannot be checked against its P; "
    "let its step pick an entry of P with self.np_random.choice"
)

Result = TypeVar("Result")
Picks = tuple[int, ...]  # The option that was taken at each draw so far.


class ScriptedGenerator:
    """Stands in for `np_random`. It follows a script of picks, then takes any options and notes the others."""

    def __init__(self, script: Picks, rng: np.random.Generator) -> None:
        self.chance = 1.0
        self.forks: list[tuple[Picks, list[int]]] = []  # The picks so far, and the options that were not taken then.
        self._script, self._picks, self._rng, self._draws = script, script[:0], rng, 0

    def pick(self, chances: Any) -> int:
        options = np.flatnonzero(np.asarray(chances) > 0)
        if len(options) == 1:
            return int(options[0])
        if len(self._picks) < len(self._script):
            picked = self._script[len(self._picks)]
        else:
            others = options.tolist()
            picked = others.pop(self._rng.integers(len(others)))
            self.forks.append((self._picks, others))
        self._picks += (picked,)
        self.chance *= float(chances[picked])
        return picked

    def _count_draw(self) -> None:
        self._draws += 1
        if self._draws > MOST_DRAWS:
            raise NoTable(UNFOLLOWED)

    def random(self) -> "Uniform":
        self._count_draw()
        return Uniform(self)

    def choice(self, a: Any, *, p: Any = None) -> Any:
        self._count_draw()
        options = np.arange(a) if np.ndim(a) == 0 else np.asarray(a)
        return options[self.pick(np.full(len(options), 1 / len(options)) if p is None else p)]

    def integers(self, low: int, high: int | None = None) -> Any:
        return self.choice(np.arange(low) if high is None else np.arange(low, high))


class Uniform:
    """A draw from 0 to 1 that can only be compared. Each comparison narrows the range that it lies in."""

    __array_ufunc__ = None  # NumPy then hands over a whole array of bounds, and not one at a time.

    def __init__(self, generator: ScriptedGenerator) -> None:
        self._generator, self._low, self._high = generator, 0.0, 1.0

    def __lt__(self, bounds: Any) -> Array:
        bounds = np.asarray(bounds, float)
        if (inside := bounds[(self._low < bounds) & (bounds < self._high)]).size:
            cuts = np.unique(np.concatenate(([self._low, self._high], inside)))
            part = self._generator.pick(np.diff(cuts) / (self._high - self._low))
            self._low, self._high = cuts[part : part + 2]
        return bounds >= self._high

    def __gt__(self, bounds: Any) -> Array:
        return ~(self < bounds)

    __le__, __ge__ = __lt__, __gt__


def every_way(call: Callable[[ScriptedGenerator], Result], rng: np.random.Generator) -> Iterator[tuple[float, Result]]:
    """Each result that `call` can have, with its chance. They come in a shuffled order, so the first few are varied."""
    script: Picks = ()
    forks = []
    while True:
        generator = ScriptedGenerator(script, rng)
        result = call(generator)
        yield generator.chance, result
        forks += generator.forks
        if not forks:
            return
        picks, options = forks[-1]
        script = (*picks, options.pop(rng.integers(len(options))))
        if not options:
            forks.pop()
