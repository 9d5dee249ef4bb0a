"""The entry point: reads the command line, runs one command, and turns failures into plain messages."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from types import FrameType

from sim.cli.named_files import guarding_files
from sim.errors import InputError
from sim.interrupts import handling_interrupts, hearing_the_console_close, within_the_compiler
from sim.notes import note

BAD_INPUT = 2
SIGNALLED = 128  # A shell adds the signal's number to this.
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a pipe or a file an encoding that has no α or →.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    ending: int = signal.SIGINT

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal ending
        if within_the_compiler(frame):  # The compiler may swallow an exception, and no result waits to be written.
            if os.isatty(2):  # The line that says "Compiling" would otherwise run into the shell's prompt.
                os.write(2, b"\n")
            os._exit(SIGNALLED + number)
        ending = number
        raise KeyboardInterrupt

    try:
        with handling_interrupts(interrupt), hearing_the_console_close():
            status = _dispatch(argv)
            print(end="", flush=True)  # A closed pipe shows itself here, not as Python shuts down.
        return status
    except KeyboardInterrupt as stop:
        if isinstance(stop.__context__, InputError):  # A file could not be written on the way out.
            note(stop.__context__)
        return SIGNALLED + ending
    except BrokenPipeError:
        return PIPE_CLOSED
    except (InputError, OSError) as error:  # An OSError here is a full disk or, on Windows, a closed pipe.
        note(error)
        return BAD_INPUT
    finally:
        _discard_unwritable_output()


def _discard_unwritable_output() -> None:
    """Python would otherwise try to write that output again as it shuts down, and change the exit status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _dispatch(argv: Sequence[str] | None) -> int:
    with _loading_quickly() if argv is None else nullcontext():  # A caller that passes `argv` owns the process.
        from sim.cli.commands import parse  # Imported here so that an early Ctrl+C is quiet too.

        try:
            args = parse(sys.argv[1:] if argv is None else argv)
        except SystemExit:  # --help or --version has been printed.
            return 0
        command = importlib.import_module(f"sim.cli.{args.command}")
    with guarding_files(args):
        return command.run(args) or 0  # Only `check` has a status of its own.


@contextmanager
def _loading_quickly() -> Iterator[None]:
    """The libraries' objects are not searched for garbage, now or later, and NumPy's idle threads do not spin."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)  # Python would search the compiler's objects too, as it shuts down.
