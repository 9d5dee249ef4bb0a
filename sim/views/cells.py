"""The numbers on a map's cells, and the scale that colours them."""

import math
from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.numerals import brief, fixed, plain
from sim.views.ink import Ink, Label, sign_ink
from sim.views.marks import Place

LEVELS = 128
ZERO = brief(0.0)
LARGEST = 1e300  # A diverged agent's values may be so large that the distance between two of them overflows.


class Scale(NamedTuple):
    """Colours run evenly from `low` to `high`, unless some values lie far below.

    Then the orange half reaches down to `least` on a logarithmic curve, and the blue half stays as it was.
    """

    low: float
    high: float
    least: float | None = None

    @property
    def marks(self) -> tuple[float, float, float]:
        """The values at the colour bar's left end, middle and right end."""
        return self.low if self.least is None else self.least, (self.low + self.high) / 2, self.high

    def levels(self, values: Array) -> Array:
        """Each value's level of colour, from 0 for the deepest orange up to the deepest blue."""
        bottom, middle, top = self.marks
        # The rest is done in place, since this runs in every frame.
        shares = values.clip(min(bottom, top), max(bottom, top))
        shares -= middle
        shares *= 1 / (top - middle)
        if self.least is not None:
            below = shares < 0
            shares[below] = -np.log1p(-shares[below]) / np.log1p((middle - bottom) / (top - middle))
        shares *= (LEVELS - 1) / 2
        shares += LEVELS / 2
        return shares.astype(np.intp)

    def labels(self) -> list[str]:
        return [plain(value, signed=self.low == -self.high) for value in self.marks]


def shares(values: Array) -> Array:
    """Each value as a share of the largest in size. An infinite one counts as the largest, and NaN as 0."""
    values = np.nan_to_num(values)
    return values / (float(np.abs(values).max(initial=0)) or 1)


class ColourKey(NamedTuple):
    title: str
    scale: Scale
    errors: tuple[Label, ...]  # What the colours of δ mean.


def pill(td_error: float, ink: Ink | None = None, terse: bool = False) -> Label:
    """A TD error as a label.

    It has its sign, so that colour is never the only cue. A `terse` one is a character shorter.
    """
    text = brief(td_error, signed=True)
    if terse:
        text = fixed(td_error, int(abs(td_error) < 0.95), signed=True).replace("0.", ".")
    return Label(text, ink or sign_ink(td_error if text[0] in "+−" else 0))


class CellValues(NamedTuple):
    """Arrays by the map's row and column, and then by action where they have a third axis."""

    title: str
    scale: Scale
    values: Array  # What is coloured and written: Q, V, or their error.
    summary: Array  # One of those values for each cell.
    preferences: Array | None  # What the arrows follow.
    tried: Array
    visited: Array
    td_error: Array | None = None  # The latest δ in each cell, or NaN where that is not known.
    expected: Array | None = None  # The mean of that δ over all that could have happened.
    wrong: Array | None = None  # Where a greedy action is not an optimal one.
    chances: Array | None = None  # The chance of each action, if the policy is not simply greedy.
    signed: bool = False  # The values are errors, and are written with a sign.
    numbers: bool = True  # Whether the values are shown.
    arrows: bool = True  # Whether the policy is shown.
    zeros_in: tuple[Place, ...] | None = None  # If given, a zero is written only in these cells.

    @property
    def errors(self) -> Array | None:
        """The δ for a cell with room for only one. Expected δ takes the place of sampled δ."""
        return self.td_error if self.expected is None else self.expected

    @property
    def error_ink(self) -> Ink | None:
        """The ink of `errors`, or None if each δ has the colour of its sign."""
        return None if self.expected is None else "good"

    def pills(self, row: int, column: int, terse: bool = False) -> list[Label]:
        """A cell's sampled δ and then its expected δ, as far as they are shown."""
        if not self.visited.item(row, column):
            return []
        sampled = math.nan if self.td_error is None else self.td_error.item(row, column)
        pills = [] if math.isnan(sampled) else [pill(sampled, terse=terse)]
        if self.expected is not None:
            pills.append(pill(self.expected.item(row, column), "good", terse))
        return [each for each in pills if each.text != ZERO] if self.leaves_out_zeros(row, column) else pills

    def leaves_out_zeros(self, row: int, column: int) -> bool:
        return self.zeros_in is not None and (row, column) not in self.zeros_in

    def surprises(self, share: float) -> Array:
        """For each cell, the sign of a δ that is larger than this share of the colour scale, or else 0."""
        if self.errors is None:
            return np.zeros(self.visited.shape, np.int8)
        least = share * (self.scale.high - self.scale.low)
        return ((self.errors > least).view(np.int8) - (self.errors < -least).view(np.int8)) * self.visited

    def greedy(self) -> Array:
        """A bit for each best action of each cell that has been visited. Where all actions are equal, no bit is set."""
        if self.preferences is None:
            return np.zeros(self.visited.shape, np.int64)
        best = self.preferences == self.preferences.max(axis=2, keepdims=True)
        return best @ (1 << np.arange(best.shape[2])) * (self.visited & ~best.all(axis=2))

    def written(self, value: float, place: Place | None = None) -> str:
        """A value as it is written on a cell. Given the cell's place, a zero may be left out."""
        text = brief(value, self.signed)
        return "" if text == ZERO and place and self.leaves_out_zeros(*place) else text

    @property
    def key(self) -> ColourKey:
        errors: tuple[Label, ...] = ()
        if self.expected is not None:
            errors = (Label("sampled δ", "better"),) * (self.td_error is not None) + (Label("expected δ", "good"),)
        elif self.td_error is not None:
            errors = Label("δ", "soft"), Label("+ better", "better"), Label("− worse", "worse")
        return ColourKey(self.title, self.scale, errors)
