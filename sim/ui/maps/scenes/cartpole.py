"""Cart-pole: the track, the cart and its pole."""

import math

from pygame import FRect

from sim.numerals import fixed
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY, mix
from sim.views.controls import Command
from sim.views.scenes import PoleScene, WorldPicture

SHOVE = 0.7  # Radians a second.


def draw_cartpole(canvas: Canvas, area: FRect, pole: PoleScene, picture: WorldPicture) -> None:
    theme, limit, zooms = canvas.theme, pole.track_limit, canvas.style.zooms
    unit = min(area.h / 125, area.w / (260 if zooms else 340), 2.0)
    marked = canvas.style.small_print or (area.h > 150 and area.w > 260)
    floor, per_metre = area.bottom - (19 if marked else 8), (area.w / 2 - 34 * unit) / limit
    canvas.fill(FRect(area.centerx - limit * per_metre, floor, 2 * limit * per_metre, 1.5), theme.faint)
    for metres in (-limit, 0, limit):
        x = area.centerx + metres * per_metre
        canvas.fill(FRect(x - 1, floor - 4 * bool(metres), 2, 9 if metres else 5), theme.low if metres else theme.faint)
        if metres and marked:
            canvas.text(f"{fixed(metres, 1, signed=True)} m", x, floor + 11, TINY, theme.soft, CENTRE)

    x = area.centerx + max(min(pole.position, limit), -limit) * per_metre
    cart = FRect(x - 30 * unit, floor - 25 * unit, 60 * unit, 19 * unit)
    headroom = 48 if zooms and area.h > area.w * 0.8 else 8  # In a tall scene the pole would cross the return.
    pivot, length = (x, cart.top + 2 * unit), cart.top - area.y - headroom

    def tip(angle: float) -> Point:
        return pivot[0] + length * math.sin(angle), pivot[1] - length * math.cos(angle)

    safe = [pivot, *(tip(pole.angle_limit * share) for share in (-1, -0.5, 0, 0.5, 1))]
    canvas.polygon(safe, mix(theme.well, theme.soft, 0.14))
    for way, (_, (worth, ink)) in zip((-1, 1), picture.lookahead, strict=False):  # Each push, tried and undone.
        canvas.box(cart.move(way * 14 * unit, 0), mix(theme.well, canvas.colour(ink), 0.35), 5 * unit)
        canvas.arrow(x + way * 56 * unit, cart.centery, 18 * unit, (way, 0), canvas.colour(ink))
        canvas.text(worth, x + way * 56 * unit, cart.top - 7, SMALL, canvas.colour(ink), CENTRE, "bold")
    if (force := picture.force) and not picture.lookahead:
        canvas.arrow(x - force.way * 47 * unit, cart.centery, 26 * unit, (force.way, 0), canvas.colour(force.ink))
    colour = theme.bad if pole.failed else theme.pole
    canvas.box(cart, theme.accent, 5 * unit)
    canvas.line(pivot, tip(pole.angle), colour, 5.5 * unit)
    canvas.dot(*tip(pole.angle), 3 * unit, colour)
    canvas.dot(*pivot, 4.5 * unit, theme.text)
    for side in (-1, 1):
        wheel, roll = (x + side * 18 * unit, floor - 6 * unit), pole.position * per_metre / (6 * unit)
        canvas.dot(*wheel, 6 * unit, theme.text)
        canvas.dot(wheel[0] + 3 * unit * math.cos(roll), wheel[1] + 3 * unit * math.sin(roll), 1.3 * unit, theme.well)

    def shove(point: Point, pressed: bool) -> Command | None:
        return ("shove", math.copysign(SHOVE, x - point[0])) if pressed else None

    canvas.hotspot(area, drag=shove, tip="Click beside the pole to shove it")
