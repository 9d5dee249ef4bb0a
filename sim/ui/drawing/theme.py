"""Colours and type sizes. Blue and orange mean value; yellow and violet mean TD error."""

import functools
from dataclasses import dataclass

from sim.views.ink import Blend, Ink, Series

Colour = tuple[int, int, int]

TINY, SMALL, BODY, LARGE, TITLE = 10.5, 12, 13, 16, 18


@dataclass(frozen=True, eq=False)
class Theme:
    smallest: tuple[int, int]  # The layout's size in points. Fewer points in a window make the type larger.
    backdrop: Colour
    panel: Colour
    card: Colour
    well: Colour
    rule: Colour
    text: Colour
    soft: Colour
    faint: Colour
    accent: Colour
    on_accent: Colour
    high: Colour
    neutral: Colour
    low: Colour
    wall: Colour
    better: Colour
    worse: Colour
    slip: Colour
    good: Colour
    bad: Colour
    pole: Colour
    series: tuple[Colour, ...]  # One for each agent, on charts.


THEMES = {
    "dark": Theme(
        smallest=(1280, 720),
        backdrop=(14, 17, 22),
        panel=(24, 28, 36),
        card=(32, 38, 49),
        well=(14, 17, 22),
        rule=(50, 57, 71),
        text=(238, 242, 248),
        soft=(152, 162, 181),
        faint=(98, 108, 127),
        accent=(58, 150, 232),
        on_accent=(255, 255, 255),
        high=(46, 128, 204),
        neutral=(47, 55, 73),
        low=(204, 116, 46),
        wall=(84, 91, 108),
        better=(255, 214, 92),
        worse=(216, 146, 255),
        slip=(255, 166, 92),
        good=(96, 214, 160),
        bad=(255, 104, 112),
        pole=(248, 226, 190),
        series=((86, 170, 245), (255, 166, 92), (110, 205, 215), (240, 130, 180), (190, 200, 110)),
    ),
    "light": Theme(
        smallest=(1066, 600),
        backdrop=(228, 232, 239),
        panel=(255, 255, 255),
        card=(241, 244, 248),
        well=(241, 244, 248),
        rule=(203, 210, 221),
        text=(16, 22, 34),
        soft=(72, 82, 101),
        faint=(134, 144, 161),
        accent=(18, 104, 196),
        on_accent=(255, 255, 255),
        high=(104, 172, 240),
        neutral=(216, 222, 232),
        low=(244, 160, 84),
        wall=(96, 105, 124),
        better=(146, 98, 0),
        worse=(134, 44, 196),
        slip=(196, 84, 0),
        good=(8, 128, 84),
        bad=(204, 32, 48),
        pole=(150, 100, 48),
        series=((18, 104, 196), (206, 96, 8), (0, 136, 150), (190, 50, 124), (110, 120, 20)),
    ),
}


@functools.cache
def colour_of(theme: Theme, ink: Ink) -> Colour:
    if isinstance(ink, Blend):
        return mix(colour_of(theme, ink.start), colour_of(theme, ink.end), ink.share)
    return theme.series[ink.number] if isinstance(ink, Series) else getattr(theme, ink)


def mix(start: Colour, end: Colour, share: float) -> Colour:
    (r, g, b), (red, green, blue) = start, end
    return int(r + (red - r) * share + 0.5), int(g + (green - g) * share + 0.5), int(b + (blue - b) * share + 0.5)
