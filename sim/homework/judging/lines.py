"""Finds the line of a script that a mistake is most likely on."""

import ast
import functools
import re

from sim.homework.recording.records import Place
from sim.homework.running.source import Sources

STATEMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Expr)


@functools.lru_cache(maxsize=64)
def _lines(tree: ast.Module) -> list[tuple[int, ast.AST, str]]:
    """Each simple statement, and the test of each `if` and `while`, with its line and its text."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, (*STATEMENTS, ast.If, ast.While)))
    return [(node.lineno, part, ast.unparse(part)) for node in nodes for part in [getattr(node, "test", node)]]


def places_of(sources: Sources, pattern: str) -> list[Place]:
    lines = ((file, line, text) for file, tree in sources.items() for line, _, text in _lines(tree))
    return [Place(file, line) for file, line, text in lines if re.search(pattern, text, re.IGNORECASE)]


def only_place_of(sources: Sources, pattern: str) -> Place | None:
    places = places_of(sources, pattern)
    return places[0] if len(places) == 1 else None


def feeding(sources: Sources, place: Place, pattern: str) -> Place:
    """The nearest line that matches, among this one and those above it that its variables come from."""
    wanted: set[str] = set()
    above = (each for each in _lines(sources[place.file]) if each[0] <= place.line)
    for line, node, text in sorted(above, key=lambda each: -each[0]):
        target = getattr(node, "targets", [getattr(node, "target", ast.Constant(0))])[0]
        if line == place.line or wanted & _names(target.value if isinstance(target, ast.Subscript) else target):
            if re.search(pattern, text, re.IGNORECASE):
                return Place(place.file, line)
            wanted |= _names(getattr(node, "value", node)) - _indices(node)
    return place


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _indices(node: ast.AST) -> set[str]:
    """The names used as indices. They only say which entry is read, so the lines that set them are not blamed."""
    return {name for each in ast.walk(node) if isinstance(each, ast.Subscript) for name in _names(each.slice)}
