"""Tells many lines apart: colour for some settings, and dashes for another."""

import textwrap
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

from sim.experiments.sweep import as_text
from sim.plots.style import COLOURS

DASHES = ("-", "--", ":", "-.")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")  # One for each round of the colours.
SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lambda": "λ", "kappa": "κ", "n_step": "n"}
SELF_EXPLAINING = ("agent", "features", "rule", "policy", "traces", "explore")
MAX_KEY = 16  # A legend names no more of an ordered ramp's colours than this.

Key = tuple[tuple[str, Any], ...]  # The settings that make a line what it is, each with its value.


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def value_label(value: Any) -> str:
    return Path(as_text(value)).name


def label(key: Key) -> str:
    parts = [
        value_label(value)
        if name in SELF_EXPLAINING
        else f"{SYMBOLS.get(name, name.replace('_', ' '))} = {as_text(value)}"
        for name, value in key
    ]
    return textwrap.fill(", ".join(parts), 40)


class LineStyles:
    """The setting with the fewest values gets the dashes. Many values of one number get an ordered ramp of colours."""

    def __init__(self, keys: Sequence[Key]) -> None:
        values = {name: list(dict.fromkeys(dict(key)[name] for key in keys)) for name, _ in (keys[0] if keys else ())}
        few = [name for name in values if 1 < len(values[name]) <= len(DASHES)] if len(values) > 1 else []
        self._dashed = min(reversed(few), key=lambda name: len(values[name]), default="")
        self._dashes = dict(zip(values.get(self._dashed, ()), DASHES, strict=False))
        groups = list(dict.fromkeys(map(self._coloured, keys)))
        self.ramp = len(groups) > len(COLOURS) and all(len(each) == 1 and is_number(each[0][1]) for each in groups)
        self.colours: dict[Key, dict[str, Any]] = {}
        if self.ramp:
            shades = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(groups)))  # Its end is too pale.
            self.colours = {each: {"color": tuple(shade)} for each, shade in zip(sorted(groups), shades, strict=True)}
        else:
            for place, each in enumerate(groups):
                turn, colour = divmod(place, len(COLOURS))
                marks = {"marker": MARKERS[turn % len(MARKERS)]} if len(groups) > len(COLOURS) else {}
                self.colours[each] = {"color": COLOURS[colour], **marks}

    def _coloured(self, key: Key) -> Key:
        return tuple(pair for pair in key if pair[0] != self._dashed)

    def of(self, key: Key) -> dict[str, Any]:
        return self.colours[self._coloured(key)] | {"linestyle": self._dashes.get(dict(key).get(self._dashed), "-")}

    def legend(self) -> list[tuple[str, dict[str, Any]]]:
        """An entry for each colour and for each kind of dash. A long ramp is named at intervals."""
        colours = [(label(key), style) for key, style in self.colours.items()]
        if self.ramp and len(colours) > MAX_KEY:
            colours = [colours[round(place)] for place in np.linspace(0, len(colours) - 1, MAX_KEY * 2 // 3 + 1)]
        return colours + [
            (label(((self._dashed, value),)), {"color": "#333333", "linestyle": dashes})
            for value, dashes in self._dashes.items()
        ]
