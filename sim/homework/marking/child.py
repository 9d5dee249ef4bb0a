"""What a submission's own process does: it cuts itself off from the terminal, sets its limits, and checks the file."""

import gc
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sim.homework.marking.result import Result
from sim.homework.marking.scratch import copy_with_neighbours

ANSWER = "result.json"
MAX_MEMORY = 2 * 2**30
MAX_FILE_BYTES = 2**28
COLLECT_EVERY = 50_000  # A recording is a great many small objects, which are slow to search for garbage.


def check_in(scratch: Path, file: Path, rule: str | None, table: str | None, seconds: float) -> NoReturn:
    """Leaves the result in `scratch`. A file, unlike a pipe, is not held open by whatever the submission starts."""
    from sim.homework.marking.submission import check_file  # The parent imports this module, and needs none of that.

    process = os.getpid()
    _detach(scratch)
    _set_limits()
    gc.set_threshold(COLLECT_EVERY)
    copied = scratch / "submission"
    try:
        copy = copy_with_neighbours(file.absolute(), copied)
        sys.path.append(str(file.absolute().parent))  # The script may import a module that the copy had no room for.
        os.chdir(copied)
        result = check_file(copy, rule, table, seconds)
    except BaseException as error:  # The submission's own errors are results, so this one is not held against it.
        reason = traceback.format_exception_only(error)[-1].strip()
        result = Result(str(file), "unchecked", f"The check could not be made: {reason}")
    if os.getpid() == process:  # A submission that forks comes back here twice.
        answer = json.dumps(result._asdict(), default=float)
        (scratch / ANSWER).write_text(answer.replace(_in_json(copied), _in_json(file.parent)), encoding="utf-8")
    os._exit(0)  # This does not wait for the submission's threads.


def kill_with_descendants(process: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # They have all ended.
            os.killpg(process, signal.SIGKILL)


def _in_json(path: Path) -> str:
    return json.dumps(str(path))[1:-1]


def _detach(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # The fork server ignores it, but a script's own pool needs it.
    if sys.platform != "win32":
        os.setsid()  # Every process that the submission starts is then in one group, which can be killed as one.
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    # In a Windows console, Python's own streams do not go through file descriptors 0 to 2.
    sys.stdin, sys.stdout, sys.stderr = (Path(os.devnull).open(mode, encoding="utf-8") for mode in "rww")  # noqa: SIM115
    sys.dont_write_bytecode = True
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
    # A script that sets the start method itself expects it to be unset.
    multiprocessing.set_start_method(None, force=True)
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()


def _end_with_parent(scratch: Path) -> None:
    """A parent that is killed outright has no chance to clear up."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        kill_with_descendants(os.getpid())


def _set_limits() -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_DATA: MAX_MEMORY, resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # The system has a lower limit already, or takes none.
                resource.setrlimit(kind, (most, most))
