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


def _nothing(*_: Any, **__: Any) -> None:
    pass


class Unattended(ExitStack):
    """Only the thread that enters it is affected, since the window goes on using pygame and sleeping."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs = 0  # The empty answers that it has been given.
        self._thread, self._has_pygame = threading.get_ident(), False

    def __enter__(self) -> "Unattended":
        warnings.filterwarnings("ignore", message=".*non-interactive, and thus cannot be shown")
        os.environ["MPLBACKEND"] = "agg"
        if matplotlib := sys.modules.get("matplotlib"):  # It reads the variable only as it is imported.
            matplotlib.use("agg")
        self._replace(time, sleep=_nothing)
        self._replace(builtins, input=self._press_enter)
        # The usual `exit` and `quit` would close the program's standard input. A notebook has the other two.
        names = {"exit": sys.exit, "quit": sys.exit, "display": _nothing, "get_ipython": MagicMock}
        for name, replacement in names.items():
            self.enter_context(patch.object(builtins, name, replacement, create=True))
        return self

    def without_a_display(self) -> None:
        """For a script that uses pygame. It draws on a surface that is never shown, and gets no events."""
        if self._has_pygame:
            return
        self._has_pygame, pygame = True, importlib.import_module("pygame")
        screens = [pygame.Surface((1, 1))]

        def set_mode(size: tuple[int, int] = (640, 480), *_: Any, **__: Any) -> Any:
            screens[0] = pygame.Surface(size)
            return screens[0]

        self._replace(pygame, init=lambda: pygame.font.init() or (1, 0), quit=_nothing)
        self._replace(pygame.font, quit=_nothing)
        quiet = dict.fromkeys(("init", "quit", "flip", "update", "set_caption", "set_icon"), _nothing)
        self._replace(pygame.display, set_mode=set_mode, get_surface=lambda: screens[0], **quiet)
        no_event = pygame.event.Event(pygame.NOEVENT)
        self._replace(pygame.event, get=lambda *_, **__: [], poll=lambda: no_event, pump=_nothing, clear=_nothing)
        self._replace(pygame.event, wait=lambda *_: pygame.event.Event(pygame.QUIT), post=_nothing)
        self._replace(pygame.time, wait=_nothing, delay=_nothing, set_timer=_nothing, Clock=_Clock)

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
