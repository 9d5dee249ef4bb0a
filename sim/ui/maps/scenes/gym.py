"""The picture that a Gymnasium world draws of itself."""

import contextlib
import os
from collections.abc import Iterator

import pygame
from pygame import FRect

from sim.app.panel import Panel
from sim.errors import InputError
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import SMALL

DRIVER = "SDL_VIDEODRIVER"


@contextlib.contextmanager
def display_for_drawing() -> Iterator[None]:
    """Environments start pygame's display to draw, so with no window it is started for them, on no screen.

    They are not told so: highway-env, for one, draws nothing if it finds that the driver is "dummy".
    """
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")  # Some start the sound too, noisily where there is none.
    chosen = os.environ.get(DRIVER)
    if not pygame.display.get_init():
        os.environ[DRIVER] = "dummy"
        pygame.display.init()
    os.environ.pop(DRIVER, None)
    try:
        yield
    finally:
        if chosen is not None:
            os.environ[DRIVER] = chosen


def draw_picture(canvas: Canvas, area: FRect, panel: Panel, lingering: bool) -> None:
    live_run, room = panel.live_run, canvas.pixels(area.inflate(-min(200, area.w * 0.55), -8))
    if canvas.hall and area.h - 52 > room.w / canvas.scale:  # There is more room under the return than beside it.
        room = canvas.pixels(FRect(area.x + 6, area.y + 46, area.w - 12, area.h - 52))

    # Gymnasium draws slowly, and at speed one picture in every few frames is as good as all of them.
    moment = live_run.active.steps if lingering or panel.motion.duration else (live_run.value_map.readings // 6,)

    def render() -> pygame.Surface | str:
        """The picture, or why there is none."""
        try:
            with display_for_drawing():
                pixels = panel.world.picture(live_run.active.simulator)
        except InputError as error:
            return str(error)
        if pixels is None or room.w < 1:
            return ""
        picture = pygame.image.frombuffer(pixels.tobytes(), pixels.shape[1::-1], "RGB")
        return pygame.transform.smoothscale(picture, picture.get_rect().fit(room).size)

    if not (live_run.can_run or panel.script):
        return
    picture = canvas.keep("picture", (live_run.active, moment, live_run.changes, room.size), render)
    if isinstance(picture, pygame.Surface):
        canvas.surface.blit(picture, picture.get_rect(center=room.center))
    elif picture:
        canvas.paragraph(
            f"No picture. {picture}", area.inflate(-min(200, area.w * 0.55), -24), SMALL, canvas.theme.soft
        )
    else:
        canvas.text("no picture", *area.center, SMALL, canvas.theme.faint, CENTRE)
