"""Makes an environment repeat itself from a seed, even if it draws from `numpy.random` or `random` directly."""

import random
import threading

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

_IN_USE = threading.RLock()  # Each panel steps its world on a thread of its own.


class GlobalGenerators:
    """Stands in for the global generators while an environment's code runs, and leaves them as they were."""

    def __init__(self, with_random: bool = True) -> None:
        """Swapping the state of `random` takes longer than most steps, so it is done only `with_random`."""
        # This is the usual kind of generator, so that numpy.random.seed gives the usual numbers.
        self._bits: np.random.BitGenerator = np.random.MT19937(0)
        self._random_state = random.Random(0).getstate() if with_random else None

    def __enter__(self) -> None:
        _IN_USE.acquire()
        self._swap()

    def __exit__(self, *error: object) -> None:
        self._swap()
        _IN_USE.release()

    def _swap(self) -> None:
        ours, self._bits = self._bits, get_bit_generator()
        set_bit_generator(ours)
        if self._random_state:
            state, self._random_state = self._random_state, random.getstate()
            random.setstate(state)

    def seed(self, seed: int) -> None:
        with self:
            np.random.seed(seed)
            if self._random_state:
                random.seed(seed)
