"""Compiles in other processes. The compiler is mostly Python, so in a thread it would halve the window's speed."""

import atexit
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from agents.jit.cores import cores

ROOT = Path(__file__).parents[2]
MOST_PROCESSES = 2  # One for each panel.

# A process is kept for the next request, which is then spared starting Numba and translating the shared functions.
_idle: queue.LifoQueue[subprocess.Popen[bytes] | None] = queue.LifoQueue()
for _ in range(max(1, min(cores() - 1, MOST_PROCESSES))):  # One core is left for the window.
    _idle.put(None)


def python_process(code: str) -> dict[str, Any]:
    """The arguments for a silent process that runs this code, with this copy of the project."""
    paths = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    return {
        "args": [sys.executable, "-P", "-c", code],
        "env": os.environ | {"PYTHONPATH": paths},
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }


def call_elsewhere(function: Callable[..., object], *arguments: Any) -> None:
    """Waits until another process has made the call. It does not say whether the call failed."""
    request, process = pickle.dumps((function, arguments)), _idle.get()
    try:
        with suppress(OSError):
            if process is None or process.poll() is not None:
                process = _start()
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            if not process.stdout.read(1):
                process.communicate()
    finally:
        _idle.put(process)


def _start() -> subprocess.Popen[bytes]:
    process = subprocess.Popen(**python_process(f"import {__name__} as it; it.serve()"), stdin=subprocess.PIPE)
    atexit.register(process.wait)
    atexit.register(process.kill)  # The last to be registered is called first.
    return process


def serve() -> None:
    """It ends with the first failure, or when the process that started it has ended."""
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        with redirect_stdout(sys.stderr):
            function, arguments = pickle.load(sys.stdin.buffer)
            function(*arguments)
        print(".", end="", flush=True)
