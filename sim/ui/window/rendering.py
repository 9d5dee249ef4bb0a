"""A display for a Gymnasium world to draw itself on."""

import contextlib
import os
from collections.abc import Iterator

import pygame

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
