"""Raw pygame events become commands here, and nowhere else."""

from typing import Any

import pygame
from pygame import FRect
from pygame.event import Event

from sim.app.app import App
from sim.app.commands import perform
from sim.app.keys import BINDINGS, ENTER
from sim.app.questions import ERASE
from sim.app.viewing.dialogs import dialog
from sim.ui.drawing.canvas import NOWHERE, Canvas, Hotspot
from sim.ui.drawing.sprites import Point
from sim.ui.window.menu_layout import neighbour
from sim.views.controls import Command
from sim.views.screen import Menu

# These keys are known by the character that they type, since layouts put them in other places.
TYPED = ("+", "-", "=", "?", ".", ",", "/", "%")
NAMED = {
    "space": pygame.K_SPACE,
    ERASE: pygame.K_BACKSPACE,
    "tab": pygame.K_TAB,
    "escape": pygame.K_ESCAPE,
    ENTER: pygame.K_RETURN,
    "pagedown": pygame.K_PAGEDOWN,
    "pageup": pygame.K_PAGEUP,
    "f1": pygame.K_F1,
    "f11": pygame.K_F11,
    "left": pygame.K_LEFT,
    "down": pygame.K_DOWN,
    "right": pygame.K_RIGHT,
    "up": pygame.K_UP,
}
NAMES = {code: name for name, code in NAMED.items()} | {
    pygame.K_KP_ENTER: ENTER,
    pygame.K_KP_PLUS: "+",
    pygame.K_KP_MINUS: "-",
}
# Each arrow moves so many lines down, and so many columns right.
MENU_MOVES = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}


def _letter(event: Event) -> str:
    """The key's Latin letter. On a Russian or Greek layout, that is the one printed on the same key."""
    place = getattr(event, "scancode", 0) - pygame.KSCAN_A
    latin = 0 < event.key < 128 and (event.key, place) != (ord(";"), ord("q") - ord("a"))  # The Greek Q key types ;
    return chr(event.key) if latin else chr(ord("a") + place) if 0 <= place < 26 else ""


def key_name(event: Event) -> str:
    letter = _letter(event)
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return "ctrl+shift+z" if letter == "z" and event.mod & pygame.KMOD_SHIFT else f"ctrl+{letter}"
    if event.unicode == "−":
        return "-"
    if event.unicode in TYPED or event.unicode.isdigit():
        return event.unicode
    if event.mod & pygame.KMOD_LALT:  # Alt+Tab and its like belong to the desktop.
        return ""
    return NAMES.get(event.key, letter)


def key_events(name: str) -> list[Event]:
    """The press and release that a keyboard would send."""
    key = name.removeprefix("ctrl+").removeprefix("shift+")
    held = pygame.KMOD_LCTRL * ("ctrl+" in name) | pygame.KMOD_LSHIFT * ("shift+" in name)
    fields: dict[str, Any] = {"key": NAMED.get(key) or ord(key), "mod": held}
    return [Event(pygame.KEYDOWN, unicode=key if len(key) == 1 else "", **fields), Event(pygame.KEYUP, **fields)]


class UserInput:
    """Follows the keys that are held and the pointer, and gives the app the commands that they mean."""

    def __init__(self, app: App) -> None:
        self.app = app
        self.pointer: Point = NOWHERE  # In pixels.
        self._held: set[int] = set()
        self._dragged: Hotspot | None = None
        self._last_drag: Command | None = None

    def handle(self, event: Event, canvas: Canvas, density: float = 1.0) -> None:
        """`density` converts the window's mouse positions to pixels."""
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            perform(self.app, ("quit",))
        elif event.type == pygame.KEYDOWN:
            self._press(key_name(event), repeated=event.key in self._held)
            self._held.add(event.key)
        elif event.type in (pygame.KEYUP, pygame.WINDOWFOCUSLOST):
            self._held -= {event.key} if event.type == pygame.KEYUP else self._held
            if not self._held & {pygame.K_LEFT, pygame.K_RIGHT}:
                perform(self.app, ("release",))
        elif event.type == pygame.DROPFILE:
            self._focus_on(canvas.under(canvas.pointer))
            self._do(("open", event.file))
        elif event.type == pygame.WINDOWLEAVE:
            self.pointer = NOWHERE
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.pointer = event.pos[0] * density, event.pos[1] * density
            self._mouse(event, canvas, (self.pointer[0] / canvas.scale, self.pointer[1] / canvas.scale))

    def attention(self, canvas: Canvas) -> Point:
        """Where the user is pointing, in points. While a slider is being dragged, the pointer counts as being on it."""
        x, y = self.pointer[0] / canvas.scale, self.pointer[1] / canvas.scale
        if self._dragged and self._dragged.drag and not self._dragged.locate:
            return FRect(x, y, 1, 1).clamp(self._dragged.area).topleft
        return x, y

    def _do(self, command: Command) -> None:
        offer = self.app.offer
        perform(self.app, command)
        if self.app.offer is offer:  # Any command puts an offer away, but the end of a lesson makes a new one.
            self.app.offer = None

    def _press(self, name: str, repeated: bool) -> None:
        app = self.app
        self._dragged = None
        if name in MENU_MOVES and isinstance(menu := dialog(app), Menu) and menu.items:
            app.highlighted = neighbour(menu, *MENU_MOVES[name])
        elif app.question and app.dialog is None and app.question.takes(name):
            if name == ERASE or not repeated:
                self._do(("type", name))
        elif name == ENTER and not repeated:
            self._do(("confirm",))
        elif (binding := BINDINGS.get(name)) and (binding.repeats or not repeated):
            self._do(binding.command)

    def _focus_on(self, spot: Hotspot | None) -> None:
        if spot and spot.panel is not None:
            perform(self.app, ("focus", spot.panel))

    def _mouse(self, event: Event, canvas: Canvas, point: Point) -> None:
        pressed = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._dragged = None
        elif pressed:
            spot = self._dragged = canvas.under(point)
            self._last_drag = None
            self._focus_on(spot)
            if spot and spot.command:
                self._do(spot.command)
        if self._dragged and self._dragged.drag and (pressed or event.type == pygame.MOUSEMOTION):
            command = self._dragged.drag(point, pressed)
            if command and command != self._last_drag:
                self._last_drag = command
                self._do(command)
