"""Runs tdlab for tests: in this process, or as a user's shell would."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from sim.cli.main import main

ROOT = Path(__file__).parents[2]


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def arguments(line):
    """Split as a shell would, but keeping backslashes, which separate the folders of a path on Windows."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def tdlab(line):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main(arguments(line))
    return Ran(status, out.getvalue(), err.getvalue())


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def report(line):
    ran = tdlab(f"{line} --json")
    assert ran.status == 0, ran.err
    return strict_json(ran.out)


def refusal(line):
    """The one line that a refused command prints."""
    ran = tdlab(line)
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.count("\n") == 1
    return ran.err


def rows(path):
    """The rows of a CSV file that a command has written."""
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def start(line, *python_flags, **environment):
    command = [sys.executable, *python_flags, ROOT / "main.py", *arguments(line)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ | environment)
