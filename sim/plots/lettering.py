"""Writes numbers on a picture of a world, in a size that follows its cells."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from agents.values.model import Array
from sim.plots.colours import INK


def written(values: Array) -> list[str]:
    """All with the same number of decimals, which suits the largest."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if largest >= 1e5 or 0 < largest < 0.01:
        texts = [f"{value:.2g}" for value in values]
    else:
        whole = largest >= 100 or np.allclose(values, values.round(), rtol=0, atol=1e-9)
        decimals = 0 if whole else 1 if largest >= 2 else 2 if largest >= 0.2 else 3
        texts = [f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values.tolist()]
    return [text.replace("-", "−").replace("inf", "∞").replace("nan", "?") for text in texts]


def signed(reward: float) -> str:
    return f"{reward:+.4g}".replace("-", "−") if reward else "0"


class ScaledText(Text):
    """Its height is in the units of its axes, so that it fits its cell in a panel of any size."""

    height: float

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        (_, bottom), (_, top) = self.axes.transData.transform([(0, 0), (0, self.height)])
        self.set_fontsize(abs(top - bottom) / renderer.points_to_pixels(1))
        super().draw(renderer)
        self.stale = False


def write(ax: Axes, x: float, y: float, text: str, height: float, **style: Any) -> None:
    label = ScaledText(x, y, text, color=INK, ha="center", va="center_baseline", zorder=5, parse_math=False)
    label.set(in_layout=False, clip_on=False, **style)
    label.height = height
    ax.add_artist(label)
