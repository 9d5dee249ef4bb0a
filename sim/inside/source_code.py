"""Reads a function's source, and finds the statement on each line and the variables that it names."""

import ast
import functools
import linecache
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from sim.inside.explanation import Function

ROOT = Path(__file__).parents[2]
Variables = dict[str, ast.expr]  # By their text, such as `best`, `step.reward` or `row[action]`.


class Statement(NamedTuple):
    line: int
    text: str
    assigned: Variables
    read: Variables
    returns: bool


class ParsedFunction(NamedTuple):
    function: Function
    statements: dict[int, Statement]  # For each line, including those that continue a statement.


@functools.lru_cache(maxsize=256)
def parse_function(file: str, code: CodeType) -> ParsedFunction | None:
    """A function's source and statements, or None for a comprehension, a lambda or code with no source.

    The file is given apart, since equal code in two files compares equal.
    """
    if code.co_name.startswith("<"):
        return None
    linecache.checkcache(file)
    lines = linecache.getlines(file)
    node = _definitions("".join(lines)).get((code.co_name, code.co_firstlineno))
    if node is None:
        return None
    source = tuple(textwrap.dedent("".join(lines[node.lineno - 1 : node.end_lineno])).splitlines())
    path = Path(file)
    name = path.relative_to(ROOT).as_posix() if path.is_relative_to(ROOT / "agents") else path.name
    statements: dict[int, Statement] = {}
    for each in ast.walk(node):  # An inner statement comes later, and takes its own lines from the outer one.
        if isinstance(each, ast.stmt | ast.ExceptHandler) and each is not node:
            statement = _statement(each, source[each.lineno - node.lineno])
            statements |= dict.fromkeys(range(each.lineno, (each.end_lineno or each.lineno) + 1), statement)
    return ParsedFunction(Function(code.co_qualname, name, node.lineno, source), statements)


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef]:
    try:
        nodes = [each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.FunctionDef)]
    except SyntaxError:  # The file is being edited.
        return {}
    return {(each.name, min([each.lineno, *(part.lineno for part in each.decorator_list)])): each for each in nodes}


def _statement(node: ast.stmt | ast.ExceptHandler, text: str) -> Statement:
    parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    found = [variable for part in parts for variable in _variables(part)]
    assigned = {ast.unparse(each): each for each in found if isinstance(getattr(each, "ctx", None), ast.Store)}
    read = {name: each for each in found if (name := ast.unparse(each)) not in assigned}
    return Statement(node.lineno, text, assigned, read, isinstance(node, ast.Return))


def _variables(node: ast.AST) -> Iterator[ast.expr]:
    """Each name, and each attribute or item of one, from left to right."""
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        yield node
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return
    for child in ast.iter_child_nodes(node):
        yield from _variables(child)
