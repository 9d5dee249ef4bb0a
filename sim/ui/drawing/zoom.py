"""Draws part of a frame larger, with the same code that draws it small."""

import contextlib
import copy
from collections.abc import Iterator

from pygame import FRect

from sim.ui.drawing.canvas import Canvas, Hotspot


@contextlib.contextmanager
def zoomed(
    canvas: Canvas, area: FRect, usual: tuple[float, float], most: float, always: bool = False
) -> Iterator[tuple[Canvas, FRect]]:
    """A canvas on the same pixels with larger points, and the area in those points.

    If the style zooms, or `always`, the area then measures about its `usual` size. The points grow at
    `most` so many times.
    """
    zoom = min(max(min(area.w / usual[0], area.h / usual[1]), 1), most) if canvas.style.zooms or always else 1
    large = copy.copy(canvas)
    large.scale, large.least, large.area = canvas.scale * zoom, canvas.least / zoom, _times(canvas.area, 1 / zoom)
    large.pointer, large.hotspots = (canvas.pointer[0] / zoom, canvas.pointer[1] / zoom), []
    yield large, _times(area, 1 / zoom)
    canvas.hotspots += [_restored(spot, zoom) for spot in large.hotspots]


def _times(area: FRect, factor: float) -> FRect:
    return FRect([side * factor for side in area])


def _restored(spot: Hotspot, zoom: float) -> Hotspot:
    if (drag := spot.drag) is not None:
        spot = spot._replace(drag=lambda point, pressed: drag((point[0] / zoom, point[1] / zoom), pressed))
    if (locate := spot.locate) is not None:
        spot = spot._replace(locate=lambda point: locate((point[0] / zoom, point[1] / zoom)))
    return spot._replace(area=_times(spot.area, zoom))
