"""Random numbers for the loop."""

import ctypes
from typing import NamedTuple, Protocol

import numpy as np

from agents.jit.decorators import compiled
from agents.values.model import Array

WORDS = 4


class Random(Protocol):
    """A NumPy `Generator`, or `InlineRandom`."""

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""


@compiled
class InlineRandom(NamedTuple):
    """A NumPy SFC64 generator, drawn from in line: the same state and the same numbers.

    Compiled code can call NumPy's own routine, but must then put every register away twice a step.
    """

    words: Array

    def random(self) -> float:
        a, b, c, counter = self.words[0], self.words[1], self.words[2], self.words[3]
        bits = a + b + counter
        self.words[0] = b ^ (b >> np.uint64(11))
        self.words[1] = c + (c << np.uint64(3))
        self.words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + bits
        self.words[3] = counter + np.uint64(1)
        return np.int64(bits >> np.uint64(11)) * 2.0**-53


def inline_random(rng: np.random.Generator) -> InlineRandom:
    """An inline generator that shares NumPy's state, so that a draw from either moves both on."""
    source = rng.bit_generator
    if not isinstance(source, np.random.SFC64):
        raise TypeError(f"the loop needs an SFC64 generator, not {type(source).__name__}")
    words = (ctypes.c_uint64 * WORDS).from_address(source.ctypes.state_address)
    words.owner = source  # type: ignore[attr-defined]  # Keeps the memory alive.
    return InlineRandom(np.frombuffer(memoryview(words), np.uint64))


def generator_of(rng: InlineRandom) -> np.random.Generator:
    """NumPy's own generator over the same state. Python draws from it twenty times as fast."""
    return np.random.Generator(rng.words.base.obj.owner)  # type: ignore[union-attr]
