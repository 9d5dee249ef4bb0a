"""Cart-pole: the track, the cart and its pole."""

import math

from pygame import FRect

from agents.algorithm import td_target
from sim.app.commands import Command
from sim.app.panel import Panel
from sim.numerals import fixed, precise
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import SMALL, TINY, Colour, mix
from sim.ui.maps.scenes.between_steps import state_on_screen
from sim.worlds.control.cartpole import ANGLE_LIMIT, TRACK_LIMIT, Pose, has_failed, push

SHOVE = 0.7  # Radians a second.


def draw_cartpole(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, pose, last = canvas.theme, Pose(*state_on_screen(panel)), panel.live_run.last
    unit = min(area.h / 125, area.w / (260 if canvas.hall else 340), 2.0)
    marked = not canvas.hall or (area.h > 150 and area.w > 260)  # In a small scene the pole needs the room more.
    floor, per_metre = area.bottom - (19 if marked else 8), (area.w / 2 - 34 * unit) / TRACK_LIMIT
    canvas.fill(FRect(area.centerx - TRACK_LIMIT * per_metre, floor, 2 * TRACK_LIMIT * per_metre, 1.5), theme.faint)
    for metres in (-TRACK_LIMIT, 0, TRACK_LIMIT):
        x = area.centerx + metres * per_metre
        canvas.fill(FRect(x - 1, floor - 4 * bool(metres), 2, 9 if metres else 5), theme.low if metres else theme.faint)
        if metres and marked:
            canvas.text(f"{fixed(metres, 1, signed=True)} m", x, floor + 11, TINY, theme.soft, CENTRE)

    x = area.centerx + max(min(pose.position, TRACK_LIMIT), -TRACK_LIMIT) * per_metre
    cart = FRect(x - 30 * unit, floor - 25 * unit, 60 * unit, 19 * unit)
    headroom = 48 if canvas.hall and area.h > area.w * 0.8 else 8  # In a tall scene the pole would cross the return.
    pivot, length = (x, cart.top + 2 * unit), cart.top - area.y - headroom

    def tip(angle: float) -> Point:
        return pivot[0] + length * math.sin(angle), pivot[1] - length * math.cos(angle)

    canvas.polygon(
        [pivot, *(tip(ANGLE_LIMIT * share) for share in (-1, -0.5, 0, 0.5, 1))], mix(theme.well, theme.soft, 0.14)
    )
    if panel.run.algorithm.looks_ahead and panel.live_run.can_run:
        _draw_lookahead(canvas, panel, cart, unit)
    elif last is not None:
        way = 2 * last.action - 1
        canvas.arrow(
            x - way * 47 * unit, cart.centery, 26 * unit, (way, 0), theme.better if last.by_hand else theme.text
        )
    colour: Colour = theme.bad if has_failed(pose) else theme.pole
    canvas.box(cart, theme.accent, 5 * unit)
    canvas.line(pivot, tip(pose.angle), colour, 5.5 * unit)
    canvas.dot(*tip(pose.angle), 3 * unit, colour)
    canvas.dot(*pivot, 4.5 * unit, theme.text)
    for side in (-1, 1):
        wheel, roll = (x + side * 18 * unit, floor - 6 * unit), pose.position * per_metre / (6 * unit)
        canvas.dot(*wheel, 6 * unit, theme.text)
        canvas.dot(wheel[0] + 3 * unit * math.cos(roll), wheel[1] + 3 * unit * math.sin(roll), 1.3 * unit, theme.well)

    def shove(point: Point, pressed: bool) -> Command | None:
        return ("shove", math.copysign(SHOVE, x - point[0])) if pressed else None

    canvas.hotspot(area, drag=shove, tip="Click beside the pole to shove it")


def _draw_lookahead(canvas: Canvas, panel: Panel, cart: FRect, unit: float) -> None:
    """Both pushes, tried and undone, each with its r + γ V(s′)."""
    poses = [push(Pose(*panel.live_run.present), action) for action in range(2)]
    if (rows := panel.live_run.values(poses)) is None:
        return
    values = rows[:, 0]
    worth = [
        td_target(1.0, panel.settings.gamma, value, has_failed(pose)).value
        for pose, value in zip(poses, values, strict=True)
    ]
    for way, value in zip((-1, 1), worth, strict=True):
        colour = canvas.theme.good if value == max(worth) else canvas.theme.soft
        canvas.box(cart.move(way * 14 * unit, 0), mix(canvas.theme.well, colour, 0.35), 5 * unit)
        canvas.arrow(cart.centerx + way * 56 * unit, cart.centery, 18 * unit, (way, 0), colour)
        canvas.text(precise(value), cart.centerx + way * 56 * unit, cart.top - 7, SMALL, colour, CENTRE, "bold")
