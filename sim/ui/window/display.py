"""The real window and its frame loop."""

import ctypes
import gc
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import pygame
from pygame.event import Event

from sim.errors import InputError
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import THEMES
from sim.ui.maps.marks import draw_face
from sim.ui.window.session import FRAME_SECONDS, Session, blank_surface

DEFAULT_SIZE = (1280, 720)
BARS = 112  # The height of a task bar and a title bar, twice over, since the window opens in the middle of the screen.
SMALLEST = (800, 450)
UNSCALED_DPI = 96
IDLE_SECONDS = 0.02
LONGEST_TICK = 0.1  # After a stall, the agents do not race to catch up.
LEAST_LEARNING = 0.004
NO_DISPLAY = "there is no display to open a window on; use --headless, or the train or record command"


def open_window(size: tuple[int, int] | None) -> pygame.Window:
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # Sizes are then in points, as on a Mac.
    for desktop in ("X11", "WAYLAND"):
        os.environ.setdefault(f"SDL_VIDEO_{desktop}_WMCLASS", "tdlab")
    if sys.platform == "win32":
        # A Chinese, Japanese or Korean input method would take the letter keys. Stopping SDL's text input would free
        # them too, but then no key would say which character it types, and ? and + would fail on most layouts.
        ctypes.windll.imm32.ImmDisableIME(0)
    pygame.display.quit()  # A watched script that uses pygame has started a display that is on no screen.
    asked_for = os.environ.get("SDL_VIDEODRIVER")
    try:
        pygame.display.init()
    except pygame.error:
        raise InputError(NO_DISPLAY) from None
    if pygame.display.get_driver() in ("offscreen", "dummy", "evdev") and not asked_for:
        raise InputError(NO_DISPLAY)
    if pygame.display.get_driver() == "x11":  # Going through OpenGL takes ten times as long without a graphics card.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    window = pygame.Window("TD Lab", size or fitting_size(*desktop_size()), resizable=True, allow_high_dpi=True)
    window.minimum_size = tuple(map(min, SMALLEST, window.size))
    window.set_icon(_icon())
    pygame.key.set_repeat(350, 45)
    return window


def desktop_size() -> tuple[int, int]:
    """The desktop's size in points, like a window's.

    On Windows, SDL gives it in pixels whatever the display scaling.
    """
    width, height = pygame.display.get_desktop_sizes()[0]
    if sys.platform == "win32":
        scaling = ctypes.windll.user32.GetDpiForSystem() / UNSCALED_DPI
        return round(width / scaling), round(height / scaling)
    return width, height


def fitting_size(width: int, height: int) -> tuple[int, int]:
    """The first window's size: 1280×720, or three quarters of a much larger desktop, or what fits a smaller one."""
    whole = min(width / DEFAULT_SIZE[0], (height - BARS) / DEFAULT_SIZE[1])
    scale = max(min(whole, 1.0), 0.75 * whole)
    return round(DEFAULT_SIZE[0] * scale), round(DEFAULT_SIZE[1] * scale)


def _icon() -> pygame.Surface:
    canvas = Canvas(pygame.Surface((128, 128), pygame.SRCALPHA), THEMES["dark"])
    canvas.scale = 1.0
    canvas.box(pygame.FRect(0, 0, 128, 128), canvas.theme.accent, 28)
    draw_face(canvas, (64, 64), 36, (1, 0))
    return canvas.surface


@contextmanager
def on_losing_display(end: Callable[[], NoReturn]) -> Iterator[None]:
    """When the X server goes, Xlib calls one handler and then exit(), so all saving must happen inside that handler.

    It is called from within a call to the display. `show` makes those only while no command is half done.
    """
    if pygame.display.get_driver() != "x11":  # Elsewhere a lost display arrives as a request to quit.
        yield
        return
    xlib = ctypes.CDLL("libX11.6.dylib" if sys.platform == "darwin" else "libX11.so.6")  # As SDL has loaded it.
    xlib.XSetIOErrorHandler.argtypes, xlib.XSetIOErrorHandler.restype = [ctypes.c_void_p], ctypes.c_void_p
    handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: end())
    previous = xlib.XSetIOErrorHandler(handler)
    try:
        yield
    finally:
        xlib.XSetIOErrorHandler(previous)


def show(window: pygame.Window, session: Session, scripted: Iterator[list[Event]]) -> None:
    """Runs until the user quits or `scripted`, which gives extra events for each frame, runs out."""
    app, fullscreen = session.app, False
    sys.setswitchinterval(0.0002)  # Work in another thread must hand back the interpreter promptly.
    gc.freeze()  # Collecting among the libraries' objects would cost several frames.
    before = due = time.perf_counter()
    lively = 2
    for frame, extra in enumerate(scripted):
        events = pygame.event.get() + extra
        app.finish_learning()
        now = time.perf_counter()
        seconds, before = min(now - before, LONGEST_TICK), now
        lively = 2 if events or app.finished or session.animating() else max(lively - 1, 0)
        if not lively:
            time.sleep(IDLE_SECONDS)
            continue

        surface = window.get_surface()
        session.advance(events, seconds)
        if app.finished:
            return
        if surface.size != session.surface.size:
            session.resize(blank_surface(surface.size), surface.width / window.size[0])
        # Flat out, time spent drawing is time lost to learning, and no movement is there to look smooth.
        racing = math.isinf(app.speed) and len(app.visible) > 1 and not (app.paused or app.lesson or events)
        session.draw(frame if racing else None)

        due = max(due + FRAME_SECONDS, now + FRAME_SECONDS / 2)
        app.start_learning(max(due - time.perf_counter() - 0.0002, LEAST_LEARNING))
        surface.blit(session.surface, (0, 0))
        window.flip()
        if session.take_request("fullscreen"):
            fullscreen = not fullscreen
            window.set_fullscreen(desktop=True) if fullscreen else window.set_windowed()
        waiting = not events and not any(panel.live_run.ready for panel in app.panels)  # Nothing moves yet.
        time.sleep(max(due - time.perf_counter(), 2 * IDLE_SECONDS if waiting else 0))
