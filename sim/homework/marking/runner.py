"""Checks many submissions at once, each in its own process and scratch folder, and with a limit on its time."""

import glob
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sim.errors import InputError
from sim.homework.marking import child
from sim.homework.marking.result import Result
from sim.homework.running.source import NOTEBOOK
from sim.interrupts import handling_interrupts

POLL_SECONDS = 0.05
GRACE_SECONDS = 15.0  # A check stops its own script in time, and then needs a little longer to judge it.
PRELOADED = [
    "numpy",
    "numpy.random",
    "gymnasium",
    "gymnasium.envs.toy_text",
    child.__name__,
    f"{__package__}.submission",
]
ENVIRONMENT = {
    "MPLBACKEND": "agg",  # Plots, renders and sounds go nowhere.
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "OMP_NUM_THREADS": "1",  # Each submission has one core.
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",  # Printing an emoji must not fail for want of a terminal.
    "PYTHONSAFEPATH": "1",  # A random.py in the working folder must not be taken for Python's own.
}


def find_submissions(paths: Sequence[Path]) -> list[Path]:
    """The files, and each script and notebook in the folders, once each."""
    found: dict[str, Path] = {}
    for path in (each for pattern in paths for each in _matches(pattern)):
        if not path.exists():
            raise InputError(f"cannot read {path}: there is no such file or folder")
        if path.is_dir():
            files = [each for each in sorted(path.iterdir()) if _is_python(each) and not each.name.startswith(".")]
        elif _is_python(path):
            files = [path]
        else:
            raise InputError(f"cannot check {path}: it is not a .py file, a notebook or a folder")
        for file in files:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100 - two links to one file are two submissions.
    if not found:
        raise InputError(
            f"there is no .py file or notebook in {', '.join(map(str, paths))}; folders inside it are not searched"
        )
    return list(found.values())


def passed_over(paths: Sequence[Path], files: Sequence[Path]) -> list[Path]:
    """Inner folders of scripts, in the folders given, that hold nothing which will be checked."""
    checked = {parent for file in files for parent in file.absolute().parents}
    return [
        each
        for folder in (each for pattern in paths for each in _matches(pattern) if each.is_dir())
        for each in sorted(folder.iterdir())
        if not each.name.startswith(".") and each.absolute() not in checked
        if each.is_dir() and any(map(_is_python, each.iterdir()))
    ]


def _matches(pattern: Path) -> list[Path]:
    """The shells of Windows leave it to the program to expand a `*`."""
    names = [] if pattern.exists() else sorted(glob.glob(str(pattern)))  # noqa: PTH207 - it may be absolute.
    return [*map(Path, names)] or [pattern]


def _is_python(path: Path) -> bool:
    return path.suffix.lower() in (".py", NOTEBOOK) and path.is_file()


def check_all(
    files: Sequence[Path], rule: str | None, table: str | None, jobs: int, seconds: float, stop: threading.Event
) -> Generator[Result, None, None]:
    """Yields each result as it comes. Once `stop` is set, those still running are killed and have none."""
    waiting = deque(files)
    running: list[_Check] = []
    with _process_context(many=len(files) > jobs) as context:
        try:
            while (waiting or running) and not stop.is_set():
                if waiting and len(running) < jobs:
                    running.append(_Check(context, waiting.popleft(), rule, table, seconds))
                    continue
                wait([check.process.sentinel for check in running], POLL_SECONDS)
                for check in [check for check in running if check.is_over()]:
                    running.remove(check)
                    with check:
                        result = check.result()
                    yield result
        finally:
            for check in running:
                check.close()


@contextmanager
def _process_context(many: bool) -> Iterator[Any]:
    """A fork server imports the libraries only once. Without one, each submission's process imports them."""
    path = os.pathsep.join(filter(None, sys.path))
    with patch.dict(os.environ, ENVIRONMENT, PYTHONPATH=path):  # A new process gets variables only by inheriting them.
        yield multiprocessing.get_context("forkserver" if _start_fork_server(many) else "spawn")


def _start_fork_server(many: bool) -> bool:
    """Whether the server started. Windows has no fork, and on macOS forking is not safe."""
    if sys.platform in ("win32", "darwin"):
        return False
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(PRELOADED + ["matplotlib.pyplot", "scipy.sparse.linalg"] * many)
    try:
        with handling_interrupts(signal.SIG_IGN):  # The server inherits this. It ends when this process does.
            forkserver.ensure_running()
    except OSError:  # Its socket lies in the temporary folder, and a socket's path may have only 107 bytes.
        return False
    return True


class _Check(ExitStack):
    """One submission, running. Closing it leaves no process and no file."""

    def __init__(self, context: Any, file: Path, rule: str | None, table: str | None, seconds: float) -> None:
        super().__init__()
        self._file, self._seconds = file, seconds
        # Hidden folders are not copied, so the dot keeps this folder from being copied with a script that lies in the
        # temporary folder.
        folder = tempfile.TemporaryDirectory(prefix=".tdlab-check-", ignore_cleanup_errors=True)
        self._scratch = Path(self.enter_context(folder)).resolve()
        self.process = context.Process(target=child.check_in, args=(self._scratch, file, rule, table, seconds))
        self.process.start()
        self.callback(self._kill)
        self._deadline = time.monotonic() + 1.5 * seconds + GRACE_SECONDS

    def is_over(self) -> bool:
        return self.process.exitcode is not None or time.monotonic() > self._deadline

    def result(self) -> Result:
        status = self.process.exitcode
        try:
            answer = json.loads((self._scratch / child.ANSWER).read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return Result(str(self._file), "unchecked", self._why_no_answer(status))
        return Result(**answer)._replace(file=str(self._file))

    def _why_no_answer(self, status: int | None) -> str:
        """Explains a process that left no result. That never costs the mark, since a library, or a machine that is
        short of memory, can end Python too.
        """
        if status is None:
            return f"It had not finished after {self._seconds:g} s. --seconds gives it longer."
        if status < 0:
            return f"Python crashed while it ran: {signal.strsignal(-status)}."
        return f"Python ended, with exit status {status}, before the check was done."

    def _kill(self) -> None:
        child.kill_with_descendants(self.process.pid)
        self.process.kill()  # The process may be too new to have a group of its own.
        self.process.join()
        self.process.close()
