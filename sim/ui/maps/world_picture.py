"""The world itself, above its value map: its picture, the return so far and its variables."""

from pygame import FRect

from sim.app.panel import Panel
from sim.numerals import fixed
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import TINY
from sim.ui.maps.scenes.cartpole import draw_cartpole
from sim.ui.maps.scenes.gym import draw_picture
from sim.ui.maps.scenes.mountain_car import draw_mountain_car
from sim.worlds.control.cartpole import CartPole
from sim.worlds.control.mountain_car import MountainCar


def draw_scene(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    canvas.box(area, canvas.theme.well, 10)
    active, last = panel.live_run.active, panel.live_run.last
    ended = last is not None and last.ended
    so_far = active.recent_episodes(1)["return"][0] if ended else active.episode.total_reward
    if isinstance(panel.world, CartPole):
        draw_cartpole(canvas, area, panel)
    elif isinstance(panel.world, MountainCar):
        draw_mountain_car(canvas, area, panel)
    else:
        draw_picture(canvas, area, panel, lingering)
    canvas.text(fixed(so_far, 0), area.right - 12, area.y + 19, 20, align=RIGHT, face="bold")
    label = panel.world.return_label.lower()
    if canvas.measure(label, TINY + 0.5) > area.w / 2 - 26:  # The middle is the world's.
        label = label.split()[0]
    canvas.text(label, area.right - 12, area.y + 37, TINY + 0.5, canvas.theme.soft, RIGHT)
    if active.world.shape is None and not canvas.hall:
        _draw_readings(canvas, area, panel)


def _draw_readings(canvas: Canvas, area: FRect, panel: Panel) -> None:
    variables = panel.world.variables(panel.settings)
    fitting = int((area.h - (44 if isinstance(panel.world, CartPole) else 12)) / 13.5)
    indent = min(max(canvas.measure(each.symbol, TINY + 0.5) for each in variables), 44) + 6
    for index, (variable, value) in enumerate(list(zip(variables, panel.live_run.present, strict=True))[:fitting]):
        y, value = area.y + 13 + 13.5 * index, value * variable.shown_scale
        canvas.text(variable.symbol, area.x + 10, y, TINY + 0.5, canvas.theme.soft, room=indent - 4)
        decimals = 1 if variable.shown_scale > 1 else 3 if variable.high - variable.low < 0.2 else 2
        reading = fixed(value, 0 if variable.levels else decimals, signed=True)
        canvas.text(reading + variable.unit, area.x + 10 + indent, y, TINY + 0.5, face="mono")
