"""Reads a script or a notebook as Python's syntax trees, and tells a user's code from the libraries'."""

import ast
import linecache
import os
import re
import sys
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import FrameType

from sim.errors import InputError
from sim.user_code.loading import MAX_SOURCE

NOTEBOOK = ".ipynb"
MAX_NOTEBOOK = 50_000_000  # Most of a notebook is its pictures.
CELL = re.compile(r", cell (\d+)$")
# These magics only time or silence the Python that they are given.
AROUND_PYTHON = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*|^([ \t]*)%time[ \t]+", re.MULTILINE)
# Jupyter takes a cell that starts with one of these for a magic, even with no % before it.
BARE_MAGIC = re.compile(r"\A(\s*)(?=(pip|conda|cd|ls) +[\w/~.-]|(ls|pwd)\s*\Z)")
_LIBRARIES = (Path(__file__).resolve().parents[2], Path(os.__file__).resolve().parent)

Sources = dict[str, ast.Module]  # By the name that tracebacks give them.


class UnreadableError(InputError):
    """The file is not Python or a notebook at all."""


def read_sources(path: Path) -> Sources:
    """One tree for a script, and one for each cell of a notebook's code. It may raise SyntaxError."""
    is_notebook = path.suffix.lower() == NOTEBOOK
    try:
        if path.stat().st_size > (limit := MAX_NOTEBOOK if is_notebook else MAX_SOURCE):
            raise UnreadableError(f"{path}: the file is larger than the limit of {limit / 1e6:g} MB")
        texts = _cells(path) if is_notebook else {str(path): decode_source(path.read_bytes())}
    except OSError as error:
        raise UnreadableError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise UnreadableError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    # A cell has no file, so tracebacks get its text from linecache. With no date, linecache never looks on disk.
    for name, text in texts.items():
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    return {name: ast.parse(text, name) for name, text in texts.items()}


def _cells(path: Path) -> dict[str, str]:
    """Cells are counted from 1, text cells too. IPython turns magics and shell lines into calls of `get_ipython`."""
    import nbformat  # These are slow to import.
    from IPython.core.inputtransformer2 import TransformerManager, leading_empty_lines

    transformer = TransformerManager()
    # Removing empty lines would change the numbers of the lines.
    transformer.cleanup_transforms.remove(leading_empty_lines)
    try:
        cells = nbformat.convert(nbformat.reader.reads(path.read_text(encoding="utf-8-sig")), 4).cells
        code = {number: cell.source for number, cell in enumerate(cells, 1) if cell.cell_type == "code"}
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise UnreadableError(f"{path}: this is not a notebook that Jupyter could open ({error!s:.80})") from None
    texts = {}
    for number, text in code.items():
        marked = BARE_MAGIC.sub(r"\1%", AROUND_PYTHON.sub(r"\1\3", text))
        texts[f"{path}, cell {number}"] = transformer.transform_cell(marked)
    return texts


@cache
def is_users_source(filename: str) -> bool:
    """Whether this file is neither TD Lab's, nor Python's, nor an installed package's."""
    path = Path(CELL.sub("", filename)).resolve()
    if {"site-packages", "dist-packages"} & set(path.parts) or any(map(path.is_relative_to, _LIBRARIES)):
        return False
    return path.is_file()  # Compiled code names sources that are not there.


def script_frames(innermost: FrameType | None = None) -> list[FrameType]:
    """The script's running functions, innermost first: on this thread, or on the one that has this frame."""
    frame: FrameType | None
    frames, frame = list[FrameType](), innermost or sys._getframe()
    while frame and frame.f_code.co_name != "run_script":
        if is_users_source(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames


def names_in(*trees: ast.Module) -> set[str]:
    """The name of every variable, attribute, function, argument and import, and every text that is used as a key."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    found = [getattr(node, field, None) for node in nodes for field in ("id", "attr", "name", "arg", "module")]
    found += [getattr(node.slice, "value", None) for node in nodes if isinstance(node, ast.Subscript)]
    return {name for name in found if isinstance(name, str)}


def packages_in(*trees: ast.Module) -> set[str]:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}
