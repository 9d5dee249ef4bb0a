"""Finds the line of a script that a mistake is most likely on."""

import ast
import re
from collections.abc import Iterator

from sim.homework.recording.records import Place
from sim.homework.running.source import Sources

STATEMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Expr)


def _lines(sources: Sources) -> Iterator[tuple[Place, ast.AST]]:
    """Each simple statement, and the test of each `if` and `while`."""
    for file, tree in sources.items():
        for node in ast.walk(tree):
            if isinstance(node, (*STATEMENTS, ast.If, ast.While)):
                yield Place(file, node.lineno), getattr(node, "test", node)


def places_of(sources: Sources, pattern: str) -> list[Place]:
    return [place for place, node in _lines(sources) if re.search(pattern, ast.unparse(node), re.IGNORECASE)]


def only_place_of(sources: Sources, pattern: str) -> Place | None:
    places = places_of(sources, pattern)
    return places[0] if len(places) == 1 else None


def feeding(sources: Sources, place: Place, pattern: str) -> Place:
    """The nearest line that matches, among this one and those above it that its variables come from."""
    lines = [(at, node) for at, node in _lines({place.file: sources[place.file]}) if at.line <= place.line]
    wanted: set[str] = set()
    for at, node in sorted(lines, key=lambda line: -line[0].line):
        targets = getattr(node, "targets", None) or [getattr(node, "target", ast.Constant(0))]
        if at == place or wanted & _names(targets[0].value if isinstance(targets[0], ast.Subscript) else targets[0]):
            if re.search(pattern, ast.unparse(node), re.IGNORECASE):
                return at
            wanted |= _names(getattr(node, "value", node)) - _indices(node)
    return place


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _indices(node: ast.AST) -> set[str]:
    """States and actions only say which entry is read."""
    return {name for each in ast.walk(node) if isinstance(each, ast.Subscript) for name in _names(each.slice)}
