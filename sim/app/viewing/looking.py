"""How a panel is being looked at, and what all its maps read in the same way."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from sim.app.panel import Panel
from sim.app.sources import Source, colour_scales, source_of
from sim.text import as_sentence
from sim.views.cells import CellValues
from sim.views.inside import Unit
from sim.views.marks import Spot

MOST_DIVIDED = 20_000  # No screen has room for the wedges or arrows of a maze with more cells than this.

ForRendering = Callable[[], AbstractContextManager[object]]  # It gives a world a display to draw itself on.


class Looking(NamedTuple):
    source: Source
    in_hall: bool
    lingering: bool  # The run is paused or a step is being played slowly, so there is time to read its marks.
    detailed: bool  # Without this, the panel shows only the world, the equation and one curve.
    pointed: Spot | None
    for_rendering: ForRendering
    unit: Unit | None = None  # The unit of a network that is under the pointer.

    @property
    def panel(self) -> Panel:
        return self.source.panel

    @property
    def steps_are_seen(self) -> bool:
        """Whether single steps last long enough to be marked."""
        return self.lingering or self.panel.motion.duration > 0


def cell_values(source: Source) -> CellValues:
    """A source's values in arrays of their own, which later steps leave alone.

    Panels that are compared share a scale.
    """
    panel, cells = source.panel, source.values()
    if panel.compared:
        others = [source_of(each).values() for each in panel.compared]
        alike = [each.scale for each in others if each.signed == cells.signed]
        cells = cells._replace(scale=colour_scales.shared(cells.scale, alike))
    if panel.live_run.value_map.is_grid and cells.visited.size > MOST_DIVIDED and not panel.shows_route:
        cells = cells._replace(values=cells.summary[..., None], tried=cells.visited[..., None], preferences=None)
    is_read = bool(panel.live_run.value_map.passes)  # Until then, the agent's values are not known.
    return CellValues._make(each.copy() if isinstance(each, np.ndarray) else each for each in cells)._replace(
        numbers=is_read and (cells.signed or bool(panel.shown & {"q", "v"})),
        arrows=is_read and "policy" in panel.shown,
    )


def trouble(panel: Panel, otherwise: str = "") -> str:
    """What is wrong with the world, if anything."""
    return as_sentence(panel.results.warning.value or panel.results.exact.problem or otherwise)
