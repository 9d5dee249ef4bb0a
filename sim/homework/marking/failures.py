"""Tells a script's own crash from one that this machine, or the way that it was run, may have caused."""

import ast
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

import gymnasium

from sim.homework.running.running import Script
from sim.homework.running.source import is_users_source, names_in
from sim.user_code.old_gym import hint

# An error from inside one of these comes from what the script handed to it.
EVERYWHERE = re.compile(r"[\\/](numpy|gymnasium|sim)[\\/]|[\\/]random\.py$|^numpy|^<")
CHANGING = {"matplotlib", "pandas", "scipy", "seaborn"}  # Their objects have lost attributes from version to version.
RECORDING = str(Path(__file__).parents[1] / "recording")
FOR_THE_SCRIPT = ("into", "__getitem__", "assign", "call")  # The recorder's functions that only do as the script says.
OTHER_VERSION = "It may have been written for another version of a library."
# What NumPy and Python now refuse, and once allowed.
ONCE_ALLOWED = re.compile(
    "only 0-dimensional arrays|setting an array element with a sequence|Unable to avoid copy|Python integer .* out of "
    "bounds|Population must be a sequence|truth value of an empty array|Seed must be a python integer|was removed "
    "in|was a deprecated alias"
)
DEFINING_MAGICS = re.compile(r"_magic\('(run|load|pylab|store|aimport|script|cython)'")


def excuse(error: BaseException, script: Script | None) -> str | None:
    """Why the error is no evidence against the submission, if it is not."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    files = [code.co_filename for code in codes]
    callers = [code for code in codes if is_users_source(code.co_filename) or code.co_filename.startswith(RECORDING)]
    if callers and callers[-1].co_filename.startswith(RECORDING) and callers[-1].co_name not in FOR_THE_SCRIPT:
        return "TD Lab could not follow it."
    library = None if not files or is_users_source(files[-1]) else files[-1]
    if isinstance(error, ModuleNotFoundError):
        return f"It needs {(error.name or '').partition('.')[0] or 'a package'}, which this machine lacks."
    if isinstance(error, gymnasium.error.DependencyNotInstalled | gymnasium.error.UnregisteredEnv):
        return "It needs an environment or a package that this machine lacks."
    if isinstance(error, MemoryError):
        return "It needs more memory than a submission is given."
    if isinstance(error, OSError):
        return "It needs a file, a folder or a connection that it does not have here."
    if isinstance(error, SyntaxError):
        return _syntax_excuse(error)
    if (
        isinstance(error, ImportError)
        or _was_removed(error)
        or (ONCE_ALLOWED.search(str(error)) and not _has_hint(error))
    ):
        return OTHER_VERSION
    if library and not EVERYWHERE.search(library):
        return f"It failed inside {Path(library).name}, a library's file, which may differ on this machine."
    return _excuse_of_script(error, script, files) if script else None


def _has_hint(error: BaseException) -> bool:
    return hint(error, lambda frame: is_users_source(frame.f_code.co_filename)) is not None


def _syntax_excuse(error: SyntaxError) -> str | None:
    if "Missing parentheses in call to" in str(error.msg):
        return "It is written for Python 2."
    if (error.text or "").lstrip().startswith(("!", "%")):
        return "It has a notebook's commands in it. Hand in the notebook itself."
    if sys.version_info < (3, 12) and re.search(r"\bf[\"']", error.text or ""):
        return "It may use an f-string that needs Python 3.12."
    return None


def _was_removed(error: BaseException) -> bool:
    """Whether a library, or one of its objects, lacks a name: by a typo, or because another version had it."""
    if not isinstance(error, AttributeError):
        return False
    if isinstance(error.obj, ModuleType):
        return not is_users_source(vars(error.obj).get("__file__") or "<none>")
    return type(error.obj).__module__.partition(".")[0] in CHANGING


def _excuse_of_script(error: BaseException, script: Script, files: list[str]) -> str | None:
    trees = script.sources.values()
    if script.inputs:
        return "It asks for input, and was given empty lines."
    if isinstance(error, SystemExit | IndexError) and names_in(*trees) & {"argv", "parse_args"}:
        return "It may need arguments on its command line."
    if isinstance(error, SystemExit):
        return "It stops itself, which may or may not mean that it failed."
    if isinstance(error, TypeError) and any("from numpy import *" in ast.unparse(tree) for tree in trees):
        return OTHER_VERSION  # NumPy 2 added max and min to the names that this brings in.
    if isinstance(error, NameError) and any(DEFINING_MAGICS.search(ast.unparse(tree)) for tree in trees):
        return "It relies on a notebook's magic command, and those are not run."
    of_gym = type(getattr(error, "obj", None)).__module__.startswith("gymnasium") or any(
        "gymnasium" in f for f in files[-1:]
    )
    if script.old.imports_gym and of_gym:
        return "It was written for the old Gym, and makes a call that Gymnasium cannot answer."
    return None
