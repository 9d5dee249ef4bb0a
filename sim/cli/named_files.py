"""The files on a command line. Every command's outputs are checked here, before any work is spent on them."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.errors import InputError
from sim.files import check_writable
from sim.notes import note
from sim.overwriting import IN_USE, naming_files, same_file


@contextmanager
def guarding_files(args: argparse.Namespace) -> Iterator[None]:
    """A flag of the type `output` names an output. Any other file on the line is an input, and is never replaced."""
    given = dict(vars(args))
    outputs = {name: path for name in args.outputs if (path := given.pop(name))}
    if "save" in outputs and given.get("load") and same_file(given["load"], outputs["save"]):
        del given["load"]  # A run that is carried on goes back into its own file.
    with naming_files(_files_in(given), outputs.values(), note):
        taken = set()
        for path in outputs.values():
            check_writable(path)
            if (place := os.path.normcase(os.path.realpath(path))) in taken:
                raise InputError(f"cannot write {path}: {IN_USE}")
            taken.add(place)
        yield


def _files_in(value: object) -> Iterator[Path]:
    """A plain word, such as sarsa, is a setting even if a file has that name."""
    if isinstance(value, Path) or (isinstance(value, str) and "." in value and os.path.isfile(value)):  # noqa: PTH113
        yield Path(value)
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _files_in(each)
