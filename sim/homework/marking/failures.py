"""Tells a script's own crash from one that this machine, or the way that it was run, may have caused."""

import ast
import re
import sys
import traceback
from pathlib import Path
from types import CodeType, ModuleType, UnionType
from typing import NamedTuple

from gymnasium.error import DependencyNotInstalled, UnregisteredEnv

from sim.homework.running.script import Script
from sim.homework.running.source import is_users_source
from sim.user_code.old_gym import hint

# An error from inside one of these libraries comes from what the script handed to it.
TRUSTED_LIBRARIES = re.compile(r"[\\/](numpy|gymnasium|sim)[\\/]|[\\/]random\.py$|^numpy|^<")
CHANGING = {"matplotlib", "pandas", "scipy", "seaborn"}  # Their objects have lost attributes from version to version.
RECORDING = str(Path(__file__).parents[1] / "recording")
FOR_THE_SCRIPT = ("into", "__getitem__", "assign", "call")  # The recorder's functions that only do as the script says.
OTHER_VERSION = "It may have been written for another version of a library."
# These messages are for what NumPy and Python once allowed, and now refuse.
ONCE_ALLOWED = re.compile(
    "only 0-dimensional arrays|setting an array element with a sequence|Unable to avoid copy|Python integer .* out of "
    "bounds|Population must be a sequence|truth value of an empty array|Seed must be a python integer|was removed "
    "in|was a deprecated alias"
)


class Excuse(NamedTuple):
    """It applies to these kinds of error, if the code matches the pattern."""

    errors: type | UnionType
    pattern: str
    reason: str


# The first excuse that applies is given. For a syntax error, the code is Python's message and then the line at fault.
EXCUSES = [
    Excuse(
        DependencyNotInstalled | UnregisteredEnv, "", "It needs an environment or a package that this machine lacks."
    ),
    Excuse(MemoryError, "", "It needs more memory than a submission is given."),
    Excuse(OSError, "", "It needs a file, a folder or a connection that it does not have here."),
    Excuse(ImportError, "", OTHER_VERSION),
    Excuse(SyntaxError, "^Missing parentheses in call to", "It is written for Python 2."),
    Excuse(SyntaxError, r"\n\s*[!%]", "It has a notebook's commands in it. Hand in the notebook itself."),
    Excuse(SystemExit | IndexError, r"\b(argv|parse_args)\b", "It may need arguments on its command line."),
    Excuse(SystemExit, "", "It stops itself, which may or may not mean that it failed."),
    Excuse(TypeError, r"from numpy import \*", OTHER_VERSION),  # NumPy 2 added max and min to what this brings in.
    Excuse(
        NameError,
        r"_magic\('(run|load|pylab|store|aimport|script|cython)'",
        "It relies on a notebook's magic command, and those are not run.",
    ),
]
if sys.version_info < (3, 12):
    EXCUSES.append(Excuse(SyntaxError, r"\n.*\bf[\"']", "It may use an f-string that needs Python 3.12."))


def excuse(error: BaseException, script: Script | None) -> str | None:
    """Why the error is no evidence against the submission, if it is not. An agent class has no `script`."""
    stack = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    if _is_the_recorders(stack):
        return "TD Lab could not follow it."
    if isinstance(error, ModuleNotFoundError):
        return f"It needs {(error.name or '').partition('.')[0] or 'a package'}, which this machine lacks."
    if isinstance(error, SyntaxError):
        return _listed_excuse(error, f"{error.msg}\n{error.text or ''}")
    if script is None and isinstance(error, SystemExit):  # An agent has no reason to end the program.
        return None
    source = "\n".join(map(ast.unparse, script.sources.values())) if script else ""
    raised_in = stack[-1].co_filename if stack else "<nowhere>"
    return (
        _listed_excuse(error, source)
        or _library_excuse(error, raised_in)
        or (_answers_excuse(error, script, raised_in) if script else None)
    )


def _is_the_recorders(stack: list[CodeType]) -> bool:
    callers = [code for code in stack if is_users_source(code.co_filename) or code.co_filename.startswith(RECORDING)]
    return any(code.co_filename.startswith(RECORDING) and code.co_name not in FOR_THE_SCRIPT for code in callers[-1:])


def _listed_excuse(error: BaseException, code: str) -> str | None:
    fitting = (each for each in EXCUSES if isinstance(error, each.errors) and re.search(each.pattern, code))
    return next((each.reason for each in fitting), None)


def _library_excuse(error: BaseException, raised_in: str) -> str | None:
    """A library on this machine may differ from the student's."""
    is_old_gym_call = hint(error, lambda frame: is_users_source(frame.f_code.co_filename)) is not None
    if _was_removed(error) or (ONCE_ALLOWED.search(str(error)) and not is_old_gym_call):
        return OTHER_VERSION
    if not (is_users_source(raised_in) or TRUSTED_LIBRARIES.search(raised_in)):
        return f"It failed inside {Path(raised_in).name}, a library's file, which may differ on this machine."
    return None


def _was_removed(error: BaseException) -> bool:
    """Whether a library, or one of its objects, lacks a name: by a typo, or because another version had it."""
    if not isinstance(error, AttributeError):
        return False
    if isinstance(error.obj, ModuleType):
        return not is_users_source(vars(error.obj).get("__file__") or "<none>")
    return type(error.obj).__module__.partition(".")[0] in CHANGING


def _answers_excuse(error: BaseException, script: Script, raised_in: str) -> str | None:
    """TD Lab answers for the keyboard and for the old Gym, and its answers may not be those that were expected."""
    if script.inputs:
        return "It asks for input, and was given empty lines."
    in_gymnasium = type(getattr(error, "obj", None)).__module__.startswith("gymnasium") or "gymnasium" in raised_in
    if script.old.imports_gym and in_gymnasium:
        return "It was written for the old Gym, and makes a call that Gymnasium cannot answer."
    return None
