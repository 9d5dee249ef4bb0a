"""Runs a script as `python script.py` would, or a notebook from its first cell to its last.

It changes what belongs to the whole process, such as `sys.argv`, so a process runs one script at a time.
"""

import ast
import builtins
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Protocol
from unittest.mock import patch

from sim.homework.running.instrumenting import HOOKS, Site, instrumented
from sim.homework.running.interception import Observer, intercepting
from sim.homework.running.old_calls import OldCalls
from sim.homework.running.source import Sources, UnreadableError, is_users_source, packages_in, read_sources
from sim.homework.running.unattended import Unattended
from sim.user_code.errors import located

OUR_FOLDER = Path(__file__).resolve().parents[3]
OUR_PACKAGES = ("agents", "assets", "sim")  # A student's agents.py must not mean TD Lab's package of that name.


class StopScript(BaseException):
    """An observer raises this to end the script. The script's `except Exception` does not catch it."""


class Hooks(Observer, Protocol):
    """An observer that also has the methods which an instrumented script calls."""

    sites: list[Site]
    steps: int


class Script:
    """One run of a file, and what has been learned of its source on the way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sources: Sources = {}  # Its own, and those of the neighbours that it has imported.
        self.module = ModuleType("__main__")
        self.old = OldCalls()
        self._namesakes = ExitStack()  # While it is open, the script's own agents.py stands in for our package.
        self.inputs = 0  # How often it has called `input`.
        self.is_running = False  # Whether it is safe to raise `StopScript` on its thread.

    def run_script(self, hooks: Hooks) -> bool:
        """Whether it reached its end. A failure is an `AgentError`, with its line and its cause."""
        self._hooks, self._unattended = hooks, Unattended(steps=lambda: hooks.steps)
        self.module.__file__ = str(self.path.absolute())
        try:
            with self._unattended, self.old.answering(), intercepting(hooks, self.old), self._as_main():
                self._execute([self.compiled(tree, name) for name, tree in read_sources(self.path).items()])
        except StopScript:
            return False
        except (KeyboardInterrupt, UnreadableError):
            raise
        except BaseException as error:
            is_clean_exit = isinstance(error, SystemExit) and not error.code
            if not is_clean_exit:
                files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
                raise located(error, [*filter(is_users_source, files)], str(self.path)) from error
        finally:
            self.inputs = self._unattended.inputs
        return True

    def _execute(self, cells: list[CodeType]) -> None:
        try:
            self.is_running = True
            for code in cells:
                exec(code, vars(self.module))
        finally:
            self.is_running = False

    def compiled(self, tree: ast.Module, name: str) -> CodeType:
        self.sources[name] = tree
        self.old.read(tree)
        if "pygame" in packages_in(tree):
            self._unattended.without_a_display()
        return compile(instrumented(tree, name, self._hooks.sites), name, "exec")

    @contextmanager
    def _as_main(self) -> Iterator[None]:
        """Makes the script the main module, with its folder first on the path. Its modules are forgotten afterwards."""
        folder, main = self.path.resolve().parent, sys.modules["__main__"]
        own = [name for name in OUR_PACKAGES if (folder / f"{name}.py").exists() or any(folder.glob(f"{name}/*.py"))]
        self._namesakes.enter_context(_set_aside(own))
        sys.modules["__main__"] = self.module
        importlib.invalidate_caches()
        try:
            with (
                self._namesakes,
                _set_aside(["gym"]),
                patch.object(sys, "argv", [str(self.path)]),
                patch.object(sys, "path", [str(folder), *sys.path]),
                patch.object(sys, "meta_path", [_Finder(self), *sys.meta_path]),
                patch.object(builtins, HOOKS, self._hooks, create=True),
            ):
                yield
        finally:
            for name, module in list(sys.modules.items()):
                if isinstance(getattr(module, "__dict__", {}).get("__loader__"), _Loader):
                    del sys.modules[name]
            sys.modules["__main__"] = main

    def restore_our_packages(self) -> None:
        """A window goes on importing TD Lab's modules, so it calls this once the script has imported its own."""
        self._namesakes.close()


@contextmanager
def _set_aside(packages: Sequence[str]) -> Iterator[None]:
    """Lets other modules be imported under these packages' names for a while."""

    def take_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}

    before = take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(before)


class _Finder:
    """Instruments the user's modules as they are imported, and answers for `gym` with Gymnasium."""

    def __init__(self, script: Script) -> None:
        self._script = script

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] == "gym":
            return importlib.util.spec_from_loader(name, _GymLoader())  # type: ignore[arg-type]
        spec = None if name in sys.builtin_module_names else PathFinder.find_spec(name, path)
        if not (spec and type(spec.loader) is SourceFileLoader and is_users_source(spec.loader.path)):
            return None
        is_ours = Path(spec.loader.path).is_relative_to(OUR_FOLDER / name.partition(".")[0])
        if not is_ours:
            spec.loader = _Loader(name, spec.loader.path, self._script)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, script: Script) -> None:
        super().__init__(name, path)
        self._script = script

    def get_code(self, name: str) -> CodeType:
        return self._script.compiled(ast.parse(self.get_data(self.path), self.path), self.path)


class _GymLoader:
    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: Any) -> None:
        sys.modules[module.__name__] = importlib.import_module("gymnasium" + module.__name__.removeprefix("gym"))
