"""Lets a script run with nobody at the keyboard: it cannot wait, or open a window of its own."""

import builtins
import importlib
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import MagicMock, patch

MAX_INPUTS = 100  # A script that asks more often than this is waiting for an answer that will never come.
MAX_POLLS = 2000  # A script that asks for events so often, and takes no step, is waiting for its window to be closed.


def _nothing(*_: Any, **__: Any) -> None:
    pass


class Unattended(ExitStack):
    """Only the thread that enters it is affected, since the window goes on using pygame and sleeping."""

    def __init__(self, steps: Callable[[], int]) -> None:
        """`steps` tells how many steps the script has taken."""
        super().__init__()
        self._steps = steps
        self._polls = self._polled_at = 0  # How often it has asked for events since a step, and which step that was.
        self.inputs = 0  # The empty answers that it has been given.
        self._thread, self._has_pygame = threading.get_ident(), False

    def __enter__(self) -> "Unattended":
        warnings.filterwarnings("ignore", message=".*non-interactive, and thus cannot be shown")
        os.environ["MPLBACKEND"] = "agg"
        if matplotlib := sys.modules.get("matplotlib"):  # Matplotlib reads MPLBACKEND only as it is imported.
            matplotlib.use("agg")
        self._replace(time, sleep=_nothing)
        self._replace(builtins, input=self._press_enter)
        # The usual `exit` and `quit` would close the program's standard input. A notebook expects the other two.
        names = {"exit": sys.exit, "quit": sys.exit, "display": _nothing, "get_ipython": MagicMock}
        for name, replacement in names.items():
            self.enter_context(patch.object(builtins, name, replacement, create=True))
        return self

    def without_a_display(self) -> None:
        """Lets a script use pygame: it draws on a surface that is never shown, and nobody presses a key."""
        if self._has_pygame:
            return
        self._has_pygame, pygame = True, importlib.import_module("pygame")
        if not pygame.display.get_init():  # Converting a picture or reading the keys needs a display of some kind.
            with patch.dict(os.environ, SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy"):
                pygame.init()
                pygame.display.set_mode((1, 1))
        pygame.font.init()
        screen = pygame.Surface((1, 1))

        def set_mode(size: tuple[int, int] = (640, 480), *_: Any, **__: Any) -> Any:
            nonlocal screen
            screen = pygame.Surface(size)
            return screen

        close, no_event = pygame.event.Event(pygame.QUIT), pygame.event.Event(pygame.NOEVENT)
        self._replace(pygame, init=lambda: (1, 0), quit=_nothing)
        self._replace(pygame.font, quit=_nothing)
        quiet = dict.fromkeys(("init", "quit", "flip", "update", "set_caption", "set_icon"), _nothing)
        self._replace(pygame.display, set_mode=set_mode, get_surface=lambda: screen, **quiet)
        self._replace(
            pygame.event,
            get=lambda *_, **__: [close] if self._is_waiting() else [],
            poll=lambda: close if self._is_waiting() else no_event,
            wait=lambda *_: close,
            **dict.fromkeys(("pump", "clear", "post"), _nothing),
        )
        self._replace(pygame.time, wait=_nothing, delay=_nothing, set_timer=_nothing, Clock=_Clock)

    def _is_waiting(self) -> bool:
        """Counts one request for events."""
        self._polls = self._polls + 1 if self._steps() == self._polled_at else 0
        self._polled_at = self._steps()
        return self._polls > MAX_POLLS

    def _press_enter(self, prompt: object = "") -> str:
        self.inputs += 1
        if self.inputs > MAX_INPUTS:
            raise EOFError("the script keeps waiting for input()")
        return ""

    def _replace(self, module: Any, **replacements: Callable[..., Any]) -> None:
        for name, replacement in replacements.items():
            self.enter_context(patch.object(module, name, self._here(replacement, getattr(module, name))))

    def _here(self, replacement: Callable[..., Any], usual: Callable[..., Any]) -> Callable[..., Any]:
        def either(*arguments: Any, **keywords: Any) -> Any:
            return (replacement if threading.get_ident() == self._thread else usual)(*arguments, **keywords)

        return either


class _Clock:
    """One of pygame's clocks, which never waits."""

    def __getattr__(self, name: str) -> Callable[..., int]:
        return lambda *_: 16  # Milliseconds.
