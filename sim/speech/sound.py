"""Sound as every voice gives it: one channel of 16-bit samples, at one rate."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from agents.values.model import Array

RATE = 48_000  # Samples a second. Both MP4's and WebM's encoders take this rate.


class Speech(NamedTuple):
    """What is to be said in a scene. Scenes count from 0, and the text may hold symbols and formulas."""

    scene: int
    text: str


class Voice(Protocol):
    def say(self, speech: Speech) -> Iterator[Array]:
        """The sound in parts, so that the first can be heard while the next is made. A silent scene has none."""


def joined(parts: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int16), *parts])


def converted(frames: Iterable[Any]) -> Array:
    """Converts FFmpeg's frames, with any rate, channels and kind of sample, to this module's form."""
    import av  # Loading FFmpeg takes a moment.

    resampler = av.AudioResampler("s16", "mono", RATE)
    return joined(part.to_ndarray()[0] for frame in (*frames, None) for part in resampler.resample(frame))
