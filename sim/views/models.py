"""Pictures of what is inside an agent: its table's size, its features, its weights or its network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.numerals import few_digits


class Growth(NamedTuple):
    """A table that gains a row for each new state."""

    filled: float  # The share of its capacity that is in use.
    words: str
    headings: tuple[str, ...]  # The names of the variables, and then those of the values.
    variables: int
    rows: tuple[tuple[str, ...], ...]  # The latest rows, newest first.


class LitBins(NamedTuple):
    variables: tuple[tuple[str, int, int], ...]  # Each one's symbol, its count of bins, and the one that is lit.
    words: str
    short_words: str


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
        """The waves' heights from −1 to 1, by wave, and then across the map and down it."""
        across, up, phase = np.array([(*wave[:2], wave.phase) for wave in waves], np.float32).T[..., None, None]
        return np.cos((np.pi * (across * self.across[:, None] + up * self.up[::-1])).astype(np.float32) + phase)


class LitTiles(NamedTuple):
    """The tiles that the present state lies in. Places are in tiles' widths."""

    words: str
    across: int
    state: tuple[float, float]
    corners: Array  # The corner of the tile that the state lies in, in each of the shifted grids.
    downwards: bool  # A maze's rows run down the screen.


class WeightBlocks(NamedTuple):
    actions: tuple[str, ...]
    updated: int | None  # The action whose weights the last step moved.
    levels: Array  # By weight and action.


class WeightRow(NamedTuple):
    name: str
    numbers: tuple[str, ...]  # One for each action.
    shares: tuple[float, ...]  # The same, as shares of the table's largest weight.


class WeightTable(NamedTuple):
    actions: tuple[str, ...]
    updated: int | None
    names: tuple[str, ...]
    weights: Array  # By name and action.

    def lines(self, most: int) -> tuple[list[WeightRow], str]:
        """The rows that fit in so many lines. If some do not, the largest are kept, and the last line says so."""
        sizes = np.abs(self.weights).max(axis=1)
        kept = sorted(np.argsort(-sizes, kind="stable")[: max(most - (len(sizes) > most), 0)].tolist())
        shares = self.weights / max(float(sizes.max()), 1e-12)
        rows = [WeightRow(self.names[at], (*map(few_digits, self.weights[at]),), (*shares[at],)) for at in kept]
        return rows, f"and {len(sizes) - len(kept):,} more, none larger" * (len(kept) < len(sizes))


class Layers(NamedTuple):
    """A few evenly spaced units from each layer of a network."""

    inputs: tuple[tuple[str, str], ...]  # A long name and a short one for each.
    outputs: tuple[tuple[str, str], ...]
    glows: tuple[Array, ...]  # Each unit's activation, from 0 to 1. Of the outputs, only the best is lit.
    links: tuple[Array, ...]  # The signal from each unit to each of the next layer, from −1 to 1.


class ModelView(NamedTuple):
    title: str
    picture: Growth | LitBins | Waves | LitTiles | WeightBlocks | WeightTable | Layers | str
    aside: str = ""  # It follows the title, if there is room.
    stretches: bool = True  # Whether the picture fills its room. If not, it keeps to the middle of a wide room.
    has_variants: bool = False  # A click moves on to other features or bins.
