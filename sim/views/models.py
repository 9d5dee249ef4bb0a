"""Pictures of what is inside an agent: its table's size, its features, its weights or its network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.values.model import Array


class Growth(NamedTuple):
    """A table that gains a row for each new state."""

    filled: float
    words: str
    headings: tuple[str, ...]  # Of its latest rows: the variables, and then the values.
    variables: int
    rows: Array


class LitBins(NamedTuple):
    variables: tuple[tuple[str, int, int], ...]  # Each one's symbol, its count of bins, and the one that is lit.
    rows: int


class Wave(NamedTuple):
    """`weight` × cos(π (`across` × a + `up` × u) + `phase`), where a and u are the two variables, scaled to [0, 1]."""

    across: int
    up: int
    weight: float
    phase: float


class Waves(NamedTuple):
    words: str
    waves: tuple[Wave, ...]  # The strongest first.
    across: Array  # The values of a along the map's side, and those of u.
    up: Array

    def heights(self, waves: Sequence[Wave]) -> Array:
        """From −1 to 1: by wave, and then across the map and down it."""
        across, up, phase = np.array([(*wave[:2], wave.phase) for wave in waves], np.float32).T[..., None, None]
        return np.cos((np.pi * (across * self.across[:, None] + up * self.up[::-1])).astype(np.float32) + phase)


class LitTiles(NamedTuple):
    """Places are in tiles' widths."""

    words: str
    across: int
    state: tuple[float, float]
    corners: Array  # Of the tile that the state lies in, in each of the shifted grids.
    downwards: bool  # A maze's rows run down the screen.


class WeightBlocks(NamedTuple):
    actions: tuple[str, ...]
    updated: int | None  # The action whose weights the last step moved.
    levels: Array  # By weight and action.


class WeightTable(NamedTuple):
    actions: tuple[str, ...]
    updated: int | None
    names: tuple[str, ...]
    weights: Array  # By name and action.
    ranked: bool  # If they do not all fit, the largest are shown.


class Layers(NamedTuple):
    inputs: tuple[tuple[str, str], ...]  # A long name and a short one for each.
    outputs: tuple[tuple[str, str], ...]
    activations: tuple[Array, ...]
    weights: tuple[Array, ...]


class ModelView(NamedTuple):
    title: str
    picture: Growth | LitBins | Waves | LitTiles | WeightBlocks | WeightTable | Layers | str
    stretches: bool = True  # Whether the picture fills its room. If not, it keeps to the middle of a wide room.
    changed: str = ""  # How many cells the last step changed. It takes the title's place.
    has_variants: bool = False  # A click moves on to other features or bins.
