"""Mountain car: the hill, the flag, and the car with its push."""

import math
from typing import NamedTuple

import numpy as np
from pygame import FRect, Vector2

from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, mix
from sim.views.scenes import HillScene, WorldPicture

# The car from the side, in units ahead of its middle and above the road.
BODY = ((-15, 4), (-15.5, 10), (-11, 11), (-7.5, 17), (3, 17), (8, 11.5), (15, 9.5), (16, 4))
WINDOW = ((-8.3, 11.5), (-6.2, 15.2), (2.2, 15.2), (5.2, 11.5))
WHEEL, AXLE = 4, 9  # Its radius, and its distance from the middle.
MARGINS = 34, 66  # Room for the car at the wall, and for the return.
STEEPEST = 0.4  # The height of the hill, as a share of its width.


class Hill(NamedTuple):
    """The road on screen. Gravity pulls as cos 3x, so its height is sin 3x."""

    area: FRect
    unit: float
    left: float  # The positions of its ends.
    right: float

    def at(self, position: float) -> Vector2:
        across, up = (position - self.left) / (self.right - self.left), (math.sin(3 * position) + 1) / 2
        return Vector2(self.area.x + across * self.area.w, self.area.bottom - up * self.area.h)

    def under_wheels(self, position: float) -> tuple[Vector2, Vector2]:
        reach = AXLE * self.unit * 0.01 / self.at(position - 0.005).distance_to(self.at(position + 0.005))
        return self.at(position - reach), self.at(position + reach)

    def forward(self, position: float) -> Vector2:
        rear, front = self.under_wheels(position)
        return (front - rear).normalize()

    def beside(self, position: float, ahead: float, above: float) -> Point:
        """A point that moves and tilts with a car at this position."""
        (rear, front), forward = self.under_wheels(position), self.forward(position)
        x, y = (rear + front) / 2 + self.unit * (ahead * forward + above * forward.rotate(-90))
        return x, y


def draw_mountain_car(canvas: Canvas, area: FRect, car: HillScene, picture: WorldPicture) -> None:
    tall = area.h > area.w * 0.8  # Then the hill passes under the return, and can be wider and steeper.
    left, right = (20, 12) if tall else MARGINS
    unit, width = min(area.h / 135, area.w / (260 if tall else 340), 2.0), min(area.w - left - right, 3.2 * area.h)
    road = FRect(0, 0, width, min(area.h - 34 * unit - 16, (0.55 if tall else STEEPEST) * width))
    road.midbottom = area.centerx + (left - right) / 2, area.bottom - 16
    hill = Hill(road, unit, *car.ends)
    _draw_hill(canvas, hill, area.bottom - 6)
    _draw_flag(canvas, hill, car.goal)
    _draw_car(canvas, hill, car)
    middle, y = hill.at(-math.pi / 6).x, road.y - 34 * unit + 14
    for throttle, (name, (worth, ink)) in enumerate(picture.lookahead, -1):  # They go in the sky above the valley.
        canvas.text(name, middle + 52 * throttle, y, SMALL, canvas.colour(ink), CENTRE)
        canvas.text(worth, middle + 52 * throttle, y + 15, SMALL, canvas.colour(ink), CENTRE, "bold", room=50)
    if force := picture.force:
        # The arrow pushes from behind. Its direction is rounded, since each one is drawn once and kept.
        (x, y), place = force.way * hill.forward(car.position), hill.beside(car.position, -force.way * 28, 11)
        canvas.arrow(*place, 22 * unit, (round(x, 1), round(y, 1)), canvas.colour(force.ink))


def _draw_hill(canvas: Canvas, hill: Hill, floor: float) -> None:
    theme, unit = canvas.theme, hill.unit
    road = [(point.x, point.y) for point in map(hill.at, np.linspace(hill.left, hill.right, 61))]
    canvas.polygon([*road, (hill.area.right, floor), (hill.area.left, floor)], mix(theme.well, theme.soft, 0.18))
    canvas.path(road, theme.soft, 1.5)
    x, y = road[0]
    canvas.box(FRect(x - 4 * unit, y - 14 * unit, 4 * unit, floor - y + 14 * unit), theme.wall, 1.5)


def _draw_flag(canvas: Canvas, hill: Hill, goal: float) -> None:
    (x, y), unit = hill.at(goal), hill.unit
    top = y - 27 * unit
    canvas.polygon([(x, top), (x + 15 * unit, top + 5.5 * unit), (x, top + 11 * unit)], canvas.theme.good)
    canvas.line((x, y), (x, top), canvas.theme.text, 1.5 * unit)


def _draw_car(canvas: Canvas, hill: Hill, car: HillScene) -> None:
    theme = canvas.theme
    for outline, colour in ((BODY, theme.good if car.arrived else theme.accent), (WINDOW, theme.well)):
        canvas.polygon([hill.beside(car.position, *corner) for corner in outline], colour)
    for ahead in (-AXLE, AXLE):
        axle = hill.beside(car.position, ahead, WHEEL + 0.5)
        canvas.dot(*axle, WHEEL * hill.unit, theme.text)
        canvas.dot(*axle, 1.5 * hill.unit, theme.well)
