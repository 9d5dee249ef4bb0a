"""The world itself, above its value map: its picture, the return so far and its variables."""

import pygame
from pygame import FRect, Surface

from agents.values.model import Array
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY
from sim.ui.maps.scenes.cartpole import draw_cartpole
from sim.ui.maps.scenes.mountain_car import draw_mountain_car
from sim.views.scenes import HillScene, PoleScene, Rendering, WorldPicture


def draw_picture(canvas: Canvas, area: FRect, picture: WorldPicture) -> None:
    canvas.box(area, canvas.theme.well, 10)
    match picture.scene:
        case PoleScene() as pole:
            draw_cartpole(canvas, area, pole, picture)
        case HillScene() as hill:
            draw_mountain_car(canvas, area, hill, picture)
        case Rendering() as rendering:
            _draw_rendering(canvas, area, rendering)
    canvas.text(picture.total, area.right - 12, area.y + 19, 20, align=RIGHT, face="bold")
    fits = canvas.measure(picture.total_name, TINY + 0.5) <= area.w / 2 - 26  # The middle is the world's.
    name = picture.total_name if fits else picture.total_name.split()[0]
    canvas.text(name, area.right - 12, area.y + 37, TINY + 0.5, canvas.theme.soft, RIGHT)

    fitting = int((area.h - (44 if isinstance(picture.scene, PoleScene) else 12)) / 13.5)
    indent = min(max((canvas.measure(symbol, TINY + 0.5) for symbol, _ in picture.readings), default=0), 44) + 6
    for index, (symbol, reading) in enumerate(picture.readings[:fitting]):
        y = area.y + 13 + 13.5 * index
        canvas.text(symbol, area.x + 10, y, TINY + 0.5, canvas.theme.soft, room=indent - 4)
        canvas.text(reading, area.x + 10 + indent, y, TINY + 0.5, face="mono")


def _draw_rendering(canvas: Canvas, area: FRect, rendering: Rendering) -> None:
    middle = area.inflate(-min(200, area.w * 0.55), -8)
    if rendering.failure:
        canvas.paragraph(rendering.failure, middle.inflate(0, -16), SMALL, canvas.theme.soft)
    elif rendering.pixels is None or middle.w < 1:
        canvas.text("no picture", *area.center, SMALL, canvas.theme.faint, CENTRE)
    else:
        under_total = FRect(area.x + 6, area.y + 46, area.w - 12, area.h - 52)
        room = canvas.pixels(under_total if canvas.style.zooms and under_total.h > middle.w else middle)
        picture = canvas.keep(_fitted, rendering.pixels, room.size)
        canvas.surface.blit(picture, picture.get_rect(center=room.center))


def _fitted(canvas: Canvas, pixels: Array, size: tuple[int, int]) -> Surface:
    picture = pygame.image.frombuffer(pixels.tobytes(), pixels.shape[1::-1], "RGB")
    return pygame.transform.smoothscale(picture, picture.get_rect().fit((0, 0), size).size)
