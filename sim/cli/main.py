"""The entry point: reads the command line, runs one command, and turns failures into plain messages."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from sim.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130  # As a shell reports SIGINT and SIGPIPE.
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console has α or →.
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        print(end="", flush=True)  # A closed pipe shows itself here, not as Python shuts down.
        return status
    except InputError as error:
        print(f"tdlab: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except OSError as error:  # Such as stdout going to a full disk. On Windows, a closed pipe can come here too.
        print(f"tdlab: {error}", file=sys.stderr)
        _discard_output()
        return BAD_INPUT


def _discard_output() -> None:
    """Python would otherwise try to write it again as it shuts down."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(argv: Sequence[str]) -> int:
    from sim.cli.commands import parse  # Imported here so that an early Ctrl+C is quiet too.

    try:
        args = parse(argv)
    except SystemExit:  # --help or --version has been printed.
        return 0
    importlib.import_module(f"sim.cli.{args.command}").run(args)
    return 0
