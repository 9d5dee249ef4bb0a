"""Checks one file, in this process: a training script, or a file with an agent class."""

import ast
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from sim.checking.agent_classes import check_agent
from sim.checking.diagnosis import Diagnosis
from sim.checking.formulas import TITLES
from sim.checking.result import Result
from sim.checking.wording import number
from sim.errors import InputError
from sim.files import read_text
from sim.user_code import old_gym
from sim.user_code.errors import located
from sim.user_code.interface import METHODS
from sim.user_code.loading import MAX_SOURCE


def check_file(path: Path, rule: str | None, table: str | None) -> Result:
    """`rule` is the one that was asked for, and `table` the name of a script's table. Either may be left open."""
    try:
        with _repeatable():
            found = _diagnose(path, rule, table)
    except InputError as error:
        return Result(str(path), "failed", None, str(error), [], None, None, None)
    if found.mistake:
        verdict, fault, message = "wrong", found.mistake.fault, found.mistake.message
    elif found.doubt:
        verdict, fault, message = "unchecked", None, found.doubt
    else:
        verdict, fault, message = "right", None, _summary(found)
    return Result(str(path), verdict, fault, message, list(found.notes), found.rule, found.alpha, found.gamma)


@contextmanager
def _repeatable() -> Iterator[None]:
    """A mark should not depend on luck. A NumPy generator with no seed, as in Gymnasium, takes one from `randbits`."""
    random.seed(0)
    np.random.seed(0)
    with patch("numpy.random.bit_generator.randbits", random.Random(0).getrandbits, create=True):
        yield


def _diagnose(path: Path, rule: str | None, table: str | None) -> Diagnosis:
    source = read_text(path, MAX_SOURCE)
    try:
        tree = ast.parse(source, str(path))
    except (SyntaxError, ValueError) as error:
        raise located(error, (), str(path)) from error
    if _defines_agent(tree):
        return check_agent(path, tree, rule)
    from sim.checking.scripts import check_script  # Only scripts need Gymnasium.

    found = check_script(path, tree, rule, table)
    return found._replace(notes=(*found.notes, old_gym.IMPORT)) if old_gym.imports_gym(tree) else found


def _defines_agent(tree: ast.Module) -> bool:
    """A script's class may have methods of the same names, but its `learn` takes more arguments, or plays by itself."""
    methods = [item for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for item in node.body]
    found = {
        item.name
        for item in methods
        if isinstance(item, ast.FunctionDef)
        and len(item.args.args) - len(item.args.defaults) == 2
        and not _methods_called(item) >= {"reset", "step"}
    }
    return found.issuperset(METHODS) or ("reset" not in _methods_called(tree) and not found.isdisjoint(METHODS))


def _methods_called(code: ast.AST) -> set[str]:
    return {getattr(node.func, "attr", "") for node in ast.walk(code) if isinstance(node, ast.Call)}


def _summary(found: Diagnosis) -> str:
    assert found.rule and found.alpha is not None and found.gamma is not None
    alpha = f"α falling from {number(found.alpha)}" if found.alpha_decays else f"α = {number(found.alpha)}"
    return f"{TITLES[found.rule]}, with {alpha} and γ = {number(found.gamma)}."
