"""Imports run one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["agents", "sim.worlds", "sim.learning", "sim.app", "sim.ui", "sim.cli"]  # Each may import those before it.


def imports(folder):
    for path in (ROOT / folder.replace(".", "/")).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it_and_only_the_ui_imports_pygame(layer):
    banned = LAYERS[LAYERS.index(layer) + 1 :] + ["pygame"] * (layer != "sim.ui") + ["sim"] * (layer == "agents")
    found = list(imports(layer))
    assert found
    assert [(file, name) for file, name in found if name.startswith(tuple(banned))] == []
